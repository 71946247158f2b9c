//! Jump point search with its jumps measured beforehand, known as JPS+.
//!
//! Of the many paths that are equally short, only *canonical* ones are searched. These take steps in
//! a *leading* direction first: a diagonal one, or with four moves a vertical one. They may turn from
//! it to one of its two *branches* at any cell, and from a branch only at a *corner*, where a wall
//! beside them ends. A *jump point* is a corner, or a cell from which a branch leads to one.

mod direction;
mod search;
mod table;
mod tree;

use std::sync::Arc;

use crate::model::{Cell, Walls};
use crate::path::{Pathfinder, Paths};
use search::Search;
use table::Table;
use tree::Tree;

/// Expanding a corner takes about as long as adding this many cells to a tree.
const CELLS_PER_EXPANSION: usize = 6;

#[derive(Clone, Default)]
pub(super) struct Jps {
    table: Arc<Table>,
    search: Search,
    tree: Tree,
}

impl Jps {
    /// Returns how many cells it expanded.
    fn find_one(&mut self, walls: &Walls, start: Cell, goal: Cell, path: &mut Vec<Cell>) -> usize {
        if walls.region(start) != walls.region(goal) {
            return 0;
        }
        self.search.find(&self.table, start, goal, path)
    }
}

impl Pathfinder for Jps {
    fn load(&mut self, walls: &Walls) {
        *self = Self { table: Arc::new(Table::new(walls)), ..Self::default() };
    }

    fn find(&mut self, walls: &Walls, start: Cell, goal: Cell, path: &mut Vec<Cell>) {
        self.find_one(walls, start, goal, path);
    }

    /// Searches from each start in turn, until the work so far says that a tree would serve the rest sooner.
    fn find_many(&mut self, walls: &Walls, starts: &[Cell], goal: Cell, paths: &mut Paths) {
        let distances = starts.iter().map(|it| it.x.abs_diff(goal.x).max(it.y.abs_diff(goal.y)));
        let side = 2 * distances.max().unwrap_or(0) as usize + 1;
        // A guess, which is far too low where the ways wind.
        let mut tree_cells = side.min(walls.width()) * side.min(walls.height());
        let (mut path, mut expanded) = (Vec::new(), 0);
        for (done, &start) in starts.iter().enumerate() {
            let rest = &starts[done..];
            let work_left = expanded * CELLS_PER_EXPANSION * rest.len() / done.max(1);
            if rest.len() > 1 && work_left > tree_cells {
                if self.tree.find_many(&self.table, walls, rest, goal, paths, 2 * work_left) {
                    return;
                }
                tree_cells = 2 * work_left;
            }
            path.clear();
            expanded += self.find_one(walls, start, goal, &mut path);
            paths.push(&path);
        }
    }
}
