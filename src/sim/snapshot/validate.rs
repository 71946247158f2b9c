//! Whether the records of a snapshot name only what their scenario has.
//!
//! The checksum finds damage. This finds what another program, or a faulty build, may have written.

use glam::Vec3;

use crate::model::{
    Controller, EntityId, EntityRecord, EventKind, Leg, Locomotion, MoveOrder, NEVER, Role, Status,
    Task, Vehicle, WorldRecord,
};
use crate::scenario::{EntityKind, Group, Map, Scenario};

/// `bytes` are left for its entities, each of which takes more than one.
pub(super) fn world_fits(world: &WorldRecord, scenario: &Scenario, bytes: usize) -> bool {
    let entities: u64 = world.ranges.iter().map(|ids| u64::from(ids.count)).sum();
    let exists = |id: Option<EntityId>| id.is_none_or(|id| u64::from(id.0) < entities);
    let has_step = |script: u32, step: u32| {
        let script = scenario.scripts.list.get(script as usize);
        script.is_some_and(|script| step as usize <= script.actions.len())
    };
    let initial = scenario.roster();
    entities <= bytes as u64
        && world.tick < NEVER / 2
        && (world.map as usize) < scenario.maps.len()
        && world.flags.len() == scenario.flag_names.len()
        && world.ranges.starts_with(initial.ranges())
        && world.ranges.iter().all(|ids| (ids.group as usize) < scenario.groups.len())
        && world.runs.iter().all(|run| has_step(run.script, run.step) && exists(run.subject))
        && world.cued.iter().all(|&(script, subject)| has_step(script, 0) && exists(subject))
        && world.pending.iter().all(|event| {
            let EventKind::Reset(checkpoint) = event.kind else { return false };
            exists(Some(event.entity))
                && checkpoint.is_none_or(|id| id.index() < scenario.checkpoints.len())
        })
}

/// What an entity's record is held against.
pub(super) struct Validator<'a> {
    pub scenario: &'a Scenario,
    pub map: &'a Map,
    pub tick: u32,
}

impl Validator<'_> {
    /// `group` is the one that the roster has it in.
    pub fn fits(&self, EntityRecord { presence, role }: &EntityRecord, group: u32) -> bool {
        let active = presence.status == Status::Active;
        let own_tick = if active { self.tick } else { presence.inactive_since };
        let moves =
            |at: Vec3, leg: &Leg| [at, leg.anchor, leg.step].iter().all(|it| it.is_finite());
        let (in_group, group) = (presence.group == group, self.scenario.group(group));
        let role_fits = match (role, group.kind()) {
            (Role::Agent { position, leg, agent }, EntityKind::Agent) => {
                moves(*position, leg)
                    && self.locomotion_fits(&agent.locomotion)
                    && self.task_fits(agent.task, active)
            }
            (Role::Vehicle(vehicle), EntityKind::Vehicle) => {
                moves(vehicle.position, &vehicle.leg) && self.vehicle_fits(vehicle, group, own_tick)
            }
            (Role::Trigger(volume), EntityKind::Trigger) => {
                volume.origin.is_finite() && volume.area.min.cmple(volume.area.max).all()
            }
            _ => false,
        };
        in_group && own_tick <= self.tick && role_fits
    }

    fn task_fits(&self, task: Task, active: bool) -> bool {
        let routes = &self.map.routes;
        match task {
            Task::Idle => true,
            Task::Waiting { since } => active && since < self.tick,
            Task::Patrolling { route, node } => routes.has(route, node),
            Task::Posted { route } => routes.has(route, 0),
        }
    }

    fn locomotion_fits(&self, locomotion: &Locomotion) -> bool {
        let order_fits = match locomotion.order {
            MoveOrder::Going(to) => {
                to.index() < self.scenario.waypoint_names.len()
                    && self.map.waypoint_position(to).is_some()
            }
            MoveOrder::None | MoveOrder::Staying => true,
        };
        order_fits && (0.0..=1.0).contains(&locomotion.fraction) && locomotion.speed >= 0.0
    }

    fn vehicle_fits(&self, vehicle: &Vehicle, group: &Group, own_tick: u32) -> bool {
        let course = self.scenario.race();
        let is_node = |&node: &u32| (node as usize) < course.nodes.len();
        let controller_fits = match vehicle.controller {
            Controller::Driver(driver) => {
                (driver.aim as usize) < course.line.len()
                    && driver.side.abs() <= 1.0
                    && self.locomotion_fits(&driver.locomotion)
            }
            Controller::Recording { index, start } => {
                start <= own_tick && group.recording(index).is_some()
            }
            Controller::Caller(_) => true,
        };
        controller_fits
            && is_node(&vehicle.progress.node)
            && vehicle.progress.laps <= self.tick
            && vehicle.choices.is_some() == course.branching
            && vehicle.choices.iter().flat_map(|choices| &choices.taken).all(is_node)
    }
}
