//! Hides and shows routes, and keeps the boxes tight round what is shown.

use fearless_simd::{Simd, dispatch};

use super::lanes::{Branch, Leaf, NO_ROUTE};
use super::{Index, WIDTH};
use crate::model::Routes;

impl Index {
    /// Lets searches find `route`.
    pub fn show(&mut self, routes: &Routes, route: usize) {
        self.label(routes, route, route as u32);
    }

    /// Keeps searches from finding `route`.
    pub fn hide(&mut self, routes: &Routes, route: usize) {
        self.label(routes, route, NO_ROUTE);
    }

    fn label(&mut self, routes: &Routes, route: usize, label: u32) {
        let slots = &self.slots[routes.span(route)];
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
