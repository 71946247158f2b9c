//! The tree traversal: depth first, nearest child first, pruned by a limit that only falls.
//!
//! A search begins at a low branch whose cell holds the point, and climbs only while a node outside
//! the current cell could be within the limit.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u32x8};
use glam::Vec3;

use super::lanes::{LANE_BITS, Leaf, splat, with_lanes};
use super::{Index, MAX_TIERS, WIDTH};

/// A node's place in the claim rule's order: by squared distance, then by route.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank(u64);

impl Rank {
    /// After every node, even one infinitely far, and before every empty lane.
    pub const LAST: Self = Self::new(!LANE_BITS - 1, u32::MAX);

    #[inline]
    pub const fn new(distance_bits: u32, route: u32) -> Self {
        Self((distance_bits as u64) << 32 | route as u64)
    }

    #[inline]
    pub fn distance_bits(self) -> u32 {
        (self.0 >> 32) as u32
    }

    #[inline]
    pub fn distance_squared(self) -> f32 {
        f32::from_bits(self.distance_bits().min(f32::INFINITY.to_bits()))
    }

    #[inline]
    pub fn route(self) -> usize {
        self.0 as u32 as usize
    }
}

/// The traversal's stack entry for one branch.
#[derive(Clone, Copy)]
struct OpenNode<S: Simd> {
    distances: u32x8<S>,
    /// Each distance with its lane in `LANE_BITS`, or `u32::MAX` once that lane is visited.
    unvisited: u32x8<S>,
}

impl Index {
    /// The nearest route among those shown that `is_free` accepts.
    pub fn nearest(&self, from: Vec3, mut is_free: impl FnMut(usize) -> bool) -> Option<usize> {
        self.nearest_node(from, &mut is_free).map(Rank::route)
    }

    pub(super) fn nearest_node(
        &self,
        from: Vec3,
        is_free: &mut impl FnMut(usize) -> bool,
    ) -> Option<Rank> {
        let mut best = Rank::LAST;
        let mut found = |rank: Rank, _| {
            if is_free(rank.route()) {
                best = rank;
            }
            best
        };
        dispatch!(self.level, simd => self.walk::<_, true>(simd, from, Rank::LAST, &mut found));
        (best != Rank::LAST).then_some(best)
    }

    /// Offers each shown node that ranks before `limit` to `found`, which returns the new limit.
    pub(super) fn search(
        &self,
        from: Vec3,
        limit: Rank,
        mut found: impl FnMut(Rank, Vec3) -> Rank,
    ) {
        dispatch!(self.level, simd => self.walk::<_, false>(simd, from, limit, &mut found));
    }

    /// `NEAREST_FIRST` offers each leaf's nearest node first, which pays only if few are accepted.
    #[inline(always)]
    fn walk<S: Simd, const NEAREST_FIRST: bool>(
        &self,
        simd: S,
        at: Vec3,
        mut limit: Rank,
        found: &mut impl FnMut(Rank, Vec3) -> Rank,
    ) {
        let (from, visited) = (splat(simd, at), u32x8::splat(simd, u32::MAX));
        let (mut height, mut index) = (1, self.start_grid.near(at));
        while height < self.tiers.len() && self.tiers[height - 1][index].cell.depth(simd, at) < 0.0
        {
            (height, index) = (height + 1, index / WIDTH);
        }
        // The highest branch opened so far, and its lane that the walk has climbed out of.
        let (mut top, mut climbed) = (height, WIDTH as u32);
        let mut path = [OpenNode { distances: visited, unvisited: visited }; MAX_TIERS + 1];

        loop {
            let distances = self.tiers[height - 1][index].distances(simd, &from);
            let mut unvisited = with_lanes(distances);
            unvisited = (unvisited & LANE_BITS).simd_eq(climbed).select(visited, unvisited);
            (path[height].distances, climbed) = (distances, WIDTH as u32);

            loop {
                let next = unvisited.reduce_min();
                if next & !LANE_BITS > limit.distance_bits() {
                    if height < top {
                        (height, index) = (height + 1, index / WIDTH);
                        unvisited = path[height].unvisited;
                        continue;
                    }
                    let depth = self.tiers[top - 1][index].cell.depth(simd, at);
                    if top == self.tiers.len() || depth * depth > limit.distance_squared() {
                        return;
                    }
                    (top, height, index, climbed) =
                        (top + 1, top + 1, index / WIDTH, (index % WIDTH) as u32);
                    break;
                }
                unvisited = unvisited.simd_eq(next).select(visited, unvisited);
                let lane = (next & LANE_BITS) as usize;
                let route = self.tiers[height - 1][index].route[lane];
                if Rank::new(path[height].distances[lane], route) >= limit {
                    continue;
                }
                if height == 1 {
                    let leaf = &self.leaves[index * WIDTH + lane];
                    offer::<S, NEAREST_FIRST>(leaf, leaf.distances(simd, &from), &mut limit, found);
                } else {
                    path[height].unvisited = unvisited;
                    (height, index) = (height - 1, index * WIDTH + lane);
                    break;
                }
            }
        }
    }
}

/// Offers each node of `leaf` that ranks before `limit`.
#[inline(always)]
fn offer<S: Simd, const NEAREST_FIRST: bool>(
    leaf: &Leaf,
    distances: u32x8<S>,
    limit: &mut Rank,
    found: &mut impl FnMut(Rank, Vec3) -> Rank,
) {
    let mut lanes = distances.simd_le(limit.distance_bits()).to_bitmask();
    let mut nearest = NEAREST_FIRST.then(|| with_lanes(distances).reduce_min() & LANE_BITS);
    while lanes != 0 {
        let lane = nearest.take().unwrap_or(lanes.trailing_zeros()) as usize % WIDTH;
        let rank = Rank::new(distances[lane], leaf.route[lane]);
        if rank < *limit {
            *limit = found(rank, Vec3::new(leaf.at[0][lane], leaf.at[1][lane], leaf.at[2][lane]));
        }
        lanes &= !(1 << lane);
        if NEAREST_FIRST {
            lanes &= distances.simd_le(limit.distance_bits()).to_bitmask();
        }
    }
}
