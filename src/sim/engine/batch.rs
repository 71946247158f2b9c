//! The batch engine: a kernel runs down each chunk of an archetype's columns, and the rows that it
//! picks go through the same rules as in the reference engine.

use bytemuck::cast_slice_mut;
use fearless_simd::dispatch;
use glam::Vec3;
use hecs::{Archetype, Component, World};

use super::chunks::Scratch;
use super::rows::{MotionColumns, Vectors, column, column_mut, load, store};
use super::{Pass, Passes, kernels, turns};
use crate::model::{Agent, Area, EntityId, Pilot, Progress};
use crate::race::{Chassis, Detector, Sweeps, clearance, detect};
use crate::scenario::Scenario;
use crate::sim::columns::{Due, InRange, Inactive, LAST, POSITION, SAFE, SafeRadius};
use crate::sim::motion::{Zones, nodes_ahead, steer, walk};

pub(super) struct Batch;

/// The archetypes that have a `T` and any rows, each with its length.
fn having<T: Component>(world: &World) -> impl Iterator<Item = (&Archetype, usize)> {
    let archetypes =
        world.archetypes().filter(|archetype| archetype.has::<T>() && !archetype.is_empty());
    archetypes.map(|archetype| (archetype, archetype.len() as usize))
}

fn active<T: Component>(world: &World) -> impl Iterator<Item = (&Archetype, usize)> {
    having::<T>(world).filter(|(archetype, _)| !archetype.has::<Inactive>())
}

/// Reads what the picked rows will need, in a loop so short that their cache misses overlap. In the
/// rules' own long loop each miss would wait for the last.
#[inline(always)]
fn fetch<T>(picked: &[u32], read: impl Fn(usize) -> T) {
    for &row in picked {
        std::hint::black_box(read(row as usize));
    }
}

impl Passes for Batch {
    fn look(&self, Pass { world, chunks, out, .. }: Pass<'_>, ranges: &[Area]) {
        let level = chunks.workers.level();
        for (archetype, len) in having::<Due>(world) {
            let (ids, position) =
                (column::<EntityId>(archetype), Vectors::<POSITION>::of(archetype));
            let mut in_range = column_mut::<InRange>(archetype);
            let rows = (&ids[..], position.lanes(), cast_slice_mut::<_, u32>(&mut in_range));
            chunks.each(rows, len, out, |(ids, position, in_range), Scratch { picked, out }| {
                dispatch!(level, simd => kernels::range_changed(simd, position, in_range, ranges, picked));
                for row in picked.iter().map(|&row| row as usize) {
                    in_range[row] ^= 1;
                    out.unsettled.push(ids[row]);
                }
            });
        }
    }

    fn patrol(&self, Pass { world, scene, chunks, out }: Pass<'_>, remember: bool) {
        let (level, tick, routes) = (chunks.workers.level(), scene.now.tick, &scene.map.routes);
        for (archetype, len) in active::<Agent>(world) {
            let (ids, mut motion) = (column::<EntityId>(archetype), MotionColumns::of(archetype));
            let mut agents = column_mut::<Agent>(archetype);
            let rows = (&ids[..], motion.rows(), &mut agents[..]);
            chunks.each(rows, len, out, |(ids, mut motion, agents), Scratch { picked, out }| {
                dispatch!(level, simd => kernels::glide(simd, &mut motion, tick, remember, picked));
                // Three loops, since each needs what the one before it has fetched.
                fetch(picked, |row| (ids[row], agents[row]));
                fetch(picked, |row| {
                    agents[row].task.route().map(|route| routes.span(route as usize))
                });
                fetch(picked, |row| nodes_ahead(&agents[row], &scene));
                for row in picked.iter().map(|&row| row as usize) {
                    let leg =
                        walk(ids[row], &mut agents[row], motion.leg(row), &scene, &mut out.events);
                    motion.set_leg(row, leg, tick);
                }
            });
        }
    }

    fn drive(&self, Pass { world, scene, chunks, out }: Pass<'_>) {
        let (level, tick) = (chunks.workers.level(), scene.now.tick);
        for (archetype, len) in active::<Pilot>(world) {
            let (ids, mut motion) = (column::<EntityId>(archetype), MotionColumns::of(archetype));
            let (mut pilots, mut chassis) =
                (column_mut::<Pilot>(archetype), column_mut::<Chassis>(archetype));
            let rows = (&ids[..], motion.rows(), &mut pilots[..], &mut chassis[..]);
            chunks.each(
                rows,
                len,
                out,
                |(ids, mut motion, pilots, chassis), Scratch { picked, out }| {
                    dispatch!(level, simd => kernels::glide(simd, &mut motion, tick, true, picked));
                    fetch(picked, |row| (pilots[row], chassis[row]));
                dispatch!(level, _ => turns::take_plain(picked, &mut motion, pilots, chassis, &scene));
                    for row in picked.iter().map(|&row| row as usize) {
                        let (pilot, chassis) = (&mut pilots[row], &mut chassis[row]);
                        let (leg, jumped) = steer(
                            ids[row],
                            pilot,
                            chassis,
                            motion.leg(row),
                            &scene,
                            &mut out.events,
                        );
                        motion.set_leg(row, leg, tick);
                        if jumped {
                            store(&mut motion.last, row, leg.after(tick));
                        }
                    }
                },
            );
        }
    }

    /// Each vehicle keeps a ball in which no wheel can reach a target. While its centre stays inside,
    /// so does its whole sweep; once it leaves, it is tested exactly and given a new ball.
    fn detect(&self, Pass { world, scene, chunks, out }: Pass<'_>) {
        let level = chunks.workers.level();
        for (archetype, len) in active::<Progress>(world) {
            let (last, position) =
                (Vectors::<LAST>::of(archetype), Vectors::<POSITION>::of(archetype));
            let (ids, chassis) = (column::<EntityId>(archetype), column::<Chassis>(archetype));
            let (mut middle, mut radius) =
                (Vectors::<SAFE>::of(archetype), column_mut::<SafeRadius>(archetype));
            let mut progress = column_mut::<Progress>(archetype);
            let ball = (middle.lanes_mut(), cast_slice_mut::<_, f32>(&mut radius));
            let rows = (
                (&ids[..], &chassis[..]),
                [last.lanes(), position.lanes()],
                &mut progress[..],
                ball,
            );
            chunks.each(rows, len, out, |((ids, chassis), path, progress, (mut middle, radius)), scratch| {
                let Scratch { picked, out } = scratch;
                let middles = middle.each_ref().map(|lane| &**lane);
                dispatch!(level, simd => kernels::outside_ball(simd, path[1], middles, radius, picked));
                fetch(picked, |row| (ids[row], load(&path[0], row), chassis[row], progress[row]));
                let mut referee = out.referee(scene.scenario, scene.now);
                for row in picked.iter().map(|&row| row as usize) {
                    let path = [load(&path[0], row), load(&path[1], row)];
                    detect(&mut referee.sweep(ids[row], path, &chassis[row], &mut progress[row]));
                    store(&mut middle, row, path[1]);
                    radius[row] = safe_radius(scene.scenario, path[1], &chassis[row], &progress[row]).powi(2);
                }
            });
        }
    }

    fn enter(&self, Pass { world, scene, chunks, out }: Pass<'_>, zones: &Zones) {
        let level = chunks.workers.level();
        for (archetype, len) in active::<Due>(world) {
            let (last, position) =
                (Vectors::<LAST>::of(archetype), Vectors::<POSITION>::of(archetype));
            let ids = column::<EntityId>(archetype);
            let rows = (&ids[..], last.lanes(), position.lanes());
            chunks.each(rows, len, out, |(ids, last, position), Scratch { picked, out }| {
                dispatch!(level, simd => kernels::near_a_box(simd, last, position, zones.grid(), picked));
                for row in picked.iter().map(|&row| row as usize) {
                    zones.enter(ids[row], [load(&last, row), load(&position, row)], scene.now, &mut out.events);
                }
            });
        }
    }
}

#[inline]
fn safe_radius(scenario: &Scenario, position: Vec3, chassis: &Chassis, progress: &Progress) -> f32 {
    let (course, wheels) = (scenario.race(), scenario.group(chassis.group).wheels());
    let reach = wheels.iter().map(|wheel| wheel.length_squared()).fold(0.0, f32::max).sqrt();
    let mut radius = f32::INFINITY;
    for &target in progress.targets(course) {
        radius = radius.min(clearance(&course.station(target).checkpoint, position, reach));
    }
    radius.max(0.0)
}

/// Hands every active vehicle to a plug-in, in place of either engine's own detection.
pub(in crate::sim) fn detect_with(
    detector: &dyn Detector,
    Pass { world, scene, chunks, out }: Pass<'_>,
) {
    for (archetype, len) in active::<Progress>(world) {
        let (last, position) = (Vectors::<LAST>::of(archetype), Vectors::<POSITION>::of(archetype));
        let (ids, chassis) = (column::<EntityId>(archetype), column::<Chassis>(archetype));
        let mut progress = column_mut::<Progress>(archetype);
        let rows = (&ids[..], &chassis[..], [last.lanes(), position.lanes()], &mut progress[..]);
        chunks.each(rows, len, out, |(ids, chassis, [before, after], progress), scratch| {
            let referee = scratch.out.referee(scene.scenario, scene.now);
            detector.detect(&mut Sweeps { ids, before, after, chassis, progress, referee });
        });
    }
}
