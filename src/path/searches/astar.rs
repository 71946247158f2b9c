//! Plain A*, which reads as the specification.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::iter::successors;

use foldhash::fast::FixedState;

use crate::model::{Cell, Walls};
use crate::path::Pathfinder;

/// The same steps, summed in another order, may differ by this much.
const ROUNDING: f64 = 1e-7;

/// Searches cell by cell, and prepares nothing.
#[derive(Clone)]
pub(super) struct AStar;

impl Pathfinder for AStar {
    fn find(&mut self, walls: &Walls, start: Cell, goal: Cell, path: &mut Vec<Cell>) {
        let estimate = |cell| walls.distance_without_walls(cell, goal);
        path.extend(search(start, goal, |cell| walls.steps(cell), estimate));
    }
}

/// Every cell from `start` to `goal`, or none. The path is shortest if `estimate` is never too high.
pub(super) fn search<Steps: Iterator<Item = (Cell, f64)>>(
    start: Cell,
    goal: Cell,
    steps: impl Fn(Cell) -> Steps,
    estimate: impl Fn(Cell) -> f64,
) -> Vec<Cell> {
    // Each cell's lowest cost so far, and the cell before it.
    let mut reached = HashMap::with_hasher(FixedState::default());
    reached.insert(start, (0.0, None));
    // The lowest total comes first, then the highest cost. Positive floats sort as their bits do.
    let entry =
        |cell, cost: f64| (Reverse((cost + estimate(cell)).to_bits()), cost.to_bits(), cell);
    let mut open = BinaryHeap::from([entry(start, 0.0)]);

    while let Some((_, cost, cell)) = open.pop() {
        if cell == goal {
            let mut path: Vec<_> = successors(Some(goal), |cell| reached[cell].1).collect();
            path.reverse();
            return path;
        }
        let cost = f64::from_bits(cost);
        if cost > reached[&cell].0 {
            continue;
        }
        for (next, step) in steps(cell) {
            let (lowest, parent) = reached.entry(next).or_insert((f64::INFINITY, None));
            if cost + step < *lowest - ROUNDING {
                (*lowest, *parent) = (cost + step, Some(cell));
                open.push(entry(next, cost + step));
            }
        }
    }
    Vec::new()
}
