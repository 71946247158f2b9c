//! Whether a peer has done waybench's work: the same events, and everyone in the same place.

use glam::DVec3;

use crate::game::{Event, Population, TICK_RATE};

/// How far ahead or behind a peer may be, as a part of the time so far. It sums its steps in f32,
/// and on the largest map an agent's step is only some seventy roundings long.
const DRIFT: f64 = 0.01;

pub struct Answer {
    side: &'static str,
    /// In id order.
    positions: Vec<DVec3>,
    /// By entity and target.
    events: Vec<Event>,
}

impl Answer {
    pub fn new(side: &'static str, positions: Vec<DVec3>, mut events: Vec<Event>) -> Self {
        events.sort_by_key(key);
        Self { side, positions, events }
    }

    /// Both began at the `population`'s tick, and have run until `tick`.
    pub fn must_match(&self, ours: &Self, population: &Population, tick: u32) {
        let steps = population.agents.iter().map(|agent| agent.1.step);
        let steps = steps.chain(population.vehicles.iter().map(|vehicle| vehicle.1.step));
        assert_eq!(self.positions.len(), ours.positions.len(), "{} has other entities", self.side);
        for (id, step) in steps.enumerate() {
            let off = self.positions[id].distance(ours.positions[id]);
            let gone = f64::from(step) * f64::from(tick);
            assert!(off <= DRIFT * gone, "{} has entity {id} off by {off}", self.side);
        }
        let seconds = [population.tick, tick].map(|tick| f64::from(tick) / TICK_RATE);
        self.must_have_events_of(ours, seconds);
        ours.must_have_events_of(self, seconds);
    }

    /// An event near either end may have drifted out of the time that was logged.
    fn must_have_events_of(&self, other: &Self, [start, end]: [f64; 2]) {
        let slack = DRIFT * end;
        let sure = start + slack..end - slack;
        let wanted: Vec<_> =
            other.events.iter().filter(|event| sure.contains(&event.time)).collect();
        assert!(!wanted.is_empty(), "{} has logged nothing", other.side);
        for event in wanted {
            let first = self.events.partition_point(|found| key(found) < key(event));
            let mut alike =
                self.events[first..].iter().take_while(|found| key(found) == key(event));
            let found = alike.any(|found| (found.time - event.time).abs() <= slack);
            assert!(found, "{} lacks {}'s {event:?}", self.side, other.side);
        }
    }
}

fn key(event: &Event) -> (u32, u32) {
    (event.entity, event.target)
}
