//! The waiters for whom a search has failed. None is tried again until a route near it is released.
//!
//! Those who need the same tags and have the same radius share a grid, whose cells are as wide as
//! their search. A waiter that has left the queue or moved is dropped when it is next met.

use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Unbounded};

use glam::{DVec2, Vec3};
use indexmap::{IndexMap, IndexSet};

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
    cells: IndexMap<(usize, [i64; 2]), Cell>,
    waiters: usize,
}

struct Cell {
    waiters: BTreeMap<QueuePlace, Waiter>,
    /// A box round all who have waited here.
    bounds: [Vec3; 2],
    /// The latest tick in which it was woken.
    woken: Option<u32>,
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
        let key = (grid, cell_of(at.truncate().as_dvec2(), round.rules(waiter).search_radius));
        let new = || Cell { waiters: BTreeMap::new(), bounds: [at; 2], woken: None };
        let Cell { waiters, bounds, .. } = self.cells.entry(key).or_insert_with(new);
        *bounds = [bounds[0].min(at), bounds[1].max(at)];
        let replaced = waiters.insert(waiter.place(round.agent_rules), *waiter);
        self.waiters += usize::from(replaced.is_none());
    }

    /// Appends each cell that may have a waiter to whom `route` is open, once in a tick.
    pub fn wake(&mut self, round: &Round<'_>, route: usize, woken: &mut Vec<usize>) {
        let tags = round.routes.tags(route);
        for &grid in self.in_use.iter().filter(|&&grid| tags.contains(self.grids[grid].0)) {
            let radius = f32::from_bits(self.grids[grid].1);
            for &node in round.routes.nodes(route) {
                let (at, reach) = (node.truncate().as_dvec2(), f64::from(radius) * MARGIN);
                let [low, high] = [at - reach, at + reach].map(|corner| cell_of(corner, radius));
                for cell in (low[1]..=high[1]).flat_map(|y| (low[0]..=high[0]).map(move |x| [x, y]))
                {
                    if let Some((index, _, cell)) = self.cells.get_full_mut(&(grid, cell))
                        && f64::from(node.clamp(cell.bounds[0], cell.bounds[1]).distance(node))
                            <= reach
                        && cell.woken.replace(round.tick) != Some(round.tick)
                    {
                        woken.push(index);
                    }
                }
            }
        }
    }

    /// The index in the queue of the cell's first waiter, or its first behind `after`.
    pub fn next(
        &mut self,
        round: &Round<'_>,
        cell: usize,
        after: Option<&Waiter>,
    ) -> Option<usize> {
        let from = after.map_or(Unbounded, |waiter| Excluded(waiter.place(round.agent_rules)));
        loop {
            let (_, &waiter) = self.cells[cell].waiters.range((from, Unbounded)).next()?;
            match round.turn_of(&waiter).filter(|&turn| round.queue[turn] == waiter) {
                Some(turn) => return Some(turn),
                None => self.remove(round, cell, &waiter),
            }
        }
    }

    pub fn remove(&mut self, round: &Round<'_>, cell: usize, waiter: &Waiter) {
        let removed = self.cells[cell].waiters.remove(&waiter.place(round.agent_rules));
        self.waiters -= usize::from(removed.is_some());
    }

    /// Whether a route that is `distance` from one of the cell's waiters may be open to another.
    pub fn may_reach(&self, cell: usize, distance: f32) -> bool {
        let (&(grid, _), Cell { bounds: [min, max], .. }) =
            self.cells.get_index(cell).expect("it was woken");
        let radius = f32::from_bits(self.grids[grid].1);
        f64::from(distance) <= f64::from(radius + min.distance(*max)) * MARGIN
    }
}

/// Covers the rounding of a distance.
const MARGIN: f64 = 1.001;

/// With no limit to the radius there is one cell, since a cast turns NaN into 0.
fn cell_of(at: DVec2, radius: f32) -> [i64; 2] {
    (at / (2.0 * f64::from(radius))).to_array().map(|along| along.floor() as i64)
}
