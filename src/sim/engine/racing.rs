//! The batch engine's vehicles. A chunk is driven and then judged while it is still in the cache.
//!
//! Detection tests few of them. A driver's speed is known, and so is the first tick in which it
//! could reach a target: until then, nothing is read of it but that tick, its [`Watch`].

use std::time::Instant;

use bytemuck::cast_slice_mut;
use fearless_simd::{Level, Simd, dispatch};
use glam::Vec3;
use prefetch_index::prefetch_index;

use super::chunks::Scratch;
use super::stretches::Stretches;
use super::{Pass, kernels};
use crate::model::{EntityId, Leg, Pilot, Pose};
use crate::race::{Card, Chassis, Detector, Sweeps, Wheels, clearance, credit_hits, facing};
use crate::scenario::Scenario;
use crate::sim::columns::{LAST, POSITION, Watch};
use crate::sim::log::Outbox;
use crate::sim::motion::{Scene, steer};
use crate::sim::rows::{
    Motion, MotionColumns, Rows, Vectors, active, column, column_mut, load, store,
};

struct Vehicles<'a> {
    ids: &'a [EntityId],
    motion: Motion<'a>,
    pilots: &'a mut [Pilot],
    chassis: &'a mut [Chassis],
    cards: &'a mut [Card],
    watch: &'a mut [u32],
}

/// Drives every active vehicle and credits its hits. Returns the part of the time that the latter took.
pub(super) fn race(pass: Pass<'_>) -> f64 {
    let Pass { scene, stretches, chunks, .. } = pass;
    let (level, tick) = (chunks.workers.level(), scene.now.tick);
    let out = each_chunk(pass, |mut vehicles, scratch| {
        let start = Instant::now();
        vehicles.look_out(level, tick, scratch);
        let watched = start.elapsed();
        vehicles.drive(level, &scene, stretches, scratch);
        let driven = start.elapsed();
        dispatch!(level, simd => vehicles.judge(simd, &scene, scratch));
        scratch.out.racing += start.elapsed();
        scratch.out.driving += driven - watched;
    });
    let [driving, racing] = [&mut out.driving, &mut out.racing].map(std::mem::take);
    if racing.is_zero() { 0.0 } else { 1.0 - driving.div_duration_f64(racing) }
}

/// Drives every active vehicle, and leaves its chassis for all to read.
pub(super) fn drive(pass: Pass<'_>) {
    let Pass { scene, stretches, chunks, .. } = pass;
    let (level, tick) = (chunks.workers.level(), scene.now.tick);
    each_chunk(pass, |mut vehicles, scratch| {
        scratch.watched.clear();
        dispatch!(level, simd => kernels::reached(simd, vehicles.motion.due, tick, &mut scratch.watched));
        vehicles.drive(level, &scene, stretches, scratch);
        for row in scratch.watched.iter().map(|&row| row as usize) {
            vehicles.chassis[row].follow(tick, load(&vehicles.motion.step, row));
        }
    });
}

/// Hands every active vehicle to a plug-in, in place of either engine's own detection.
pub(in crate::sim) fn detect_with(
    detector: &dyn Detector,
    Pass { world, scene, chunks, out, .. }: Pass<'_>,
) {
    for (archetype, len) in active::<Card>(world) {
        let (last, position) = (Vectors::<LAST>::of(archetype), Vectors::<POSITION>::of(archetype));
        let (chassis, mut cards) = (column::<Chassis>(archetype), column_mut::<Card>(archetype));
        let rows = (&chassis[..], [last.lanes(), position.lanes()], &mut cards[..]);
        chunks.each(rows, len, out, |(chassis, [before, after], cards), scratch| {
            let referee = scratch.out.referee(scene.scenario, scene.now);
            detector.detect(&mut Sweeps { before, after, chassis, cards, referee });
        });
    }
}

fn each_chunk(
    Pass { world, chunks, out, .. }: Pass<'_>,
    work: impl Fn(Vehicles<'_>, &mut Scratch) + Sync,
) -> &mut Outbox {
    for (archetype, len) in active::<Pilot>(world) {
        let (mut motion, mut watch) =
            (MotionColumns::of(archetype), column_mut::<Watch>(archetype));
        let vehicles = Vehicles {
            ids: &column(archetype),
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

impl Vehicles<'_> {
    /// Finds the rows whose watch has come, and keeps those of their legs that driving will replace.
    fn look_out(&self, level: Level, tick: u32, Scratch { watched, old_legs, .. }: &mut Scratch) {
        watched.clear();
        dispatch!(level, simd => kernels::reached(simd, self.watch, tick, watched));
        watched.iter().for_each(|&row| prefetch_index(&*self.cards, row as usize));
        let turning = watched.iter().filter(|&&row| self.motion.due[row as usize] == tick);
        old_legs.clear();
        old_legs.extend(turning.map(|&row| (row, self.motion.leg(row as usize))));
    }

    fn drive(
        &mut self,
        level: Level,
        scene: &Scene<'_>,
        stretches: &Stretches,
        Scratch { picked, list, turns, out, .. }: &mut Scratch,
    ) {
        let (Self { ids, motion, pilots, chassis, .. }, now) = (self, scene.now);
        (0..3).for_each(|axis| motion.remember(axis));
        dispatch!(level, simd => {
            let due = kernels::list_due(simd, motion.due, now.tick, list);
            turns.take(simd, due, (motion, pilots), stretches, now, picked);
        });
        for row in picked.iter().map(|&row| row as usize) {
            let (pilot, chassis, old) = (&mut pilots[row], &mut chassis[row], motion.leg(row));
            chassis.face(old.step);
            let (leg, jumped) = steer(ids[row], pilot, chassis, old, scene, &mut out.events);
            motion.set_leg(row, leg);
            if let Some(last) = motion.last.as_mut().filter(|_| jumped) {
                store(last, row, leg.after(now.tick));
            }
        }
        dispatch!(level, _ => for axis in 0..3 { kernels::glide(motion, axis, now.tick) });
    }

    /// Tests the watched rows exactly, and sets each one's watch anew. In three loops, since the
    /// square roots of the first and the last overlap only where no branch lies between them.
    #[inline(always)]
    fn judge<S: Simd>(&mut self, simd: S, scene: &Scene<'_>, scratch: &mut Scratch) {
        let Scratch { watched, old_legs, poses, out, .. } = scratch;
        let (tick, rows) = (scene.now.tick, watched.iter().map(|&row| row as usize));
        let mut old_legs = old_legs.iter().peekable();
        poses.clear();
        for row in rows.clone() {
            prefetch_index(&*self.cards, row);
            let old = old_legs.next_if(|&&(turned, _)| turned as usize == row);
            poses.push(self.poses(row, old.map(|&(_, leg)| leg), tick));
        }
        let mut referee = out.referee(scene.scenario, scene.now);
        for (row, &poses) in rows.clone().zip(&*poses) {
            let mut sweep = referee.sweep(&mut self.cards[row], poses);
            let wheels = Wheels::of(simd, &sweep);
            credit_hits(
                &mut sweep,
                #[inline(always)]
                |checkpoint, after| wheels.first_hit(checkpoint, after),
            );
        }
        for row in rows {
            let (step, at) = (load(&self.motion.step, row), load(&self.motion.position, row));
            let step = match &self.pilots[row] {
                _ if step.length_squared().is_normal() => step.length_squared().sqrt(),
                Pilot::Driver(driver) => driver.stride.speed / scene.now.rate as f32,
                _ => continue,
            };
            let safe_ticks = room(scene.scenario, at, &self.cards[row]) / step;
            self.watch[row] = (tick + 1).saturating_add(safe_ticks as u32);
        }
    }

    /// As [`Chassis::poses`], which a moving vehicle is spared reading. It had the leg `old`, if
    /// that is not the one that it has now.
    #[inline(always)]
    fn poses(&self, row: usize, old: Option<Leg>, tick: u32) -> ([Pose; 2], bool) {
        let leg = self.motion.leg(row);
        let [from, to] = [old.unwrap_or(leg).before(tick), leg.after(tick)];
        let after = facing(leg.step);
        let before = match old {
            Some(old) => facing(old.step),
            None => after,
        };
        if let (Some(before), Some(after)) = (before, after) {
            return (
                [Pose { position: from, rotation: before }, Pose { position: to, rotation: after }],
                false,
            );
        }
        let (mut poses, jumped) = self.chassis[row].poses(tick, [from, to]);
        poses[0].rotation = before.unwrap_or(poses[0].rotation);
        poses[1].rotation = after.unwrap_or(poses[1].rotation);
        (poses, jumped)
    }
}

/// How far a vehicle can go from `at`, at the least, before a wheel could hit a target.
#[inline(always)]
fn room(scenario: &Scenario, at: Vec3, card: &Card) -> f32 {
    let (course, [a, b, c, d]) = (scenario.race(), scenario.group(card.group).wheels());
    let reach =
        a.length_squared().max(b.length_squared()).max(c.length_squared().max(d.length_squared()));
    // Rounding can put it a little ahead of where its speed would.
    let reach = reach.sqrt() + 8.0 * scenario.space.spacing as f32;
    let mut room = f32::INFINITY;
    for &target in card.progress.targets(course) {
        room = room.min(clearance(&course.station(target).checkpoint, at, reach));
    }
    room
}

impl Rows for Vehicles<'_> {
    fn take_front(&mut self, rows: usize) -> Self {
        Self {
            ids: self.ids.take_front(rows),
            motion: self.motion.take_front(rows),
            pilots: self.pilots.take_front(rows),
            chassis: self.chassis.take_front(rows),
            cards: self.cards.take_front(rows),
            watch: self.watch.take_front(rows),
        }
    }
}
