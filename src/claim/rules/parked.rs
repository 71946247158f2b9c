//! The waiters for whom a search has failed. None is tried again until a route near it is released.
//!
//! Those who need the same tags and have the same radius share a grid, whose cells are as wide as
//! their search. A waiter that has left the queue or moved is dropped when it is next met.

use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Unbounded};

use foldhash::fast::FixedState;
use glam::{DVec2, Vec3};
use indexmap::{IndexMap, IndexSet};

use super::seats::Seats;
use crate::claim::{Round, Waiter};
use crate::model::{AgentRules, QueuePlace, Tags};

#[derive(Default)]
pub(super) struct Parked {
    /// For each of the scenario's agent rules, an index into `grids`.
    grid_of: Vec<usize>,
    /// The tags, and the bits of the radius.
    grids: IndexSet<(Tags, u32)>,
    /// Those that have a cell.
    in_use: IndexSet<usize>,
    /// By grid, region and place.
    cells: IndexMap<(usize, u32, [i64; 2]), Cell, FixedState>,
    waiters: usize,
}

struct Cell {
    waiters: BTreeMap<QueuePlace, Waiter>,
    /// A box round all who have waited here.
    bounds: [Vec3; 2],
    /// The routes near it that have been released for this round, and may still be free.
    released: Vec<usize>,
}

impl Parked {
    pub fn new(rules: &[AgentRules]) -> Self {
        let mut grids = IndexSet::new();
        let keys = rules.iter().map(|it| (it.needs, it.search_radius.to_bits()));
        let grid_of = keys.map(|key| grids.insert_full(key).0).collect();
        Self { grid_of, grids, ..Self::default() }
    }

    /// How many waiters and cells it has, stale ones too.
    pub fn size(&self) -> usize {
        self.waiters + self.cells.len()
    }

    pub fn clear(&mut self) {
        self.in_use.clear();
        self.cells.clear();
        self.waiters = 0;
    }

    pub fn insert(&mut self, round: &Round<'_>, waiter: &Waiter) {
        let (grid, at) = (self.grid_of[waiter.rules as usize], waiter.position);
        self.in_use.insert(grid);
        let key = (
            grid,
            round.region(waiter),
            cell_of(at.truncate().as_dvec2(), round.rules(waiter).search_radius),
        );
        let new = || Cell { waiters: BTreeMap::new(), bounds: [at; 2], released: Vec::new() };
        let Cell { waiters, bounds, .. } = self.cells.entry(key).or_insert_with(new);
        *bounds = [bounds[0].min(at), bounds[1].max(at)];
        let replaced = waiters.insert(waiter.place(round.agent_rules), *waiter);
        self.waiters += usize::from(replaced.is_none());
    }

    /// Appends each cell that may have a waiter to whom `route` is open, unless it is awake already.
    pub fn wake(&mut self, round: &Round<'_>, route: usize, woken: &mut Vec<usize>) {
        let has_tags = |&&grid: &&usize| round.routes.tags(route).contains(self.grids[grid].0);
        for &grid in self.in_use.iter().filter(has_tags) {
            let (radius, mut last) = (f32::from_bits(self.grids[grid].1), None);
            let (nodes, reach) = (round.routes.nodes(route), f64::from(radius) * MARGIN);
            for at in nodes.iter().map(|node| node.truncate().as_dvec2()) {
                let [low, high] = [at - reach, at + reach].map(|corner| cell_of(corner, radius));
                if last.replace([low, high]) == Some([low, high]) {
                    continue;
                }
                for key in (low[1]..=high[1]).flat_map(|y| (low[0]..=high[0]).map(move |x| [x, y]))
                {
                    let Some((index, _, cell)) =
                        self.cells.get_full_mut(&(grid, round.routes.region(route), key))
                    else {
                        continue;
                    };
                    let [min, max] = cell.bounds;
                    let is_near =
                        |node: &Vec3| f64::from(node.clamp(min, max).distance(*node)) <= reach;
                    if cell.released.last() != Some(&route) && nodes.iter().any(is_near) {
                        woken.extend(cell.released.is_empty().then_some(index));
                        cell.released.push(route);
                    }
                }
            }
        }
    }

    /// The index in the queue of a cell's first waiter, behind `after`, to whom a released route is still
    /// open. With `None`, the cell is no longer awake.
    pub fn next(
        &mut self,
        round: &Round<'_>,
        seats: &Seats,
        cell: usize,
        after: Option<&Waiter>,
    ) -> Option<usize> {
        let mut from = after.map_or(Unbounded, |waiter| Excluded(waiter.place(round.agent_rules)));
        loop {
            let Cell { waiters, released, .. } = &mut self.cells[cell];
            while released.pop_if(|route| !seats.is_free(*route)).is_some() {}
            let is_offered = |waiter: &Waiter| {
                let mut free = released.iter().rev().filter(|&&route| seats.is_free(route));
                free.any(|&route| round.nearest_node(waiter, route).is_some())
            };
            let mut behind = waiters.range((from, Unbounded)).take_while(|_| !released.is_empty());
            let Some((&place, &waiter)) = behind.find(|(_, waiter)| is_offered(waiter)) else {
                released.clear();
                return None;
            };
            match round.turn_of(&waiter).filter(|&turn| round.queue[turn] == waiter) {
                Some(turn) => return Some(turn),
                None => self.remove(round, cell, &waiter),
            }
            from = Excluded(place);
        }
    }

    pub fn remove(&mut self, round: &Round<'_>, cell: usize, waiter: &Waiter) {
        let removed = self.cells[cell].waiters.remove(&waiter.place(round.agent_rules));
        self.waiters -= usize::from(removed.is_some());
    }
}

/// Covers the rounding of a distance.
const MARGIN: f64 = 1.001;

/// With no limit to the radius there is one cell, since a cast turns NaN into 0.
#[inline]
fn cell_of(at: DVec2, radius: f32) -> [i64; 2] {
    (at / (2.0 * f64::from(radius))).to_array().map(|along| along.floor() as i64)
}
