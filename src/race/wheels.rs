//! A vehicle's four wheels in the lanes of one vector, so that a checkpoint tests them all at once.
//!
//! Each lane does the arithmetic of [`Sweep::corners`] and [`Checkpoint::hit`], operation for
//! operation, so the instants are the same to the bit.

use fearless_simd::f32x4;
use fearless_simd::prelude::*;
use glam::{Mat3, Vec3};

use super::sweep::Sweep;
use crate::model::{Checkpoint, Pose};

/// A point for each wheel, by axis.
#[derive(Clone, Copy)]
struct Points<S: Simd>([f32x4<S>; 3]);

/// Where the wheels are at the start and at the end of the tick.
pub(crate) struct Wheels<S: Simd>(Points<S>, Points<S>);

impl<S: Simd> Wheels<S> {
    #[inline(always)]
    pub fn of(simd: S, sweep: &Sweep<'_>) -> Self {
        let ([before, after], [a, b, c, d]) = (sweep.poses(), sweep.wheels());
        let offsets = Points([
            f32x4::load_array(simd, [a.x, b.x, c.x, d.x]),
            f32x4::load_array(simd, [a.y, b.y, c.y, d.y]),
            f32x4::load_array(simd, [a.z, b.z, c.z, d.z]),
        ]);
        let turned = offsets.turned(after);
        let same = before.rotation == after.rotation;
        let from = if same { turned } else { offsets.turned(before) };
        Self(from.minus(-before.position), turned.minus(-after.position))
    }

    /// The first instant, no earlier than `after`, at which any wheel hits `checkpoint`.
    #[inline(always)]
    pub fn first_hit(&self, checkpoint: &Checkpoint, after: f32) -> Option<f32> {
        if checkpoint.half_size.is_some() {
            return first_hit_in_turn(checkpoint, [self.0.lanes(), self.1.lanes()], after);
        }
        let (from, to) = (self.0.minus(checkpoint.centre), self.1.minus(checkpoint.centre));
        let (delta, radius_squared) = (to.relative_to(from), checkpoint.radius * checkpoint.radius);
        let splat = |value| f32x4::splat(from.0[0].simd, value);
        let (hits, at) = if let Some(normal) = checkpoint.normal {
            let (behind, beyond) = (from.along(normal), to.along(normal));
            let crosses = behind.simd_lt(0.0) & beyond.simd_ge(0.0);
            if crosses.all_false() {
                return None;
            }
            let at = behind / (behind - beyond);
            (crosses & from.squared_at(delta, at).simd_le(radius_squared) & at.simd_ge(after), at)
        } else {
            let inside = from.squared_at(delta, splat(after)).simd_le(radius_squared);
            let closest = -from.dot(delta) / delta.dot(delta);
            let depth = splat(radius_squared) - from.squared_at(delta, closest);
            let at = (closest - (depth / delta.dot(delta)).sqrt()).max_precise(after);
            let enters = closest.simd_gt(after) & depth.simd_ge(0.0) & at.simd_le(1.0);
            (inside | enters, inside.select(splat(after), at))
        };
        hits.any_true().then(|| hits.select(at, splat(f32::INFINITY)).reduce_min())
    }
}

/// Boxes and rectangles have no vector form. `ends` is by end of the tick, axis and wheel.
#[cold]
fn first_hit_in_turn(checkpoint: &Checkpoint, ends: [[[f32; 4]; 3]; 2], after: f32) -> Option<f32> {
    let path = |wheel: usize| ends.map(|[x, y, z]| Vec3::new(x[wheel], y[wheel], z[wheel]));
    (0..4).filter_map(|wheel| checkpoint.hit(path(wheel), after)).reduce(f32::min)
}

impl<S: Simd> Points<S> {
    #[inline(always)]
    fn lanes(self) -> [[f32; 4]; 3] {
        let [x, y, z] = self.0;
        [x.into(), y.into(), z.into()]
    }

    #[inline(always)]
    fn turned(self, Pose { rotation, .. }: Pose) -> Self {
        let rows = Mat3::from_quat(rotation).transpose();
        Self([self.along(rows.x_axis), self.along(rows.y_axis), self.along(rows.z_axis)])
    }

    #[inline(always)]
    fn minus(self, point: Vec3) -> Self {
        let [x, y, z] = self.0;
        Self([x - point.x, y - point.y, z - point.z])
    }

    #[inline(always)]
    fn relative_to(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] - x, self.0[1] - y, self.0[2] - z])
    }

    #[inline(always)]
    fn along(self, direction: Vec3) -> f32x4<S> {
        let [x, y, z] = self.0;
        x * direction.x + y * direction.y + z * direction.z
    }

    #[inline(always)]
    fn dot(self, Self([x, y, z]): Self) -> f32x4<S> {
        self.0[0] * x + self.0[1] * y + self.0[2] * z
    }

    /// The squared distances from the origin, after moving by `part` of the given displacement.
    #[inline(always)]
    fn squared_at(self, Self([x, y, z]): Self, part: f32x4<S>) -> f32x4<S> {
        let at = Self([self.0[0] + x * part, self.0[1] + y * part, self.0[2] + z * part]);
        at.dot(at)
    }
}
