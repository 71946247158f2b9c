//! The peers' searches, for eight moves: A* as its best user would write it, and the `pathfinding` crate's.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use pathfinding::prelude::astar;
use waybench::{Cell, Walls};

/// Costs are whole numbers, so that equal lengths tie. Their ratio is within 2e-6 of √2.
const STRAIGHT: u32 = 408;
const DIAGONAL: u32 = 577;
const STEPS: [(i32, i32); 8] =
    [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];

#[derive(Clone, Copy, Default)]
struct Node {
    cost: u32,
    /// The search in which it was last reached.
    search: u16,
    /// Which of `STEPS` reached it.
    arrival: u8,
    /// Which of `STEPS` lead from it, as bits.
    steps: u8,
}

pub struct ArrayAStar {
    /// A row has `1 << shift` nodes, so that a cell's place needs no division.
    shift: u32,
    nodes: Vec<Node>,
    search: u16,
    /// Total, estimate and index, packed so that a tie goes to the cell nearest the goal.
    open: BinaryHeap<Reverse<u64>>,
}

impl ArrayAStar {
    pub fn new(walls: &Walls) -> Self {
        let shift = walls.width().next_power_of_two().ilog2();
        let mut nodes = vec![Node::default(); walls.height() << shift];
        assert!(
            walls.width().max(walls.height()) <= 1024,
            "the map is too large for the packed keys"
        );
        for from in (0..walls.open_cells().len()).map(|index| walls.cell(index)) {
            for (to, _) in walls.steps(from) {
                let step = STEPS.iter().position(|&it| it == (to.x - from.x, to.y - from.y));
                nodes[(from.y << shift | from.x) as usize].steps |= 1 << step.unwrap();
            }
        }
        Self { shift, nodes, search: 0, open: BinaryHeap::new() }
    }

    /// Fills the empty `path` with every cell.
    pub fn find(&mut self, start: Cell, goal: Cell, path: &mut Vec<Cell>) {
        let shift = self.shift;
        let index = |cell: Cell| (cell.y << shift | cell.x) as usize;
        let key = |cell: Cell, cost: u32| {
            let estimate = estimate(cell, goal);
            Reverse(
                u64::from(cost + estimate) << 40 | u64::from(estimate) << 20 | index(cell) as u64,
            )
        };
        self.search = self.search.checked_add(1).unwrap_or_else(|| {
            self.nodes.iter_mut().for_each(|node| node.search = 0);
            1
        });
        let first = &mut self.nodes[index(start)];
        (first.cost, first.search) = (0, self.search);
        self.open.clear();
        self.open.push(key(start, 0));
        while let Some(Reverse(entry)) = self.open.pop() {
            let at = entry as i32 & 0xf_ffff;
            let mut cell = Cell::new(at & ((1 << shift) - 1), at >> shift);
            let Node { cost, mut steps, .. } = self.nodes[at as usize];
            if (entry >> 40) as u32 - (entry >> 20 & 0xf_ffff) as u32 != cost {
                continue;
            }
            if cell == goal {
                path.push(cell);
                while cell != start {
                    let (x, y) = STEPS[usize::from(self.nodes[index(cell)].arrival)];
                    cell = Cell::new(cell.x - x, cell.y - y);
                    path.push(cell);
                }
                return path.reverse();
            }
            while steps != 0 {
                let step = steps.trailing_zeros() as usize;
                steps &= steps - 1;
                let (next, step_cost) = advance(cell, step);
                let cost = cost + step_cost;
                let node = &mut self.nodes[index(next)];
                if node.search != self.search || cost < node.cost {
                    (node.cost, node.search, node.arrival) = (cost, self.search, step as u8);
                    self.open.push(key(next, cost));
                }
            }
        }
    }

    /// The same from the `pathfinding` crate, which is given the same table of steps and the same costs.
    pub fn find_with_crate(&mut self, start: Cell, goal: Cell, path: &mut Vec<Cell>) {
        let successors = |&cell: &Cell| {
            let steps = self.nodes[(cell.y << self.shift | cell.x) as usize].steps;
            (0..8).filter(move |step| steps >> step & 1 == 1).map(move |step| advance(cell, step))
        };
        let found = astar(&start, successors, |&cell| estimate(cell, goal), |&cell| cell == goal);
        *path = found.unwrap_or_default().0;
    }
}

/// Where one of `STEPS` leads, and its cost.
fn advance(from: Cell, step: usize) -> (Cell, u32) {
    let (x, y) = STEPS[step];
    (Cell::new(from.x + x, from.y + y), if step < 4 { STRAIGHT } else { DIAGONAL })
}

fn estimate(from: Cell, goal: Cell) -> u32 {
    let (x, y) = (from.x.abs_diff(goal.x), from.y.abs_diff(goal.y));
    x.max(y) * STRAIGHT + x.min(y) * (DIAGONAL - STRAIGHT)
}
