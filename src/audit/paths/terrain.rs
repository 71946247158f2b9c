//! The audit's own view of the walls: which steps are allowed, what is joined, and what is shortest.

use std::f64::consts::SQRT_2;

use glam::Vec3;

use crate::model::{Cell, Grid, Rule};

/// The straight ones come first.
const STEPS: [[i32; 2]; 8] = [[1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [1, -1], [-1, 1], [-1, -1]];
const WALL: u32 = u32::MAX;

pub(in crate::audit) struct Terrain {
    pub grid: Grid,
    width: usize,
    /// For each cell, a bit for each of `STEPS` that can be taken from it.
    steps: Vec<u8>,
    /// For each open cell, the first that it is joined to.
    regions: Vec<u32>,
}

/// What a thread keeps from one search to the next.
#[derive(Default)]
pub(super) struct Scratch {
    /// By cell, one more than its distance so far; 0 if it has not been reached.
    costs: Vec<f64>,
    reached: Vec<u32>,
    /// The cells to go on from, by the whole part of their distance, modulo 3.
    buckets: [Vec<u32>; 3],
}

/// What is wrong with a path.
pub(super) struct Flaw {
    pub rule: Rule,
    pub detail: String,
    /// The step that is at fault, and the blocked cell that it is over.
    pub step: Option<[Cell; 2]>,
    pub wall: Option<Cell>,
}

impl Terrain {
    pub fn new(grid: &Grid) -> Self {
        let (width, open) = (grid.walls.width(), grid.walls.open_cells());
        let mut regions = vec![WALL; open.len()];
        for cell in (0..open.len()).filter(|&cell| open[cell]) {
            regions[cell] = cell as u32;
            let earlier = [(cell % width > 0).then(|| cell - 1), cell.checked_sub(width)];
            for other in earlier.into_iter().flatten().filter(|&other| open[other]) {
                let [one, other] = [cell, other].map(|cell| root(&mut regions, cell));
                regions[one.max(other)] = one.min(other) as u32;
            }
        }
        for cell in (0..open.len()).filter(|&cell| open[cell]) {
            regions[cell] = regions[regions[cell] as usize];
        }
        let mut terrain = Self { grid: grid.clone(), width, steps: Vec::new(), regions };
        let allowed = |cell| {
            let from = terrain.cell(cell);
            let bits =
                STEPS.iter().map(|&step| u8::from(terrain.flaw_in_step(from, step).is_none()));
            bits.rev().fold(0, |all, bit| all << 1 | bit)
        };
        terrain.steps = (0..open.len()).map(allowed).collect();
        terrain
    }

    /// `None` inside a wall.
    pub fn region(&self, cell: Cell) -> Option<u32> {
        Some(self.regions[self.grid.walls.index(cell)?]).filter(|&region| region != WALL)
    }

    /// The region of a position, or else `WALL`.
    pub fn region_at(&self, at: Vec3) -> u32 {
        self.region(self.grid.cell_of(at)).unwrap_or(WALL)
    }

    /// What is wrong with going straight from one cell to another, if anything.
    pub(super) fn flaw(&self, from: Cell, to: Cell) -> Option<Flaw> {
        let (x, y) = (to.x - from.x, to.y - from.y);
        let (step, mut at) = ([x.signum(), y.signum()], from);
        let is_run = x == 0 || y == 0 || x.abs() == y.abs();
        let Some(bit) = STEPS.iter().position(|&it| it == step).filter(|_| is_run) else {
            let detail = format!("it goes from {from} to {to}, which no run of one step joins");
            return Some(Flaw {
                rule: Rule::ThroughWall,
                detail,
                step: Some([from, to]),
                wall: None,
            });
        };
        while at != to && self.steps[self.index(at)] & 1 << bit != 0 {
            at = Cell::new(at.x + step[0], at.y + step[1]);
        }
        let (rule, wall) = self.flaw_in_step(at, step).filter(|_| at != to)?;
        let next = Cell::new(at.x + step[0], at.y + step[1]);
        let detail = match wall {
            None => format!("it steps diagonally from {at} to {next}, and `moves` is 4"),
            Some(wall) if wall == next => {
                format!("it steps from {at} into the blocked cell {wall}")
            }
            Some(wall) => format!("it steps from {at} to {next}, past the blocked cell {wall}"),
        };
        Some(Flaw { rule, detail, step: Some([at, next]), wall })
    }

    /// The rule that a step breaks, and the blocked cell, if it is over one.
    #[inline]
    fn flaw_in_step(&self, from: Cell, [x, y]: [i32; 2]) -> Option<(Rule, Option<Cell>)> {
        let blocked =
            |x, y| Some(Cell::new(from.x + x, from.y + y)).filter(|&it| self.region(it).is_none());
        if let Some(wall) = blocked(x, y) {
            Some((Rule::ThroughWall, Some(wall)))
        } else if x == 0 || y == 0 {
            None
        } else if self.grid.walls.has_diagonals() {
            blocked(x, 0).or(blocked(0, y)).map(|wall| (Rule::CutCorner, Some(wall)))
        } else {
            Some((Rule::CutCorner, None))
        }
    }

    /// No path between cells that are this many columns and rows apart is shorter.
    #[inline]
    pub(super) fn least(&self, x: i32, y: i32) -> f64 {
        let (x, y) = (f64::from(x.abs()), f64::from(y.abs()));
        if self.grid.walls.has_diagonals() { (x - y).abs() + SQRT_2 * x.min(y) } else { x + y }
    }

    /// The length of the shortest path to `goal` from each start, if that is below the start's bound.
    ///
    /// This is Dijkstra's search. No step is shorter than 1, so the cells of one bucket need no order.
    pub(super) fn shorter(
        &self,
        goal: Cell,
        starts: &[(Cell, f64)],
        scratch: &mut Scratch,
    ) -> Vec<Option<f64>> {
        let bound = starts.iter().fold(0.0, |all, start| start.1.max(all)) + 1.0;
        let (mut low, mut high) = ([i32::MAX; 2], [0; 2]);
        for &(Cell { x, y }, _) in starts {
            (low, high) = ([low[0].min(x), low[1].min(y)], [high[0].max(x), high[1].max(y)]);
        }
        let Scratch { costs, reached, buckets } = scratch;
        if costs.len() != self.steps.len() {
            *costs = vec![0.0; self.steps.len()];
        }
        let offsets = STEPS.map(|[x, y]| y as isize * self.width as isize + x as isize);
        costs[self.index(goal)] = 1.0;
        reached.push(self.index(goal) as u32);
        buckets[1].push(self.index(goal) as u32);
        for whole in 1.. {
            let mut bucket = std::mem::take(&mut buckets[whole % 3]);
            for at in bucket.drain(..).map(|at| at as usize) {
                let (cost, Cell { x, y }) = (costs[at], self.cell(at));
                let rest = self.least(x - x.clamp(low[0], high[0]), y - y.clamp(low[1], high[1]));
                let mut steps =
                    if cost + rest < bound && cost as usize == whole { self.steps[at] } else { 0 };
                while let Some(step) = (steps != 0).then(|| steps.trailing_zeros() as usize) {
                    steps &= steps - 1;
                    let next = at.wrapping_add_signed(offsets[step]);
                    let (old, new) = (costs[next], cost + if step < 4 { 1.0 } else { SQRT_2 });
                    if old == 0.0 || new < old {
                        reached.extend((old == 0.0).then_some(next as u32));
                        costs[next] = new;
                        if new as usize != old as usize {
                            buckets[new as usize % 3].push(next as u32);
                        }
                    }
                }
            }
            buckets[whole % 3] = bucket;
            if buckets.iter().all(Vec::is_empty) {
                break;
            }
        }
        let length = |&(start, bound): &(Cell, f64)| {
            Some(costs[self.index(start)] - 1.0).filter(|length| (0.0..bound).contains(length))
        };
        let lengths = starts.iter().map(length).collect();
        reached.drain(..).for_each(|cell| costs[cell as usize] = 0.0);
        lengths
    }

    #[inline]
    fn index(&self, cell: Cell) -> usize {
        cell.y as usize * self.width + cell.x as usize
    }

    #[inline]
    fn cell(&self, index: usize) -> Cell {
        let (index, width) = (index as u32, self.width as u32);
        Cell::new((index % width) as i32, (index / width) as i32)
    }
}

/// The first cell of those that have been joined to `cell`.
fn root(regions: &mut [u32], mut cell: usize) -> usize {
    while regions[cell] as usize != cell {
        regions[cell] = regions[regions[cell] as usize];
        cell = regions[cell] as usize;
    }
    cell
}
