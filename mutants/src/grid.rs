//! An exact claim strategy: a uniform grid of route nodes, searched in rings round the waiter.

use waybench::{ClaimStrategy, Grant, Grants, Promise, Round, Routes, Vec3, Waiter, Workers};

const NODES_PER_CELL: usize = 16;

/// A node of a route.
#[derive(Clone, Copy)]
struct Entry {
    position: Vec3,
    route: usize,
    node: usize,
}

/// Squared distance, route and node: in this order, the least is the one to grant.
type Choice = (f32, usize, usize);

#[derive(Default)]
pub struct Grid {
    min: Vec3,
    max: Vec3,
    size: [usize; 3],
    /// Where one cell ends and the next begins, along each axis. Nodes are placed by comparing with
    /// these rather than by dividing, so rounding cannot put one on the wrong side.
    walls: [Vec<f32>; 3],
    /// The nodes of the free routes.
    cells: Vec<Vec<Entry>>,
    free: Vec<bool>,
    free_count: usize,
}

impl Grid {
    /// An empty grid over the routes' bounds.
    fn covering(routes: &Routes) -> Self {
        let nodes = || routes.iter().flatten().copied();
        let min = nodes().reduce(Vec3::min).unwrap_or_default();
        let max = nodes().reduce(Vec3::max).unwrap_or_default();

        // Halving the longest side keeps cells near cubes, and a flat map one layer thick.
        let wanted = nodes().count() / NODES_PER_CELL;
        let (mut size, mut side) = ([1; 3], max - min);
        while size.iter().product::<usize>() < wanted && side.max_element() > 0.0 {
            let axis = side.max_position();
            size[axis] *= 2;
            side[axis] /= 2.0;
        }
        let walls = [0, 1, 2]
            .map(|axis| (1..size[axis]).map(|wall| min[axis] + side[axis] * wall as f32).collect());
        let cells = vec![Vec::new(); size.iter().product()];
        Self { min, max, size, walls, cells, free: vec![false; routes.len()], free_count: 0 }
    }

    /// The cell of a point, or the nearest cell if the point is outside the bounds.
    fn cell_of(&self, point: Vec3) -> [usize; 3] {
        [0, 1, 2].map(|axis| self.walls[axis].partition_point(|&wall| wall <= point[axis]))
    }

    fn index(&self, [x, y, z]: [usize; 3]) -> usize {
        (z * self.size[1] + y) * self.size[0] + x
    }

    fn take(&mut self, routes: &Routes, route: usize) {
        self.free[route] = false;
        self.free_count -= 1;
        for &position in routes.nodes(route) {
            let cell = self.index(self.cell_of(position));
            self.cells[cell].retain(|entry| entry.route != route);
        }
    }

    fn nearest(&self, waiter: &Waiter) -> Option<Choice> {
        let home = self.cell_of(waiter.position);
        let mut best = None;
        for ring in 0.. {
            self.search_ring(waiter, home, ring, &mut best);
            let Some(beyond) = self.distance_beyond(waiter, home, ring) else { break };
            // At an equal distance, an earlier route may still lie further out.
            if best.is_some_and(|(distance, ..)| distance < beyond) {
                break;
            }
        }
        best
    }

    /// Searches the cells that are exactly `ring` steps from `home`.
    fn search_ring(
        &self,
        waiter: &Waiter,
        home: [usize; 3],
        ring: usize,
        best: &mut Option<Choice>,
    ) {
        let span = |axis: usize| {
            home[axis].saturating_sub(ring)..(home[axis] + ring + 1).min(self.size[axis])
        };
        let mut search = |cell| {
            for entry in &self.cells[self.index(cell)] {
                let choice = (waiter.distance_squared(entry.position), entry.route, entry.node);
                if best.is_none_or(|best| choice < best) {
                    *best = Some(choice);
                }
            }
        };
        for z in span(2) {
            for y in span(1) {
                if z.abs_diff(home[2]) == ring || y.abs_diff(home[1]) == ring {
                    span(0).for_each(|x| search([x, y, z]));
                    continue;
                }
                // Earlier rings have covered this row, apart from its two ends.
                if home[0] >= ring {
                    search([home[0] - ring, y, z]);
                }
                if home[0] + ring < self.size[0] {
                    search([home[0] + ring, y, z]);
                }
            }
        }
    }

    /// The least squared distance of any node outside `ring`, or `None` if no cell is left.
    /// It is rounded in the same way as a node's own distance, so it needs no margin.
    fn distance_beyond(&self, waiter: &Waiter, home: [usize; 3], ring: usize) -> Option<f32> {
        let inside = waiter.position.clamp(self.min, self.max);
        let distances = (0..3).flat_map(|axis| {
            let walls = [home[axis].checked_sub(ring + 1), Some(home[axis] + ring)];
            walls.into_iter().filter_map(move |wall| {
                let mut point = inside;
                point[axis] = *self.walls[axis].get(wall?)?;
                Some(waiter.distance_squared(point))
            })
        });
        distances.reduce(f32::min)
    }
}

impl ClaimStrategy for Grid {
    fn promise(&self) -> Promise {
        Promise::Exact
    }

    fn load(&mut self, routes: &Routes, free: &[bool], _: &Workers) {
        *self = Self::covering(routes);
        for route in (0..routes.len()).filter(|&route| free[route]) {
            self.release(routes, route);
        }
    }

    fn release(&mut self, routes: &Routes, route: usize) {
        if self.free[route] {
            return;
        }
        self.free[route] = true;
        self.free_count += 1;
        for (node, &position) in routes.nodes(route).iter().enumerate() {
            let cell = self.index(self.cell_of(position));
            self.cells[cell].push(Entry { position, route, node });
        }
    }

    fn claim(&mut self, round: &Round<'_>, grants: &mut Grants) {
        // Those beyond the free count would search the whole grid for nothing.
        for (turn, waiter) in round.queue.iter().enumerate().take(self.free_count) {
            let Some((_, route, node)) = self.nearest(waiter) else { return };
            self.take(round.routes, route);
            grants.push(Grant::new(turn, route, node));
        }
    }
}
