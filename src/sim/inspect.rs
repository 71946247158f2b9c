//! Reading a simulation's state.

use super::options::Options;
use super::simulation::Simulation;
use crate::claim::Promise;
use crate::model::{
    Agent, Controller, EntityId, Event, Pose, Presence, RouteId, Status, TickView, Volume,
};
use crate::race::{RaceState, VehicleProgress};
use crate::scenario::{EntityKind, Scenario, Waypoints};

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
        &self.scenario
    }

    /// How many ticks have run, which is the number of the next.
    pub fn tick(&self) -> u32 {
        self.tick
    }

    /// Whether the scenario's ticks have run, or its race is over.
    pub fn is_over(&self) -> bool {
        self.over
    }

    /// What happened in the last tick: by time, then phase and id, with claims in queue order.
    pub fn events(&self) -> &[Event] {
        &self.out.events
    }

    /// The waypoints of the map now in force.
    pub fn waypoints(&self) -> &Waypoints {
        &self.map().waypoints
    }

    /// The nodes of a route of any map, in walking order and in the user's coordinates.
    pub fn route_nodes(&self, route: RouteId) -> impl ExactSizeIterator<Item = [f64; 3]> {
        let (_, map, route) = self.scenario.locate(route);
        map.routes.nodes(route).iter().map(|&node| self.scenario.space.to_user(node).to_array())
    }

    /// The entity of this name, if it exists yet.
    pub fn entity(&self, name: &str) -> Option<EntityId> {
        self.roster.id(self.scenario.member_named(name)?)
    }

    /// Every entity so far, removed ones too, in id order.
    pub fn entities(&self) -> impl ExactSizeIterator<Item = EntityId> + use<> {
        (0..self.roster.len()).map(EntityId)
    }

    /// An entity's name.
    pub fn name(&self, id: EntityId) -> String {
        self.roster.name(&self.scenario.groups, id)
    }

    /// An entity's status, position and route.
    pub fn state(&self, id: EntityId) -> EntityState {
        let agent = self.entities.try_read::<Agent>(id);
        let locomotion = match self.entities.try_read(id) {
            Some(Controller::Driver(driver)) => Some(driver.locomotion),
            _ => agent.map(|agent| agent.locomotion),
        };
        let mut position = self.scenario.space.to_user(self.entities.centre(id));
        // A fixed area that spans every height has no middle height of its own.
        let member = self.roster.member(id);
        if self.entities.try_read::<Volume>(id).is_some_and(|zone| zone.area.max.z.is_infinite())
            && self.scenario.group(member.group).followed(member.index).is_none()
        {
            position.z = 0.0;
        }
        EntityState {
            id,
            kind: self.kind(id),
            status: self.entities.read::<Presence>(id).status,
            position: position.to_array(),
            route: agent.and_then(|agent| Some(self.map().route_id(agent.task.route()?))),
            speed: locomotion.map(|locomotion| locomotion.speed),
        }
    }

    /// A vehicle's laps, times and markers. `None` for any other entity.
    pub fn progress(&self, vehicle: EntityId) -> Option<VehicleProgress> {
        Some(
            self.entities
                .try_read::<RaceState>(vehicle)?
                .progress
                .describe(self.scenario.race(), self.racing.closed),
        )
    }

    /// The script actions that have had to be skipped so far, and why.
    pub fn warnings(&self) -> Vec<String> {
        self.scripting.warnings().collect()
    }

    pub(super) fn kind(&self, id: EntityId) -> EntityKind {
        self.scenario.group(self.roster.member(id).group).kind()
    }

    /// How many entities of a kind there have been.
    pub(crate) fn count(&self, kind: EntityKind) -> u64 {
        let spans = self
            .roster
            .spans()
            .iter()
            .filter(|span| self.scenario.group(span.group).kind() == kind);
        spans.map(|span| u64::from(span.count)).sum()
    }

    /// When a vehicle's clock started, in seconds from the start of the run.
    pub(crate) fn clock_start(&self, vehicle: EntityId) -> f64 {
        self.entities.progress(vehicle).clock_start
    }

    pub(crate) fn options(&self) -> &Options {
        &self.options
    }

    pub(crate) fn promise(&self) -> Promise {
        self.claiming.promise()
    }
}

impl TickView for Simulation {
    fn events(&self) -> &[Event] {
        &self.out.events
    }

    fn pose(&self, mover: EntityId) -> Pose {
        Pose { position: self.entities.position(mover), rotation: self.entities.rotation(mover) }
    }
}
