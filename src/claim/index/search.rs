//! The one walk of the tree: depth first, nearest child first, pruned by a limit that only falls.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u32x8};
use glam::Vec3;

use super::lanes::{LANE_BITS, splat, with_lanes};
use super::{Index, MAX_TIERS, WIDTH};

/// A node's place in the claim rule's order: by squared distance, then by route.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank(u64);

impl Rank {
    /// After every node, even one infinitely far, and before every empty lane.
    pub const LAST: Self = Self::new(!LANE_BITS - 1, u32::MAX);

    pub const fn new(distance_bits: u32, route: u32) -> Self {
        Self((distance_bits as u64) << 32 | route as u64)
    }

    pub fn distance_bits(self) -> u32 {
        (self.0 >> 32) as u32
    }

    pub fn distance_squared(self) -> f32 {
        f32::from_bits(self.distance_bits().min(f32::INFINITY.to_bits()))
    }

    pub fn route(self) -> usize {
        self.0 as u32 as usize
    }
}

/// What the walk remembers of a leaf or branch that it has opened.
#[derive(Clone, Copy)]
struct Opened<S: Simd> {
    distances: u32x8<S>,
    routes: u32x8<S>,
    /// Each distance with its lane in `LANE_BITS`, or `u32::MAX` once that lane is visited.
    unvisited: u32x8<S>,
}

impl Index {
    /// The nearest route among those shown that `is_free` accepts.
    pub fn nearest(&self, from: Vec3, is_free: impl FnMut(usize) -> bool) -> Option<usize> {
        self.nearest_node(from, is_free).map(Rank::route)
    }

    pub(super) fn nearest_node(
        &self,
        from: Vec3,
        mut is_free: impl FnMut(usize) -> bool,
    ) -> Option<Rank> {
        let mut best = Rank::LAST;
        self.search(from, best, |rank, _| {
            if is_free(rank.route()) {
                best = rank;
            }
            best
        });
        (best != Rank::LAST).then_some(best)
    }

    /// Offers each shown node that ranks before `limit` to `found`, which returns the new limit.
    pub(super) fn search(&self, from: Vec3, limit: Rank, found: impl FnMut(Rank, Vec3) -> Rank) {
        dispatch!(self.level, simd => self.walk(simd, from, limit, found));
    }

    #[inline(always)]
    fn walk<S: Simd>(
        &self,
        simd: S,
        from: Vec3,
        mut limit: Rank,
        mut found: impl FnMut(Rank, Vec3) -> Rank,
    ) {
        let from = splat(simd, from);
        let visited = u32x8::splat(simd, u32::MAX);
        let mut path =
            [Opened { distances: visited, routes: visited, unvisited: visited }; MAX_TIERS + 1];
        // Leaves are at height 0.
        let (mut height, mut index) = (self.tiers.len(), 0);

        loop {
            let (distances, routes) = if height == 0 {
                let leaf = &self.leaves[index];
                (leaf.distances(simd, &from), u32x8::load_array_ref(simd, &leaf.route))
            } else {
                let branch = &self.tiers[height - 1][index];
                (branch.distances(simd, &from), u32x8::load_array_ref(simd, &branch.route))
            };
            let mut unvisited = with_lanes(distances);
            path[height] = Opened { distances, routes, unvisited };

            loop {
                let next = unvisited.reduce_min();
                if next & !LANE_BITS > limit.distance_bits() {
                    if height == self.tiers.len() {
                        return;
                    }
                    (height, index) = (height + 1, index / WIDTH);
                    unvisited = path[height].unvisited;
                    continue;
                }
                unvisited = unvisited.simd_eq(next).select(visited, unvisited);
                let (opened, lane) = (&mut path[height], (next & LANE_BITS) as usize);
                let rank = Rank::new(opened.distances[lane], opened.routes[lane]);
                if rank >= limit {
                    continue;
                }
                if height == 0 {
                    let [x, y, z] = &self.leaves[index].at;
                    limit = found(rank, Vec3::new(x[lane], y[lane], z[lane]));
                } else {
                    opened.unvisited = unvisited;
                    (height, index) = (height - 1, index * WIDTH + lane);
                    break;
                }
            }
        }
    }
}
