//! The user's coordinates (f64) and simulation space (f32, around the world's own centre).

use glam::{DVec3, Vec3};

use crate::model::{Area, Grid};

/// A box in the user's coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bounds {
    pub min: DVec3,
    pub max: DVec3,
}

impl Bounds {
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    pub fn around(points: impl IntoIterator<Item = DVec3>) -> Self {
        let grow = |bounds: Self, at| Self { min: bounds.min.min(at), max: bounds.max.max(at) };
        points.into_iter().fold(Self::EMPTY, grow)
    }

    /// The same box, or the origin alone if it holds nothing.
    pub fn or_origin(self) -> Self {
        if self == Self::EMPTY { Self::around([DVec3::ZERO]) } else { self }
    }

    pub fn corners(self) -> [DVec3; 2] {
        [self.min, self.max]
    }

    pub fn size(self) -> DVec3 {
        self.max - self.min
    }

    pub fn padded(self, by: DVec3) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    pub fn shifted(self, by: DVec3) -> Self {
        Self { min: self.min + by, max: self.max + by }
    }

    /// For a box that is relative to an entity, and so needs no change of origin.
    pub fn as_area(self) -> Area {
        Area { min: self.min.as_vec3(), max: self.max.as_vec3() }
    }
}

#[derive(Debug)]
pub(crate) struct Space {
    centre: DVec3,
    /// The gap between neighbouring f32 values at the world's edge.
    pub spacing: f64,
}

impl Space {
    /// `world` contains every place that a mover can reach.
    pub fn new(world: Bounds) -> Self {
        let world = world.or_origin();
        let edge = (world.size().max_element() / 2.0) as f32;
        Self { centre: world.min.midpoint(world.max), spacing: f64::from(edge.next_up() - edge) }
    }

    pub fn to_simulation(&self, at: DVec3) -> Vec3 {
        (at - self.centre).as_vec3()
    }

    pub fn to_user(&self, at: Vec3) -> DVec3 {
        at.as_dvec3() + self.centre
    }

    pub fn area(&self, bounds: Bounds) -> Area {
        bounds.shifted(-self.centre).as_area()
    }

    pub fn grid(&self, grid: &Grid) -> Grid {
        grid.around(self.centre.truncate(), self.spacing)
    }

    /// How many decimals of a simulated coordinate are significant.
    pub fn decimals(&self) -> usize {
        (-libm::log10(self.spacing)).clamp(1.0, 12.0) as usize
    }
}
