//! Nodes come in order, and everything moves as far as it should and no further.

use glam::{DVec3, Vec3};

use super::findings::Findings;
use super::sample::{Move, Sample};
use super::shadow::ShadowWorld;
use crate::model::{EntityId, Event, EventKind, MoveOrder, Rule, Task, TickView};
use crate::scenario::EntityKind;

/// Between ticks nothing moves, except to where a script has `placed` it. Those are in id order,
/// with `None` for a vehicle's start, which the audit does not know.
pub(super) fn check_placements(
    shadow: &ShadowWorld,
    sample: &Sample,
    placed: &[(EntityId, Option<Vec3>)],
    view: &dyn TickView,
    findings: &mut Findings,
) {
    for &(id, at) in placed {
        if let Some(off) =
            at.map(|at| at.distance(view.pose(id).position)).filter(|&off| off != 0.0)
        {
            findings.add(
                shadow,
                Rule::OffPath,
                id,
                &[],
                format_args!("it is {off} from where a script put it"),
            );
        }
    }
    for (watched, _) in sample.movers() {
        let moved = watched.left_at.map_or(0.0, |at| at.distance(watched.before.position));
        if moved != 0.0 && placed.binary_search_by_key(&watched.id, |&(id, _)| id).is_err() {
            findings.add(
                shadow,
                Rule::TooFast,
                watched.id,
                &[],
                format_args!("it jumped {moved} between ticks"),
            );
        }
    }
}

/// Every arrival is at the node or waypoint that was next.
pub(super) fn check_arrivals(shadow: &mut ShadowWorld, events: &[Event], findings: &mut Findings) {
    for &Event { entity: id, kind, .. } in events {
        match kind {
            EventKind::Node { route, node } => {
                let (route, slot) = (route.0 - shadow.map().first_route, shadow.slot(id));
                let task = shadow.agents[slot].task;
                if task != (Task::Patrolling { route, node }) || !shadow.is_active(id) {
                    let detail =
                        format_args!("it reached node {node}, which is not where it was going");
                    findings.add(shadow, Rule::NodeOrder, id, &[shadow.route(route)], detail);
                }
                let nodes = shadow.map().routes.nodes(route as usize);
                let next = (node as usize + 1) % nodes.len();
                let is_post = nodes[next] == nodes[0] && shadow.map().posts[route as usize];
                if task.route() == Some(route) {
                    shadow.agents[slot].task = if is_post {
                        Task::Posted { route }
                    } else {
                        Task::Patrolling { route, node: next as u32 }
                    };
                }
            }
            EventKind::Arrive(waypoint) => {
                let was =
                    shadow.order(id).map(|order| std::mem::replace(order, MoveOrder::Staying));
                if was != Some(MoveOrder::Going(waypoint)) || !shadow.is_active(id) {
                    let detail = format_args!(
                        "it arrived at `{}` unsent",
                        shadow.scenario.waypoint_name(waypoint)
                    );
                    findings.add(shadow, Rule::NodeOrder, id, &[], detail);
                }
            }
            _ => {}
        }
    }
}

/// Comes after [`check_arrivals`], and before this tick's finishes are booked.
pub(super) fn check_paths(shadow: &ShadowWorld, sample: &Sample, findings: &mut Findings) {
    for (watched, events) in sample.movers() {
        let fault = match shadow.entry(watched.id).kind {
            EntityKind::Agent => agent_fault(shadow, watched, events),
            _ => vehicle_fault(shadow, watched, events),
        };
        if let Some((rule, detail)) = fault {
            findings.add(shadow, rule, watched.id, &[], format_args!("{detail}"));
        }
    }
}

type Breach = Option<(Rule, String)>;

fn agent_fault(shadow: &ShadowWorld, watched: &Move, events: &[Event]) -> Breach {
    let shadow_agent = shadow.agents[shadow.slot(watched.id)];
    let goal = match shadow_agent.task {
        Task::Patrolling { route, node } => {
            Some(shadow.map().routes.nodes(route as usize)[node as usize])
        }
        _ => order_goal(shadow, shadow_agent.order),
    };
    let speed = if shadow.is_active(watched.id) { shadow.params(watched.id).speed } else { 0.0 };
    walk_fault(shadow, watched, events, goal, speed)
}

fn vehicle_fault(shadow: &ShadowWorld, watched: &Move, events: &[Event]) -> Breach {
    let (shadow_vehicle, (group, index)) =
        (shadow.vehicles[shadow.slot(watched.id)], shadow.group(watched.id));
    if !shadow.is_active(shadow_vehicle.id) || !shadow.is_racing(shadow_vehicle.id) {
        return walk_fault(shadow, watched, &[], None, 0.0);
    }
    if let Some(recording) = group.recording(index) {
        let recorded =
            recording.pose(shadow.tick + 1 - shadow_vehicle.start, &shadow.scenario.space);
        let off = recorded.position.distance(watched.after.position);
        return (recorded != watched.after).then(|| {
            (Rule::OffPath, format!("its pose is not the recorded one, and {off} from it"))
        });
    }
    let (speed, _) = group.driver(index)?;
    if shadow_vehicle.order != MoveOrder::None {
        return walk_fault(
            shadow,
            watched,
            events,
            order_goal(shadow, shadow_vehicle.order),
            speed,
        );
    }
    let (from, to) = (watched.before.position.as_dvec3(), watched.after.position.as_dvec3());
    too_fast(from.distance(to), f64::from(speed) / shadow.scenario.tick_rate, shadow.rounding(to))
}

fn order_goal(shadow: &ShadowWorld, order: MoveOrder) -> Option<Vec3> {
    let MoveOrder::Going(waypoint) = order else { return None };
    shadow.map().waypoint_position(waypoint)
}

/// Retraces one tick's walk: through each place that the events name, then straight towards `goal`.
fn walk_fault(
    shadow: &ShadowWorld,
    watched: &Move,
    events: &[Event],
    goal: Option<Vec3>,
    speed: f32,
) -> Breach {
    let (mut at, end) = (watched.before.position.as_dvec3(), watched.after.position.as_dvec3());
    let step = f64::from(speed) / shadow.scenario.tick_rate;
    let slack = shadow.rounding(end) + step * 1e-6;
    let mut gone = 0.0;
    let mut arrivals = events
        .iter()
        .filter_map(|event| Some((reached(shadow, event)?, shadow.fraction(event))))
        .peekable();
    if arrivals.peek().is_none() && (goal.is_none() || step == 0.0) {
        return too_fast(at.distance(end), 0.0, 0.0);
    }
    for (place, fraction) in arrivals {
        (gone, at) = (gone + at.distance(place), place);
        let allowed = step * fraction;
        if (gone - allowed).abs() > slack {
            let rule = if gone > allowed { Rule::TooFast } else { Rule::OffPath };
            return Some((
                rule,
                format!("it arrived {gone:.6} along its way when it could have gone {allowed:.6}"),
            ));
        }
    }
    too_fast(gone + at.distance(end), step, slack).or_else(|| {
        let way = goal.map_or(DVec3::ZERO, |goal| goal.as_dvec3() - at);
        let off = end.distance(at + way.clamp_length_max((step - gone).max(0.0)));
        let overdue = goal.is_some() && way.length() < step - gone - slack;
        (off > 2.0 * slack || overdue).then(|| match overdue {
            true => (Rule::OffPath, "it should have arrived in this tick".into()),
            false => {
                (Rule::OffPath, format!("it is {off:.6} from where its way should have brought it"))
            }
        })
    })
}

pub(super) fn reached(shadow: &ShadowWorld, event: &Event) -> Option<DVec3> {
    let map = shadow.map();
    let place = match event.kind {
        EventKind::Node { route, node } => {
            map.routes.nodes((route.0 - map.first_route) as usize)[node as usize]
        }
        EventKind::Arrive(waypoint) => map.waypoint_position(waypoint)?,
        _ => return None,
    };
    Some(place.as_dvec3())
}

fn too_fast(gone: f64, step: f64, slack: f64) -> Breach {
    let within = gone <= step * (1.0 + 1e-6) + slack;
    (!within).then(|| (Rule::TooFast, format!("it went {gone:.6} in a tick, and may go {step:.6}")))
}
