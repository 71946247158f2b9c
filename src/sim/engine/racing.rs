//! The batch engine's vehicles. A chunk is driven and then judged while it is still in the cache.

use std::mem::take;
use std::time::Instant;

use bytemuck::cast_slice_mut;
use fearless_simd::{Level, dispatch};

use super::chunks::Scratch;
use super::stretches::Stretches;
use super::{Pass, kernels};
use crate::model::{EntityId, Pilot};
use crate::sim::columns::Watch;
use crate::sim::log::Outbox;
use crate::sim::motion::{Scene, steer};
use crate::sim::rows::{MotionColumns, Vehicles, active, column_mut, load, store};

/// Drives every active vehicle and credits its hits. Returns the part of the time that the latter took.
pub(super) fn race(pass: Pass<'_>) -> f64 {
    let Pass { scene, stretches, chunks, .. } = pass;
    let level = chunks.workers.level();
    let out = each_chunk(pass, |mut vehicles, scratch| {
        let start = Instant::now();
        scratch.lookout.spot(level, &vehicles, scene.now.tick);
        let spotted = start.elapsed();
        drive_chunk(level, &mut vehicles, &scene, stretches, scratch);
        let driven = start.elapsed();
        let referee = scratch.out.referee(scene.scenario, scene.now);
        let lookout = &mut scratch.lookout;
        dispatch!(level, simd => lookout.judge(simd, &mut vehicles, referee));
        scratch.out.racing += start.elapsed();
        scratch.out.driving += driven - spotted;
    });
    let (driving, racing) = (take(&mut out.driving), take(&mut out.racing));
    if racing.is_zero() { 0.0 } else { 1.0 - driving.div_duration_f64(racing) }
}

/// Drives every active vehicle, and leaves its chassis for all to read.
pub(super) fn drive(pass: Pass<'_>) {
    let Pass { scene, stretches, chunks, .. } = pass;
    each_chunk(pass, |mut vehicles, scratch| {
        let turned = drive_chunk(chunks.workers.level(), &mut vehicles, &scene, stretches, scratch);
        for row in turned.iter().map(|&row| row as usize) {
            vehicles.chassis[row].follow(scene.now.tick, load(&vehicles.motion.step, row));
        }
    });
}

fn each_chunk(
    Pass { world, chunks, out, .. }: Pass<'_>,
    work: impl Fn(Vehicles<'_>, &mut Scratch) + Sync,
) -> &mut Outbox {
    for (archetype, len) in active::<Pilot>(world) {
        let (mut motion, mut watch) =
            (MotionColumns::of(archetype), column_mut::<Watch>(archetype));
        let vehicles = Vehicles {
            ids: archetype.ids(),
            motion: motion.rows(),
            pilots: &mut column_mut(archetype),
            chassis: &mut column_mut(archetype),
            cards: &mut column_mut(archetype),
            watch: cast_slice_mut(&mut watch),
        };
        chunks.each(vehicles, len, out, &work);
    }
    out
}

/// Returns the rows that were given a new leg.
fn drive_chunk<'a>(
    level: Level,
    Vehicles { ids, motion, pilots, chassis, .. }: &mut Vehicles<'_>,
    scene: &Scene<'_>,
    stretches: &Stretches,
    Scratch { picked, list, turns, out, .. }: &'a mut Scratch,
) -> &'a [u32] {
    let now = scene.now;
    (0..3).for_each(|axis| motion.remember(axis));
    let count = dispatch!(level, simd => kernels::list_due(simd, motion.due, now.tick, list));
    let due = &list[..count];
    dispatch!(level, simd => turns.take(simd, due, (motion, pilots), stretches, now, picked));
    for row in picked.iter().map(|&row| row as usize) {
        let (pilot, chassis, old) = (&mut pilots[row], &mut chassis[row], motion.leg(row));
        chassis.face(old.step);
        let (leg, jumped) = steer(EntityId(ids[row]), pilot, chassis, old, scene, &mut out.events);
        motion.set_leg(row, leg);
        if let Some(last) = motion.last.as_mut().filter(|_| jumped) {
            store(last, row, leg.after(now.tick));
        }
    }
    dispatch!(level, _ => for axis in 0..3 { kernels::glide(motion, axis, now.tick) });
    due
}
