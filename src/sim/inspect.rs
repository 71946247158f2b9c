//! Reading a simulation's state.

use glam::Vec3;

use super::motion::goal;
use super::options::Options;
use super::simulation::Simulation;
use super::state::SimState;
use super::systems::{Pathing, Standing};
use crate::model::{
    Agent, Controller, CornerId, Counters, EntityId, Event, Grid, Presence, RouteId, Status, Terms,
    Volume,
};
use crate::path::Batch;
use crate::race::{Credit, RaceState, VehicleProgress};
use crate::scenario::{EntityKind, Roster, Scenario, Waypoints};

/// One entity as it is now.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct EntityState {
    /// Which one it is.
    pub id: EntityId,
    /// What it is.
    pub kind: EntityKind,
    /// Whether it takes part.
    pub status: Status,
    /// In the user's coordinates. For a trigger, the middle of its area.
    pub position: [f64; 3],
    /// The route that an agent holds.
    pub route: Option<RouteId>,
    /// In units a second, whenever it moves. `None` unless it is an agent or has a built-in driver.
    pub speed: Option<f32>,
}

impl Simulation {
    /// What is being simulated.
    pub fn scenario(&self) -> &Scenario {
        &self.state.cx.scenario
    }

    /// How many ticks have run, which is the number of the next.
    pub fn tick(&self) -> u32 {
        self.state.cx.tick
    }

    /// Whether the scenario's ticks have run, or its race is over.
    pub fn is_over(&self) -> bool {
        self.over
    }

    /// What happened in the last tick: by time, then phase and id, with claims in queue order.
    pub fn events(&self) -> &[Event] {
        &self.state.out.events
    }

    /// The waypoints of the map now in force.
    pub fn waypoints(&self) -> &Waypoints {
        &self.state.cx.map().waypoints
    }

    /// The nodes of a route of any map, in walking order and in the user's coordinates.
    pub fn route_nodes(&self, route: RouteId) -> impl ExactSizeIterator<Item = [f64; 3]> {
        let scenario = self.scenario();
        let (_, map, route) = scenario.locate(route);
        map.routes.nodes(route).iter().map(|&node| scenario.space.to_user(node).to_array())
    }

    /// The entity of this name, if it exists yet.
    pub fn entity(&self, name: &str) -> Option<EntityId> {
        self.state.cx.roster.id(self.state.cx.scenario.member_named(name)?)
    }

    /// Every entity so far, removed ones too, in id order.
    pub fn entities(&self) -> impl ExactSizeIterator<Item = EntityId> + use<> {
        (0..self.state.cx.roster.len()).map(EntityId)
    }

    /// An entity's name.
    pub fn name(&self, id: EntityId) -> String {
        self.state.cx.name(id)
    }

    /// An entity's status, position and route.
    pub fn state(&self, id: EntityId) -> EntityState {
        let SimState { cx, entities, .. } = &self.state;
        let agent = entities.try_read::<Agent>(id);
        let locomotion = match entities.try_read(id) {
            Some(Controller::Driver(driver)) => Some(driver.locomotion),
            _ => agent.map(|agent| agent.locomotion),
        };
        let mut position = cx.scenario.space.to_user(entities.centre(id));
        // A fixed area that spans every height has no middle height of its own.
        let member = cx.roster.member(id);
        if entities.try_read::<Volume>(id).is_some_and(|volume| volume.area.max.z.is_infinite())
            && cx.scenario.group(member.group).followed(member.index).is_none()
        {
            position.z = 0.0;
        }
        EntityState {
            id,
            kind: cx.kind(id),
            status: entities.read::<Presence>(id).status,
            position: position.to_array(),
            route: agent.and_then(|agent| Some(cx.map().route_id(agent.task.route()?))),
            speed: locomotion.map(|locomotion| locomotion.speed),
        }
    }

    /// The points that an agent has yet to pass on its way, in the user's coordinates: the corners of
    /// its path, then its node or waypoint. Empty if it is going nowhere, and for any other entity.
    pub fn path(&self, agent: EntityId) -> Vec<[f64; 3]> {
        let points = self.heading(agent).map_or(Vec::new(), |heading| self.points_ahead(heading));
        points.into_iter().map(|at| self.scenario().space.to_user(at).to_array()).collect()
    }

    /// The corner that an agent heads for, and its goal.
    pub(crate) fn heading(&self, agent: EntityId) -> Option<(CornerId, Vec3)> {
        let SimState { cx, entities, pathing, .. } = &self.state;
        let goal = goal(&entities.try_read(agent)?, cx.map())?;
        let paths = pathing.as_ref().and_then(|pathing| pathing.in_use(cx));
        Some((paths.map_or(CornerId::GOAL, |paths| paths.ahead_of(agent)), goal))
    }

    /// [`Self::path`] in simulation space, for a [heading](Self::heading).
    pub(crate) fn points_ahead(&self, (mut ahead, goal): (CornerId, Vec3)) -> Vec<Vec3> {
        let SimState { cx, pathing, .. } = &self.state;
        let (paths, mut points) = (pathing.as_ref().and_then(|it| it.in_use(cx)), Vec::new());
        while let Some((at, next)) = paths.as_ref().and_then(|paths| paths.corner(ahead, goal)) {
            points.push(at);
            ahead = next;
        }
        points.extend((ahead == CornerId::GOAL).then_some(goal));
        points
    }

    /// A vehicle's laps, times and markers. `None` for any other entity.
    pub fn progress(&self, vehicle: EntityId) -> Option<VehicleProgress> {
        let RaceState { progress, .. } = self.state.entities.try_read(vehicle)?;
        Some(self.state.racing.describe(self.scenario().race(), &progress))
    }

    /// Finishers by total time, then the others by laps, `cur` and the earlier last credit.
    pub fn standings(&self) -> impl ExactSizeIterator<Item = Standing> {
        self.state.racing.standings(&self.state.cx, &self.state.entities, true)
    }

    /// The standings without markers.
    pub(crate) fn bare_standings(&self) -> impl ExactSizeIterator<Item = Standing> {
        self.state.racing.standings(&self.state.cx, &self.state.entities, false)
    }

    /// The script actions that have had to be skipped so far, and why.
    pub fn warnings(&self) -> Vec<String> {
        self.scripting.warnings().collect()
    }

    /// How many entities of a kind there have been.
    pub(crate) fn count(&self, kind: EntityKind) -> u64 {
        self.state.cx.roster.count(&self.scenario().groups, kind).into()
    }

    /// When a vehicle's clock started, in seconds from the start of the run.
    pub(crate) fn clock_start(&self, vehicle: EntityId) -> f64 {
        self.state.entities.progress(vehicle).clock_start
    }

    /// A hash of every event so far.
    pub(crate) fn events_hash(&self) -> u64 {
        self.events_hash
    }

    /// All that a plug-in detector credited in the last tick. Empty with the built-in one.
    pub(crate) fn plug_in_credits(&self) -> &[Credit] {
        self.options.detection.detector().map_or(&[], |_| &self.state.out.credits)
    }

    /// The current walls, what the pathfinder was asked in the last tick, and its answers.
    pub(crate) fn searches(&self) -> Option<(&Grid, &Batch)> {
        self.state.cx.map().grid.as_ref().zip(self.state.pathing.as_ref().map(Pathing::batch))
    }

    /// The counters that the claim strategy declares, and those that the detector does.
    pub(crate) fn counter_names(&self) -> [Vec<String>; 2] {
        let detector = self.options.detection.detector();
        [self.state.claiming.counter_names(), detector.map_or(Vec::new(), |it| it.counters())]
    }

    /// What the claim strategy counted in the last tick, and what the detector did.
    pub(crate) fn counters(&self) -> [&Counters; 2] {
        [self.state.claiming.counters(), &self.state.out.counters]
    }

    /// Whether a vehicle's recording had it jump in the last tick.
    #[cfg(feature = "cli")]
    pub(crate) fn has_jumped(&self, vehicle: EntityId) -> bool {
        let orientation: crate::race::Orientation = self.state.entities.read(vehicle);
        self.tick().checked_sub(1).is_some_and(|tick| orientation.jumped_in(tick))
    }

    /// The number of the map now in force.
    #[cfg(feature = "cli")]
    pub(crate) fn map_number(&self) -> u32 {
        self.state.cx.map
    }

    pub(crate) fn roster(&self) -> &Roster {
        &self.state.cx.roster
    }

    pub(crate) fn options(&self) -> &Options {
        &self.options
    }

    pub(crate) fn terms(&self) -> Terms {
        self.state.claiming.terms(self.state.pathing.as_ref().map_or(1.0, Pathing::factor))
    }
}
