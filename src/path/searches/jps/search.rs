//! A* from corner to corner, for one start.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem::replace;

use super::direction::{DIAGONAL, Direction, STRAIGHT};
use super::table::Table;
use crate::model::Cell;

/// Stands for the start where a corner's number is expected.
const START: u32 = u32::MAX;

/// A way to a cell.
#[derive(Clone, Copy, Default)]
struct Way {
    cost: u64,
    cell: Cell,
    /// The last corner before the cell.
    parent: u32,
}

impl Way {
    #[inline]
    fn advance(self, direction: Direction, steps: i32) -> Self {
        let cost = self.cost + steps as u64 * direction.cost();
        Self { cost, cell: direction.advance(self.cell, steps), ..self }
    }
}

#[derive(Clone, Copy, Default)]
struct Node {
    way: Way,
    /// The number of the search that wrote this node. To any other it is unreached.
    search: u32,
    arrival: Direction,
    is_closed: bool,
}

/// One search at a time, in memory that the next one reuses.
#[derive(Clone, Default)]
pub(super) struct Search {
    /// By corner.
    nodes: Vec<Node>,
    number: u32,
    /// Corners by their totals: the cost so far and the estimate.
    open: BinaryHeap<Reverse<u128>>,
    /// Corners whose total is `lowest_total`. They skip the heap, and the latest goes first.
    ties: Vec<u32>,
    lowest_total: u64,
    goal: Cell,
    /// A way from a corner to the goal costs just its estimate, so the first one found is shortest.
    found: Option<Way>,
}

impl Search {
    /// Fills `path`, and returns how many cells it expanded. There must be a way.
    pub fn find(&mut self, table: &Table, start: Cell, goal: Cell, path: &mut Vec<Cell>) -> usize {
        if self.nodes.is_empty() || self.number == u32::MAX {
            (self.nodes, self.number) = (vec![Node::default(); table.corner_count], 0);
        }
        self.number += 1;
        self.open.clear();
        self.ties.clear();
        (self.goal, self.found) = (goal, None);
        self.lowest_total = self.estimate(table, start);

        let from = Way { cost: 0, cell: start, parent: START };
        self.expand(table, from, table.steps(table.index(start)));
        let mut expanded = 1;
        while self.found.is_none()
            && let Some(corner) = self.pop()
        {
            let node = &mut self.nodes[corner as usize];
            if !replace(&mut node.is_closed, true) {
                let directions = table.successors(table.index(node.way.cell), node.arrival);
                let from = Way { parent: corner, ..node.way };
                self.expand(table, from, directions);
                expanded += 1;
            }
        }
        self.trace(table, start, path);
        expanded
    }

    #[inline]
    fn pop(&mut self) -> Option<u32> {
        self.ties.pop().or_else(|| {
            let Reverse(entry) = self.open.pop()?;
            self.lowest_total = (entry >> 64) as u64;
            Some(entry as u32)
        })
    }

    #[inline]
    fn estimate(&self, table: &Table, cell: Cell) -> u64 {
        let (x, y) = (cell.x.abs_diff(self.goal.x), cell.y.abs_diff(self.goal.y));
        let saving = if table.has_diagonals { 2 * STRAIGHT - DIAGONAL } else { 0 };
        u64::from(x + y) * STRAIGHT - u64::from(x.min(y)) * saving
    }

    fn expand(&mut self, table: &Table, from: Way, directions: u8) {
        for direction in Direction::each(directions) {
            match table.branches(direction) {
                0 => self.jump(table, from, direction),
                branches => self.lead(table, from, direction, branches),
            }
        }
    }

    /// Branches off at each jump point in a leading direction, and on drawing level with the goal.
    /// Those cells never enter the heap.
    #[inline]
    fn lead(&mut self, table: &Table, mut way: Way, direction: Direction, branches: u8) {
        let ((x, y), goal) = (direction.step(), self.goal);
        let rows = (goal.y - way.cell.y) * y;
        let mut to_level = if x == 0 { rows } else { rows.min((goal.x - way.cell.x) * x) };
        loop {
            let steps = match table.jump(table.index(way.cell), direction) {
                (steps, _) if (1..=steps).contains(&to_level) => to_level,
                (steps, true) => steps,
                (_, false) => return,
            };
            way = way.advance(direction, steps);
            to_level -= steps;
            if way.cell == goal {
                self.found = Some(way);
                return;
            }
            for branch in Direction::each(branches) {
                self.jump(table, way, branch);
            }
        }
    }

    /// Goes straight on to the goal or the next corner.
    #[inline(always)]
    fn jump(&mut self, table: &Table, from: Way, arrival: Direction) {
        let (steps, is_corner) = table.jump(table.index(from.cell), arrival);
        let (x, y) = arrival.step();
        let (goal_x, goal_y) = (self.goal.x - from.cell.x, self.goal.y - from.cell.y);
        let to_goal = goal_x * x + goal_y * y;
        if goal_x * y == goal_y * x && (1..=steps).contains(&to_goal) {
            self.found = Some(from.advance(arrival, to_goal));
        } else if is_corner {
            let way = from.advance(arrival, steps);
            let corner = table.corner(table.index(way.cell));
            let node = &mut self.nodes[corner as usize];
            if node.search != self.number || way.cost < node.way.cost {
                *node = Node { way, search: self.number, arrival, is_closed: false };
                let total = way.cost + self.estimate(table, way.cell);
                if total == self.lowest_total {
                    self.ties.push(corner);
                } else {
                    self.open.push(Reverse(u128::from(total) << 64 | u128::from(corner)));
                }
            }
        }
    }

    /// Lists the cells at which the way that was found turns.
    fn trace(&self, table: &Table, start: Cell, path: &mut Vec<Cell>) {
        let mut next = self.found;
        while let Some(Way { cell: to, parent, .. }) = next {
            next = (parent != START).then(|| self.nodes[parent as usize].way);
            let from = next.map_or(start, |way| way.cell);
            let (x, y) = (to.x - from.x, to.y - from.y);
            let diagonals = x.abs().min(y.abs());
            let branch_point = if table.has_diagonals {
                Cell::new(from.x + x.signum() * diagonals, from.y + y.signum() * diagonals)
            } else {
                Cell::new(from.x, to.y)
            };
            extend(path, to);
            extend(path, branch_point);
        }
        extend(path, start);
        path.reverse();
    }
}

/// Adds a cell to a path, in place of the last if that would be in the middle of a run.
fn extend(path: &mut Vec<Cell>, cell: Cell) {
    let heading = |a: Cell, b: Cell| (a.x.cmp(&b.x), a.y.cmp(&b.y));
    match path.as_mut_slice() {
        [.., last] if *last == cell => {}
        [.., before, last] if heading(*before, *last) == heading(*last, cell) => *last = cell,
        _ => path.push(cell),
    }
}
