//! The same patrols and race, as a game programmer would write them: one entity at a time, with
//! whatever it needs in the next tick cached in its own components. A leg's velocity is among that,
//! so a tick along a leg is one addition. The ground is level, so a position has two axes.
//!
//! It logs each node reached and gate crossed. It is spared the rest of what waybench does with
//! them: lap times, sorting and hashing.

mod claims;
mod patrol;
mod population;
mod race;
mod track;

use bevy_ecs::component::Component;
use glam::Vec2;

pub use claims::{Claimant, Claims};
pub use patrol::{Patrol, walk};
pub use population::Population;
pub use race::{
    CULLED, Corners, Driver, Driving, Heading, NextGate, Test, detect, drive, race, with_glam,
    with_parry,
};
pub use track::Track;

pub const TICK_RATE: f64 = 60.0;

/// What does not change.
pub struct Level {
    /// The nodes of route `r` are `routes[r]`.
    pub routes: Vec<[Vec2; 4]>,
    pub track: Track,
}

#[derive(Component, Clone, Copy)]
pub struct Position(pub Vec2);

/// All that a mover reads in a tick in which it reaches nothing.
#[derive(Component, Clone, Copy)]
pub struct Leg {
    /// In a tick.
    velocity: Vec2,
    /// The tick in which it reaches its target.
    ends: u32,
}

/// Where a mover is going, how far it goes in a tick, and how far through its last tick it arrives.
#[derive(Component, Clone, Copy)]
pub struct Target {
    pub at: Vec2,
    pub step: f32,
    fraction: f32,
}

impl Target {
    /// The leg that leaves `from` at `self.fraction` of `tick`.
    #[inline(always)]
    fn head_for(&mut self, from: Vec2, to: Vec2, tick: u32) -> Leg {
        self.head_along(from, (to, from.distance(to)), tick)
    }

    #[inline(always)]
    fn head_along(&mut self, from: Vec2, (to, length): (Vec2, f32), tick: u32) -> Leg {
        let ticks = (length / self.step).max(f32::MIN_POSITIVE);
        let arrival = self.fraction + ticks;
        (self.at, self.fraction) = (to, arrival.fract());
        Leg { velocity: (to - from) * ticks.recip(), ends: tick + arrival as u32 }
    }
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

/// Moves for one tick. On reaching the target, `next` is told the fraction of the tick and gives the
/// next one, and the distance to it. The rest of the step goes that way.
#[inline(always)]
fn advance(
    (position, leg, target): (&mut Position, &mut Leg, &mut Target),
    tick: u32,
    mut next: impl FnMut(f32) -> (Vec2, f32),
) {
    if leg.ends != tick {
        return position.0 += leg.velocity;
    }
    while leg.ends == tick {
        let (from, fraction) = (target.at, target.fraction);
        *leg = target.head_along(from, next(fraction), tick);
        position.0 = from + leg.velocity * (1.0 - fraction);
    }
}
