//! A tick's events: where passes put them, their order, and their hash.

use std::mem::take;
use std::time::Duration;

use xxhash_rust::xxh3::xxh3_64;

use crate::model::{BucketSort, EntityId, Event, EventKind, Now, TickStats};
use crate::race::{Credit, DetectContext};
use crate::scenario::Scenario;

/// Room for this many events an entity is set aside at the start. A busier tick allocates, once.
const EVENTS_EACH: usize = 4;

/// What the systems and passes of a tick hand on. Chunks add to it in any order; it is sorted after.
#[derive(Default)]
pub(super) struct Outbox {
    pub events: Vec<Event>,
    pub credits: Vec<Credit>,
    /// Entities whose status may have changed.
    pub dirty: Vec<EntityId>,
    /// The time that all threads have spent on vehicles, and on driving them alone.
    pub racing: Duration,
    pub driving: Duration,
}

impl Outbox {
    pub fn reserve(&mut self, entities: usize, vehicles: usize) {
        let room = |len: usize, wanted: usize| (wanted + 256).saturating_sub(len);
        self.events.reserve(room(self.events.len(), EVENTS_EACH * entities));
        self.credits.reserve(room(self.credits.len(), vehicles));
        self.dirty.reserve(room(self.dirty.len(), entities));
    }

    pub fn append(&mut self, other: &mut Self) {
        self.events.append(&mut other.events);
        self.credits.append(&mut other.credits);
        self.dirty.append(&mut other.dirty);
        self.racing += take(&mut other.racing);
        self.driving += take(&mut other.driving);
    }

    pub fn detect_context<'a>(&'a mut self, scenario: &'a Scenario, now: Now) -> DetectContext<'a> {
        DetectContext { scenario, now, events: &mut self.events, credits: &mut self.credits }
    }
}

/// Sorts by id. One entity's events stay in their order.
///
/// The standard library's stable sort allocates, so each event is numbered to break ties by.
pub(super) fn sort_by_id(events: &mut [Event]) {
    (0..).zip(&mut *events).for_each(|(place, event)| event.order = place);
    events.sort_unstable_by_key(|event| (event.entity, event.order));
    events.iter_mut().for_each(|event| event.order = 0);
}

/// Sorts the events of movement by time, then phase, then id.
pub(super) fn sort_by_time(events: &mut [Event], now: Now, sorter: &mut BucketSort<Event>) {
    const PHASE: u32 = 30;
    for (place, event) in (0..).zip(&mut *events) {
        event.order = match event.kind {
            // Triggers are found in the index's order, which is no part of the result.
            EventKind::Trigger(trigger) => 2 << PHASE | trigger.0,
            kind => u32::from(kind.is_crossing()) << PHASE | place,
        };
    }
    let start = now.time(0.0);
    let key =
        |event: &Event| (event.time.to_bits(), event.order >> PHASE, event.entity, event.order);
    sorter.sort(events, |event| ((event.time - start) * now.rate) as f32, key);
    events.iter_mut().for_each(|event| event.order = 0);
}

/// Adds a tick's events to the hash of those before, and counts them.
pub(super) fn digest(events: &[Event], hash: &mut u64, stats: &mut TickStats) {
    for event in events {
        let [kind, target, detail] = code(event.kind);
        let pair = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
        let (who, what) = (pair(event.tick, event.entity.0), pair(target, detail));
        let words =
            [event.time.to_bits().to_le(), who.to_le(), what.to_le(), u64::from(kind).to_le()];
        // Each event is hashed by itself and then mixed in, so that the next need not wait for it.
        let own = xxh3_64(bytemuck::bytes_of(&words));
        *hash = (hash.rotate_left(23) ^ own).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        stats.checkpoints += u64::from(matches!(event.kind, EventKind::Checkpoint { .. }));
        stats.laps += u64::from(matches!(event.kind, EventKind::Lap { .. }));
        stats.triggers += u64::from(matches!(event.kind, EventKind::Trigger(_)));
    }
}

/// Part of digest version 1.
fn code(kind: EventKind) -> [u32; 3] {
    match kind {
        EventKind::Claim { route, node } => [0, route.0, node],
        EventKind::Node { route, node } => [1, route.0, node],
        EventKind::Release { route, reason } => [2, route.0, reason as u32],
        EventKind::Start(checkpoint) => [3, checkpoint.0, 0],
        EventKind::Branch(branch) => [4, branch.0, 0],
        EventKind::Checkpoint { checkpoint, lap, place } => {
            [5 | u32::from(place) << 16, checkpoint.0, lap]
        }
        EventKind::Lap { checkpoint, lap } => [6, checkpoint.0, lap],
        EventKind::Finish(checkpoint) => [7, checkpoint.0, 0],
        EventKind::Trigger(trigger) => [8, trigger.0, 0],
        EventKind::Interact(other) => [9, other.0, 0],
        EventKind::Arrive(waypoint) => [10, waypoint.0, 0],
        EventKind::Teleport(waypoint) => [11, waypoint.0, 0],
        EventKind::Reset(checkpoint) => {
            [12, checkpoint.map_or(u32::MAX, |checkpoint| checkpoint.0), 0]
        }
        EventKind::Status(status) => [13, 0, status as u32],
        EventKind::Spawn => [14, 0, 0],
    }
}
