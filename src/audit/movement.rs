//! Checks that nodes are reached in order, and that every mover goes the right distance.

use glam::{DVec3, Vec3};

use super::findings::Findings;
use super::sample::{Move, Sample};
use super::shadow::ShadowWorld;
use crate::model::{EntityId, Event, EventKind, MoveOrder, Rule, Task, TickView};
use crate::scenario::EntityKind;

/// Checks that nothing moves between ticks, except to where a script has `placed` it. `placed` is in
/// id order, with `None` for a vehicle's start position, which the audit does not know.
pub(super) fn check_placements(
    shadow: &ShadowWorld,
    sample: &Sample,
    placed: &[(EntityId, Option<Vec3>)],
    view: &dyn TickView,
    findings: &mut Findings,
) {
    for &(id, at) in placed {
        let off = at.map_or(0.0, |at| at.distance(view.pose(id).position));
        if off != 0.0 {
            let detail = format_args!("it is {off} from where a script put it");
            findings.add(shadow, Rule::OffPath, id, &[], detail);
        }
    }
    for (mover, _) in sample.movers() {
        let moved = mover.last_position.map_or(0.0, |at| at.distance(mover.before.position));
        if moved != 0.0 && placed.binary_search_by_key(&mover.id, |&(id, _)| id).is_err() {
            let detail = format_args!("it jumped {moved} between ticks");
            findings.add(shadow, Rule::TooFast, mover.id, &[], detail);
        }
    }
}

/// Checks that every arrival is at the node or waypoint that was next.
pub(super) fn check_arrivals(shadow: &mut ShadowWorld, events: &[Event], findings: &mut Findings) {
    for &Event { entity: id, kind, .. } in events {
        match kind {
            EventKind::Node { route, node } => {
                let (route, task) = (route.0 - shadow.map().first_route, shadow.agent(id).task);
                if task != (Task::Patrolling { route, node }) || !shadow.is_active(id) {
                    let detail =
                        format_args!("it reached node {node}, which is not where it was going");
                    findings.add(shadow, Rule::NodeOrder, id, &[shadow.route(route)], detail);
                }
                let nodes = shadow.map().routes.nodes(route as usize);
                let next = (node as usize + 1) % nodes.len();
                let is_post = nodes[next] == nodes[0] && shadow.map().posts[route as usize];
                if task.route() == Some(route) {
                    shadow.agent_mut(id).task = if is_post {
                        Task::Posted { route }
                    } else {
                        Task::Patrolling { route, node: next as u32 }
                    };
                }
            }
            EventKind::Arrive(waypoint) => {
                let was = shadow.set_order(id, MoveOrder::Staying);
                if was != Some(MoveOrder::Going(waypoint)) || !shadow.is_active(id) {
                    let name = shadow.scenario.waypoint_name(waypoint);
                    let detail =
                        format_args!("it arrived at `{name}`, where no script had sent it");
                    findings.add(shadow, Rule::NodeOrder, id, &[], detail);
                }
            }
            _ => {}
        }
    }
}

/// Call this after [`check_arrivals`], and before `laps::check` applies the tick's finishes.
pub(super) fn check_paths(shadow: &ShadowWorld, sample: &Sample, findings: &mut Findings) {
    for (mover, events) in sample.movers() {
        let breach = match shadow.entry(mover.id).kind {
            EntityKind::Agent => check_agent(shadow, mover, events),
            _ => check_vehicle(shadow, mover, events),
        };
        if let Some((rule, detail)) = breach {
            findings.add(shadow, rule, mover.id, &[], detail);
        }
    }
}

type MoveViolation = Option<(Rule, String)>;

fn check_agent(shadow: &ShadowWorld, mover: &Move, events: &[Event]) -> MoveViolation {
    let agent = shadow.agent(mover.id);
    let goal = match agent.task {
        Task::Patrolling { route, node } => {
            Some(shadow.map().routes.nodes(route as usize)[node as usize])
        }
        _ => order_goal(shadow, agent.order),
    };
    let speed = if shadow.is_active(mover.id) { shadow.params(mover.id).speed } else { 0.0 };
    check_walk(shadow, mover, events, goal, speed)
}

fn check_vehicle(shadow: &ShadowWorld, mover: &Move, events: &[Event]) -> MoveViolation {
    let (vehicle, (group, index)) = (shadow.vehicle(mover.id), shadow.group(mover.id));
    if !shadow.is_active(vehicle.id) || !shadow.is_racing(vehicle.id) {
        return check_walk(shadow, mover, &[], None, 0.0);
    }
    if let Some(recording) = group.recording(index) {
        let recorded = recording.pose(shadow.tick + 1 - vehicle.start, &shadow.scenario.space);
        let off = recorded.position.distance(mover.after.position);
        return (recorded != mover.after).then(|| {
            (Rule::OffPath, format!("its pose is not the recorded one, and {off} from it"))
        });
    }
    let (speed, _) = group.driver(index)?;
    if vehicle.order != MoveOrder::None {
        return check_walk(shadow, mover, events, order_goal(shadow, vehicle.order), speed);
    }
    let [from, to] = mover.path();
    too_fast(from.distance(to), f64::from(speed) / shadow.scenario.tick_rate, shadow.rounding(to))
}

fn order_goal(shadow: &ShadowWorld, order: MoveOrder) -> Option<Vec3> {
    let MoveOrder::Going(waypoint) = order else { return None };
    shadow.map().waypoint_position(waypoint)
}

/// Retraces one tick's walk: through each place that the events name, then straight towards `goal`.
fn check_walk(
    shadow: &ShadowWorld,
    mover: &Move,
    events: &[Event],
    goal: Option<Vec3>,
    speed: f32,
) -> MoveViolation {
    let [mut at, end] = mover.path();
    let step = f64::from(speed) / shadow.scenario.tick_rate;
    let slack = shadow.rounding(end) + step * 1e-6;
    let mut moved = 0.0;
    let mut arrivals = arrivals(shadow, events).peekable();
    if arrivals.peek().is_none() && (goal.is_none() || step == 0.0) {
        return too_fast(at.distance(end), 0.0, 0.0);
    }
    for (place, fraction) in arrivals {
        (moved, at) = (moved + at.distance(place), place);
        let allowed = step * fraction;
        if (moved - allowed).abs() > slack {
            let rule = if moved > allowed { Rule::TooFast } else { Rule::OffPath };
            let detail =
                format!("it arrived {moved:.6} along its way when it could have gone {allowed:.6}");
            return Some((rule, detail));
        }
    }
    too_fast(moved + at.distance(end), step, slack).or_else(|| {
        let to_goal = goal.map_or(DVec3::ZERO, |goal| goal.as_dvec3() - at);
        let off = end.distance(at + to_goal.clamp_length_max((step - moved).max(0.0)));
        if goal.is_some() && to_goal.length() < step - moved - slack {
            return Some((Rule::OffPath, "it should have arrived in this tick".into()));
        }
        let detail = || format!("it is {off:.6} from where its way should have brought it");
        (off > 2.0 * slack).then(|| (Rule::OffPath, detail()))
    })
}

/// The position of each node or waypoint that `events` reach, and the fraction of the tick.
pub(super) fn arrivals(
    shadow: &ShadowWorld,
    events: &[Event],
) -> impl Iterator<Item = (DVec3, f64)> {
    let map = shadow.map();
    events.iter().filter_map(|event| {
        let place = match event.kind {
            EventKind::Node { route, node } => {
                map.routes.nodes((route.0 - map.first_route) as usize)[node as usize]
            }
            EventKind::Arrive(waypoint) => map.waypoint_position(waypoint)?,
            _ => return None,
        };
        Some((place.as_dvec3(), shadow.fraction(event)))
    })
}

fn too_fast(moved: f64, step: f64, slack: f64) -> MoveViolation {
    let within = moved <= step * (1.0 + 1e-6) + slack;
    (!within)
        .then(|| (Rule::TooFast, format!("it went {moved:.6} in a tick, and may go {step:.6}")))
}
