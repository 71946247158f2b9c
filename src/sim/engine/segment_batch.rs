//! Batches the commonest leg change: a driver's turn from one segment of its line onto the next.
//!
//! On a real circuit one vehicle in six turns in each tick, and a turn is a dependent chain of
//! loads, square roots and divisions. So a batch goes through four short loops, in which the CPU
//! overlaps the turns. The arithmetic is that of `Locomotion::head_for`, operation for operation.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f64x4};
use prefetch_index::prefetch_index;

use super::segments::SegmentTable;
use crate::model::{Controller, Now};
use crate::scenario::FORK;
use crate::sim::motion::LONGEST_LEG;
use crate::sim::rows::Motion;

const BATCH: usize = 32;
/// The hardware prefetcher misses scattered stores, so columns are prefetched this many rows ahead.
const PREFETCH_ROWS: usize = 256;
/// A step whose `x * x + y * y` is above this is certain to have a facing.
const MIN_XY_SQUARED: f64 = 1e-30;

type Slots<T> = [T; BATCH];

/// A batch of turns, a slot each.
#[derive(Default)]
#[repr(align(64))]
pub(super) struct SegmentBatch {
    /// From the start of the segment to its end, `to`.
    delta: Slots<[f64; 4]>,
    to: Slots<[f64; 4]>,
    /// The fraction of `delta` covered in one tick.
    scale: Slots<f64>,
    fraction: Slots<f64>,
    /// The whole ticks until the row is due again; 0 if the turn needs the full rules.
    ticks: Slots<f64>,
    speed: Slots<f32>,
    side: Slots<f32>,
    segment: Slots<u32>,
    goal: Slots<u32>,
    row: Slots<u32>,
    count: usize,
}

impl SegmentBatch {
    /// Gives each `due` row its next leg, or adds it to `others`, which need the full rules.
    #[inline(always)]
    pub fn turn<S: Simd>(
        &mut self,
        simd: S,
        due: &[u32],
        (motion, controllers): (&mut Motion<'_>, &mut [Controller]),
        segments: &SegmentTable,
        now: Now,
        others: &mut Vec<u32>,
    ) {
        for first in (0..due.len()).step_by(BATCH) {
            let (batch, coming) = due[first..].split_at(BATCH.min(due.len() - first));
            self.gather(batch, controllers, segments, others);
            self.load_segments(simd, segments, controllers, coming);
            self.compute(simd, now);
            self.scatter(simd, (motion, controllers), now.tick, others);
        }
    }

    /// Fills the slots with the `due` rows that need only a turn.
    #[inline(always)]
    fn gather(
        &mut self,
        due: &[u32],
        controllers: &[Controller],
        segments: &SegmentTable,
        others: &mut Vec<u32>,
    ) {
        let (next, sides) = (&*segments.next, &*segments.sides);
        let mut count = 0;
        for &row in due {
            if let Controller::Driver(driver) = &controllers[row as usize]
                && driver.is_cruising()
                && let goal = next[driver.next_point as usize]
                && goal != FORK
            {
                let slot = count % BATCH;
                self.segment[slot] = 2 * driver.next_point + u32::from(driver.side < 0.0);
                prefetch_index(sides, self.segment[slot] as usize);
                (self.side[slot], self.speed[slot]) = (driver.side.abs(), driver.locomotion.speed);
                (self.row[slot], self.goal[slot]) = (row, goal);
                self.fraction[slot] = driver.locomotion.fraction;
                count += 1;
            } else {
                push(others, row);
            }
        }
        self.count = count;
    }

    /// Offsets each slot's segment to its driver's side, and prefetches the `coming` batch.
    #[inline(always)]
    fn load_segments<S: Simd>(
        &mut self,
        simd: S,
        segments: &SegmentTable,
        controllers: &[Controller],
        coming: &[u32],
    ) {
        let sides = &*segments.sides;
        for slot in 0..self.count.min(BATCH) {
            if let Some(&row) = coming.get(slot) {
                prefetch_index(controllers, row as usize);
                prefetch_index(controllers, row as usize + 1);
            }
            let segment = &sides[self.segment[slot] as usize];
            let centre = f32x8::load_array_ref(simd, &segment.centre);
            let edge = f32x8::load_array_ref(simd, &segment.edge);
            let (from, to) = (centre + edge * self.side[slot]).widen();
            (self.delta[slot], self.to[slot]) = ((to - from).to_array(), to.to_array());
        }
    }

    /// Computes the new legs, four to a vector. Results in slots past `count` are never read.
    #[inline(always)]
    fn compute<S: Simd>(&mut self, simd: S, now: Now) {
        for first in (0..self.count.min(BATCH)).step_by(4) {
            let slots = first..first + 4;
            let delta = |lane: usize| f64x4::load_array_ref(simd, &self.delta[first + lane]);
            let (front, back) = (delta(0).deinterleave(delta(1)), delta(2).deinterleave(delta(3)));
            let ((x, z), y) = (front.0.deinterleave(back.0), front.1.unzip_low(back.1));
            let xy_squared = x * x + y * y;
            let length = (xy_squared + z * z).sqrt() * now.rate;
            let speed = f64x4::from_fn(simd, |lane| self.speed[first + lane].into());
            let arrival = f64x4::from_slice(simd, &self.fraction[slots.clone()]) + length / speed;
            let scale = speed / length;
            let simple =
                (xy_squared * scale * scale).simd_gt(MIN_XY_SQUARED) & arrival.simd_le(LONGEST_LEG);
            let ticks = simple.select(arrival.ceil() - 1.0, f64x4::splat(simd, 0.0));
            scale.store_slice(&mut self.scale[slots.clone()]);
            (arrival - ticks).store_slice(&mut self.fraction[slots.clone()]);
            ticks.store_slice(&mut self.ticks[slots]);
        }
    }

    /// Gives each row its new leg.
    #[inline(always)]
    fn scatter<S: Simd>(
        &self,
        simd: S,
        (motion, controllers): (&mut Motion<'_>, &mut [Controller]),
        tick: u32,
        others: &mut Vec<u32>,
    ) {
        // Cut to one length, so that one bounds check serves all.
        let len = controllers.len();
        let Motion { anchor: [ax, ay, az], step: [sx, sy, sz], due, is_flat, .. } = motion;
        let (ax, ay, az) = (&mut ax[..len], &mut ay[..len], &mut az[..len]);
        let (sx, sy, sz, due) = (&mut sx[..len], &mut sy[..len], &mut sz[..len], &mut due[..len]);
        for slot in 0..self.count.min(BATCH) {
            let (row, fraction) = (self.row[slot] as usize, self.fraction[slot]);
            for column in [&*ax, ay, sx, sy] {
                prefetch_index(column, row + PREFETCH_ROWS);
            }
            if let Controller::Driver(driver) = &mut controllers[row]
                && self.ticks[slot] >= 1.0
            {
                (driver.next_point, driver.locomotion.fraction) = (self.goal[slot], fraction);
                let step = f64x4::load_array_ref(simd, &self.delta[slot]) * self.scale[slot];
                let anchor = f64x4::load_array_ref(simd, &self.to[slot]) - step * fraction;
                let leg = anchor.narrow(step).to_array();
                [ax[row], ay[row], _, _, sx[row], sy[row], _, _] = leg;
                if !*is_flat {
                    prefetch_index(&*az, row + PREFETCH_ROWS);
                    prefetch_index(&*sz, row + PREFETCH_ROWS);
                    (az[row], sz[row]) = (leg[2], leg[6]);
                }
                // Adding 2^52 leaves a whole number in the low bits, with no range to check.
                due[row] = tick + (self.ticks[slot] + (1u64 << 52) as f64).to_bits() as u32;
            } else {
                push(others, row as u32);
            }
        }
    }
}

/// Out of line, so that the loops above keep their values in registers.
#[cold]
fn push(rows: &mut Vec<u32>, row: u32) {
    rows.push(row);
}
