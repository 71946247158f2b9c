//! A fixed grid of every node, and a free flag for each route. A release only sets the flag.

use glam::{IVec2, Vec2};
use waybench::{ClaimStrategy, Grant, Grants, Promise, Round, Routes, Workers};

/// The quickest of the powers of two from 1/8 to 16, in the steady state.
const NODES_PER_CELL: f32 = 0.5;

#[derive(Clone, Copy)]
pub struct Node {
    pub at: Vec2,
    pub route: u32,
    /// Its place in that route.
    pub node: u32,
}

#[derive(Default)]
pub struct Grid {
    corner: Vec2,
    side: f32,
    last: IVec2,
    /// Cell `c` has `nodes[starts[c]..starts[c + 1]]`. Cells go row after row.
    starts: Vec<u32>,
    nodes: Vec<Node>,
    free: Vec<bool>,
    free_count: usize,
}

impl Grid {
    pub fn new(mut nodes: Vec<Node>, free: &[bool]) -> Self {
        let corner = nodes.iter().fold(Vec2::MAX, |low, node| low.min(node.at));
        let size = nodes.iter().fold(Vec2::ONE, |size, node| size.max(node.at - corner));
        let side = (size.element_product() * NODES_PER_CELL / nodes.len() as f32).sqrt();
        let free_count = free.iter().filter(|&&free| free).count();
        let (last, free) = ((size / side).as_ivec2(), free.to_vec());
        let mut grid = Self { corner, side, last, free, free_count, ..Self::default() };
        let number = |node: &Node| grid.number(grid.cell(node.at));
        nodes.sort_by_cached_key(number);
        let mut starts = vec![0; grid.number(last) + 2];
        nodes.iter().for_each(|node| starts[number(node) + 1] += 1);
        (1..starts.len()).for_each(|cell| starts[cell] += starts[cell - 1]);
        (grid.starts, grid.nodes) = (starts, nodes);
        grid
    }

    #[inline]
    pub fn set_free(&mut self, route: usize) {
        self.free[route] = true;
        self.free_count += 1;
    }

    /// Takes the route with the nearest node. It searches 3 by 3 cells, and then ring after ring.
    #[inline]
    pub fn take_nearest(&mut self, from: Vec2) -> Option<Node> {
        self.free_count = self.free_count.checked_sub(1)?;
        let centre = self.cell(from);
        let mut best = (f32::INFINITY, Node { at: from, route: u32::MAX, node: 0 });
        for ring in 1.. {
            let (low, high) = (centre - ring, centre + ring);
            let mut search = |row, left: i32, right: i32| {
                let first = self.number(IVec2::new(left.max(0), row));
                let last = self.number(IVec2::new(right.min(self.last.x), row));
                let span = self.starts[first] as usize..self.starts[last + 1] as usize;
                for node in &self.nodes[span] {
                    let distance = node.at.distance_squared(from);
                    if distance <= best.0
                        && self.free[node.route as usize]
                        && (distance < best.0
                            || (node.route, node.node) < (best.1.route, best.1.node))
                    {
                        best = (distance, *node);
                    }
                }
            };
            for row in low.y.max(0)..high.y.min(self.last.y) + 1 {
                if ring == 1 || row == low.y || row == high.y {
                    search(row, low.x, high.x);
                    continue;
                }
                if low.x >= 0 {
                    search(row, low.x, low.x);
                }
                if high.x <= self.last.x {
                    search(row, high.x, high.x);
                }
            }
            if self.searched_round(from, low, high).powi(2) >= best.0 {
                break;
            }
        }
        self.free[best.1.route as usize] = false;
        Some(best.1)
    }

    /// How near to `from` a node outside the cells from `low` to `high` can be, less rounding.
    #[inline]
    fn searched_round(&self, from: Vec2, low: IVec2, high: IVec2) -> f32 {
        let at = (from - self.corner) / self.side;
        let below = Vec2::select(low.cmpgt(IVec2::ZERO), at - low.as_vec2(), Vec2::INFINITY);
        let above = Vec2::select(high.cmplt(self.last), (high + 1).as_vec2() - at, Vec2::INFINITY);
        (below.min(above).min_element() - 0.01) * self.side
    }

    #[inline]
    fn cell(&self, at: Vec2) -> IVec2 {
        ((at - self.corner) / self.side).as_ivec2().clamp(IVec2::ZERO, self.last)
    }

    #[inline]
    fn number(&self, cell: IVec2) -> usize {
        (cell.y * (self.last.x + 1) + cell.x) as usize
    }
}

impl ClaimStrategy for Grid {
    fn promise(&self) -> Promise {
        Promise::Exact
    }

    fn load(&mut self, routes: &Routes, free: &[bool], _: &Workers) {
        let nodes = (0..routes.len()).flat_map(|route| super::nodes(routes, route));
        *self = Self::new(nodes.collect(), free);
    }

    fn release(&mut self, _: &Routes, route: usize) {
        self.set_free(route);
    }

    fn claim(&mut self, round: &Round<'_>, grants: &mut Grants) {
        for (turn, waiter) in round.queue.iter().enumerate() {
            let Some(nearest) = self.take_nearest(super::place(waiter)) else { return };
            grants.push(Grant::new(turn, nearest.route as usize, nearest.node as usize));
        }
    }
}
