//! The same patrols and race, as a game programmer would write them: one entity at a time, with
//! whatever it needs in the next tick cached in its own components.
//!
//! It logs each node reached and gate crossed. It is spared the rest of what waybench does with
//! them: lap times, sorting and hashing.

mod patrol;
mod population;
mod race;
mod track;

use bevy_ecs::component::Component;
use glam::Vec3;

pub use patrol::{Patrol, walk};
pub use population::Population;
pub use race::{
    CULLED, Corners, Driver, Heading, NextGate, Test, detect, drive, race, with_glam, with_parry,
};
pub use track::Track;

pub const TICK_RATE: f64 = 60.0;

/// What does not change.
pub struct Level {
    /// The nodes of route `r` are `routes[r]`.
    pub routes: Vec<[Vec3; 4]>,
    pub track: Track,
}

#[derive(Component, Clone, Copy)]
pub struct Position(pub Vec3);

/// Where a mover is going, and how far it goes in a tick.
#[derive(Component, Clone, Copy)]
pub struct Target {
    pub at: Vec3,
    pub step: f32,
}

/// A node reached, or a gate crossed.
#[derive(Clone, Copy, Debug)]
pub struct Event {
    pub time: f64,
    pub entity: u32,
    /// The node's place in its route, or the gate's in the lap.
    pub target: u32,
}

impl Event {
    fn new(tick: u32, fraction: f32, entity: u32, target: u32) -> Self {
        Self { time: (f64::from(tick) + f64::from(fraction)) / TICK_RATE, entity, target }
    }
}

/// Goes a tick's step towards the target. On reaching one, `next` is told the fraction of the tick
/// and gives the next, towards which the rest of the step goes.
#[inline(always)]
fn advance(position: &mut Vec3, target: &mut Target, mut next: impl FnMut(f32) -> Vec3) {
    let mut left = target.step;
    loop {
        let way = target.at - *position;
        let distance = way.length();
        if distance > left {
            return *position += way * (left / distance);
        }
        (*position, left) = (target.at, left - distance);
        target.at = next(1.0 - left / target.step);
    }
}
