//! The strategy, the detector and the pathfinder of `adapters/cpp/example.cpp`, step for step.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use waybench::{
    Cell, ClaimStrategy, Claims, Cli, Detection, Detector, Features, Grant, Grants, Holder,
    Pathfinder, Pathfinding, Promise, Release, Round, Routes, Sweep, Sweeps, Target, Walls,
    Workers,
};

/// Before each name, which the C++ program has too.
pub const PREFIX: &str = "rust-";

pub fn cli() -> Cli {
    Cli::new()
        .claims(Claims::new("rust-every-route", EveryRoute::default))
        .detection(Detection::new("rust-every-wheel", EveryWheel))
        .pathfinding(Pathfinding::new("rust-heap-search", HeapSearch::default))
}

/// The route and its node.
fn nearest(
    round: &Round<'_>,
    turn: usize,
    is_wanted: impl Fn(usize) -> bool,
) -> Option<(usize, usize)> {
    let (mut best, mut least) = (None, 0.0);
    for route in 0..round.routes.len() {
        if is_wanted(route)
            && let Some((distance, node)) = round.nearest_node(&round.queue[turn], route)
            && (best.is_none() || distance < least)
        {
            (best, least) = (Some((route, node)), distance);
        }
    }
    best
}

#[derive(Default)]
struct EveryRoute {
    holders: Vec<Vec<Holder>>,
    seats: i64,
}

impl ClaimStrategy for EveryRoute {
    fn promise(&self) -> Promise {
        Promise::Exact
    }

    fn supports(&self) -> Features {
        Features::CLAIM_RULES | Features::WALLS
    }

    fn load(&mut self, routes: &Routes, _: &[bool], _: &Workers) {
        self.holders = vec![Vec::new(); routes.len()];
        self.seats = (0..routes.len()).map(|route| i64::from(routes.capacity(route))).sum();
    }

    fn on_held(&mut self, _: &Routes, holder: &Holder) {
        self.holders[holder.route].push(*holder);
        self.seats -= 1;
    }

    fn release(&mut self, _: &Routes, _: usize) {}

    fn on_release(&mut self, _: &Routes, left: &Release) {
        self.holders[left.route].retain(|it| it.agent != left.agent);
        self.seats += 1;
    }

    fn claim(&mut self, round: &Round<'_>, grants: &mut Grants) {
        for (turn, waiter) in round.queue.iter().enumerate() {
            let (holders, rules) = (&self.holders, round.rules(waiter));
            let is_free =
                |route: usize| holders[route].len() < round.routes.capacity(route) as usize;
            let has_lower =
                |route: usize| holders[route].iter().any(|it| it.priority < rules.priority);
            if self.seats > 0
                && let Some((route, node)) = nearest(round, turn, is_free)
            {
                self.on_held(round.routes, &round.holder(waiter, route));
                grants.push(Grant::new(turn, route, node));
            } else if rules.preempts
                && let Some((route, node)) = nearest(round, turn, has_lower)
            {
                let holders = self.holders[route].iter_mut();
                let victim =
                    holders.min_by_key(|it| (it.priority, Reverse((it.since, it.agent)))).unwrap();
                grants.push(Grant::new(turn, route, node).preempting(victim.agent));
                *victim = round.holder(waiter, route);
            }
        }
    }
}

struct EveryWheel;

impl Detector for EveryWheel {
    fn supports(&self) -> waybench::Features {
        waybench::Features::SHAPES
    }

    fn detect(&self, chunk: &mut Sweeps<'_>) {
        for row in 0..chunk.len() {
            let (mut sweep, mut after) = (chunk.row(row), 0.0);
            while let Some((target, at)) = first_hit(&sweep, after)
                && sweep.credit(target, at)
            {
                after = at;
            }
        }
    }
}

fn first_hit(sweep: &Sweep<'_>, after: f32) -> Option<(Target, f32)> {
    let (wheels, mut first) = (sweep.corners(), None);
    for target in sweep.targets() {
        for &path in &wheels {
            if let Some(at) = target.checkpoint.hit(path, after)
                && first.is_none_or(|(_, first)| at < first)
            {
                first = Some((target, at));
            }
        }
    }
    first
}

#[derive(Clone, Default)]
struct HeapSearch {
    costs: Vec<f64>,
    parents: Vec<usize>,
}

impl Pathfinder for HeapSearch {
    fn find(&mut self, walls: &Walls, start: Cell, goal: Cell, path: &mut Vec<Cell>) {
        let index = |cell: Cell| cell.y as usize * walls.width() + cell.x as usize;
        self.costs.clear();
        self.costs.resize(walls.open_cells().len(), f64::INFINITY);
        self.parents.resize(self.costs.len(), 0);
        // The bits of floats that are not negative sort as the floats do.
        let mut open = BinaryHeap::from([Reverse((0, 0, index(start)))]);
        self.costs[index(start)] = 0.0;
        while let Some(&Reverse((_, cost, from))) = open.peek().filter(|it| it.0.2 != index(goal)) {
            open.pop();
            let cost = f64::from_bits(cost);
            if cost > self.costs[from] {
                continue;
            }
            for (cell, step) in walls.steps(walls.cell(from)) {
                let (to, cost) = (index(cell), cost + step);
                if cost < self.costs[to] {
                    (self.costs[to], self.parents[to]) = (cost, from);
                    let estimate = cost + walls.distance_without_walls(cell, goal);
                    open.push(Reverse((estimate.to_bits(), cost.to_bits(), to)));
                }
            }
        }
        if !open.is_empty() {
            let parent = |&at: &Cell| (at != start).then(|| walls.cell(self.parents[index(at)]));
            path.extend(std::iter::successors(Some(goal), parent));
            path.reverse();
        }
    }
}
