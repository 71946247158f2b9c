//! The free routes' nodes, packed for a straight vector scan. With few, that beats any index.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, u32x8};
use glam::Vec3;

use crate::model::Routes;

const LANES: usize = 8;
/// A route takes an entry for each this many nodes, and repeats its last node to fill one.
const NODES: usize = 4;
const NO_ROUTE: u32 = u32::MAX;

/// An entry in each lane. An empty lane is infinitely far off, and loses every tie.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Entries {
    at: [[[f32; LANES]; 3]; NODES],
    route: [u32; LANES],
}

const EMPTY: Entries =
    Entries { at: [[[f32::INFINITY; LANES]; 3]; NODES], route: [NO_ROUTE; LANES] };

#[derive(Default)]
pub(super) struct FreeList {
    vectors: Vec<Entries>,
    len: usize,
}

impl FreeList {
    pub fn with_capacity(entries: usize) -> Self {
        Self { vectors: vec![EMPTY; entries.div_ceil(LANES)], len: 0 }
    }

    /// How many entries `route` takes.
    #[inline]
    pub fn entries(routes: &Routes, route: usize) -> usize {
        routes.span(route).len().div_ceil(NODES)
    }

    /// There must be capacity for it.
    #[inline(always)]
    pub fn push(&mut self, routes: &Routes, route: usize) {
        for nodes in routes.nodes(route).chunks(NODES) {
            let (vector, lane) = (&mut self.vectors[self.len / LANES], self.len % LANES);
            for (node, [x, y, z]) in vector.at.iter_mut().enumerate() {
                let at = nodes[node.min(nodes.len() - 1)];
                (x[lane], y[lane], z[lane]) = (at.x, at.y, at.z);
            }
            vector.route[lane] = route as u32;
            self.len += 1;
        }
    }

    /// Empties the list. A long route is named more than once.
    pub fn drain(&mut self, mut visit: impl FnMut(usize)) {
        while self.len > 0 {
            visit(self.swap_remove(self.len - 1));
        }
    }

    /// Removes the route with the nearest node.
    #[inline]
    pub fn take_nearest(&mut self, level: Level, routes: &Routes, from: Vec3) -> Option<usize> {
        if self.len == 0 {
            return None;
        }
        let route = self.swap_remove(dispatch!(level, simd => self.nearest(simd, from)));
        if Self::entries(routes, route) > 1 {
            for entry in (0..self.len).rev() {
                if self.vectors[entry / LANES].route[entry % LANES] == route as u32 {
                    self.swap_remove(entry);
                }
            }
        }
        Some(route)
    }

    /// Distances are compared as bits, which sort as the floats do.
    #[inline(always)]
    fn nearest<S: Simd>(&self, simd: S, from: Vec3) -> usize {
        let last = u32x8::splat(simd, u32::MAX);
        let (mut best, mut best_route, mut best_entry) = (last, last, last);
        let mut entry = u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]);
        for vector in &self.vectors[..self.len.div_ceil(LANES)] {
            let mut distance = last;
            for [x, y, z] in &vector.at {
                let x = f32x8::load_array_ref(simd, x) - from.x;
                let y = f32x8::load_array_ref(simd, y) - from.y;
                let z = f32x8::load_array_ref(simd, z) - from.z;
                distance = distance.min(((x * x + y * y) + z * z).to_bits());
            }
            let route = u32x8::load_array_ref(simd, &vector.route);
            let wins = distance.simd_lt(best) | distance.simd_eq(best) & route.simd_lt(best_route);
            best = best.min(distance);
            (best_route, best_entry) =
                (wins.select(route, best_route), wins.select(entry, best_entry));
            entry += LANES as u32;
        }
        let tied = best.simd_eq(best.reduce_min()).select(best_route, last);
        tied.simd_eq(tied.reduce_min()).select(best_entry, last).reduce_min() as usize
    }

    /// Returns the entry's route.
    #[inline]
    fn swap_remove(&mut self, entry: usize) -> usize {
        self.len -= 1;
        let (to, from) = ((entry / LANES, entry % LANES), (self.len / LANES, self.len % LANES));
        let route = self.vectors[to.0].route[to.1];
        for node in 0..NODES {
            for axis in 0..3 {
                self.vectors[to.0].at[node][axis][to.1] =
                    self.vectors[from.0].at[node][axis][from.1];
            }
            self.vectors[from.0].at[node][0][from.1] = f32::INFINITY;
        }
        self.vectors[to.0].route[to.1] = self.vectors[from.0].route[from.1];
        self.vectors[from.0].route[from.1] = NO_ROUTE;
        route as usize
    }
}
