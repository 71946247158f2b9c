//! Where a mover must be in the ticks to come, for as long as nothing happens to it.

use glam::{DVec3, Vec3};

use super::CHUNK;
use crate::model::NEVER;

/// Longer legs take several forecasts, so that a count of ticks is exact in f32.
const MAX_TICKS: f64 = (1 << 20) as f64;

/// Straight motion that a full check has found will go on after this tick.
#[derive(Clone, Copy)]
pub(super) struct Heading {
    pub goal: DVec3,
    /// The distance in each tick.
    pub step: f64,
    /// The rounding error to allow in a position.
    pub slack: f64,
}

/// A mover that keeps to its forecast needs no other check. The default covers no tick.
#[derive(Clone, Copy, Default)]
pub(super) struct Forecast {
    /// Where it would be at the end of tick `until`.
    anchor: Vec3,
    step: Vec3,
    /// The first tick that is not covered.
    until: u32,
    tolerance: f32,
}

impl Forecast {
    pub fn standing(at: Vec3) -> Self {
        Self { anchor: at, step: Vec3::ZERO, until: NEVER, tolerance: 0.0 }
    }

    /// For a mover that ends `tick` `at` this point. It stops short of the goal, and of having gone
    /// the distance `clear`.
    pub fn new(tick: u32, at: DVec3, Heading { goal, step, slack }: Heading, clear: f64) -> Self {
        let distance = at.distance(goal);
        let ticks = ((distance.min(clear) - 8.0 * slack) / step).clamp(0.0, MAX_TICKS) as u32;
        let step = (goal - at) * (step / distance);
        Self {
            anchor: (at + step * f64::from(ticks + 1)).as_vec3(),
            step: step.as_vec3(),
            until: tick.saturating_add(ticks + 1),
            tolerance: 2.0 * slack as f32,
        }
    }

    #[inline]
    pub fn covers(&self, tick: u32) -> bool {
        tick < self.until
    }

    /// The position at the end of `tick`.
    #[inline]
    pub fn position(&self, tick: u32) -> Vec3 {
        self.anchor - self.step * self.until.wrapping_sub(tick) as i32 as f32
    }

    #[inline]
    pub fn holds(&self, tick: u32, at: Vec3) -> bool {
        let (off, most) = ((at - self.position(tick)).abs(), self.tolerance);
        self.covers(tick) & (off.x <= most) & (off.y <= most) & (off.z <= most)
    }
}

/// The forecasts of a chunk of rows, a column for each number, so that they are tested with SIMD.
#[derive(Clone)]
pub(super) struct Forecasts {
    anchor: [[f32; CHUNK]; 3],
    step: [[f32; CHUNK]; 3],
    until: [u32; CHUNK],
    tolerance: [f32; CHUNK],
}

impl Forecasts {
    pub const NONE: Self = Self {
        anchor: [[0.0; CHUNK]; 3],
        step: [[0.0; CHUNK]; 3],
        until: [0; CHUNK],
        tolerance: [0.0; CHUNK],
    };

    #[inline(always)]
    fn get(&self, row: usize) -> Forecast {
        let vector = |[x, y, z]: &[[f32; CHUNK]; 3]| Vec3::new(x[row], y[row], z[row]);
        Forecast {
            anchor: vector(&self.anchor),
            step: vector(&self.step),
            until: self.until[row],
            tolerance: self.tolerance[row],
        }
    }

    #[inline]
    pub fn set(&mut self, row: usize, Forecast { anchor, step, until, tolerance }: Forecast) {
        for axis in 0..3 {
            (self.anchor[axis][row], self.step[axis][row]) = (anchor[axis], step[axis]);
        }
        (self.until[row], self.tolerance[row]) = (until, tolerance);
    }

    #[inline]
    pub fn cancel(&mut self, row: usize) {
        self.until[row] = 0;
    }

    #[inline]
    pub fn take(&mut self, row: usize) -> Forecast {
        let forecast = self.get(row);
        self.cancel(row);
        forecast
    }

    /// For each of `positions`, whether its forecast holds.
    pub fn hold(&self, tick: u32, positions: &[Vec3]) -> [bool; CHUNK] {
        let mut holds = [false; CHUNK];
        for row in 0..positions.len().min(CHUNK) {
            holds[row] = self.get(row).holds(tick, positions[row]);
        }
        holds
    }
}
