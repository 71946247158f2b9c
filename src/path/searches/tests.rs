//! Holds the built-in pathfinders against the `pathfinding` crate, on seeded grids.

use std::collections::{BTreeSet, HashMap};
use std::f64::consts::SQRT_2;

use pathfinding::prelude::dijkstra_all;
use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use super::{PLANTED, SOUND};
use crate::model::{Cell, Walls};
use crate::path::Paths;

/// The oracle's cost of a straight step.
const UNIT: f64 = 1e12;

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fault {
    ThroughWall,
    CutCorner,
    NotShortest,
    Unreachable,
}

struct Case {
    walls: Walls,
    goal: Cell,
    starts: Vec<Cell>,
    shortest: HashMap<Cell, (Cell, u64)>,
}

impl Case {
    /// Scattered cells and blocks, from none to so many that they split the grid. Every open cell
    /// but the goal is a start.
    fn new(seed: u64, width: usize, height: usize) -> Self {
        let mut rng = Rng::seed_from_u64(seed);
        let mut open = vec![true; width * height];
        let longest = [1, 1, 3, 8][rng.random_range(0..4)];
        let density = [0.002, 0.03, 0.15, 0.5][rng.random_range(0..4)];
        for _ in 0..(open.len() as f64 * density) as usize / longest {
            let (x, y) = (rng.random_range(0..width), rng.random_range(0..height));
            let right = width.min(x + rng.random_range(1..=longest));
            for y in y..height.min(y + rng.random_range(1..=longest)) {
                open[y * width..][x..right].fill(false);
            }
        }
        open[rng.random_range(0..width * height)] = true;
        let walls = Walls::new(width, open, seed.is_multiple_of(2));
        let cells = (0..width * height).map(|index| walls.cell(index));
        let mut starts: Vec<_> = cells.filter(|&cell| walls.is_open(cell)).collect();
        starts.shuffle(&mut rng);
        let goal = starts.pop().unwrap();
        let steps = |&cell: &Cell| walls.steps(cell).map(|(to, cost)| (to, (cost * UNIT) as u64));
        let shortest = dijkstra_all(&goal, steps).into_iter().collect();
        Self { walls, goal, starts, shortest }
    }

    /// The length of a path's own cells.
    fn length(&self, path: &[Cell]) -> Result<f64, Fault> {
        let mut length = 0.0;
        for run in path.windows(2) {
            let (x, y) = (run[1].x - run[0].x, run[1].y - run[0].y);
            let is_diagonal = x.abs() == y.abs() && self.walls.has_diagonals();
            assert!(run[0] != run[1] && (x == 0 || y == 0 || is_diagonal), "{run:?} is no run");
            let mut at = run[0];
            while at != run[1] {
                let to = Cell::new(at.x + x.signum(), at.y + y.signum());
                if !self.walls.is_open(to) {
                    return Err(Fault::ThroughWall);
                }
                if self.walls.steps(at).all(|step| step.0 != to) {
                    return Err(Fault::CutCorner);
                }
                (at, length) = (to, length + if is_diagonal { SQRT_2 } else { 1.0 });
            }
        }
        Ok(length)
    }

    /// Judges a path that may stop short of the goal, taking its rest to be shortest.
    fn judge(&self, start: Cell, path: &[Cell]) -> Result<(), Fault> {
        let Some(&last) = path.last() else {
            return if self.shortest.contains_key(&start) {
                Err(Fault::Unreachable)
            } else {
                Ok(())
            };
        };
        assert_eq!(path[0], start);
        let shortest =
            |cell| if cell == self.goal { 0.0 } else { self.shortest[&cell].1 as f64 / UNIT };
        let excess = self.length(path)? + shortest(last) - shortest(start);
        if excess.abs() < 1e-6 { Ok(()) } else { Err(Fault::NotShortest) }
    }
}

/// The long sizes have jumps of more steps than a byte holds.
fn cases() -> impl Iterator<Item = (u64, Case)> {
    let small = [(1, 1), (1, 9), (9, 1), (2, 2), (2, 12), (3, 3), (5, 4), (8, 8), (13, 17)];
    let large = [(63, 9), (64, 9), (65, 9), (40, 40), (400, 3), (3, 400), (1, 300)];
    let small = small.into_iter().flat_map(|size| [size; 60]);
    let large = large.into_iter().flat_map(|size| [size; 16]);
    let sizes = small.chain(large).chain([(140, 140); 4]);
    (0..).zip(sizes).map(|(seed, (width, height))| (seed, Case::new(seed, width, height)))
}

#[test]
fn sound_pathfinders_find_shortest_paths_whatever_they_were_asked_before() {
    let mut used: Vec<_> = SOUND.iter().map(|(name, make)| (name, make())).collect();
    for (seed, case) in cases() {
        for (name, used) in &mut used {
            used.load(&case.walls);
            let unused = used.boxed_clone();
            for &start in case.starts.iter().take(20) {
                let (mut path, mut again) = (Vec::new(), Vec::new());
                used.find(&case.walls, start, case.goal, &mut path);
                assert!(path.last().is_none_or(|&last| last == case.goal), "{name}, seed {seed}");
                assert_eq!(case.judge(start, &path), Ok(()), "{name}, seed {seed}: {path:?}");
                unused.boxed_clone().find(&case.walls, start, case.goal, &mut again);
                assert_eq!(path, again, "{name}, seed {seed}");
            }
        }
    }
}

#[test]
fn a_jump_of_any_length_stops_at_a_side_passage() {
    let open = (0..600).map(|index| index < 300 || index == 590).collect();
    let (walls, goal) = (Walls::new(300, open, true), Cell::new(290, 1));
    let mut pathfinder = SOUND[0].1();
    pathfinder.load(&walls);
    for start in (0..300).map(|x| Cell::new(x, 0)) {
        let mut path = Vec::new();
        pathfinder.find(&walls, start, goal, &mut path);
        let mut corners = vec![start, Cell::new(290, 0), goal];
        corners.dedup();
        assert_eq!(path, corners);
    }
}

#[test]
fn a_crowd_gets_shortest_paths_in_memory_that_grows_with_the_grid() {
    let mut used = SOUND[0].1();
    for (seed, case) in cases() {
        used.load(&case.walls);
        let unused = used.boxed_clone();
        for count in [2, 40, usize::MAX, 10] {
            let starts = &case.starts[..count.min(case.starts.len())];
            let (mut paths, mut again) = (Paths::default(), Paths::default());
            used.find_many(&case.walls, starts, case.goal, &mut paths);
            assert_eq!(paths.ends.len(), starts.len(), "seed {seed}");
            let (mut listed, mut first) = (BTreeSet::from([case.goal]), 0);
            for (&start, &end) in starts.iter().zip(&paths.ends) {
                let path = &paths.cells[std::mem::replace(&mut first, end)..end];
                assert!(path.last().is_none_or(|last| listed.contains(last)), "seed {seed}");
                assert_eq!(case.judge(start, path), Ok(()), "seed {seed}: {path:?}");
                listed.extend(path);
            }
            assert!(paths.cells.len() <= 3 * case.walls.open_cells().len(), "seed {seed}");
            unused.boxed_clone().find_many(&case.walls, starts, case.goal, &mut again);
            assert_eq!((paths.cells, paths.ends), (again.cells, again.ends), "seed {seed}");
        }
    }
}

#[test]
fn each_planted_fault_shows_on_small_grids_in_its_own_way_and_not_always() {
    let faults = [Fault::ThroughWall, Fault::CutCorner, Fault::NotShortest, Fault::Unreachable];
    assert_eq!(PLANTED.len(), faults.len());
    for ((name, make), fault) in PLANTED.iter().zip(faults) {
        let mut verdicts = BTreeSet::new();
        for case in (0..400).map(|seed| Case::new(seed, 6, 5)) {
            let mut pathfinder = make();
            pathfinder.load(&case.walls);
            for &start in &case.starts {
                let mut path = Vec::new();
                pathfinder.find(&case.walls, start, case.goal, &mut path);
                verdicts.insert(case.judge(start, &path));
            }
        }
        assert_eq!(verdicts, BTreeSet::from([Ok(()), Err(fault)]), "{name}");
    }
}

#[test]
fn a_crowd_gets_the_same_paths_after_the_marks_have_wrapped() {
    let case = Case::new(2, 20, 20);
    let mut used = SOUND[0].1();
    used.load(&case.walls);
    let unused = used.boxed_clone();
    for first in 0..200 {
        let (goal, starts) = (case.starts[first], &case.starts[first + 1..][..50]);
        let (mut paths, mut again) = (Paths::default(), Paths::default());
        used.find_many(&case.walls, starts, goal, &mut paths);
        unused.boxed_clone().find_many(&case.walls, starts, goal, &mut again);
        assert_eq!((paths.cells, paths.ends), (again.cells, again.ends), "call {first}");
    }
}
