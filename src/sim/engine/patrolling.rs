//! The batch engine's patrol pass.

use fearless_simd::{Level, dispatch};
use prefetch_index::prefetch_index;

use super::chunks::Scratch;
use super::{Pass, kernels};
use crate::model::{Agent, EntityId, Task};
use crate::sim::events::Outbox;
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
    let integrate = |motion: &mut Motion<'_>, axis| {
        motion.keep_previous(axis);
        dispatch!(level, _ => kernels::integrate(motion, axis, tick));
    };

    // An arrival reads its agent, then that agent's route, then the route's nodes. Each of those
    // is prefetched while an axis is moved.
    for &row in &*picked {
        prefetch_index(ids, row as usize);
        prefetch_index(&*agents, row as usize);
        prefetch_index(&*agents, row as usize + 1);
    }
    if let Some(paths) = context.paths {
        picked.iter().for_each(|&row| prefetch_index(paths.ahead, ids[row as usize] as usize));
    }
    integrate(&mut motion, 0);
    let goal = |&row: &u32| match agents[row as usize].task {
        Task::Patrolling { route, node } => Some((route as usize, node as usize)),
        _ => None,
    };
    if !motion.is_flat {
        picked.iter().filter_map(goal).for_each(|(route, _)| routes.prefetch_span(route));
        integrate(&mut motion, 2);
    }
    let Some(paths) = context.paths else {
        for (route, node) in picked.iter().filter_map(goal) {
            routes.prefetch_nodes(route, node);
        }
        integrate(&mut motion, 1);
        return walk_all(picked, (ids, motion, agents), context, out);
    };

    // With walls, most rows only turn a corner. Taking each kind together keeps branches predictable.
    let ahead = |row: u32| paths.ahead_of(EntityId(ids[row as usize]));
    let (turning, arriving) = partition(picked, |row| ahead(row).index().is_some());
    for &row in &*turning {
        prefetch_index(paths.corners, ahead(row).0 as usize);
        if let Some((route, node)) = goal(&row) {
            prefetch_index(routes.nodes(route), node);
        }
    }
    for (route, node) in arriving.iter().filter_map(goal) {
        routes.prefetch_nodes(route, node);
        prefetch_index(paths.legs, routes.leg(route, node));
    }
    integrate(&mut motion, 1);
    let next = |row| paths.corners[ahead(row).0 as usize].next;
    for &row in &*partition(turning, |row| next(row).index().is_some()).0 {
        prefetch_index(paths.corners, next(row).0 as usize);
    }
    for (route, node) in arriving.iter().filter_map(goal) {
        if let Some(first) = paths.legs[routes.leg(route, node)].index() {
            prefetch_index(paths.corners, first);
        }
    }
    walk_all(picked, (ids, motion, agents), context, out);
}

fn walk_all(
    picked: &[u32],
    (ids, mut motion, agents): (&[u32], Motion<'_>, &mut [Agent]),
    context: &MoveContext<'_>,
    out: &mut Outbox,
) {
    for &row in picked {
        let row = row as usize;
        let leg = walk(EntityId(ids[row]), &mut agents[row], motion.leg(row), context, out);
        motion.set_leg(row, leg);
        motion.set_position(row, leg.after(context.now.tick));
    }
}

/// Reorders `rows` into those that pass `test` and the rest, without a branch.
#[inline(always)]
fn partition(rows: &mut [u32], test: impl Fn(u32) -> bool) -> (&mut [u32], &mut [u32]) {
    let mut passed = 0;
    for index in 0..rows.len() {
        let passes = test(rows[index]);
        rows.swap(index, passed);
        passed += usize::from(passes);
    }
    rows.split_at_mut(passed)
}
