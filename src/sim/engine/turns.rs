//! The commonest turn of all, from one point of a driver's line to the next, for many rows at once.
//!
//! One turn is a chain of square roots and divisions, each waiting for the last. Here a batch of
//! turns is gathered into columns, so that the same arithmetic runs in vectors.

use glam::{DVec3, Quat, Vec3};

use super::rows::{Motion, load};
use crate::model::Pilot;
use crate::race::Chassis;
use crate::sim::motion::{Pace, Scene, facing};

const BATCH: usize = 64;

type Column<T> = [T; BATCH];

/// Takes the plain turns among `picked`, and leaves there the rows that need the rules in full.
#[inline(always)]
pub(super) fn take_plain(
    picked: &mut Vec<u32>,
    motion: &mut Motion<'_>,
    pilots: &mut [Pilot],
    chassis: &mut [Chassis],
    scene: &Scene<'_>,
) {
    let (line, tick) = (&scene.scenario.race().line, scene.now.tick);
    let mut turns = Turns::EMPTY;
    let mut left = 0;
    for first in (0..picked.len()).step_by(BATCH) {
        let count = BATCH.min(picked.len() - first);
        for slot in 0..count {
            turns.aim[slot] = None;
            if let Pilot::Driver(driver) = &pilots[picked[first + slot] as usize]
                && let Some(next) = scene.plain_turn(driver)
            {
                let (from, to) = (&line[driver.aim as usize], &line[next as usize]);
                turns.set(
                    slot,
                    next,
                    from.at(driver.side),
                    to.at(driver.side),
                    driver.stride.speed,
                );
            }
        }
        turns.work_out(count, scene);
        for slot in 0..count {
            let row = picked[first + slot] as usize;
            if let Pilot::Driver(driver) = &mut pilots[row]
                && let Some((aim, pace, rotation)) = turns.get(slot)
                && let mut stride = driver.stride
                && let Some(leg) = stride.take(pace, load(&turns.to, slot), scene.now)
                && leg.due != tick
            {
                (driver.aim, driver.stride.fraction) = (aim, stride.fraction);
                chassis[row].turn(tick, rotation, false);
                motion.set_leg(row, leg, tick);
            } else {
                picked[left] = row as u32;
                left += 1;
            }
        }
    }
    picked.truncate(left);
}

struct Turns {
    /// `None` in a slot whose turn is not plain.
    aim: Column<Option<u32>>,
    from: [Column<f32>; 3],
    to: [Column<f32>; 3],
    speed: Column<f32>,
    ticks: Column<f64>,
    step: [Column<f64>; 3],
    /// A level rotation's z and w; not a number where there is no way to face.
    rotation: [Column<f32>; 2],
}

impl Turns {
    const EMPTY: Self = Self {
        aim: [None; BATCH],
        from: [[0.0; BATCH]; 3],
        to: [[0.0; BATCH]; 3],
        speed: [0.0; BATCH],
        ticks: [0.0; BATCH],
        step: [[0.0; BATCH]; 3],
        rotation: [[0.0; BATCH]; 2],
    };

    #[inline(always)]
    fn set(&mut self, slot: usize, aim: u32, from: Vec3, to: Vec3, speed: f32) {
        (self.aim[slot], self.speed[slot]) = (Some(aim), speed);
        for axis in 0..3 {
            (self.from[axis][slot], self.to[axis][slot]) = (from[axis], to[axis]);
        }
    }

    /// The loop that the compiler vectorises. Slots that hold no turn give results that no one reads.
    #[inline(always)]
    fn work_out(&mut self, count: usize, scene: &Scene<'_>) {
        for slot in 0..count.next_multiple_of(8).min(BATCH) {
            let (from, to) = (load(&self.from, slot), load(&self.to, slot));
            let Pace { ticks, step } = Pace::between(from, to, self.speed[slot], scene.now);
            let rotation = facing(to - from).unwrap_or(Quat::NAN);
            self.ticks[slot] = ticks;
            (self.step[0][slot], self.step[1][slot], self.step[2][slot]) = step.into();
            (self.rotation[0][slot], self.rotation[1][slot]) = (rotation.z, rotation.w);
        }
    }

    #[inline(always)]
    fn get(&self, slot: usize) -> Option<(u32, Pace, Quat)> {
        let ([x, y, z], [turn_z, turn_w]) = (&self.step, &self.rotation);
        let pace = Pace { ticks: self.ticks[slot], step: DVec3::new(x[slot], y[slot], z[slot]) };
        let rotation = Quat::from_xyzw(0.0, 0.0, turn_z[slot], turn_w[slot]);
        self.aim[slot].filter(|_| !rotation.w.is_nan()).map(|aim| (aim, pace, rotation))
    }
}
