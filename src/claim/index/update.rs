//! Hides and shows routes, and keeps the boxes tight round what is shown.

use std::array;
use std::sync::Mutex;

use fearless_simd::{Simd, dispatch};
use rayon::prelude::*;

use super::lanes::{Branch, Leaf, NO_ROUTE};
use super::{Index, MAX_TIERS, WIDTH};
use crate::claim::Grant;
use crate::model::Routes;

/// Fewer grants than this are not worth another thread.
const GRANTS_A_PART: usize = 128;
/// Each part reads through all the grants, so many parts gain nothing.
const MAX_PARTS: usize = 8;

impl Index {
    /// Lets searches find `route`.
    pub fn show(&mut self, routes: &Routes, route: usize) {
        self.label(routes, route, route as u32);
    }

    /// Keeps searches from finding `route`.
    pub fn hide(&mut self, routes: &Routes, route: usize) {
        self.label(routes, route, NO_ROUTE);
    }

    /// Hides the routes of `grants`, on up to `threads` threads of the current pool.
    ///
    /// The tree is cut, below its top two tiers, into parts that share no memory.
    pub fn hide_all(&mut self, routes: &Routes, grants: &[Grant], threads: usize) {
        let parts = (grants.len() / GRANTS_A_PART).min(threads).min(MAX_PARTS);
        let height = self.tiers.len().saturating_sub(2);
        if parts < 2 || height == 0 {
            return grants.iter().for_each(|grant| self.hide(routes, grant.route as usize));
        }

        let part_leaves = self.tiers[height - 1].len().div_ceil(parts) * WIDTH.pow(height as u32);
        let mut lower = self.tiers[..height].iter_mut().zip(1..);
        let mut tiers: [_; MAX_TIERS] = array::from_fn(|_| {
            lower.next().map(|(tier, height)| tier.chunks_mut(part_leaves / WIDTH.pow(height)))
        });
        let cut =
            Mutex::new(self.leaves.chunks_mut(part_leaves).enumerate().map(|(part, leaves)| {
                let tiers = tiers.each_mut().map(|tier| tier.as_mut()?.next());
                (part * part_leaves * WIDTH, leaves, tiers.map(Option::unwrap_or_default))
            }));

        (0..parts).into_par_iter().with_max_len(1).for_each(|_| {
            let Some((first_slot, leaves, mut tiers)) = cut.lock().unwrap().next() else { return };
            let len = leaves.len() * WIDTH;
            let slots = grants
                .iter()
                .flat_map(|grant| &self.slots[routes.span(grant.route as usize)])
                .map(|&slot| (slot as usize).wrapping_sub(first_slot))
                .filter(|&slot| slot < len);
            slots.clone().for_each(|slot| leaves[slot / WIDTH].route[slot % WIDTH] = NO_ROUTE);
            dispatch!(self.level, simd => {
                for slot in slots {
                    fit_above(simd, leaves, &mut tiers[..height], slot / WIDTH);
                }
            });
        });
        dispatch!(self.level, simd => fit_tiers(simd, &mut self.tiers[height - 1..]));
    }

    fn label(&mut self, routes: &Routes, route: usize, label: u32) {
        let slots = &self.slots[routes.span(route)];
        let first = slots[0] as usize;
        if self.leaves[first / WIDTH].route[first % WIDTH] == label {
            return;
        }
        // All labels first: their cache misses overlap, and a shared leaf's box changes once.
        for &slot in slots {
            self.leaves[slot as usize / WIDTH].route[slot as usize % WIDTH] = label;
        }
        dispatch!(self.level, simd => {
            for &slot in slots {
                fit_above(simd, &self.leaves, &mut self.tiers, slot as usize / WIDTH);
            }
        });
    }
}

/// Refits the boxes above one leaf, as far up as they change.
#[inline(always)]
fn fit_above<S: Simd>(simd: S, leaves: &[Leaf], tiers: &mut [impl AsMut<[Branch]>], leaf: usize) {
    let (mut child, mut bounds) = (leaf, leaves[leaf].bounds(simd));
    for tier in tiers {
        let branch = &mut tier.as_mut()[child / WIDTH];
        // Unchanged, the branch has the bounds that its parent already holds.
        if !branch.set(child % WIDTH, bounds) {
            return;
        }
        (child, bounds) = (child / WIDTH, branch.bounds(simd));
    }
}

/// Refits every box above the first of `tiers`.
#[inline(always)]
pub(super) fn fit_tiers<S: Simd>(simd: S, tiers: &mut [Vec<Branch>]) {
    for tier in 1..tiers.len() {
        for child in 0..tiers[tier - 1].len() {
            let bounds = tiers[tier - 1][child].bounds(simd);
            tiers[tier][child / WIDTH].set(child % WIDTH, bounds);
        }
    }
}
