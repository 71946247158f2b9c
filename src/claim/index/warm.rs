//! Brings into cache what the next few searches will read.
//!
//! On a large map a search spends most of its time waiting for one cache miss after another. Here
//! several waiters go straight down the tree side by side, so that their misses overlap.

use std::hint::black_box;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::lanes::{LANE_BITS, splat, with_lanes};
use super::{Index, WIDTH};
use crate::claim::Waiter;

/// A smaller tree stays in cache anyway.
const MIN_LEAVES: usize = 8192;

impl Index {
    /// How many searches are best prepared together.
    pub const GROUP: usize = 16;

    /// Prepares for searches from the first [`Self::GROUP`] of `waiters`. It changes no result.
    pub fn warm(&self, waiters: &[Waiter]) {
        let [first, .., last] = waiters else { return };
        if self.leaves.len() >= MIN_LEAVES && first.position != last.position {
            dispatch!(self.level, simd => self.descend(simd, waiters));
        }
    }

    #[inline(always)]
    fn descend<S: Simd>(&self, simd: S, waiters: &[Waiter]) {
        let mut reached = [0; Self::GROUP];
        for tier in self.tiers.iter().rev() {
            for (index, waiter) in reached.iter_mut().zip(waiters) {
                let distances = tier[*index].distances(simd, &splat(simd, waiter.position));
                // With nothing shown this is lane 0, which every branch has.
                let lane = with_lanes(distances).reduce_min() & LANE_BITS;
                *index = *index * WIDTH + lane as usize;
            }
        }
        for index in reached {
            // One read from each of the leaf's cache lines.
            black_box((self.leaves[index].at[0][0], self.leaves[index].route[0]));
        }
    }
}
