//! A simulation whose timings the audit does not move.
//!
//! An audit between ticks would evict a small world from the caches. So the timed simulation runs
//! ahead, unaudited, for many ticks. A second one then repeats those ticks from a [`Playback`] of the
//! plug-ins' answers, and that one is audited. Their hashes prove that they are the same run.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::{Arc, Mutex};

use super::audited::{AuditedSimulation, AuditedTick};
use super::playback::{Answers, CallObserver, Playback};
use super::watchdog::Watchdog;
use crate::audit::AuditLevel;
use crate::model::{TickError, TickStats};
use crate::scenario::Scenario;
use crate::sim::{Options, Simulation};

/// The audit catches up after this much timed work, or this many ticks.
const LEAD_NS: u64 = 250_000_000;
const LEAD_TICKS: usize = 1 << 16;
const REPEATS: &str = "a simulation repeats exactly, given the same answers from its plug-ins";

pub(super) struct TimedSimulation {
    watchdog: Arc<Watchdog>,
    /// Without one, `audited` itself is timed.
    lead: Option<Lead>,
    audited: AuditedSimulation,
    /// Without a lead, the latest tick until it is taken.
    judged: Option<AuditedTick>,
    /// A wrong answer may lead to a panic later, so an error waits until the ticks before it are judged.
    error: Option<TickError>,
}

/// Which simulation is audited.
pub(super) enum AuditMode {
    /// The timed one, between its ticks.
    InLine,
    /// A second one, whose calls of its plug-ins may be observed.
    Apart(Option<Arc<Mutex<dyn CallObserver>>>),
}

struct Lead {
    simulation: Simulation,
    playback: Playback,
    answers: Answers,
    /// The ticks that have yet to be audited, each with the hash of the events so far.
    unjudged: VecDeque<(TickStats, u64)>,
    unjudged_ns: u64,
}

impl TimedSimulation {
    /// Starts from `snapshot`, or else from tick 0.
    pub fn start(
        scenario: Arc<Scenario>,
        options: &Options,
        level: AuditLevel,
        snapshot: Option<&Path>,
        mode: AuditMode,
        watchdog: &Arc<Watchdog>,
    ) -> Result<Self, TickError> {
        let (watchdog, mut options) = (Arc::clone(watchdog), watchdog.guard(options));
        watchdog.set_tick(0);
        let (lead, audited) = watchdog.catch(|| {
            let mut lead = None;
            if let AuditMode::Apart(observer) = mode {
                let simulation = Simulation::start(Arc::clone(&scenario), &options, snapshot)?;
                let playback = Playback::new(Arc::clone(&scenario), simulation.terms(), observer);
                options = playback.replace_plug_ins(&options);
                options.reads_cpu_clock = false;
                options.workers = Some(simulation.workers().clone());
                let (answers, unjudged, unjudged_ns) = Default::default();
                lead = Some(Lead { simulation, playback, answers, unjudged, unjudged_ns });
            }
            Ok((lead, AuditedSimulation::start(scenario, &options, level, snapshot)?))
        })?;
        Ok(Self { watchdog, lead, audited, judged: None, error: None })
    }

    /// The one that is timed.
    pub fn simulation(&self) -> &Simulation {
        self.lead.as_ref().map_or(&self.audited.simulation, |lead| &lead.simulation)
    }

    /// The one that is audited, which may be some ticks behind.
    pub fn audited(&self) -> &AuditedSimulation {
        &self.audited
    }

    /// Call it inside the simulation's thread pool. After `None`, [`Self::judge_next`] has the error.
    pub fn step(&mut self) -> Option<TickStats> {
        self.try_step().map_err(|error| self.error = Some(error)).ok()
    }

    fn try_step(&mut self) -> Result<TickStats, TickError> {
        self.watchdog.set_tick(self.simulation().tick());
        let Some(lead) = &mut self.lead else {
            let tick = self.watchdog.catch(|| self.audited.try_step())?;
            return Ok(self.judged.insert(tick).stats);
        };
        let simulation = &mut lead.simulation;
        let stats =
            self.watchdog.catch(|| simulation.begin_tick().and_then(|()| simulation.end_tick()))?;
        lead.answers.note(simulation);
        lead.unjudged.push_back((stats, simulation.events_hash()));
        lead.unjudged_ns += stats.total_ns;
        Ok(stats)
    }

    /// Saves the lead and resumes it, which gives it a new instance of its strategy.
    pub fn save_and_resume(&mut self) -> Result<(), TickError> {
        self.watchdog.set_tick(self.simulation().tick());
        if let Some(lead) = &mut self.lead {
            lead.simulation = self.watchdog.catch(|| Ok(lead.simulation.reloaded()?))?;
        }
        Ok(())
    }

    /// Whether it is time to call [`Self::judge_next`] until that gives `None`.
    pub fn is_audit_due(&self) -> bool {
        let is_far = |lead: &Lead| lead.unjudged_ns >= LEAD_NS || lead.unjudged.len() >= LEAD_TICKS;
        self.error.is_some() || self.lead.as_ref().is_none_or(is_far)
    }

    /// The verdict on the earliest tick that has none yet.
    pub fn judge_next(&mut self) -> Result<Option<AuditedTick>, TickError> {
        let Some(lead) = &mut self.lead else {
            return self.error.take().map_or(Ok(self.judged.take()), Err);
        };
        let Some((stats, events_hash)) = lead.unjudged.pop_front() else {
            lead.answers.clear();
            lead.unjudged_ns = 0;
            return self.error.take().map_or(Ok(None), Err);
        };
        lead.playback.set_tick(stats.tick, &lead.answers);
        let tick = self.audited.try_step()?;
        assert_eq!(self.audited.simulation.events_hash(), events_hash, "{REPEATS}");
        Ok(Some(AuditedTick { stats, ..tick }))
    }

    /// The audited simulation, as of the latest tick that has been judged.
    pub fn into_audited(self) -> Simulation {
        self.audited.into_simulation()
    }

    /// The timed simulation, once every tick has been judged. It frees the audit's memory.
    pub fn into_simulation(self) -> Simulation {
        let audited = self.audited.into_simulation();
        let Some(Lead { simulation, .. }) = self.lead else { return audited };
        assert_eq!(simulation.digest(), audited.digest(), "{REPEATS}");
        simulation
    }
}
