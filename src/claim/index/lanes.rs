//! Leaves and branches: eight nodes or boxes side by side, and the vector arithmetic on them.
//!
//! A box's distance is computed with the same operations, in the same order, as a node's. Rounding
//! is monotonic, so a box is never further than a node inside it, and pruning needs no margin.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, u32x8};
use glam::Vec3;

use super::WIDTH;

/// The route of an empty or hidden lane. It sorts after every real route.
pub(super) const NO_ROUTE: u32 = u32::MAX;

/// The low bits of a distance that are replaced by its lane index, so one minimum finds both.
pub(super) const LANE_BITS: u32 = WIDTH as u32 - 1;

/// One point in every lane, by axis.
pub(super) type Splat<S> = [f32x8<S>; 3];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Leaf {
    pub at: [[f32; WIDTH]; 3],
    /// `NO_ROUTE` while the node is hidden.
    pub route: [u32; WIDTH],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Branch {
    low: [[f32; WIDTH]; 3],
    high: [[f32; WIDTH]; 3],
    /// The lowest route number in each box, so that ties can be pruned too.
    pub route: [u32; WIDTH],
    pub cell: Cell,
}

/// A branch's k-d region, which never changes. No other branch of the same tier has a node
/// strictly inside. Each corner's fourth coordinate is padding.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Cell {
    pub low: [f32; 4],
    pub high: [f32; 4],
}

/// The bounding box of the nodes that a leaf or branch shows, and their lowest route number.
#[derive(Clone, Copy)]
pub(super) struct Aabb {
    low: [f32; 3],
    high: [f32; 3],
    route: u32,
}

impl Leaf {
    #[inline(always)]
    pub fn distances<S: Simd>(&self, simd: S, from: &Splat<S>) -> u32x8<S> {
        let x = f32x8::load_array_ref(simd, &self.at[0]) - from[0];
        let y = f32x8::load_array_ref(simd, &self.at[1]) - from[1];
        let z = f32x8::load_array_ref(simd, &self.at[2]) - from[2];
        distance_bits(simd, [x, y, z], &self.route)
    }

    #[inline(always)]
    pub fn bounds<S: Simd>(&self, simd: S) -> Aabb {
        let route = u32x8::load_array_ref(simd, &self.route);
        let hidden = route.simd_eq(NO_ROUTE);
        let mut bounds = Aabb { low: [0.0; 3], high: [0.0; 3], route: route.reduce_min() };
        for axis in 0..3 {
            let at = f32x8::load_array_ref(simd, &self.at[axis]);
            let infinity = f32x8::splat(simd, f32::INFINITY);
            bounds.low[axis] = hidden.select(infinity, at).reduce_min();
            bounds.high[axis] = hidden.select(-infinity, at).reduce_max();
        }
        bounds
    }
}

impl Cell {
    pub const EVERYWHERE: Self = Self { low: [f32::NEG_INFINITY; 4], high: [f32::INFINITY; 4] };

    /// How far inside a point is; negative if it is outside.
    #[inline(always)]
    pub fn depth<S: Simd>(&self, simd: S, at: Vec3) -> f32 {
        let at = f32x4::load_array(simd, [at.x, at.y, at.z, 0.0]);
        let low = f32x4::load_array_ref(simd, &self.low);
        let high = f32x4::load_array_ref(simd, &self.high);
        (at - low).min(high - at).reduce_min()
    }

    pub fn include(&mut self, other: Self) {
        for axis in 0..4 {
            self.low[axis] = self.low[axis].min(other.low[axis]);
            self.high[axis] = self.high[axis].max(other.high[axis]);
        }
    }
}

impl Branch {
    pub const EMPTY: Self = Self {
        low: [[f32::INFINITY; WIDTH]; 3],
        high: [[f32::NEG_INFINITY; WIDTH]; 3],
        route: [NO_ROUTE; WIDTH],
        cell: Cell { low: Cell::EVERYWHERE.high, high: Cell::EVERYWHERE.low },
    };

    #[inline(always)]
    pub fn distances<S: Simd>(&self, simd: S, from: &Splat<S>) -> u32x8<S> {
        let mut gaps = *from;
        for (axis, gap) in gaps.iter_mut().enumerate() {
            let low = f32x8::load_array_ref(simd, &self.low[axis]);
            let high = f32x8::load_array_ref(simd, &self.high[axis]);
            *gap = from[axis].max(low).min(high) - from[axis];
        }
        distance_bits(simd, gaps, &self.route)
    }

    #[inline(always)]
    pub fn bounds<S: Simd>(&self, simd: S) -> Aabb {
        let route = u32x8::load_array_ref(simd, &self.route).reduce_min();
        let mut bounds = Aabb { low: [0.0; 3], high: [0.0; 3], route };
        for axis in 0..3 {
            bounds.low[axis] = f32x8::load_array_ref(simd, &self.low[axis]).reduce_min();
            bounds.high[axis] = f32x8::load_array_ref(simd, &self.high[axis]).reduce_max();
        }
        bounds
    }

    /// Stores a child's bounds, and says whether they changed.
    #[inline(always)]
    pub fn set(&mut self, lane: usize, bounds: Aabb) -> bool {
        let mut changed = self.route[lane] != bounds.route;
        self.route[lane] = bounds.route;
        for axis in 0..3 {
            changed |= self.low[axis][lane] != bounds.low[axis];
            changed |= self.high[axis][lane] != bounds.high[axis];
            self.low[axis][lane] = bounds.low[axis];
            self.high[axis][lane] = bounds.high[axis];
        }
        changed
    }
}

#[inline(always)]
pub(super) fn splat<S: Simd>(simd: S, point: Vec3) -> Splat<S> {
    [f32x8::splat(simd, point.x), f32x8::splat(simd, point.y), f32x8::splat(simd, point.z)]
}

/// Each distance, with its `LANE_BITS` replaced by its lane index.
#[inline(always)]
pub(super) fn with_lanes<S: Simd>(distances: u32x8<S>) -> u32x8<S> {
    distances & !LANE_BITS | u32x8::load_array(distances.simd, [0, 1, 2, 3, 4, 5, 6, 7])
}

/// Squared lengths as bits, which sort as the floats do, and `u32::MAX` where there is no route.
#[inline(always)]
fn distance_bits<S: Simd>(simd: S, [x, y, z]: Splat<S>, route: &[u32; WIDTH]) -> u32x8<S> {
    let route = u32x8::load_array_ref(simd, route);
    route.simd_eq(NO_ROUTE).select(route, ((x * x + y * y) + z * z).to_bits())
}
