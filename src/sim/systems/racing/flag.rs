//! The chequered flag. It follows detection, which cannot know that another vehicle has just won.

use std::collections::HashMap;

use crate::model::{EventKind, Now};
use crate::race::RaceState;
use crate::scenario::Course;
use crate::sim::entities::Entities;
use crate::sim::events::Outbox;

/// Makes a finish of every lap that ends from the time `since` on, and undoes that vehicle's later crossings.
pub(super) fn finish_laps(
    course: &Course,
    entities: &mut Entities,
    out: &mut Outbox,
    now: Now,
    since: f64,
) {
    // For each, whether its lap's event has gone by.
    let (mut flagged, mut finishes) = (HashMap::new(), Vec::new());
    out.credits.retain_mut(|credit| {
        if flagged.contains_key(&credit.vehicle) {
            return false;
        }
        let node = course.node(credit.node);
        if node.ends_lap && !credit.finishes && credit.time >= since {
            let progress = &mut entities.get::<&mut RaceState>(credit.vehicle).progress;
            *progress = credit.before;
            progress.advance(course, credit.node, now.tick, credit.time);
            (progress.finished, credit.finishes) = (true, true);
            flagged.insert(credit.vehicle, false);
            let finish = EventKind::Finish(node.checkpoint.id);
            finishes.push(now.event(credit.at.into(), credit.vehicle, finish));
        }
        true
    });
    if flagged.is_empty() {
        return;
    }
    out.events.retain(|event| match flagged.get_mut(&event.entity) {
        Some(is_past) if event.kind.is_crossing() => {
            let is_lap = matches!(event.kind, EventKind::Lap { .. });
            !std::mem::replace(is_past, *is_past || is_lap)
        }
        _ => true,
    });
    out.events.append(&mut finishes);
}
