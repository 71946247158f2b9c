//! The batch engine's vehicle passes. Each chunk is moved, then tested while it is still in cache.

use std::mem::take;
use std::time::Instant;

use bytemuck::cast_slice_mut;
use fearless_simd::{Level, dispatch};

use super::chunks::Scratch;
use super::segments::SegmentTable;
use super::{Pass, kernels};
use crate::model::{Controller, EntityId};
use crate::sim::columns::NextTestTick;
use crate::sim::events::Outbox;
use crate::sim::motion::{MoveContext, steer};
use crate::sim::rows::{Motion, MotionColumns, Vehicles, active, column_mut, store};

/// Moves every active vehicle and credits its hits. Returns detection's share of the time.
pub(super) fn race(pass: Pass<'_>, context: &MoveContext<'_>, segments: &SegmentTable) -> f64 {
    let level = pass.chunks.workers.level();
    let out = each_chunk(pass, segments, |mut vehicles, scratch| {
        let start = Instant::now();
        scratch.broad_phase.select(level, &vehicles, context.now.tick);
        let selected = start.elapsed();
        drive_chunk(level, &mut vehicles, context, segments, scratch);
        let driven = start.elapsed();
        let detect = scratch.out.detect_context(context.scenario, context.now);
        let broad_phase = &mut scratch.broad_phase;
        dispatch!(level, simd => broad_phase.detect(simd, &mut vehicles, detect));
        scratch.out.racing += start.elapsed();
        scratch.out.driving += driven - selected;
    });
    let (driving, racing) = (take(&mut out.driving), take(&mut out.racing));
    if racing.is_zero() { 0.0 } else { 1.0 - driving.div_duration_f64(racing) }
}

/// Moves every active vehicle, and keeps its `Orientation` up to date.
pub(super) fn drive(pass: Pass<'_>, context: &MoveContext<'_>, segments: &SegmentTable) {
    let level = pass.chunks.workers.level();
    each_chunk(pass, segments, |mut vehicles, scratch| {
        let turned = drive_chunk(level, &mut vehicles, context, segments, scratch);
        for row in turned.iter().map(|&row| row as usize) {
            vehicles.orientation[row].follow(context.now.tick, vehicles.motion.step(row));
        }
    });
}

fn each_chunk<'a>(
    Pass { world, chunks, out, is_flat }: Pass<'a>,
    segments: &SegmentTable,
    work: impl Fn(Vehicles<'_>, &mut Scratch) + Sync,
) -> &'a mut Outbox {
    // A recorded or supplied pose can leave the plane of a flat world.
    let is_flat = is_flat && segments.has_only_drivers;
    for (archetype, len) in active::<Controller>(world) {
        let (mut motion, mut next_test) =
            (MotionColumns::of(archetype), column_mut::<NextTestTick>(archetype));
        let vehicles = Vehicles {
            ids: archetype.ids(),
            motion: Motion { is_flat, ..motion.rows(len) },
            controllers: &mut column_mut(archetype),
            orientation: &mut column_mut(archetype),
            race_states: &mut column_mut(archetype),
            next_test: cast_slice_mut(&mut next_test),
        };
        chunks.each(vehicles, len, out, &work);
    }
    out
}

/// Returns the rows that were given a new leg.
fn drive_chunk<'a>(
    level: Level,
    Vehicles { ids, motion, controllers, orientation, .. }: &mut Vehicles<'_>,
    context: &MoveContext<'_>,
    segments: &SegmentTable,
    Scratch { picked, due_rows, batch, out, .. }: &'a mut Scratch,
) -> &'a [u32] {
    let now = context.now;
    motion.keep_all_previous();
    let count = dispatch!(level, simd => kernels::list_due(simd, motion.due, now.tick, due_rows));
    let due = &due_rows[..count];
    dispatch!(level, simd => batch.turn(simd, due, (motion, controllers), segments, now, picked));
    for row in picked.iter().map(|&row| row as usize) {
        let (controller, orientation, old) =
            (&mut controllers[row], &mut orientation[row], motion.leg(row));
        orientation.face(old.step);
        let (leg, jumped) =
            steer(EntityId(ids[row]), controller, orientation, old, context, &mut out.events);
        motion.set_leg(row, leg);
        if let Some(previous) = motion.previous.as_mut().filter(|_| jumped) {
            store(previous, row, leg.after(now.tick));
        }
    }
    dispatch!(level, _ => for axis in 0..motion.axes() { kernels::integrate(motion, axis, now.tick) });
    due
}
