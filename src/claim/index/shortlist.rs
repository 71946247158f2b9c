//! The free nodes nearest to one centre, in order, packed for a straight vector scan.
//!
//! A node that is `d` from the centre is at least `d - offset` from a waiter who stands `offset` from
//! it. So a scan can stop, with the exact answer, once `d` exceeds the best distance plus the offset.
//! If the list ends first, the caller must search the tree instead. A waiter at the exact centre
//! needs no scan: the first free node is its nearest.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use glam::Vec3;

use super::lanes::{Leaf, NO_ROUTE, splat};
use super::search::Rank;
use super::{Index, WIDTH};
use crate::model::BucketSort;

/// A list holds fewer than twice this many nodes.
const MAX_WANTED: usize = 8192;

pub(super) struct Shortlist {
    centre: Vec3,
    /// Nearest first.
    found: Vec<(Rank, Vec3)>,
    sorter: BucketSort<(Rank, Vec3)>,
    /// The same nodes, with those seen to be taken blanked.
    leaves: Vec<Leaf>,
    /// For each leaf, the least squared distance from the centre of any free node that is in a
    /// later leaf or in none.
    beyond: Vec<f32>,
    /// Where scans start in `found`: earlier nodes are taken. At the end if the list is invalid.
    start: usize,
    /// The search limit for the next refill, estimated from the last. A bad estimate only costs time.
    next_limit: Rank,
}

impl Shortlist {
    /// With all the room that it can need among this many nodes.
    pub fn new(nodes: usize) -> Self {
        let (most, mut sorter) = (nodes.min(2 * MAX_WANTED), BucketSort::default());
        sorter.reserve(most);
        Self {
            sorter,
            centre: Vec3::ZERO,
            found: Vec::with_capacity(most),
            leaves: Vec::with_capacity(most.div_ceil(WIDTH)),
            beyond: Vec::with_capacity(most.div_ceil(WIDTH)),
            start: 0,
            next_limit: Rank::LAST,
        }
    }

    #[inline]
    pub fn invalidate(&mut self) {
        (self.start, self.next_limit) = (self.found.len(), Rank::LAST);
    }

    /// Lists about `wanted` nodes round `centre`, and returns how many.
    pub fn refill(
        &mut self,
        index: &Index,
        centre: Vec3,
        wanted: usize,
        is_free: &mut impl FnMut(usize) -> bool,
    ) -> usize {
        let (found, wanted, mut limit) = (&mut self.found, wanted.min(MAX_WANTED), self.next_limit);
        found.clear();
        index.search(centre, limit, |rank, at| {
            if is_free(rank.route()) {
                found.push((rank, at));
                if found.len() == 2 * wanted {
                    limit = found.select_nth_unstable_by_key(wanted, |&(rank, _)| rank).1.0;
                    found.truncate(wanted);
                }
            }
            limit
        });
        let distance = |&(rank, _): &(Rank, Vec3)| rank.distance_squared();
        let near = found.iter().map(distance).fold(f32::INFINITY, f32::min);
        let scale = (limit.distance_squared() - near).recip();
        self.sorter.sort(
            found,
            |node| (distance(node) - near) * scale,
            |one, other| one.0.cmp(&other.0),
        );

        self.centre = centre;
        self.pack(limit);
        self.next_limit = self.estimate_limit();
        self.found.len()
    }

    /// Copies `found` into `leaves`. No free node that was left out ranks before `limit`.
    fn pack(&mut self, limit: Rank) {
        self.start = 0;
        self.leaves.clear();
        self.leaves.extend(self.found.chunks(WIDTH).map(|nodes| {
            let mut leaf = Leaf { at: [[0.0; WIDTH]; 3], route: [NO_ROUTE; WIDTH] };
            for (lane, (rank, at)) in nodes.iter().enumerate() {
                (0..3).for_each(|axis| leaf.at[axis][lane] = at[axis]);
                leaf.route[lane] = rank.route() as u32;
            }
            leaf
        }));
        let firsts = self.found.iter().step_by(WIDTH).map(|&(rank, _)| rank);
        self.beyond.clear();
        self.beyond.extend(firsts.skip(1).chain([limit]).map(Rank::distance_squared));
    }

    fn estimate_limit(&self) -> Rank {
        let [(first, _), .., (last, _)] = self.found[..] else { return Rank::LAST };
        let [first, last] = [first, last].map(Rank::distance_squared);
        let growth = (MAX_WANTED as f32 / self.found.len() as f32).min(1.5);
        let reach = last + growth * (last - first);
        if reach.is_finite() { Rank::new(reach.to_bits(), u32::MAX) } else { Rank::LAST }
    }

    /// The nearest free node of the whole map, if the list is long enough to prove it. After one
    /// `None`, the list is invalid until it is refilled.
    pub fn nearest(
        &mut self,
        level: Level,
        from: Vec3,
        is_free: &mut impl FnMut(usize) -> bool,
    ) -> Option<Rank> {
        while !is_free(self.found.get(self.start)?.0.route()) {
            self.start += 1;
        }
        if from == self.centre {
            return Some(self.found[self.start].0);
        }
        let nearest = dispatch!(level, simd => self.scan(simd, from, is_free));
        if nearest.is_none() {
            self.start = self.found.len();
        }
        nearest
    }

    #[inline(always)]
    fn scan<S: Simd>(
        &mut self,
        simd: S,
        from: Vec3,
        is_free: &mut impl FnMut(usize) -> bool,
    ) -> Option<Rank> {
        let (offset, from) = (from.distance(self.centre), splat(simd, from));
        let first = self.start / WIDTH;
        let (mut best, mut far_enough) = (Rank::LAST, f32::INFINITY);
        for (leaf, &beyond) in self.leaves[first..].iter_mut().zip(&self.beyond[first..]) {
            let distances = leaf.distances(simd, &from);
            let mut candidates = distances.simd_le(best.distance_bits()).to_bitmask();
            while candidates != 0 {
                let lane = candidates.trailing_zeros() as usize;
                candidates &= candidates - 1;
                let rank = Rank::new(distances[lane], leaf.route[lane]);
                if !is_free(rank.route()) {
                    leaf.route[lane] = NO_ROUTE;
                } else if rank < best {
                    best = rank;
                    far_enough = square_with_margin(best.distance_squared().sqrt() + offset);
                }
            }
            if beyond > far_enough {
                return Some(best);
            }
        }
        None
    }
}

/// The square, padded by more than any rounding or underflow in the distances compared with it.
#[inline(always)]
fn square_with_margin(distance: f32) -> f32 {
    let padded = distance * (1.0 + 16.0 * f32::EPSILON) + f32::MIN_POSITIVE.sqrt();
    padded * padded
}
