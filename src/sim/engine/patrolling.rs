//! The batch engine's patrol pass.

use fearless_simd::{Level, dispatch};
use prefetch_index::prefetch_index;

use super::chunks::Scratch;
use super::{Pass, kernels};
use crate::model::{Agent, EntityId, Task};
use crate::sim::motion::{MoveContext, walk};
use crate::sim::rows::{Motion, MotionColumns, active, column_mut};

pub(super) fn patrol(Pass { world, chunks, out, is_flat }: Pass<'_>, context: &MoveContext<'_>) {
    let level = chunks.workers.level();
    for (archetype, len) in active::<Agent>(world) {
        let (mut motion, mut agents) =
            (MotionColumns::of(archetype), column_mut::<Agent>(archetype));
        let rows = (archetype.ids(), Motion { is_flat, ..motion.rows(len) }, &mut agents[..]);
        chunks.each(rows, len, out, |rows, scratch| patrol_chunk(level, rows, context, scratch));
    }
}

fn patrol_chunk(
    level: Level,
    (ids, mut motion, agents): (&[u32], Motion<'_>, &mut [Agent]),
    context: &MoveContext<'_>,
    Scratch { picked, out, .. }: &mut Scratch,
) {
    let (tick, routes) = (context.now.tick, &context.map.routes);
    dispatch!(level, simd => kernels::reached(simd, motion.due, tick, picked));
    let arriving = picked.iter().map(|&row| row as usize);
    let goals = arriving.clone().filter_map(|row| match agents[row].task {
        Task::Patrolling { route, node } => Some((route as usize, node as usize)),
        _ => None,
    });
    let integrate = |motion: &mut Motion<'_>, axis| {
        motion.keep_previous(axis);
        dispatch!(level, _ => kernels::integrate(motion, axis, tick));
    };

    // An arrival reads its agent, then that agent's route, then the route's nodes. Each of those
    // is prefetched while an axis is moved.
    for row in arriving.clone() {
        prefetch_index(ids, row);
        prefetch_index(&*agents, row);
        prefetch_index(&*agents, row + 1);
    }
    if let Some(paths) = context.paths {
        arriving.clone().for_each(|row| prefetch_index(paths.ahead, ids[row] as usize));
    }
    integrate(&mut motion, 0);
    if !motion.is_flat {
        goals.clone().for_each(|(route, _)| routes.prefetch_span(route));
        integrate(&mut motion, 2);
    }
    goals.clone().for_each(|(route, node)| routes.prefetch_nodes(route, node));
    if let Some(paths) = context.paths {
        goals.for_each(|(route, node)| prefetch_index(paths.legs, routes.leg(route, node)));
        let corners = arriving.clone().filter_map(|row| paths.ahead_of(EntityId(ids[row])).index());
        corners.for_each(|corner| prefetch_index(paths.corners, corner));
    }
    integrate(&mut motion, 1);

    for row in arriving {
        let leg = walk(EntityId(ids[row]), &mut agents[row], motion.leg(row), context, out);
        motion.set_leg(row, leg);
        motion.set_position(row, leg.after(tick));
    }
}
