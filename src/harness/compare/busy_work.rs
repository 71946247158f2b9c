//! A handicap at work: a build spins after a tick, and adds the time that this took to its phases.

use std::hash::{BuildHasher, RandomState};
use std::hint::black_box;
use std::time::Instant;

use super::protocol::{RunLength, Start};
use crate::results::HandicapKind;

/// One tick in this many has a hitch, on average.
const HITCH_PERIOD: u64 = 500;

pub(super) struct BusyWork {
    kind: HandicapKind,
    share: f64,
    length: RunLength,
    tick: usize,
    /// Differs in each process, so hitches fall on other ticks in every pair.
    random: RandomState,
    /// For each phase, nanoseconds of work to do. Negative after an overshoot.
    owed: Vec<f64>,
}

impl BusyWork {
    pub fn new(start: &Start) -> Self {
        Self {
            kind: start.handicap_kind,
            share: start.handicap / 100.0,
            length: start.length,
            tick: 0,
            random: RandomState::new(),
            owed: Vec::new(),
        }
    }

    /// `times` has the nanoseconds of each phase of the next tick.
    pub fn add_to_tick(&mut self, times: &mut [u64]) {
        let share = self.share_in(self.tick, times.iter().sum());
        self.tick += 1;
        if share <= 0.0 {
            return;
        }
        self.owed.resize(times.len(), 0.0);
        for (time, owed) in times.iter_mut().zip(&mut self.owed).filter(|(time, _)| **time > 0) {
            // Cap the overshoot, or one preemption would cancel the work of many later ticks.
            *owed = owed.max(-100.0) + share * *time as f64;
            let spent = spin(*owed);
            (*time, *owed) = (*time + spent, *owed - spent as f64);
        }
    }

    /// The work to add to a tick, as a share of its own `nanoseconds`.
    fn share_in(&self, tick: usize, nanoseconds: u64) -> f64 {
        let RunLength { ticks, mean_tick_ns } = self.length;
        match self.kind {
            HandicapKind::Steady => self.share,
            HandicapKind::Late if (ticks / 2..ticks).contains(&tick) => self.share,
            HandicapKind::Hitches if self.random.hash_one(tick).is_multiple_of(HITCH_PERIOD) => {
                self.share * (HITCH_PERIOD * mean_tick_ns) as f64 / nanoseconds.max(1) as f64
            }
            HandicapKind::Late | HandicapKind::Hitches => 0.0,
        }
    }
}

/// Returns the nanoseconds that it really took.
fn spin(nanoseconds: f64) -> u64 {
    let (started, mut spent, mut state) = (Instant::now(), 0, 1_u64);
    while (spent as f64) < nanoseconds {
        state = black_box(state.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(23));
        spent = started.elapsed().as_nanos() as u64;
    }
    spent
}

#[cfg(test)]
mod tests {
    use super::{BusyWork, HandicapKind, RunLength, Start};

    fn shares(handicap_kind: HandicapKind) -> Vec<f64> {
        let length = RunLength { ticks: 500_000, mean_tick_ns: 80 };
        let work =
            BusyWork::new(&Start { handicap: 10.0, handicap_kind, length, ..Start::default() });
        (0..length.ticks).map(|tick| work.share_in(tick, 80)).collect()
    }

    #[test]
    fn a_late_handicap_slows_the_second_half() {
        assert_eq!(shares(HandicapKind::Late), [vec![0.0; 250_000], vec![0.1; 250_000]].concat());
    }

    #[test]
    fn hitches_add_up_to_the_share_and_move_from_run_to_run() {
        let one = shares(HandicapKind::Hitches);
        assert!(one.iter().all(|&share| share == 0.0 || share == 50.0));
        // Nine standard deviations.
        assert!((one.iter().sum::<f64>() / 500_000.0 - 0.1).abs() < 0.03);
        assert_ne!(one, shares(HandicapKind::Hitches));
    }
}
