//! Which way a vehicle faces.

use std::hint::select_unpredictable;

use glam::{Quat, Vec3};

use crate::model::{NEVER, Pose};

/// A vehicle's rotation now, and before this tick.
///
/// A moving vehicle faces along its step. The batch engine computes that rotation only on demand, so
/// call [`Self::face`] before reading `rotation`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Orientation {
    pub rotation: Quat,
    /// The two fields below are valid only in this tick, so that going straight costs no write.
    turned_in: u32,
    before_turning: Quat,
    jumped: bool,
}

impl Orientation {
    pub fn new(rotation: Quat) -> Self {
        Self { rotation, turned_in: NEVER, before_turning: rotation, jumped: false }
    }

    /// The rotation of a vehicle whose leg has this `step`.
    #[inline(always)]
    pub fn rotation_at(&self, step: Vec3) -> Quat {
        facing(step).unwrap_or(self.rotation)
    }

    /// Brings the rotation up to date.
    #[inline(always)]
    pub fn face(&mut self, step: Vec3) {
        self.rotation = self.rotation_at(step);
    }

    /// Sets the rotation. Call this at most once a tick. A jump is not swept.
    #[inline]
    pub fn turn(&mut self, tick: u32, rotation: Quat, jumped: bool) {
        *self = Self { rotation, turned_in: tick, before_turning: self.rotation, jumped };
    }

    /// Turns to face `step`, unless the vehicle has already turned in this tick.
    #[inline]
    pub fn follow(&mut self, tick: u32, step: Vec3) {
        if self.turned_in != tick {
            self.turn(tick, self.rotation_at(step), false);
        }
    }

    #[cfg(feature = "cli")]
    pub fn jumped_in(&self, tick: u32) -> bool {
        self.turned_in == tick && self.jumped
    }

    /// The poses at the two ends of the vehicle's path in `tick`, and whether it jumped.
    #[inline(always)]
    pub fn poses(&self, tick: u32, [from, to]: [Vec3; 2]) -> ([Pose; 2], bool) {
        let turned = self.turned_in == tick;
        let rotation = if turned { self.before_turning } else { self.rotation };
        let poses =
            [Pose { position: from, rotation }, Pose { position: to, rotation: self.rotation }];
        (poses, turned && self.jumped)
    }
}

/// The level rotation that faces along `step`. `None` if `step` is vertical or zero.
#[inline(always)]
pub(crate) fn facing(step: Vec3) -> Option<Quat> {
    let length = (step.x * step.x + step.y * step.y).sqrt();
    // Two forms of the tangent of half the angle. Each cancels badly where the other is used.
    let (z, w) =
        select_unpredictable(step.x >= 0.0, (step.y, length + step.x), (length - step.x, step.y));
    let scale = 1.0 / (z * z + w * w).sqrt();
    (length > 1e-18).then(|| Quat::from_xyzw(0.0, 0.0, z * scale, w * scale))
}
