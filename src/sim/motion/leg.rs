//! Going straight from one point to another at a constant speed.

use glam::Vec3;

use crate::model::{Leg, Locomotion, MoveOrder, NEVER, Now};

/// A mover stands still rather than start a leg of more ticks than this.
pub(in crate::sim) const LONGEST_LEG: f64 = (1u32 << 30) as f64;

impl Leg {
    #[inline]
    pub fn standing(at: Vec3) -> Self {
        Self::standing_until(at, NEVER)
    }

    #[inline]
    pub fn standing_until(at: Vec3, due: u32) -> Self {
        Self { anchor: at, step: Vec3::ZERO, due }
    }

    /// The position at the end of `tick`.
    #[inline]
    pub fn after(self, tick: u32) -> Vec3 {
        self.anchor + self.step * Self::steps(tick, self.due)
    }

    /// The position at the start of `tick`.
    #[inline]
    pub fn before(self, tick: u32) -> Vec3 {
        self.after(tick.wrapping_sub(1))
    }

    /// The steps from the anchor to the end of `tick`: 0 or fewer while the leg is not yet due.
    #[inline(always)]
    pub fn steps(tick: u32, due: u32) -> f32 {
        tick.wrapping_add(1).wrapping_sub(due) as i32 as f32
    }
}

impl Locomotion {
    pub fn new(speed: f32) -> Self {
        Self { speed, fraction: 0.0, starting: false, order: MoveOrder::None }
    }

    /// The leg from `from` to `to`, starting at the instant at which the last leg ended.
    #[inline(always)]
    pub fn head_for(&mut self, from: Vec3, to: Vec3, now: Now) -> Leg {
        if from == to {
            return Leg::standing_until(to, now.tick);
        }
        let delta = to.as_dvec3() - from.as_dvec3();
        let (length, speed) = (delta.length_squared().sqrt() * now.rate, f64::from(self.speed));
        let (arrival, step) = (self.fraction + length / speed, delta * (speed / length));
        if arrival > LONGEST_LEG {
            return Leg::standing(from);
        }
        // Arriving just as a tick ends is arriving in that tick.
        let whole = arrival.next_down() as i32;
        self.fraction = arrival - f64::from(whole);
        let anchor = to.as_dvec3() - step * self.fraction;
        Leg { anchor: anchor.as_vec3(), step: step.as_vec3(), due: now.tick + whole as u32 }
    }

    /// Whether the mover leaves from where it stands at the start of this tick. True only once.
    #[inline]
    pub fn take_start(&mut self) -> bool {
        if self.starting {
            self.fraction = 0.0;
        }
        std::mem::take(&mut self.starting)
    }
}
