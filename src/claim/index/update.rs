//! Hides and shows routes, and keeps the boxes tight round what is shown.
//!
//! Nodes are relabelled a batch at a time, and the boxes above them refitted a tier at a time. Those
//! loops do not branch on what they read, so their cache misses overlap: hiding many routes in one
//! call is much cheaper than hiding them one by one.

use std::array;
use std::sync::Mutex;

use fearless_simd::{Level, Simd, dispatch};
use prefetch_index::prefetch_index;
use rayon::prelude::*;

use super::lanes::{Branch, Leaf, NO_ROUTE};
use super::warm::prefetch_all;
use super::{Index, MAX_TIERS, WIDTH};
use crate::model::Routes;

/// How many nodes are relabelled together.
const BATCH: usize = 128;
/// A route's slots are prefetched this many routes ahead.
const AHEAD: usize = 16;
/// Showing one route in this many changes most leaves.
const SHARE_WORTH_REFITTING: usize = 6;
/// Fewer routes than this are not worth another thread.
const ROUTES_PER_PART: usize = 128;
/// Each part reads through all the routes, so many parts gain nothing.
const MAX_PARTS: usize = 8;

impl Index {
    /// Lets searches find each of `shown`.
    pub fn show(&mut self, routes: &Routes, shown: &[u32]) {
        match shown.len() > routes.len() / SHARE_WORTH_REFITTING {
            true => self.show_many(routes, shown.iter().map(|&route| route as usize)),
            false => self.relabel(routes, shown, 0),
        }
    }

    /// Refits every box, rather than each above a changed node.
    pub(super) fn show_many(&mut self, routes: &Routes, shown: impl Iterator<Item = usize>) {
        let Self { leaves, tiers, slots, level, .. } = self;
        for route in shown {
            for &slot in &slots[routes.span(route)] {
                leaves[slot as usize / WIDTH].route[slot as usize % WIDTH] = route as u32;
            }
        }
        dispatch!(*level, simd => {
            for (child, leaf) in leaves.iter().enumerate() {
                tiers[0][child / WIDTH].set(child % WIDTH, leaf.bounds(simd));
            }
            fit_tiers(simd, tiers);
        });
    }

    /// Keeps searches from finding any of `taken`.
    pub fn hide(&mut self, routes: &Routes, taken: &[u32]) {
        self.relabel(routes, taken, NO_ROUTE);
    }

    /// As [`Self::hide`], on up to `threads` threads of the current pool.
    ///
    /// The tree is cut, below its top two tiers, into parts that share no memory.
    pub fn hide_on(&mut self, threads: usize, routes: &Routes, taken: &[u32]) {
        let parts = (taken.len() / ROUTES_PER_PART).min(threads).min(MAX_PARTS);
        let height = self.tiers.len().saturating_sub(2);
        if parts < 2 || height == 0 {
            return self.hide(routes, taken);
        }

        let part_leaves = self.tiers[height - 1].len().div_ceil(parts) * WIDTH.pow(height as u32);
        let mut lower = self.tiers[..height].iter_mut().zip(1..);
        let mut tiers: [_; MAX_TIERS] = array::from_fn(|_| {
            lower.next().map(|(tier, height)| tier.chunks_mut(part_leaves / WIDTH.pow(height)))
        });
        let cut = self.leaves.chunks_mut(part_leaves).enumerate().map(|(part, leaves)| {
            let tiers = tiers.each_mut().map(|tier| tier.as_mut()?.next());
            (part * part_leaves * WIDTH, leaves, tiers.map(Option::unwrap_or_default))
        });
        let cut = Mutex::new(cut);

        (0..parts).into_par_iter().with_max_len(1).for_each(|_| {
            let Some((first_slot, leaves, mut tiers)) = cut.lock().unwrap().next() else { return };
            let mut part = Subtrees { first_slot, leaves, tiers: &mut tiers[..height] };
            part.relabel(self.level, (routes, &self.slots), taken, NO_ROUTE);
        });
        dispatch!(self.level, simd => fit_tiers(simd, &mut self.tiers[height - 1..]));
    }

    fn relabel(&mut self, routes: &Routes, chosen: &[u32], mask: u32) {
        if chosen.is_empty() {
            return;
        }
        let mut whole =
            Subtrees { first_slot: 0, leaves: &mut self.leaves, tiers: &mut self.tiers };
        whole.relabel(self.level, (routes, &self.slots), chosen, mask);
    }
}

/// Some neighbouring subtrees, or the whole tree.
struct Subtrees<'a, Tier> {
    first_slot: usize,
    leaves: &'a mut [Leaf],
    tiers: &'a mut [Tier],
}

impl<Tier: AsMut<[Branch]>> Subtrees<'_, Tier> {
    /// Labels each node of the `chosen` routes that lies in this part with its route, or-ed with `mask`.
    fn relabel(
        &mut self,
        level: Level,
        (routes, slots): (&Routes, &[u32]),
        chosen: &[u32],
        mask: u32,
    ) {
        let (mut batch, mut labels, mut len) = ([0; BATCH], [0; BATCH], 0);
        let prefetch = |&route: &u32| prefetch_index(slots, routes.span(route as usize).start);
        chosen.iter().take(AHEAD).for_each(prefetch);
        for (place, &route) in chosen.iter().enumerate() {
            chosen.get(place + AHEAD).map(prefetch);
            for &slot in &slots[routes.span(route as usize)] {
                (batch[len], labels[len]) =
                    (slot.wrapping_sub(self.first_slot as u32), route | mask);
                len += usize::from((batch[len] as usize) < self.leaves.len() * WIDTH);
                if len == BATCH {
                    dispatch!(level, simd => self.relabel_batch(simd, &mut batch, &labels));
                    len = 0;
                }
            }
        }
        dispatch!(level, simd => self.relabel_batch(simd, &mut batch[..len], &labels));
    }

    #[inline(always)]
    fn relabel_batch<S: Simd>(&mut self, simd: S, slots: &mut [u32], labels: &[u32]) {
        for &slot in &*slots {
            prefetch_all(&self.leaves[slot as usize / WIDTH]);
        }
        for (&slot, &label) in slots.iter().zip(labels) {
            self.leaves[slot as usize / WIDTH].route[slot as usize % WIDTH] = label;
        }
        let stale = parents(slots, |_| true);
        let [below, upper @ ..] = &mut *self.tiers else { return };
        let mut below = below.as_mut();
        let mut stale = parents(
            stale,
            #[inline(always)]
            |leaf| below[leaf / WIDTH].set(leaf % WIDTH, self.leaves[leaf].bounds(simd)),
        );
        for tier in upper {
            let tier = tier.as_mut();
            stale = parents(
                stale,
                #[inline(always)]
                |branch| tier[branch / WIDTH].set(branch % WIDTH, below[branch].bounds(simd)),
            );
            below = tier;
        }
    }
}

/// Updates each of `children`, and replaces them with the parents of those that changed.
#[inline(always)]
fn parents(children: &mut [u32], mut update: impl FnMut(usize) -> bool) -> &mut [u32] {
    let (mut len, mut last) = (0, u32::MAX);
    for next in 0..children.len() {
        let (child, parent) = (children[next] as usize, children[next] / WIDTH as u32);
        // A route's nodes are often siblings, and their parent need be listed only once.
        let listed = update(child) & (parent != last);
        children[len] = parent;
        len += usize::from(listed);
        last = std::hint::select_unpredictable(listed, parent, last);
    }
    &mut children[..len]
}

/// Refits every box above the first of `tiers`.
#[inline(always)]
fn fit_tiers<S: Simd>(simd: S, tiers: &mut [Vec<Branch>]) {
    for tier in 1..tiers.len() {
        for child in 0..tiers[tier - 1].len() {
            let bounds = tiers[tier - 1][child].bounds(simd);
            tiers[tier][child / WIDTH].set(child % WIDTH, bounds);
        }
    }
}
