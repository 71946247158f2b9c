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
use crate::claim::Grant;
use crate::model::Routes;

/// How many nodes are relabelled together.
const BATCH: usize = 128;
/// A route's slots are prefetched this many grants ahead.
const AHEAD: usize = 16;
/// Fewer grants than this are not worth another thread.
const GRANTS_PER_PART: usize = 128;
/// Each part reads through all the grants, so many parts gain nothing.
const MAX_PARTS: usize = 8;

impl Index {
    /// Lets searches find `route`.
    pub fn show(&mut self, routes: &Routes, route: usize) {
        self.relabel(routes, [route].into_iter(), route as u32);
    }

    /// Keeps searches from finding any of `taken`.
    pub fn hide(&mut self, routes: &Routes, taken: impl IntoIterator<Item = usize>) {
        self.relabel(routes, taken.into_iter(), NO_ROUTE);
    }

    /// Hides the routes of `grants`, on up to `threads` threads of the current pool.
    ///
    /// The tree is cut, below its top two tiers, into parts that share no memory.
    pub fn hide_granted(&mut self, routes: &Routes, grants: &[Grant], threads: usize) {
        let taken = grants.iter().map(|grant| grant.route as usize);
        let parts = (grants.len() / GRANTS_PER_PART).min(threads).min(MAX_PARTS);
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
            let slots = taken.clone().enumerate().map(|(place, route)| {
                if let Some(later) = grants.get(place + AHEAD) {
                    prefetch_index(&self.slots, routes.span(later.route as usize).start);
                }
                &self.slots[routes.span(route)]
            });
            part.relabel(self.level, slots, NO_ROUTE);
        });
        dispatch!(self.level, simd => fit_tiers(simd, &mut self.tiers[height - 1..]));
    }

    fn relabel(&mut self, routes: &Routes, chosen: impl Iterator<Item = usize>, label: u32) {
        let mut whole =
            Subtrees { first_slot: 0, leaves: &mut self.leaves, tiers: &mut self.tiers };
        whole.relabel(self.level, chosen.map(|route| &self.slots[routes.span(route)]), label);
    }
}

/// Some neighbouring subtrees, or the whole tree.
struct Subtrees<'a, Tier> {
    first_slot: usize,
    leaves: &'a mut [Leaf],
    tiers: &'a mut [Tier],
}

impl<Tier: AsMut<[Branch]>> Subtrees<'_, Tier> {
    /// Gives `label` to those of `slots` that lie in this part.
    fn relabel<'s>(&mut self, level: Level, slots: impl Iterator<Item = &'s [u32]>, label: u32) {
        let (mut batch, mut len) = ([0; BATCH], 0);
        for slots in slots {
            for &slot in slots {
                batch[len] = slot.wrapping_sub(self.first_slot as u32);
                len += usize::from((batch[len] as usize) < self.leaves.len() * WIDTH);
                if len == BATCH {
                    dispatch!(level, simd => self.relabel_batch(simd, &mut batch, label));
                    len = 0;
                }
            }
        }
        dispatch!(level, simd => self.relabel_batch(simd, &mut batch[..len], label));
    }

    #[inline(always)]
    fn relabel_batch<S: Simd>(&mut self, simd: S, slots: &mut [u32], label: u32) {
        slots.iter().for_each(|&slot| prefetch_all(&self.leaves[slot as usize / WIDTH]));
        let stale = parents(
            slots,
            #[inline(always)]
            |slot| {
                self.leaves[slot / WIDTH].route[slot % WIDTH] = label;
                true
            },
        );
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
pub(super) fn fit_tiers<S: Simd>(simd: S, tiers: &mut [Vec<Branch>]) {
    for tier in 1..tiers.len() {
        for child in 0..tiers[tier - 1].len() {
            let bounds = tiers[tier - 1][child].bounds(simd);
            tiers[tier][child / WIDTH].set(child % WIDTH, bounds);
        }
    }
}
