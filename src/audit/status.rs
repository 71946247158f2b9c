//! Checks that each entity has the status that its flags and the observers give it.

use glam::{DVec3, Vec3};

use super::claims::ClaimChecker;
use super::findings::Findings;
use super::movement::Movers;
use super::sample::Sample;
use super::shadow::ShadowWorld;
use crate::model::{Area, EntityId, EventKind, ReleaseReason, Rule, Status, TickView};
use crate::scenario::{EntityKind, Member};

/// Checks every status change, every entity that a script has `touched`, and the sample.
pub(super) fn check(
    shadow: &mut ShadowWorld,
    claims: &mut ClaimChecker,
    sample: &Sample,
    movers: &Movers,
    touched: &[EntityId],
    view: &dyn TickView,
    findings: &mut Findings,
) {
    let mut to_check = touched.to_vec();
    for event in view.events() {
        let EventKind::Status(status) = event.kind else { continue };
        let before = shadow.entry(event.entity).status;
        if before == status || before == Status::Removed {
            let detail = format_args!("it went from {} to {}", before.name(), status.name());
            findings.add(shadow, Rule::WrongStatus, event.entity, &[], detail);
        }
        change(shadow, claims, event.entity, status);
        to_check.push(event.entity);
    }

    let (shadow, observers) = (&*shadow, shadow.scenario.observers.iter());
    let ranges: Vec<_> = observers
        .filter_map(|observer| corners(shadow, view, observer.area, observer.follow))
        .collect();
    // With no observer, only a script can change a status.
    if !shadow.scenario.observers.is_empty() {
        let chunks = movers.agents.live_chunks().chain(movers.vehicles.live_chunks());
        let suspects = shadow.in_parallel(chunks.collect(), &|(ids, positions)| {
            let is_suspect = |&(&id, at): &(&EntityId, &Vec3)| {
                due_status(shadow, &ranges, id, || Some([at.as_dvec3(); 2]))
                    != Some(shadow.entry(id).status)
            };
            ids.iter().zip(positions).filter(is_suspect).map(|(&id, _)| id).collect::<Vec<_>>()
        });
        let triggers = &shadow.triggers[sample.window(shadow.tick, shadow.triggers.len())];
        to_check.extend(suspects.into_iter().flatten().chain(triggers.iter().map(|it| it.id)));
    }
    to_check.sort();
    to_check.dedup();
    for id in to_check {
        let status = shadow.entry(id).status;
        let bounds = || match shadow.entry(id).kind {
            EntityKind::Trigger => {
                let trigger = shadow.triggers[shadow.slot(id)];
                corners(shadow, view, trigger.area, trigger.follows)
            }
            _ => Some([view.pose(id).position.as_dvec3(); 2]),
        };
        if let Some(due) = due_status(shadow, &ranges, id, bounds).filter(|&due| due != status) {
            let detail = format_args!("it is {}, and should be {}", status.name(), due.name());
            findings.add(shadow, Rule::WrongStatus, id, &[], detail);
        }
    }
}

fn change(shadow: &mut ShadowWorld, claims: &mut ClaimChecker, id: EntityId, status: Status) {
    let (entry, tick) = (shadow.entry(id), shadow.tick);
    shadow.entities[id.index()].status = status;
    match (entry.kind, status) {
        (EntityKind::Agent, Status::Active) => claims.joining.push(id),
        (EntityKind::Agent, _) => claims.leave_queue(shadow, id),
        (EntityKind::Vehicle, Status::Active) => {
            let vehicle = &mut shadow.vehicles[entry.slot as usize];
            vehicle.start = (vehicle.start + tick - vehicle.inactive_since).min(tick);
        }
        (EntityKind::Vehicle, _) => shadow.vehicles[entry.slot as usize].inactive_since = tick,
        (EntityKind::Trigger, _) => {}
    }
}

/// `None` for an entity that is within rounding error of a range's edge.
fn due_status(
    shadow: &ShadowWorld,
    ranges: &[[DVec3; 2]],
    id: EntityId,
    bounds: impl Fn() -> Option<[DVec3; 2]>,
) -> Option<Status> {
    match shadow.absence(id) {
        Some(ReleaseReason::Removed) => return Some(Status::Removed),
        Some(_) => return Some(Status::Inactive),
        None if shadow.scenario.observers.is_empty() || shadow.group(id).0.always_active => {
            return Some(Status::Active);
        }
        None => {}
    }
    let [min, max] = bounds()?;
    // The gap to the nearest range, along the axis that separates most. Negative for an overlap.
    let gap = ranges
        .iter()
        .map(|[low, high]| (*low - max).max(min - *high).max_element())
        .fold(f64::INFINITY, f64::min);
    let status = if gap < 0.0 { Status::Active } else { Status::Inactive };
    (gap.abs() > shadow.rounding(min.with_z(0.0))).then_some(status)
}

/// Where an area is now. `None` if it follows an entity that has yet to be spawned.
fn corners(
    shadow: &ShadowWorld,
    view: &dyn TickView,
    area: Area,
    follows: Option<Member>,
) -> Option<[DVec3; 2]> {
    let origin = match follows {
        Some(member) => view.pose(shadow.roster.id(member)?).position.as_dvec3(),
        None => DVec3::ZERO,
    };
    Some([area.min, area.max].map(|corner| origin + corner.as_dvec3()))
}
