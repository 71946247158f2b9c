//! Dijkstra's algorithm from the goal, along canonical paths, for a crowd.

use std::collections::VecDeque;

use super::direction::Direction;
use super::table::Table;
use crate::model::{Cell, Walls};
use crate::path::Paths;

/// A search's marks, counted from its `unmarked`. A cell's mark only rises.
const WANTED: u8 = 1;
const SETTLED: u8 = 2;
const LISTED: u8 = 3;

/// A way from the goal to the cell of index `at`.
#[derive(Clone, Copy)]
struct Way {
    cost: u64,
    at: u32,
    /// Where it last turned.
    turn: u32,
    arrival: Direction,
}

/// A tree of shortest paths to one goal, in memory that the next tree reuses.
#[derive(Clone, Default)]
pub(super) struct Tree {
    marks: Vec<u8>,
    /// The highest mark of the earlier searches.
    unmarked: u8,
    /// For each settled cell, where its path to the goal first turns.
    turns: Vec<u32>,
    /// By whether the last step is diagonal. Each stays in order of cost, so no heap is needed.
    queues: [VecDeque<Way>; 2],
}

impl Tree {
    /// False, with no path pushed, if the tree would need more than `most_cells`.
    pub fn find_many(
        &mut self,
        table: &Table,
        walls: &Walls,
        starts: &[Cell],
        goal: Cell,
        paths: &mut Paths,
        most_cells: usize,
    ) -> bool {
        let cells = walls.open_cells().len();
        if self.marks.is_empty() {
            (self.marks, self.turns) = (vec![0; cells], vec![0; cells]);
        } else if self.unmarked > u8::MAX - LISTED {
            (self.marks, self.unmarked) = (vec![0; cells], 0);
        }
        let mut wanted = 0;
        for &start in starts.iter().filter(|&&start| walls.region(start) == walls.region(goal)) {
            self.marks[table.index(start)] = self.unmarked + WANTED;
            wanted += 1;
        }
        let is_whole = self.grow(table, table.index(goal), wanted, most_cells);
        if is_whole {
            self.list(table, walls, starts, paths);
        }
        self.unmarked += LISTED;
        is_whole
    }

    /// Settles cells until `wanted` of them were so marked. False if `room` runs out first.
    fn grow(&mut self, table: &Table, goal: usize, mut wanted: usize, mut room: usize) -> bool {
        self.marks[goal] = self.unmarked + LISTED;
        self.queues.iter_mut().for_each(VecDeque::clear);
        let root =
            Way { cost: 0, at: goal as u32, turn: goal as u32, arrival: Direction::default() };
        self.expand(table, root, table.steps(goal));
        while wanted > 0
            && room > 0
            && let Some(way) = self.pop()
        {
            let at = way.at as usize;
            if self.marks[at] < self.unmarked + SETTLED {
                room -= 1;
                wanted -= usize::from(self.marks[at] == self.unmarked + WANTED);
                (self.marks[at], self.turns[at]) = (self.unmarked + SETTLED, way.turn);
                self.expand(table, way, table.successors(at, way.arrival));
            }
        }
        wanted == 0
    }

    #[inline]
    fn pop(&mut self) -> Option<Way> {
        let cost = |queue: usize| self.queues[queue].front().map_or(u64::MAX, |way| way.cost);
        self.queues[usize::from(cost(1) < cost(0))].pop_front()
    }

    #[inline(always)]
    fn expand(&mut self, table: &Table, from: Way, directions: u8) {
        for arrival in Direction::each(directions) {
            let at = table.advance(from.at as usize, arrival, 1);
            if self.marks[at] < self.unmarked + SETTLED {
                let turn = if arrival == from.arrival { from.turn } else { from.at };
                let way = Way { cost: from.cost + arrival.cost(), at: at as u32, turn, arrival };
                self.queues[usize::from(arrival.is_diagonal())].push_back(way);
            }
        }
    }

    /// Gives each start's turns, as far as the first that an earlier path listed.
    fn list(&mut self, table: &Table, walls: &Walls, starts: &[Cell], paths: &mut Paths) {
        let mut path = Vec::new();
        for &start in starts {
            path.clear();
            let mut at = table.index(start);
            if self.marks[at] >= self.unmarked + SETTLED {
                path.push(start);
            }
            while self.marks[at] == self.unmarked + SETTLED {
                self.marks[at] = self.unmarked + LISTED;
                at = self.turns[at] as usize;
                path.push(walls.cell(at));
            }
            paths.push(&path);
        }
    }
}
