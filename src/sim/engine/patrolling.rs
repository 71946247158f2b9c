//! The batch engine's agents.

use fearless_simd::{Level, dispatch};
use prefetch_index::prefetch_index;

use super::chunks::Scratch;
use super::{Pass, kernels};
use crate::model::{Agent, EntityId, Task};
use crate::sim::motion::{Scene, walk};
use crate::sim::rows::{Motion, MotionColumns, active, column_mut, store};

pub(super) fn patrol(Pass { world, scene, chunks, out, .. }: Pass<'_>) {
    let level = chunks.workers.level();
    for (archetype, len) in active::<Agent>(world) {
        let (mut motion, mut agents) =
            (MotionColumns::of(archetype), column_mut::<Agent>(archetype));
        let rows = (archetype.ids(), motion.rows(), &mut agents[..]);
        chunks.each(rows, len, out, |rows, scratch| patrol_chunk(level, rows, &scene, scratch));
    }
}

fn patrol_chunk(
    level: Level,
    (ids, mut motion, agents): (&[u32], Motion<'_>, &mut [Agent]),
    scene: &Scene<'_>,
    Scratch { picked, out, .. }: &mut Scratch,
) {
    let (tick, routes) = (scene.now.tick, &scene.map.routes);
    dispatch!(level, simd => kernels::reached(simd, motion.due, tick, picked));
    let arriving = picked.iter().map(|&row| row as usize);
    let goals = arriving.clone().filter_map(|row| match agents[row].task {
        Task::Patrolling { route, node } => Some((route as usize, node as usize)),
        _ => None,
    });
    let mut glide = |axis| {
        motion.remember(axis);
        dispatch!(level, _ => kernels::glide(&mut motion, axis, tick));
    };

    // An arrival reads its agent, which names a route, whose nodes are elsewhere again. Each of
    // those is fetched while an axis is moved.
    for row in arriving.clone() {
        prefetch_index(ids, row);
        prefetch_index(&*agents, row);
        prefetch_index(&*agents, row + 1);
    }
    glide(0);
    goals.clone().for_each(|(route, _)| routes.prefetch_span(route));
    glide(1);
    goals.for_each(|(route, node)| routes.prefetch_nodes(route, node));
    glide(2);

    for row in arriving {
        let leg =
            walk(EntityId(ids[row]), &mut agents[row], motion.leg(row), scene, &mut out.events);
        motion.set_leg(row, leg);
        store(&mut motion.position, row, leg.after(tick));
    }
}
