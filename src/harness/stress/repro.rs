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

/// After this long the smallest case so far will do.
const SHRINKING: Duration = Duration::from_secs(10);
const REPLAYING: Duration = Duration::from_secs(3);
const REPLAYS: u32 = 20;
/// A smaller case of a thread race must hit twice in this many tries. If once were enough, the
/// search would drift to cases that hardly ever do.
const TRIES_OF_A_RACE: usize = 5;

/// `evidence` is the failed run's own, which stands if no replay hits.
pub(crate) fn reproduce(
    trial: &Trial,
    workload: &Workload,
    failure: &Failure,
    evidence: Option<Evidence>,
) -> (Repro, Option<Evidence>) {
    let mut case = Case::of(workload, failure.tick() + 1);
    let (threads, interrupt) = (trial.threads, &trial.interrupt);
    let within = |time, since: Instant| since.elapsed() < time && !interrupt.is_raised();
    // An interrupt is heeded between tries: one that was cut short would count as a miss.
    let trial = Trial { audit: AuditLevel::Full, interrupt: Interrupt::default(), ..trial.clone() };
    let mut reproducer = Reproducer { trial, failure: failure.clone(), evidence };
    let (mut hits, mut replays) = (0, 0);
    // Each further hang would cost a timeout and a thread.
    if !failure.is_hang() {
        reproducer.trial.threads = 1;
        if reproducer.hit(&case, 1, 1).is_none() {
            reproducer.trial.threads = threads;
        }
        let (needed, tries) =
            if reproducer.trial.threads > 1 { (2, TRIES_OF_A_RACE) } else { (1, 1) };
        let started = Instant::now();
        case =
            shrink(case, |case| reproducer.hit(case, needed, tries), || within(SHRINKING, started));

        let started = Instant::now();
        while replays == 0 || replays < REPLAYS && within(REPLAYING, started) {
            hits += u32::from(reproducer.hit(&case, 1, 1).is_some());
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

/// The latest sighting of one kind of failure.
struct Reproducer {
    trial: Trial,
    failure: Failure,
    evidence: Option<Evidence>,
}

impl Reproducer {
    /// The latest tick in which `case` failed, if it did so `needed` times in `tries`.
    fn hit(&mut self, case: &Case, needed: usize, tries: usize) -> Option<u32> {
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
