//! The batch engine: a kernel runs down each chunk of an archetype's columns, and the rows that it
//! picks go through the same rules as in the reference engine.

use bytemuck::cast_slice_mut;
use fearless_simd::dispatch;
use prefetch_index::prefetch_index;

use super::chunks::Scratch;
use super::{Pass, Passes, kernels, racing};
use crate::model::{Agent, Area, EntityId, Task};
use crate::sim::columns::{Due, InRange, LAST, POSITION};
use crate::sim::motion::{Zones, walk};
use crate::sim::rows::{MotionColumns, Vectors, active, column, column_mut, having, load, store};

pub(super) struct Batch;

impl Passes for Batch {
    fn look(&self, Pass { world, chunks, out, .. }: Pass<'_>, ranges: &[Area]) {
        let level = chunks.workers.level();
        for (archetype, len) in having::<Due>(world) {
            let (ids, position) =
                (column::<EntityId>(archetype), Vectors::<POSITION>::of(archetype));
            let mut in_range = column_mut::<InRange>(archetype);
            let rows = (&ids[..], position.lanes(), cast_slice_mut::<_, u32>(&mut in_range));
            chunks.each(rows, len, out, |(ids, position, in_range), Scratch { picked, out, .. }| {
                dispatch!(level, simd => kernels::range_changed(simd, position, in_range, ranges, picked));
                for row in picked.iter().map(|&row| row as usize) {
                    in_range[row] ^= 1;
                    out.unsettled.push(ids[row]);
                }
            });
        }
    }

    fn patrol(&self, Pass { world, scene, chunks, out, .. }: Pass<'_>) {
        let (level, tick, routes) = (chunks.workers.level(), scene.now.tick, &scene.map.routes);
        for (archetype, len) in active::<Agent>(world) {
            let (ids, mut motion) = (column::<EntityId>(archetype), MotionColumns::of(archetype));
            let mut agents = column_mut::<Agent>(archetype);
            let rows = (&ids[..], motion.rows(), &mut agents[..]);
            chunks.each(
                rows,
                len,
                out,
                |(ids, mut motion, agents), Scratch { picked, out, .. }| {
                    dispatch!(level, simd => kernels::reached(simd, motion.due, tick, picked));
                    let arriving = picked.iter().map(|&row| row as usize);
                    // An arrival reads its agent, which names a route, whose nodes are elsewhere again.
                    // Each of those is fetched while an axis is moved.
                    for axis in 0..3 {
                        for row in arriving.clone() {
                            if axis == 0 {
                                prefetch_index(ids, row);
                                prefetch_index(&*agents, row);
                                prefetch_index(&*agents, row + 1);
                            } else if let Task::Patrolling { route, node } = agents[row].task {
                                match axis {
                                    1 => routes.prefetch_span(route as usize),
                                    _ => routes.prefetch_nodes(route as usize, node as usize),
                                }
                            }
                        }
                        motion.remember(axis);
                        dispatch!(level, _ => kernels::glide(&mut motion, axis, tick));
                    }
                    for row in arriving {
                        let leg = walk(
                            ids[row],
                            &mut agents[row],
                            motion.leg(row),
                            &scene,
                            &mut out.events,
                        );
                        motion.set_leg(row, leg);
                        store(&mut motion.position, row, leg.after(tick));
                    }
                },
            );
        }
    }

    fn drive(&self, pass: Pass<'_>) {
        racing::drive(pass);
    }

    fn race(&self, pass: Pass<'_>) -> f64 {
        racing::race(pass)
    }

    fn enter(&self, Pass { world, scene, chunks, out, .. }: Pass<'_>, zones: &Zones) {
        let level = chunks.workers.level();
        for (archetype, len) in active::<Due>(world) {
            let (last, position) =
                (Vectors::<LAST>::of(archetype), Vectors::<POSITION>::of(archetype));
            let ids = column::<EntityId>(archetype);
            let rows = (&ids[..], last.lanes(), position.lanes());
            chunks.each(rows, len, out, |(ids, last, position), Scratch { picked, out, .. }| {
                dispatch!(level, simd => kernels::near_a_box(simd, last, position, zones.grid(), picked));
                for row in picked.iter().map(|&row| row as usize) {
                    zones.enter(ids[row], [load(&last, row), load(&position, row)], scene.now, &mut out.events);
                }
            });
        }
    }
}
