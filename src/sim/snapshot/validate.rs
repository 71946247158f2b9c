//! Checks that a snapshot's records refer only to things that the scenario has.
//!
//! The checksum catches damage. These checks catch bad data from another program or a faulty build.

use glam::Vec3;

use crate::model::{
    Controller, EntityId, EntityRecord, EventKind, Leg, Locomotion, MoveOrder, NEVER, Role, Status,
    Task, Vehicle, WorldRecord,
};
use crate::scenario::{EntityKind, Group, Scenario};
use crate::sim::context::TickContext;

/// `bytes` is the length of the rest of the snapshot. Each entity takes more than one byte.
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

/// `group` is the entity's group according to the roster.
pub(super) fn entity_fits(cx: &TickContext, record: &EntityRecord, group: u32) -> bool {
    let EntityRecord { presence, role } = record;
    let active = presence.status == Status::Active;
    let own_tick = if active { cx.tick } else { presence.inactive_since };
    let is_finite =
        |at: Vec3, leg: &Leg| [at, leg.anchor, leg.step].iter().all(|it| it.is_finite());
    let (in_group, group) = (presence.group == group, cx.scenario.group(group));
    let role_fits = match (role, group.kind()) {
        (Role::Agent { position, leg, agent }, EntityKind::Agent) => {
            is_finite(*position, leg)
                && locomotion_fits(cx, &agent.locomotion)
                && task_fits(cx, agent.task, active)
        }
        (Role::Vehicle(vehicle), EntityKind::Vehicle) => {
            is_finite(vehicle.position, &vehicle.leg) && vehicle_fits(cx, vehicle, group, own_tick)
        }
        (Role::Trigger(volume), EntityKind::Trigger) => {
            volume.origin.is_finite() && volume.area.min.cmple(volume.area.max).all()
        }
        _ => false,
    };
    in_group && own_tick <= cx.tick && role_fits
}

fn task_fits(cx: &TickContext, task: Task, active: bool) -> bool {
    let routes = &cx.map().routes;
    match task {
        Task::Idle => true,
        Task::Waiting { since } => active && since < cx.tick,
        Task::Patrolling { route, node } => {
            routes.has(route, 0) && (node as usize) < routes.nodes_in_round_trip(route as usize)
        }
        Task::Posted { route } => routes.has(route, 0),
    }
}

fn locomotion_fits(cx: &TickContext, locomotion: &Locomotion) -> bool {
    let order_fits = match locomotion.order {
        MoveOrder::Going(to) => {
            to.index() < cx.scenario.waypoint_names.len()
                && cx.map().waypoint_position(to).is_some()
        }
        MoveOrder::None | MoveOrder::Staying => true,
    };
    order_fits && (0.0..=1.0).contains(&locomotion.fraction) && locomotion.speed >= 0.0
}

fn vehicle_fits(cx: &TickContext, vehicle: &Vehicle, group: &Group, own_tick: u32) -> bool {
    let course = cx.scenario.race();
    let is_node = |&node: &u32| (node as usize) < course.nodes.len();
    let controller_fits = match vehicle.controller {
        Controller::Driver(driver) => {
            (driver.next_point as usize) < course.line.len()
                && driver.side.abs() <= 1.0
                && locomotion_fits(cx, &driver.locomotion)
        }
        Controller::Recording { index, start } => {
            start <= own_tick && group.recording(index).is_some()
        }
        Controller::Caller(_) => true,
    };
    controller_fits
        && is_node(&vehicle.progress.node)
        && vehicle.progress.laps <= cx.tick
        && vehicle.choices.is_some() == course.branching
        && vehicle.choices.iter().flat_map(|choices| &choices.taken).all(is_node)
}
