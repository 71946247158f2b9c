//! The batch engine: a kernel runs down each chunk of an archetype's columns, and the rows that it
//! picks go through the same rules as in the reference engine.

use bytemuck::cast_slice_mut;
use fearless_simd::dispatch;

use super::chunks::Scratch;
use super::{Pass, Passes, SegmentTable, kernels, patrolling, racing};
use crate::model::{Area, EntityId, Now};
use crate::sim::columns::{Due, InRange, POSITION, PREVIOUS};
use crate::sim::motion::{MoveContext, TriggerIndex};
use crate::sim::rows::{Vectors, active, column_mut, having, load};

pub(super) struct Batch;

impl Passes for Batch {
    fn test_ranges(&self, Pass { world, chunks, out, .. }: Pass<'_>, ranges: &[Area]) {
        let level = chunks.workers.level();
        for (archetype, len) in having::<Due>(world) {
            let (ids, position) = (archetype.ids(), Vectors::<POSITION>::of(archetype));
            let mut in_range = column_mut::<InRange>(archetype);
            let rows = (ids, position.axes(len), cast_slice_mut::<_, u32>(&mut in_range));
            chunks.each(rows, len, out, |(ids, position, in_range), Scratch { picked, out, .. }| {
                dispatch!(level, simd => kernels::range_changed(simd, position, in_range, ranges, picked));
                for row in picked.iter().map(|&row| row as usize) {
                    in_range[row] ^= 1;
                    out.dirty.push(EntityId(ids[row]));
                }
            });
        }
    }

    fn patrol(&self, pass: Pass<'_>, context: &MoveContext<'_>) {
        patrolling::patrol(pass, context);
    }

    fn drive(&self, pass: Pass<'_>, context: &MoveContext<'_>, segments: &SegmentTable) {
        racing::drive(pass, context, segments);
    }

    fn race(&self, pass: Pass<'_>, context: &MoveContext<'_>, segments: &SegmentTable) -> f64 {
        racing::race(pass, context, segments)
    }

    fn test_triggers(
        &self,
        Pass { world, chunks, out, .. }: Pass<'_>,
        index: &TriggerIndex,
        now: Now,
    ) {
        let level = chunks.workers.level();
        for (archetype, len) in active::<Due>(world) {
            let (previous, position) =
                (Vectors::<PREVIOUS>::of(archetype), Vectors::<POSITION>::of(archetype));
            let ids = archetype.ids();
            let rows = (ids, previous.axes(len), position.axes(len));
            chunks.each(rows, len, out, |(ids, previous, position), Scratch { picked, out, .. }| {
                dispatch!(level, simd => kernels::near_a_box(simd, previous, position, index.grid(), picked));
                for row in picked.iter().map(|&row| row as usize) {
                    index.enter(EntityId(ids[row]), [load(&previous, row), load(&position, row)], now, &mut out.events);
                }
            });
        }
    }
}
