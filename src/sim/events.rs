//! A tick's events: their buffers, their order and their hash.

use std::mem::{MaybeUninit, take};
use std::time::Duration;

use xxhash_rust::xxh3::xxh3_64;

use crate::model::{
    BucketSort, Counters, Detail, EntityId, Event, EventInfo, EventKind, Now, Phase, TickStats,
    Turn,
};
use crate::race::{Credit, DetectContext};
use crate::scenario::Scenario;

/// Capacity for this many events an entity is reserved at the start. A busier tick allocates, once.
const EVENTS_EACH: usize = 4;

/// The output of a tick's systems and passes. Chunks add to it in any order; it is sorted later.
#[derive(Default)]
pub(super) struct Outbox {
    pub events: Vec<Event>,
    pub credits: Vec<Credit>,
    /// An agent's are together, and in order.
    pub turns: Vec<Turn>,
    /// Entities whose status may have changed.
    pub dirty: Vec<EntityId>,
    /// The time that all threads have spent on vehicles, and on driving them alone.
    pub racing: Duration,
    pub driving: Duration,
    pub exact_tests: u64,
    /// The detector's.
    pub counters: Counters,
    sorter: BucketSort<Event>,
}

impl Outbox {
    pub fn reserve(&mut self, entities: usize, vehicles: usize) {
        let missing = |len: usize, wanted: usize| (wanted + 256).saturating_sub(len);
        self.events.reserve(missing(self.events.len(), EVENTS_EACH * entities));
        self.credits.reserve(missing(self.credits.len(), vehicles));
        self.dirty.reserve(missing(self.dirty.len(), entities));
        self.turns.reserve(missing(self.turns.len(), entities));
    }

    pub fn reserve_sorter(&mut self, events: usize) {
        self.sorter.reserve(events);
    }

    /// Sorts the events from index `first` on by time, then phase, then id.
    pub fn sort_by_time(&mut self, first: usize, now: Now) {
        let (events, start) = (&mut self.events[first..], now.time(0.0));
        number(events);
        let tie_break = |event: &Event| match event.kind.describe() {
            // Triggers are found in the index's order, which must not affect the result.
            EventInfo { phase: Phase::Trigger, target, .. } => (2, event.entity, target.code()),
            EventInfo { phase, .. } => {
                (u8::from(phase == Phase::Detect), event.entity, event.order)
            }
        };
        let compare = |one: &Event, other: &Event| {
            let by_time = one.time.to_bits().cmp(&other.time.to_bits());
            by_time.then_with(|| tie_break(one).cmp(&tie_break(other)))
        };
        self.sorter.sort(events, |event| ((event.time - start) * now.rate) as f32, compare);
    }

    pub fn append(&mut self, other: &mut Self) {
        self.events.append(&mut other.events);
        self.credits.append(&mut other.credits);
        self.turns.append(&mut other.turns);
        self.dirty.append(&mut other.dirty);
        self.racing += take(&mut other.racing);
        self.driving += take(&mut other.driving);
        self.exact_tests += take(&mut other.exact_tests);
        self.counters.append(&mut other.counters);
    }

    #[inline]
    pub fn detect_context<'a>(&'a mut self, scenario: &'a Scenario, now: Now) -> DetectContext<'a> {
        let Self { events, credits, exact_tests, counters, .. } = self;
        DetectContext { scenario, now, events, credits, exact_tests, counters, is_plug_in: false }
    }
}

/// Sorts by id. One entity's events stay in their order.
pub(super) fn sort_by_id(events: &mut [Event]) {
    number(events);
    events.sort_unstable_by_key(|event| (event.entity, event.order));
    events.iter_mut().for_each(|event| event.order = 0);
}

/// Sets each event's `order` to its index, to break ties: std's stable sort allocates.
fn number(events: &mut [Event]) {
    events.iter_mut().enumerate().for_each(|(index, event)| event.order = index as u32);
}

/// Adds a tick's events to the hash of those before, counts them, and clears their `order`.
pub(super) fn digest(events: &mut [Event], hash: &mut u64, stats: &mut TickStats) {
    for event in events {
        event.order = 0;
        let EventInfo { code, target, detail, .. } = event.kind.describe();
        let detail = match detail {
            Detail::None => 0,
            Detail::Length(length) => length.to_bits(),
            Detail::Number(_, code) | Detail::Word(_, code) => code,
        };
        let pair = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
        let (who, what) = (pair(event.tick, event.entity.0), pair(target.code(), detail));
        let words =
            [event.time.to_bits().to_le(), who.to_le(), what.to_le(), u64::from(code).to_le()];
        // Each event is hashed alone and then mixed in, so that the CPU can overlap the hashes.
        let own = xxh3_64(bytemuck::bytes_of(&words));
        *hash = (hash.rotate_left(23) ^ own).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        match event.kind {
            EventKind::Checkpoint { .. } => stats.checkpoints += 1,
            EventKind::Lap { .. } => stats.laps += 1,
            EventKind::Trigger(_) => stats.triggers += 1,
            EventKind::Release { .. } => stats.releases += 1,
            EventKind::Spawn => stats.spawns += 1,
            EventKind::Status(_) => stats.status_changes += 1,
            EventKind::Node { .. } | EventKind::Arrive(_) => stats.arrivals += 1,
            _ => {}
        }
    }
}

/// Writes to the spare capacity for the next `items`, so that its page faults happen now.
pub(super) fn prefault<T>(list: &mut Vec<T>, items: usize) {
    list.spare_capacity_mut().iter_mut().take(items).for_each(|item| *item = MaybeUninit::zeroed());
}
