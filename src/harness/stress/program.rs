//! A reproducer for a plug-in that runs in a program.
//!
//! A new process for each try would be slow, and so would the whole timeout for each hang. So the
//! tries cut those corners, and more careful ones follow only if the replays do not hit the result.

use std::sync::Arc;
use std::time::Duration;

use super::repro::{Tries, reproduce_with};
use super::trial::{Evidence, FailedCase, Process, Trial};
use super::workload::Case;
use crate::model::PlugInFault::{Crash, Killed};
use crate::results::Repro;

/// Longer than for a Rust plug-in, since each try that crashes or hangs costs a process.
const SHRINK_TIME: Duration = Duration::from_secs(15);
const QUICK: Tries =
    Tries { time: SHRINK_TIME, process: Process::Stays, least_timeout: Duration::from_millis(100) };
const CAREFUL: Tries =
    Tries { time: SHRINK_TIME, process: Process::Exits, least_timeout: Duration::from_secs(1) };
const UNSHRUNK: Tries = Tries { time: Duration::ZERO, ..Tries::PLAIN };

pub(super) fn reproduce(
    trial: &Trial,
    cases: &[Case],
    mut failed: FailedCase,
) -> (Repro, Option<Evidence>) {
    if matches!(failed.failure.fault(), Some(Crash { .. })) {
        failed = first_to_blame(trial, &cases[..=failed.index]).unwrap_or(failed);
    }
    let FailedCase { index, failure, mut evidence } = failed;
    let (attempts, last): (&[Tries], _) = match failure.fault() {
        Some(Crash { is_at_exit: true, .. }) => (&[], CAREFUL),
        // A call that is only slow would shrink to one that the real timeout lets pass.
        Some(Killed { .. }) => (&[QUICK, CAREFUL], UNSHRUNK),
        _ => (&[QUICK], CAREFUL),
    };
    for &tries in attempts {
        let failed = FailedCase { index, failure: failure.clone(), evidence };
        let repro;
        (repro, evidence) = reproduce_with(trial, cases, failed, tries);
        if repro.hits > 0 || trial.interrupt.is_raised() {
            return (repro, evidence);
        }
    }
    reproduce_with(trial, cases, FailedCase { index, failure, evidence }, last)
}

/// One case that crashes a new process by itself. A leak shows only at the exit, and damaged memory
/// perhaps many cases later.
fn first_to_blame(trial: &Trial, cases: &[Case]) -> Option<FailedCase> {
    let crash = |some: &[Case]| {
        let failed = trial.run(&Arc::from(some)).ok()?.failed?;
        matches!(failed.failure.fault(), Some(Crash { .. })).then_some(failed)
    };
    let (mut first, mut last) = (0, cases.len() - 1);
    if let Some(failed) = crash(&cases[last..]) {
        return Some(FailedCase { index: last, ..failed });
    }
    while first < last {
        let middle = first.midpoint(last);
        if crash(&cases[first..=middle]).is_some() { last = middle } else { first = middle + 1 }
    }
    Some(FailedCase { index: last, ..crash(&cases[last..=last])? })
}
