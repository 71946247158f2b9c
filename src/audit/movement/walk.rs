//! Checks walks: that nodes and waypoints are reached in order, in a straight line and on time.

use glam::{DVec3, Vec3};

use super::forecast::{Forecast, Heading};
use super::{Move, MoveViolation};
use crate::audit::findings::Findings;
use crate::audit::shadow::ShadowWorld;
use crate::model::{EntityId, Event, EventKind, MoveOrder, Rule, Task};

/// Checks that every arrival is at the node or waypoint that was next.
pub(in crate::audit) fn check_arrivals(
    shadow: &mut ShadowWorld,
    events: &[Event],
    findings: &mut Findings,
) {
    for &Event { entity: id, kind, .. } in events {
        match kind {
            EventKind::Node { route, node } => {
                let (route, task) = (route.0 - shadow.map().first_route, shadow.agent(id).task);
                let due = match task {
                    Task::Patrolling { route: held, node: step } if held == route => {
                        Some(step as usize)
                            .filter(|&step| node_at(shadow, route, step) == node as usize)
                    }
                    _ => None,
                };
                if due.is_none() || !shadow.is_active(id) {
                    let detail =
                        format_args!("it reached node {node}, which is not where it was going");
                    findings.add(shadow, Rule::NodeOrder, id, &[shadow.route(route)], detail);
                }
                let nodes = shadow.map().routes.nodes(route as usize);
                let turns = shadow.map().routes.rules(route as usize).is_back_and_forth;
                let way_back = if turns { nodes.len().saturating_sub(2) } else { 0 };
                let next = (due.unwrap_or(node as usize) + 1) % (nodes.len() + way_back);
                let is_post =
                    nodes[0] == nodes[node as usize] && shadow.map().posts[route as usize];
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

/// The node that is reached `step` nodes after a route's first.
fn node_at(shadow: &ShadowWorld, route: u32, step: usize) -> usize {
    let last = shadow.map().routes.nodes(route as usize).len() - 1;
    last - last.abs_diff(step)
}

/// The position of that node, going round as often as it takes.
pub(in crate::audit) fn node_after(shadow: &ShadowWorld, route: u32, step: usize) -> Vec3 {
    let routes = &shadow.map().routes;
    let step = step % routes.nodes_in_round_trip(route as usize);
    routes.nodes(route as usize)[node_at(shadow, route, step)]
}

/// The node or waypoint that an agent is on its way to.
pub(in crate::audit) fn goal_of(shadow: &ShadowWorld, agent: EntityId) -> Option<Vec3> {
    match shadow.agent(agent).task {
        Task::Patrolling { route, node } => Some(node_after(shadow, route, node as usize)),
        _ => order_goal(shadow, shadow.agent(agent).order),
    }
}

/// Returns the next forecast.
pub(super) fn check_agent(
    shadow: &ShadowWorld,
    mover: &Move<'_>,
) -> Result<Forecast, MoveViolation> {
    let mut goal = goal_of(shadow, mover.id);
    if let Some(paths) = &shadow.paths {
        goal = goal.and_then(|goal| paths.heading(shadow.slot(mover.id), goal));
    }
    let speed = if shadow.is_active(mover.id) { shadow.params(mover.id).speed } else { 0.0 };
    Ok(match check_walk(shadow, mover, goal, speed)? {
        Some(heading) => Forecast::new(shadow.tick, mover.path()[1], heading, f64::INFINITY),
        None => Forecast::standing(mover.after.position),
    })
}

pub(super) fn order_goal(shadow: &ShadowWorld, order: MoveOrder) -> Option<Vec3> {
    let MoveOrder::Going(waypoint) = order else { return None };
    shadow.map().waypoint_position(waypoint)
}

/// Retraces one tick's walk: through each place that it has reached, then straight towards `goal`.
/// Returns the heading, if the walk goes on.
pub(super) fn check_walk(
    shadow: &ShadowWorld,
    mover: &Move<'_>,
    goal: Option<Vec3>,
    speed: f32,
) -> Result<Option<Heading>, MoveViolation> {
    let [mut at, end] = mover.path();
    let step = f64::from(speed) / shadow.scenario.tick_rate;
    let slack = shadow.rounding(end) + step * 1e-6;
    let goal = goal.filter(|_| step > 0.0).map(|goal| goal.as_dvec3());
    let mut moved = 0.0;
    let mut arrivals = arrivals(shadow, mover).peekable();
    if arrivals.peek().is_none() && goal.is_none() {
        return too_fast(at.distance(end), 0.0, 0.0).map(|()| None);
    }
    for (place, fraction) in arrivals {
        (moved, at) = (moved + at.distance(place), place);
        let allowed = step * fraction;
        if (moved - allowed).abs() > slack {
            let rule = if moved > allowed { Rule::TooFast } else { Rule::OffPath };
            let detail =
                format!("it arrived {moved:.6} along its way when it could have gone {allowed:.6}");
            return Err((rule, detail));
        }
    }
    too_fast(moved + at.distance(end), step, slack)?;
    let to_goal = goal.map_or(DVec3::ZERO, |goal| goal - at);
    let off = end.distance(at + to_goal.clamp_length_max((step - moved).max(0.0)));
    if goal.is_some() && to_goal.length() < step - moved - slack {
        Err((Rule::OffPath, "it should have arrived in this tick".into()))
    } else if off > 2.0 * slack {
        Err((Rule::OffPath, format!("it is {off:.6} from where its way should have brought it")))
    } else {
        Ok(goal.map(|goal| Heading { goal, step, slack }))
    }
}

/// The position of each corner, node or waypoint that a mover has reached, and the fraction of the tick.
pub(in crate::audit) fn arrivals(
    shadow: &ShadowWorld,
    mover: &Move<'_>,
) -> impl Iterator<Item = (DVec3, f64)> {
    let map = shadow.map();
    let logged = mover.events.iter().filter_map(|event| {
        let place = match event.kind {
            EventKind::Node { route, node } => {
                map.routes.nodes((route.0 - map.first_route) as usize)[node as usize]
            }
            EventKind::Arrive(waypoint) => map.waypoint_position(waypoint)?,
            _ => return None,
        };
        Some((place.as_dvec3(), shadow.fraction(event)))
    });
    let corners = mover.corners.iter().map(|turn| (turn.at.as_dvec3(), turn.fraction));
    let (mut logged, mut corners) = (logged.peekable(), corners.peekable());
    std::iter::from_fn(move || {
        let is_first = |corner: &(DVec3, f64)| logged.peek().is_none_or(|next| corner.1 <= next.1);
        corners.next_if(is_first).or_else(|| logged.next())
    })
}

pub(super) fn too_fast(moved: f64, step: f64, slack: f64) -> Result<(), MoveViolation> {
    match moved <= step * (1.0 + 1e-6) + slack {
        true => Ok(()),
        false => {
            Err((Rule::TooFast, format!("it went {moved:.6} in a tick, and may go {step:.6}")))
        }
    }
}
