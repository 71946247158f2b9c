//! Whether a peer has done waybench's work: the same events, and everyone in the same place.

use std::collections::BTreeSet;

use glam::DVec3;

use crate::game::{Event, Population, TICK_RATE};

/// How far ahead or behind a peer may be, as a part of the time so far. It sums its steps in f32,
/// and on the largest map an agent's step is only some seventy roundings long.
const DRIFT: f64 = 0.01;
/// Where two nodes are nearly as near, that drift decides a claim. So this part of the agents may
/// come to walk other routes.
const STRAYS: f64 = 0.02;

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
        let steps = population.agents.iter().map(|agent| agent.2.step);
        let steps = steps.chain(population.vehicles.iter().map(|vehicle| vehicle.2.step));
        assert_eq!(self.positions.len(), ours.positions.len(), "{} has other entities", self.side);
        let misplaced = (0..).zip(steps).filter(|&(id, step)| {
            let off = self.positions[id as usize].distance(ours.positions[id as usize]);
            off.is_nan() || off > DRIFT * f64::from(step) * f64::from(tick)
        });
        let mut strays: BTreeSet<u32> = misplaced.map(|(id, _)| id).collect();
        let seconds = [population.tick, tick].map(|tick| f64::from(tick) / TICK_RATE);
        strays.extend(self.lacking(ours, seconds).chain(ours.lacking(self, seconds)));
        let holders = population.holders.len();
        assert!(
            strays.len() as f64 <= STRAYS * holders as f64
                && strays.last().is_none_or(|&id| (id as usize) < holders),
            "{} differs from {} in {} entities, the last being {:?}",
            self.side,
            ours.side,
            strays.len(),
            strays.last()
        );
    }

    /// The entities that lack an event here which they have in `other`. An event near either end
    /// may have drifted out of the time that was logged.
    fn lacking(&self, other: &Self, [start, end]: [f64; 2]) -> impl Iterator<Item = u32> {
        let slack = DRIFT * end;
        let sure = start + slack..end - slack;
        let wanted: Vec<_> =
            other.events.iter().filter(|event| sure.contains(&event.time)).collect();
        assert!(!wanted.is_empty(), "{} has logged nothing", other.side);
        let is_lacking = move |event: &&Event| {
            let first = self.events.partition_point(|found| key(found) < key(event));
            let mut alike =
                self.events[first..].iter().take_while(|found| key(found) == key(event));
            !alike.any(|found| (found.time - event.time).abs() <= slack)
        };
        wanted.into_iter().filter(is_lacking).map(|event| event.entity)
    }
}

fn key(event: &Event) -> (u32, u32) {
    (event.entity, event.target)
}
