//! From a failed run to a small scenario that fails the same way.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::case::Case;
use super::shrink::shrink;
use super::trial::{Evidence, Trial, TrialResult};
use super::workload::Workload;
use crate::audit::AuditLevel;
use crate::harness::interrupt::Interrupt;
use crate::results::{Failure, Repro};

/// After this long, shrinking stops at the smallest case so far.
const SHRINK_TIME: Duration = Duration::from_secs(10);
const REPLAY_TIME: Duration = Duration::from_secs(3);
const MAX_REPLAYS: u32 = 20;
/// A smaller case of a thread race must fail twice in this many tries. If once were enough, the
/// search would drift to cases that hardly ever fail.
const RACE_TRIES: usize = 5;

/// `evidence` comes from the failed run, and is returned if no replay fails.
pub(crate) fn reproduce(
    trial: &Trial,
    workload: &Workload,
    failure: &Failure,
    evidence: Option<Evidence>,
) -> (Repro, Option<Evidence>) {
    let mut case = Case::of(workload, failure.tick() + 1);
    let (threads, interrupt) = (trial.threads, &trial.interrupt);
    let within = |time, since: Instant| since.elapsed() < time && !interrupt.is_raised();
    // Check for an interrupt only between tries: a try that was cut short would count as a pass.
    let trial = Trial { audit: AuditLevel::Full, interrupt: Interrupt::default(), ..trial.clone() };
    let mut reproducer = Reproducer { trial, failure: failure.clone(), evidence };
    let (mut hits, mut replays) = (0, 0);
    // Each further hang would cost a timeout and a thread.
    if !failure.is_hang() {
        reproducer.trial.threads = 1;
        if reproducer.fails(&case, 1, 1).is_none() {
            reproducer.trial.threads = threads;
        }
        let (needed, tries) = if reproducer.trial.threads > 1 { (2, RACE_TRIES) } else { (1, 1) };
        let started = Instant::now();
        let keep_going = || within(SHRINK_TIME, started);
        case = shrink(case, |case| reproducer.fails(case, needed, tries), keep_going);

        let started = Instant::now();
        while replays == 0 || replays < MAX_REPLAYS && within(REPLAY_TIME, started) {
            hits += u32::from(reproducer.fails(&case, 1, 1).is_some());
            replays += 1;
        }
    }
    let repro = Repro {
        claims: reproducer.trial.claims.name().into(),
        threads: reproducer.trial.threads,
        agents: case.agents.len() as u64,
        routes: case.routes.len() as u64,
        ticks: case.ticks,
        failure: reproducer.failure,
        hits,
        replays,
        scenario: case.blueprint().to_toml(),
    };
    (repro, reproducer.evidence)
}

/// Runs cases again, and keeps the most recent failure of the original kind.
struct Reproducer {
    trial: Trial,
    failure: Failure,
    evidence: Option<Evidence>,
}

impl Reproducer {
    /// The latest tick in which `case` failed, if it did so `needed` times in `tries`.
    fn fails(&mut self, case: &Case, needed: usize, tries: usize) -> Option<u32> {
        let scenario = Arc::new(case.blueprint().build().ok()?);
        let hits = (0..tries).filter_map(|_| {
            let TrialResult { failure, evidence, .. } = self.trial.run(&scenario).ok()?;
            Some((failure.filter(|failure| failure.name() == self.failure.name())?, evidence))
        });
        let hits: Vec<_> = hits.take(needed).collect();
        let enough = hits.len() == needed;
        let latest = hits.into_iter().max_by_key(|(failure, _)| failure.tick());
        (self.failure, self.evidence) = latest.filter(|_| enough)?;
        Some(self.failure.tick())
    }
}
