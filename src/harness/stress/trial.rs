//! One strategy on one scenario, to its end or to its first bad tick.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::tally::Tally;
use super::watchdog::{Heartbeat, run_guarded};
use crate::audit::AuditLevel;
use crate::harness::audited::Audited;
use crate::harness::interrupt::Interrupt;
use crate::model::{Error, Event, EventKind, TickError};
use crate::plugin::Claims;
use crate::results::{Failure, Measures};
use crate::scenario::Scenario;
use crate::sim::{Options, Simulation};

#[derive(Clone)]
pub(crate) struct Trial {
    pub claims: Claims,
    pub threads: usize,
    pub audit: AuditLevel,
    pub budget: Duration,
    pub timeout: Duration,
    pub interrupt: Interrupt,
}

#[derive(Default)]
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only reports read all of it"))]
pub(crate) struct TrialResult {
    /// `None` if the strategy panicked or hung.
    pub measures: Option<Measures>,
    pub failure: Option<Failure>,
    pub evidence: Option<Evidence>,
}

/// The grants in force before the bad tick, then that tick's own events.
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only reports read all of it"))]
pub(crate) struct Evidence {
    pub events: Vec<Event>,
    /// Needed to name the events' entities and routes.
    pub simulation: Simulation,
}

impl Trial {
    pub fn run(&self, scenario: &Arc<Scenario>) -> Result<TrialResult, Error> {
        let (trial, scenario) = (self.clone(), Arc::clone(scenario));
        let run = move |claims, heartbeat: &Heartbeat| trial.simulate(scenario, claims, heartbeat);
        run_guarded(&self.claims, self.timeout, run).unwrap_or_else(|failure| {
            Ok(TrialResult { failure: Some(failure), ..TrialResult::default() })
        })
    }

    fn simulate(
        &self,
        scenario: Arc<Scenario>,
        claims: Claims,
        heartbeat: &Heartbeat,
    ) -> Result<TrialResult, Error> {
        let mut tally = Tally::new(&scenario);
        let options = Options { claims, threads: self.threads, ..Options::default() };
        let mut run = Audited::new(scenario, &options, self.audit, None)?;
        let mut events = None;
        let failure = run.simulation.workers().clone().install(|| {
            while !run.simulation.is_over() && !self.interrupt.is_raised() {
                let tick = run.simulation.tick();
                heartbeat.tick.store(tick, Relaxed);
                let judged = match run.step_with(|simulation| tally.add_distances(simulation)) {
                    Err(TickError::PlugIn(fault)) => {
                        return Ok(Some(Failure::PlugIn { tick, fault }));
                    }
                    judged => judged?,
                };
                let first = judged.described.into_iter().next();
                events = first.is_some().then(|| evidence(&tally, run.simulation.events()));
                tally.add_tick(&judged.stats, run.simulation.events());
                if let (Some(first), Some(count)) = (first, judged.violations) {
                    return Ok(Some(Failure::Violation { first, count }));
                }
            }
            Ok::<_, Error>(None)
        })?;
        Ok(TrialResult {
            measures: Some(tally.measures(self.budget, run.coverage())),
            failure,
            evidence: events.map(|events| Evidence { events, simulation: run.simulation }),
        })
    }
}

fn evidence(before: &Tally, tick: &[Event]) -> Vec<Event> {
    let mut events = before.claims();
    events.extend(tick.iter().filter(|event| !matches!(event.kind, EventKind::Node { .. })));
    events
}
