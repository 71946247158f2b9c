//! Brings into cache what the next few searches will read.
//!
//! On a large map a search spends most of its time waiting for one cache miss after another. Here
//! each step is taken for several waiters side by side, so that their misses overlap.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use prefetch_index::prefetch_index;

use super::lanes::{LANE_BITS, splat, with_lanes};
use super::{Index, WIDTH};
use crate::claim::Waiter;

/// A smaller tree stays in cache anyway.
const MIN_LEAVES: usize = 2048;

impl Index {
    /// How many searches to prefetch for at a time.
    pub const GROUP: usize = 16;

    /// Prefetches for the searches of the first [`Self::GROUP`] of `waiters`, and the start grid for
    /// the next group. Results do not change.
    pub fn warm(&self, waiters: &[Waiter]) {
        let [first, .., last] = &waiters[..waiters.len().min(Self::GROUP)] else { return };
        if self.leaves.len() >= MIN_LEAVES && first.position != last.position {
            dispatch!(self.level, simd => Self::fetch(simd, waiters, |_| self));
        }
    }

    /// As [`Self::warm`], where each waiter searches an index of its own.
    pub fn warm_each<'a>(level: Level, waiters: &[Waiter], of: impl Fn(&Waiter) -> &'a Self) {
        dispatch!(level, simd => Self::fetch(simd, waiters, of));
    }

    #[inline(always)]
    fn fetch<'a, S: Simd>(simd: S, waiters: &[Waiter], of: impl Fn(&Waiter) -> &'a Self) {
        let mut branches = [0; Self::GROUP];
        for waiter in waiters.iter().skip(Self::GROUP).take(Self::GROUP) {
            of(waiter).start_grid.prefetch(waiter.position);
        }
        let group = &waiters[..waiters.len().min(Self::GROUP)];
        for (index, waiter) in group.iter().enumerate() {
            branches[index] = of(waiter).start_grid.near(waiter.position);
            prefetch_all(&of(waiter).tiers[0][branches[index]]);
        }
        for (index, waiter) in group.iter().enumerate() {
            let branch = branches[index];
            let distances =
                of(waiter).tiers[0][branch].distances(simd, &splat(simd, waiter.position));
            let mut lanes = with_lanes(distances);
            // Most searches open the nearest leaf and one more.
            for _ in 0..2 {
                let nearest = lanes.reduce_min();
                if let Some(leaf) =
                    of(waiter).leaves.get(branch * WIDTH + (nearest & LANE_BITS) as usize)
                {
                    prefetch_all(leaf);
                }
                lanes = lanes.simd_eq(nearest).select(distances | u32::MAX, lanes);
            }
        }
    }
}

#[inline(always)]
pub(super) fn prefetch_all<T: bytemuck::NoUninit>(value: &T) {
    const CACHE_LINE: usize = 64;
    for offset in (0..size_of::<T>()).step_by(CACHE_LINE) {
        prefetch_index(bytemuck::bytes_of(value), offset);
    }
}
