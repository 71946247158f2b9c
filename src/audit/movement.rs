//! Nodes come in order, and everything moves as far as it should and no further.

use glam::{DVec3, Vec3};

use super::findings::{About, Findings};
use super::picture::Picture;
use super::sample::{Sample, Watched};
use crate::model::{EntityId, Errand, Event, EventKind, Rule, Task, TickView};
use crate::scenario::EntityKind;

/// Between ticks nothing moves, except to where a script has `placed` it. Those are in id order,
/// with `None` for a vehicle's start, which the audit does not know.
pub(super) fn check_placements(
    picture: &Picture,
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
                picture,
                Rule::OffPath,
                id,
                About::Nothing,
                format_args!("it is {off} from where a script put it"),
            );
        }
    }
    for (watched, _) in sample.movers() {
        let moved = watched.left_at.map_or(0.0, |at| at.distance(watched.before.position));
        if moved != 0.0 && placed.binary_search_by_key(&watched.id, |&(id, _)| id).is_err() {
            findings.add(
                picture,
                Rule::TooFast,
                watched.id,
                About::Nothing,
                format_args!("it jumped {moved} between ticks"),
            );
        }
    }
}

/// Every arrival is at the node or waypoint that was next.
pub(super) fn check_arrivals(picture: &mut Picture, events: &[Event], findings: &mut Findings) {
    for &Event { entity: id, kind, .. } in events {
        match kind {
            EventKind::Node { route, node } => {
                let (route, slot) = (route.0 - picture.map().first_route, picture.slot(id));
                let task = picture.walkers[slot].task;
                if task != (Task::Patrolling { route, node }) || !picture.is_active(id) {
                    let detail =
                        format_args!("it reached node {node}, which is not where it was going");
                    findings.add(picture, Rule::NodeOrder, id, About::Route(route), detail);
                }
                let nodes = picture.map().routes.nodes(route as usize);
                let next = (node as usize + 1) % nodes.len();
                let is_post = nodes[next] == nodes[0] && picture.map().posts[route as usize];
                if task.route() == Some(route) {
                    picture.walkers[slot].task = if is_post {
                        Task::Posted { route }
                    } else {
                        Task::Patrolling { route, node: next as u32 }
                    };
                }
            }
            EventKind::Arrive(waypoint) => {
                let was =
                    picture.errand(id).map(|errand| std::mem::replace(errand, Errand::Staying));
                if was != Some(Errand::Going(waypoint)) || !picture.is_active(id) {
                    let detail = format_args!(
                        "it arrived at `{}` unsent",
                        picture.scenario.waypoint_name(waypoint)
                    );
                    findings.add(picture, Rule::NodeOrder, id, About::Nothing, detail);
                }
            }
            _ => {}
        }
    }
}

/// Comes after [`check_arrivals`], and before this tick's finishes are booked.
pub(super) fn check_paths(picture: &Picture, sample: &Sample, findings: &mut Findings) {
    for (watched, events) in sample.movers() {
        let fault = match picture.entry(watched.id).kind {
            EntityKind::Agent => agent_fault(picture, watched, events),
            _ => vehicle_fault(picture, watched, events),
        };
        if let Some((rule, detail)) = fault {
            findings.add(picture, rule, watched.id, About::Nothing, format_args!("{detail}"));
        }
    }
}

type Fault = Option<(Rule, String)>;

fn agent_fault(picture: &Picture, watched: &Watched, events: &[Event]) -> Fault {
    let walker = picture.walkers[picture.slot(watched.id)];
    let goal = match walker.task {
        Task::Patrolling { route, node } => {
            Some(picture.map().routes.nodes(route as usize)[node as usize])
        }
        _ => errand_goal(picture, walker.errand),
    };
    let speed = if picture.is_active(watched.id) { picture.draw(watched.id).speed } else { 0.0 };
    walk_fault(picture, watched, events, goal, speed)
}

fn vehicle_fault(picture: &Picture, watched: &Watched, events: &[Event]) -> Fault {
    let (racer, (group, index)) =
        (picture.racers[picture.slot(watched.id)], picture.group(watched.id));
    if !picture.is_active(racer.id) || !picture.is_racing(racer.id) {
        return walk_fault(picture, watched, &[], None, 0.0);
    }
    if let Some(recording) = group.recording(index) {
        let recorded = recording.pose(picture.tick + 1 - racer.start, &picture.scenario.space);
        let off = recorded.position.distance(watched.after.position);
        return (recorded != watched.after).then(|| {
            (Rule::OffPath, format!("its pose is not the recorded one, and {off} from it"))
        });
    }
    let (speed, _) = group.driver(index)?;
    if racer.errand != Errand::None {
        return walk_fault(picture, watched, events, errand_goal(picture, racer.errand), speed);
    }
    let (from, to) = (watched.before.position.as_dvec3(), watched.after.position.as_dvec3());
    too_fast(from.distance(to), f64::from(speed) / picture.scenario.tick_rate, picture.rounding(to))
}

fn errand_goal(picture: &Picture, errand: Errand) -> Option<Vec3> {
    let Errand::Going(waypoint) = errand else { return None };
    picture.map().spot(waypoint)
}

/// Retraces one tick's walk: through each place that the events name, then straight towards `goal`.
fn walk_fault(
    picture: &Picture,
    watched: &Watched,
    events: &[Event],
    goal: Option<Vec3>,
    speed: f32,
) -> Fault {
    let (mut at, end) = (watched.before.position.as_dvec3(), watched.after.position.as_dvec3());
    let step = f64::from(speed) / picture.scenario.tick_rate;
    let slack = picture.rounding(end) + step * 1e-6;
    let mut gone = 0.0;
    let mut arrivals = events
        .iter()
        .filter_map(|event| Some((reached(picture, event)?, picture.fraction(event))))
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

pub(super) fn reached(picture: &Picture, event: &Event) -> Option<DVec3> {
    let map = picture.map();
    let place = match event.kind {
        EventKind::Node { route, node } => {
            map.routes.nodes((route.0 - map.first_route) as usize)[node as usize]
        }
        EventKind::Arrive(waypoint) => map.spot(waypoint)?,
        _ => return None,
    };
    Some(place.as_dvec3())
}

fn too_fast(gone: f64, step: f64, slack: f64) -> Fault {
    let within = gone <= step * (1.0 + 1e-6) + slack;
    (!within).then(|| (Rule::TooFast, format!("it went {gone:.6} in a tick, and may go {step:.6}")))
}
