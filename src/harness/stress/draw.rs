//! The random choices that generated cases are made of.

use glam::{DQuat, DVec3, DVec4};

use crate::scenario::RandomStream;

pub(super) struct Draw(pub RandomStream);

impl Draw {
    pub fn one_in(&mut self, count: usize) -> bool {
        self.0.below(count) == 0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.below(choices.len())]
    }

    /// Both ends are included.
    pub fn whole(&mut self, least: i32, most: i32) -> i32 {
        least + self.0.below((most - least + 1) as usize) as i32
    }

    pub fn between(&mut self, least: f64, most: f64) -> f64 {
        self.0.between([least, most])
    }

    /// Every order of magnitude is as likely as any other.
    pub fn log_uniform(&mut self, least: f64, most: f64) -> f64 {
        libm::exp(self.between(libm::log(least), libm::log(most)))
    }

    /// From 1 to `most`, log-uniform.
    pub fn count(&mut self, most: usize) -> usize {
        self.log_uniform(1.0, most as f64 + 1.0) as usize
    }

    pub fn sign(&mut self) -> f64 {
        self.pick(&[-1.0, 1.0])
    }

    /// A point of the cube from -1 to 1.
    pub fn point(&mut self) -> DVec3 {
        self.0.within(DVec3::NEG_ONE, DVec3::ONE)
    }

    pub fn lattice_point(&mut self, most: i32) -> DVec3 {
        DVec3::from([(); 3].map(|()| self.whole(-most, most).into()))
    }

    pub fn axis(&mut self) -> DVec3 {
        self.pick(&DVec3::AXES) * self.sign()
    }

    /// Along an axis, level, or any.
    pub fn direction(&mut self) -> DVec3 {
        match self.whole(0, 3) {
            0 => self.axis(),
            1 => self.point().with_z(0.0).normalize_or(DVec3::X),
            _ => self.point().normalize_or(DVec3::X),
        }
    }

    /// A direction at right angles to `unit`.
    pub fn across(&mut self, unit: DVec3) -> DVec3 {
        let across = self.direction().reject_from_normalized(unit);
        if across.length() > 0.1 { across.normalize() } else { unit.any_orthonormal_vector() }
    }

    /// None, a heading, or any attitude.
    pub fn rotation(&mut self) -> DQuat {
        let axis =
            self.point() * self.pick(&[DVec3::ZERO, DVec3::Z, DVec3::Z, DVec3::ONE, DVec3::ONE]);
        DQuat::from_vec4(axis.extend(self.between(-1.0, 1.0)).normalize_or(DVec4::W))
    }
}
