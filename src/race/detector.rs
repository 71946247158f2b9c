//! What a checkpoint detector of the user's own is given.

use glam::Vec3;

use super::orientation::Orientation;
use super::sweep::{DetectContext, RaceState, Sweep};
use crate::model::Features;

/// An algorithm that finds which checkpoints vehicles hit in a tick.
///
/// It replaces the engine's own pass, so it must do its own culling, and test again after each
/// credit. The engine logs whatever the detector credits, and the audit checks the result.
///
/// One detector serves every run of a command, and so many different worlds. Whatever it keeps from
/// call to call must not assume that an id still means the same vehicle or checkpoint.
pub trait Detector: Send + Sync {
    /// Credits the hits of a chunk of vehicles. Chunks run at the same time on several threads.
    fn detect(&self, chunk: &mut Sweeps<'_>);

    /// The shapes that it knows, beyond spheres and discs: any of [`Features::SHAPES`]. A scenario that
    /// has another is refused. One that tests with [`Checkpoint::hit`](crate::Checkpoint::hit) knows both.
    fn supports(&self) -> Features {
        Features::NONE
    }

    /// The names under which it [counts](Sweeps::count) its own work: letters, digits and `_`. Each is a
    /// column `detector_NAME` of `ticks.csv`.
    fn counters(&self) -> Vec<String> {
        Vec::new()
    }
}

/// The movements of a chunk of active vehicles in this tick, a row each, in no fixed order.
#[derive(Debug)]
pub struct Sweeps<'a> {
    pub(crate) before: [&'a [f32]; 3],
    pub(crate) after: [&'a [f32]; 3],
    pub(crate) orientation: &'a [Orientation],
    pub(crate) race_states: &'a mut [RaceState],
    pub(crate) context: DetectContext<'a>,
    /// How many the run has, for a program that starts its own.
    pub(crate) threads: usize,
}

impl<'a> Sweeps<'a> {
    /// How many rows there are.
    #[inline]
    pub fn len(&self) -> usize {
        self.race_states.len()
    }

    /// Whether there is no row.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.race_states.is_empty()
    }

    /// Every row's centre as x, y and z columns, at the start and at the end of the tick.
    #[inline]
    pub fn centres(&self) -> [[&'a [f32]; 3]; 2] {
        [self.before, self.after]
    }

    /// Adds to this tick's value of one of [`Detector::counters`].
    #[inline]
    pub fn count(&mut self, counter: &str, amount: u64) {
        self.context.counters.add(counter, amount);
    }

    /// One row's poses and targets, and the means to credit it.
    ///
    /// # Panics
    /// If there is no such row.
    #[inline]
    pub fn row(&mut self, row: usize) -> Sweep<'_> {
        let centre = |[x, y, z]: [&[f32]; 3]| Vec3::new(x[row], y[row], z[row]);
        let path = [centre(self.before), centre(self.after)];
        let poses = self.orientation[row].poses(self.context.now.tick, path);
        self.context.sweep(&mut self.race_states[row], poses)
    }
}
