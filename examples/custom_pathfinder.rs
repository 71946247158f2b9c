//! The whole command line, with a pathfinder of your own as its default.
//!
//! `cargo run --release --example custom_pathfinder -- run den520d.map.scen`

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::iter::successors;
use std::process::ExitCode;

use waybench::{Cell, Cli, Pathfinder, Pathfinding, Walls};

/// A* with its estimate multiplied by a weight. It opens fewer cells, and its paths may be longer.
#[derive(Clone)]
struct Weighted(f64);

impl Pathfinder for Weighted {
    fn factor(&self) -> f64 {
        self.0
    }

    fn find(&mut self, walls: &Walls, start: Cell, goal: Cell, path: &mut Vec<Cell>) {
        let mut parents = HashMap::new();
        let mut open = BinaryHeap::from([(Reverse(0), 0, start, None)]);
        while let Some((_, cost, cell, parent)) = open.pop() {
            if parents.contains_key(&cell) {
                continue;
            }
            parents.insert(cell, parent);
            if cell == goal {
                path.extend(successors(Some(goal), |cell| parents[cell]));
                return path.reverse();
            }
            for (next, step) in walls.steps(cell).filter(|(next, _)| !parents.contains_key(next)) {
                let cost = f64::from_bits(cost) + step;
                let total = cost + self.0 * walls.distance_without_walls(next, goal);
                // Positive floats sort as their bits do.
                open.push((Reverse(total.to_bits()), cost.to_bits(), next, Some(cell)));
            }
        }
    }
}

fn weighted() -> Pathfinding {
    Pathfinding::new("weighted", || Weighted(1.5))
}

fn main() -> ExitCode {
    Cli::new().pathfinding(weighted()).main()
}

#[test]
fn it_is_sound() {
    waybench::assert_sound_pathfinding(weighted());
}
