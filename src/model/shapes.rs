//! Shapes in simulation space, as plain data. The engines and the audit each have their own geometry.

use glam::{Quat, Vec3};

use super::features::Features;
use super::id::CheckpointId;

/// Where a vehicle is and how it is turned, in simulation space: f32, around the world's centre.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pose {
    /// Its centre.
    pub position: Vec3,
    /// Turns its own axes (forward, left, up) into the world's.
    pub rotation: Quat,
}

/// A solid that is hit on touching it, or a one-way gate, in simulation space.
///
/// | | No `half_size` | `half_size` |
/// |---|---|---|
/// | No `normal` | sphere | box |
/// | `normal` | disc | rectangle |
///
/// Only a detector that [supports](crate::Detector::supports) boxes or rectangles is given any.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Checkpoint {
    /// Which one it is.
    pub id: CheckpointId,
    /// Its centre.
    pub centre: Vec3,
    /// The radius of the sphere or the disc. For a box or a rectangle, that of the sphere round it.
    pub radius: f32,
    /// The unit direction in which a gate must be crossed. A solid has none.
    pub normal: Option<Vec3>,
    /// Half its size along each of its [`axes`](Self::axes). A rectangle's x is 0. A box that spans every
    /// height has an infinite z, and so an infinite `radius`.
    pub half_size: Option<Vec3>,
}

impl Checkpoint {
    /// For a rectangle, its normal, then along its level edge, then up its other edge. For any other
    /// shape, x, y and z.
    #[inline]
    pub fn axes(&self) -> [Vec3; 3] {
        let Some(normal) = self.half_size.and(self.normal) else { return Vec3::AXES };
        let left = Vec3::new(-normal.y, normal.x, 0.0).normalize();
        [normal, left, normal.cross(left)]
    }

    /// As `radius`, but without a height that is infinite. Rounding errors grow with it.
    #[inline]
    pub(crate) fn finite_radius(&self) -> f32 {
        match self.half_size {
            Some(half) if half.z.is_infinite() => half.truncate().length(),
            _ => self.radius,
        }
    }

    /// What a detector must support to be given it.
    pub(crate) fn feature(&self) -> Features {
        let feature = if self.normal.is_some() { Features::RECTANGLES } else { Features::BOXES };
        feature.when(self.half_size.is_some())
    }
}

/// An axis-aligned box, edges included. One given in two dimensions is infinitely tall.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Area {
    pub min: Vec3,
    pub max: Vec3,
}

impl Area {
    pub fn shifted(self, by: Vec3) -> Self {
        Self { min: self.min + by, max: self.max + by }
    }

    /// The middle, at height 0 if the box is infinitely tall.
    pub fn centre(self) -> Vec3 {
        let middle = (self.min + self.max) * 0.5;
        Vec3::select(middle.is_finite_mask(), middle, Vec3::ZERO)
    }
}
