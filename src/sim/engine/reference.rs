//! The reference engine: one entity at a time, with no culling and no vectors. Read it as the
//! specification of a tick's movement.

use std::time::Instant;

use super::{Pass, Passes, SegmentTable};
use crate::model::{Agent, Area, Controller, EntityId, Now};
use crate::race::{Orientation, RaceState, detect};
use crate::sim::columns::{Due, InRange, POSITION, PREVIOUS};
use crate::sim::motion::{MoveContext, TriggerIndex, steer, walk};
use crate::sim::rows::{
    Motion, MotionColumns, Vectors, active, column, column_mut, having, load, store,
};

pub(super) struct Reference;

impl Passes for Reference {
    fn test_ranges(&self, Pass { world, out, .. }: Pass<'_>, ranges: &[Area]) {
        for (archetype, len) in having::<Due>(world) {
            let (position, mut in_range) =
                (Vectors::<POSITION>::of(archetype), column_mut::<InRange>(archetype));
            for (row, (&id, in_range)) in archetype.ids().iter().zip(&mut *in_range).enumerate() {
                let at = load(&position.axes(len), row);
                let seen = ranges
                    .iter()
                    .any(|range| at.cmpge(range.min).all() && at.cmple(range.max).all());
                if std::mem::replace(&mut in_range.0, seen.into()) != u32::from(seen) {
                    out.dirty.push(EntityId(id));
                }
            }
        }
    }

    fn patrol(&self, Pass { world, out, .. }: Pass<'_>, context: &MoveContext<'_>) {
        let tick = context.now.tick;
        for (archetype, len) in active::<Agent>(world) {
            let (mut columns, mut agents) =
                (MotionColumns::of(archetype), column_mut::<Agent>(archetype));
            let (ids, mut motion) = (archetype.ids(), columns.rows(len));
            motion.keep_all_previous();
            for row in 0..len {
                if motion.due[row] == tick {
                    let (id, leg) = (EntityId(ids[row]), motion.leg(row));
                    motion.set_leg(row, walk(id, &mut agents[row], leg, context, out));
                }
            }
            advance(&mut motion, tick);
        }
    }

    fn drive(
        &self,
        Pass { world, out, .. }: Pass<'_>,
        context: &MoveContext<'_>,
        _: &SegmentTable,
    ) {
        let (tick, events) = (context.now.tick, &mut out.events);
        for (archetype, len) in active::<Controller>(world) {
            let (mut columns, mut controllers, mut orientations) =
                (MotionColumns::of(archetype), column_mut(archetype), column_mut(archetype));
            let (ids, mut motion) = (archetype.ids(), columns.rows(len));
            motion.keep_all_previous();
            for row in 0..len {
                if motion.due[row] == tick {
                    let (id, old) = (EntityId(ids[row]), motion.leg(row));
                    let (leg, jumped) = steer(
                        id,
                        &mut controllers[row],
                        &mut orientations[row],
                        old,
                        context,
                        events,
                    );
                    motion.set_leg(row, leg);
                    if let Some(previous) = motion.previous.as_mut().filter(|_| jumped) {
                        store(previous, row, leg.after(tick));
                    }
                }
            }
            advance(&mut motion, tick);
        }
    }

    fn race(&self, pass: Pass<'_>, context: &MoveContext<'_>, segments: &SegmentTable) -> f64 {
        let (Pass { world, chunks, out, is_flat }, start) = (pass, Instant::now());
        self.drive(Pass { world, chunks, out, is_flat }, context, segments);
        let (driven, now) = (Instant::now(), context.now);
        let mut detecting = out.detect_context(context.scenario, now);
        for (archetype, len) in active::<RaceState>(world) {
            let (from, to) =
                (Vectors::<PREVIOUS>::of(archetype), Vectors::<POSITION>::of(archetype));
            let (orientations, mut states) =
                (column::<Orientation>(archetype), column_mut(archetype));
            let (from, to) = (from.axes(len), to.axes(len));
            for (row, state) in states[..len].iter_mut().enumerate() {
                let poses = orientations[row].poses(now.tick, [load(&from, row), load(&to, row)]);
                detect(&mut detecting.sweep(state, poses));
            }
        }
        driven.elapsed().div_duration_f64(start.elapsed())
    }

    fn test_triggers(&self, Pass { world, out, .. }: Pass<'_>, index: &TriggerIndex, now: Now) {
        for (archetype, len) in active::<Due>(world) {
            let (from, to) =
                (Vectors::<PREVIOUS>::of(archetype), Vectors::<POSITION>::of(archetype));
            let (from, to) = (from.axes(len), to.axes(len));
            for (row, &id) in archetype.ids().iter().enumerate() {
                index.enter(EntityId(id), [load(&from, row), load(&to, row)], now, &mut out.events);
            }
        }
    }
}

/// Moves each row along its leg to the end of `tick`.
#[inline(always)]
fn advance(motion: &mut Motion<'_>, tick: u32) {
    for row in 0..motion.due.len() {
        motion.set_position(row, motion.leg(row).after(tick));
    }
}
