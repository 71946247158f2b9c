//! A scenario being simulated, and how one is started.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::options::Options;
use super::state::SimState;
use super::systems::Scripting;
use crate::model::{Error, Event, TickStats};
use crate::scenario::{Roster, Scenario};

/// A scenario in motion, one tick at a time.
///
/// It neither audits nor writes anything: [`Run`](crate::Run) does both.
pub struct Simulation {
    pub(super) options: Options,
    pub(super) state: SimState,
    pub(super) scripting: Scripting,
    /// The events of library calls since the last tick.
    pub(super) pending: Vec<Event>,
    pub(super) events_hash: u64,
    pub(super) stats: TickStats,
    pub(super) over: bool,
}

impl fmt::Debug for Simulation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut shown = f.debug_struct("Simulation");
        shown.field("scenario", &self.scenario().name).field("tick", &self.tick());
        shown.finish_non_exhaustive()
    }
}

impl Simulation {
    /// Spawns the scenario's entities, ready for tick 0.
    pub fn new(scenario: impl Into<Arc<Scenario>>, options: &Options) -> Result<Self, Error> {
        Self::start(scenario.into(), options, None)
    }

    /// Starts from `snapshot`, or else from tick 0.
    pub(crate) fn start(
        scenario: Arc<Scenario>,
        options: &Options,
        snapshot: Option<&Path>,
    ) -> Result<Self, Error> {
        if let Some(snapshot) = snapshot {
            return Self::load(scenario, options, snapshot);
        }
        let roster = scenario.roster();
        let mut simulation = Self::empty(Arc::clone(&scenario), roster.clone(), options)?;
        for &ids in roster.ranges() {
            simulation.state.populate(ids, scenario.group(ids.group).placement);
        }
        simulation.build_caches();
        let SimState { cx, claiming, out, .. } = &mut simulation.state;
        claiming.prefault(cx, out);
        Ok(simulation)
    }

    pub(super) fn empty(
        scenario: Arc<Scenario>,
        roster: Roster,
        options: &Options,
    ) -> Result<Self, Error> {
        Ok(Self {
            options: options.clone(),
            scripting: Scripting::new(&scenario),
            state: SimState::new(scenario, roster, options)?,
            pending: Vec::new(),
            events_hash: 0,
            stats: TickStats::default(),
            over: false,
        })
    }

    /// Rebuilds the state that a snapshot does not store. Call it after adding every entity.
    pub(super) fn build_caches(&mut self) {
        self.state.reserve();
        let SimState { cx, entities, claiming, pathing, triggers, .. } = &mut self.state;
        claiming.rebuild(cx, entities);
        pathing.iter_mut().for_each(|pathing| pathing.load(cx));
        triggers.move_followers(cx, entities);
        self.over = self.has_ended();
    }
}
