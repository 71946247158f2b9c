//! The batch engine's checkpoint detection, which tests few vehicles.
//!
//! A driver's speed is known, and so is the first tick in which it could reach a target: its
//! `NextTestTick`. Until then only that column is read. Any other vehicle is tested in every tick.

use fearless_simd::{Level, Simd, dispatch};
use glam::Vec3;
use prefetch_index::prefetch_index;

use super::kernels;
use crate::model::{Controller, Leg, Pose};
use crate::race::{DetectContext, RaceState, Wheels, clearance, credit_hits, facing};
use crate::scenario::Scenario;
use crate::sim::rows::Vehicles;

/// The vehicles of a chunk that are due for an exact test, kept from `select` until `detect`.
#[derive(Default)]
pub(super) struct BroadPhase {
    rows: Vec<u32>,
    /// The row and leg of each selected vehicle whose leg ends in this tick.
    old_legs: Vec<(u32, Leg)>,
    /// Each selected vehicle's poses, and whether it jumped.
    poses: Vec<([Pose; 2], bool)>,
}

impl BroadPhase {
    pub fn reserve(&mut self, rows: usize) {
        self.rows.reserve(rows);
        self.old_legs.reserve(rows);
        self.poses.reserve(rows);
    }

    /// Lists the vehicles due for an exact test, and saves their legs. Call it before moving them.
    pub fn select(&mut self, level: Level, vehicles: &Vehicles<'_>, tick: u32) {
        let (Self { rows, old_legs, .. }, motion) = (self, &vehicles.motion);
        rows.clear();
        dispatch!(level, simd => kernels::reached(simd, vehicles.next_test, tick, rows));
        rows.iter().for_each(|&row| prefetch_index(&*vehicles.race_states, row as usize));
        old_legs.clear();
        for &row in &*rows {
            if motion.due[row as usize] == tick {
                old_legs.push((row, motion.leg(row as usize)));
            }
        }
    }

    /// Tests the selected vehicles exactly, and sets their next test ticks. There are three loops
    /// so that the CPU can overlap the square roots of the first and the last, which branches
    /// between them would prevent.
    #[inline(always)]
    pub fn detect<S: Simd>(
        &mut self,
        simd: S,
        vehicles: &mut Vehicles<'_>,
        mut context: DetectContext<'_>,
    ) {
        let (now, rows) = (context.now, self.rows.iter().map(|&row| row as usize));
        let mut old_legs = &self.old_legs[..];
        self.poses.clear();
        for row in rows.clone() {
            prefetch_index(&*vehicles.race_states, row);
            let old = old_legs.first().filter(|&&(turned, _)| turned as usize == row);
            old_legs = &old_legs[old.is_some().into()..];
            self.poses.push(poses(vehicles, row, old.map(|&(_, leg)| leg), now.tick));
        }
        for (row, &poses) in rows.clone().zip(&self.poses) {
            let mut sweep = context.sweep(&mut vehicles.race_states[row], poses);
            let wheels = Wheels::of(simd, &sweep);
            credit_hits(
                &mut sweep,
                #[inline(always)]
                |checkpoint, after| wheels.first_hit(checkpoint, after),
            );
        }
        for row in rows {
            let step_squared = vehicles.motion.step(row).length_squared();
            let step = match &vehicles.controllers[row] {
                // Only a driver's leg has a step, so the controller usually need not be read.
                _ if step_squared.is_normal() => step_squared.sqrt(),
                Controller::Driver(driver) => driver.locomotion.speed / now.rate as f32,
                _ => continue,
            };
            let at = vehicles.motion.position(row);
            let safe_ticks =
                least_clearance(context.scenario, at, &vehicles.race_states[row]) / step;
            vehicles.next_test[row] = (now.tick + 1).saturating_add(safe_ticks as u32);
        }
    }
}

/// As `Orientation::poses`, but does not read the `Orientation` of a moving vehicle. `old` is the
/// leg on which the vehicle began the tick, if its leg has changed since.
#[inline(always)]
fn poses(vehicles: &Vehicles<'_>, row: usize, old: Option<Leg>, tick: u32) -> ([Pose; 2], bool) {
    let leg = vehicles.motion.leg(row);
    let path = [old.unwrap_or(leg).before(tick), leg.after(tick)];
    let after = facing(leg.step);
    let before = match old {
        Some(old) => facing(old.step),
        None => after,
    };
    let pose = |end: usize, rotation| Pose { position: path[end], rotation };
    if let (Some(before), Some(after)) = (before, after) {
        return ([pose(0, before), pose(1, after)], false);
    }
    let ([from, to], jumped) = vehicles.orientation[row].poses(tick, path);
    ([pose(0, before.unwrap_or(from.rotation)), pose(1, after.unwrap_or(to.rotation))], jumped)
}

/// A lower bound on how far a vehicle can go from `at` before a wheel hits a target.
#[inline(always)]
fn least_clearance(scenario: &Scenario, at: Vec3, race_state: &RaceState) -> f32 {
    // The margin allows for rounding, which can put a vehicle slightly ahead.
    let reach = scenario.group(race_state.group).reach() + 8.0 * scenario.space.spacing as f32;
    let course = scenario.race();
    let mut least = f32::INFINITY;
    for &target in race_state.progress.targets(course) {
        least = least.min(clearance(&course.node(target).checkpoint, at, reach));
    }
    least
}
