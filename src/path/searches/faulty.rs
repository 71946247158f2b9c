//! Pathfinders with a planted fault, which prove that the audit catches it. Each is A* with one mistake.

use std::f64::consts::SQRT_2;

use super::astar::{AStar, search};
use crate::model::{Cell, Walls};
use crate::path::Pathfinder;

/// Heads straight for the goal once it is in its row or column, with no test for a wall between them.
#[derive(Clone)]
pub(super) struct ThroughWall;

impl Pathfinder for ThroughWall {
    fn find(&mut self, walls: &Walls, start: Cell, goal: Cell, path: &mut Vec<Cell>) {
        AStar.find(walls, start, goal, path);
        let is_in_line = |cell: &Cell| *cell != goal && (cell.x == goal.x || cell.y == goal.y);
        if let Some(first) = path.iter().position(is_in_line) {
            path.drain(first + 1..path.len() - 1);
        }
    }
}

/// Tests only one of the two cells beside a step down and to the right.
#[derive(Clone)]
pub(super) struct CutCorner;

impl Pathfinder for CutCorner {
    fn find(&mut self, walls: &Walls, start: Cell, goal: Cell, path: &mut Vec<Cell>) {
        let steps = |from: Cell| {
            let (side, to) = (Cell::new(from.x + 1, from.y), Cell::new(from.x + 1, from.y + 1));
            let is_allowed = walls.has_diagonals() && walls.is_open(side) && walls.is_open(to);
            walls.steps(from).chain(is_allowed.then_some((to, SQRT_2)))
        };
        path.extend(search(start, goal, steps, |cell| walls.distance_without_walls(cell, goal)));
    }
}

/// Estimates by the Manhattan distance, which is too high where steps may be diagonal.
#[derive(Clone)]
pub(super) struct NotShortest;

impl Pathfinder for NotShortest {
    fn find(&mut self, walls: &Walls, start: Cell, goal: Cell, path: &mut Vec<Cell>) {
        let estimate = |cell: Cell| f64::from(cell.x.abs_diff(goal.x) + cell.y.abs_diff(goal.y));
        path.extend(search(start, goal, |cell| walls.steps(cell), estimate));
    }
}

/// Bounds its search, and so takes a goal that needs a long detour for one that cannot be reached.
#[derive(Clone)]
pub(super) struct Unreachable;

impl Pathfinder for Unreachable {
    fn find(&mut self, walls: &Walls, start: Cell, goal: Cell, path: &mut Vec<Cell>) {
        AStar.find(walls, start, goal, path);
        let steps = path.windows(2).map(|step| walls.distance_without_walls(step[0], step[1]));
        if steps.sum::<f64>() > 1.5 * walls.distance_without_walls(start, goal) {
            path.clear();
        }
    }
}
