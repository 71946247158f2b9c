//! Each entity has the status that its flags and the observers give it.

use glam::DVec3;

use super::claims::ClaimBook;
use super::findings::{About, Findings};
use super::picture::Picture;
use super::sample::Sample;
use crate::model::{Area, EntityId, EventKind, ReleaseReason, Rule, Status, TickView};
use crate::scenario::{EntityKind, Member};

/// Checks every change, everyone whom a script has `touched`, and the sample.
pub(super) fn check(
    picture: &mut Picture,
    claims: &mut ClaimBook,
    sample: &Sample,
    touched: &[EntityId],
    view: &dyn TickView,
    findings: &mut Findings,
) {
    let mut suspects = touched.to_vec();
    for event in view.events() {
        let EventKind::Status(status) = event.kind else { continue };
        let before = picture.entry(event.entity).status;
        if before == status || before == Status::Removed {
            let detail = format_args!("it went from {} to {}", before.name(), status.name());
            findings.add(picture, Rule::WrongStatus, event.entity, About::Nothing, detail);
        }
        change(picture, claims, event.entity, status);
        suspects.push(event.entity);
    }
    suspects.extend(sample.movers().map(|(watched, _)| watched.id));
    suspects.extend(picture.traps[sample.triggers.clone()].iter().map(|trap| trap.id));
    suspects.sort();
    suspects.dedup();

    let observers = picture.scenario.observers.iter();
    let ranges: Vec<_> = observers
        .filter_map(|observer| corners(picture, view, observer.area, observer.follow))
        .collect();
    for id in suspects {
        let status = picture.entry(id).status;
        if let Some(due) = due_status(picture, view, &ranges, id).filter(|&due| due != status) {
            let detail = format_args!("it is {}, and should be {}", status.name(), due.name());
            findings.add(picture, Rule::WrongStatus, id, About::Nothing, detail);
        }
    }
}

fn change(picture: &mut Picture, claims: &mut ClaimBook, id: EntityId, status: Status) {
    let (entry, tick) = (picture.entry(id), picture.tick);
    picture.entries[id.index()].status = status;
    match (entry.kind, status) {
        (EntityKind::Agent, Status::Active) => claims.joining.push(id),
        (EntityKind::Agent, _) => claims.leave_queue(picture, id),
        (EntityKind::Vehicle, Status::Active) => {
            let racer = &mut picture.racers[entry.slot as usize];
            racer.start = (racer.start + tick - racer.asleep_since).min(tick);
        }
        (EntityKind::Vehicle, _) => picture.racers[entry.slot as usize].asleep_since = tick,
        (EntityKind::Trigger, _) => {}
    }
}

/// `None` for an entity that is within rounding error of a range's edge.
fn due_status(
    picture: &Picture,
    view: &dyn TickView,
    ranges: &[[DVec3; 2]],
    id: EntityId,
) -> Option<Status> {
    match picture.absence(id) {
        Some(ReleaseReason::Removed) => return Some(Status::Removed),
        Some(_) => return Some(Status::Inactive),
        None if picture.scenario.observers.is_empty() || picture.group(id).0.always_active => {
            return Some(Status::Active);
        }
        None => {}
    }
    let [min, max] = if picture.entry(id).kind == EntityKind::Trigger {
        let trap = picture.traps[picture.slot(id)];
        corners(picture, view, trap.area, trap.follows)?
    } else {
        [view.pose(id).position.as_dvec3(); 2]
    };
    // How far apart two boxes are, along the axis on which they are furthest; below 0 they overlap.
    let gap = ranges
        .iter()
        .map(|[low, high]| (*low - max).max(min - *high).max_element())
        .fold(f64::INFINITY, f64::min);
    (gap.abs() > picture.rounding(min.with_z(0.0))).then_some(if gap < 0.0 {
        Status::Active
    } else {
        Status::Inactive
    })
}

/// Where an area is now. `None` if it follows an entity that has yet to be spawned.
fn corners(
    picture: &Picture,
    view: &dyn TickView,
    area: Area,
    follows: Option<Member>,
) -> Option<[DVec3; 2]> {
    let origin = match follows {
        Some(member) => view.pose(picture.roster.id(member)?).position.as_dvec3(),
        None => DVec3::ZERO,
    };
    Some([area.min, area.max].map(|corner| origin + corner.as_dvec3()))
}
