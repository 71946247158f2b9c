//! Shapes in simulation space, as plain data. The engines and the audit each have their own geometry.

use glam::{Quat, Vec3};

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

/// A sphere or a one-way gate, in simulation space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Checkpoint {
    /// Which one it is.
    pub id: CheckpointId,
    /// Its centre.
    pub centre: Vec3,
    /// The radius of the sphere, or of the gate's disc.
    pub radius: f32,
    /// The unit direction in which a gate must be crossed. A sphere has none.
    pub normal: Option<Vec3>,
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
