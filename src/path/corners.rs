//! Every path in use. Paths that end alike share those corners, whichever pathfinder found them.

use std::collections::HashMap;

use foldhash::fast::FixedState;

use super::batch::{Batch, bad_path};
use crate::model::{Cell, Corner, CornerId, TickError, Walls};

/// Unused corners are not looked for until there are this many in all.
const FEWEST_COLLECTED: usize = 1 << 12;

#[derive(Default)]
pub(crate) struct Corners {
    list: Vec<Corner>,
    /// From each corner to the end of its path, in cells.
    lengths: Vec<f64>,
    ids: HashMap<Corner, CornerId, FixedState>,
    /// The indexes in `list` that can be used again.
    unused: Vec<u32>,
    /// How many were in use when that was last counted.
    kept: usize,
    /// For each cell that a path of the current crowd has listed, the corner that comes after it.
    listed: Vec<CornerId>,
}

impl Corners {
    #[inline]
    pub fn all(&self) -> &[Corner] {
        &self.list
    }

    /// The length of the path from `first` on.
    pub fn length(&self, first: CornerId) -> f64 {
        first.index().map_or(0.0, |index| self.lengths[index])
    }

    /// The path that goes from `cell` straight to `next`, and then on.
    pub fn add(&mut self, cell: Cell, next: CornerId) -> CornerId {
        let Self { list, lengths, ids, unused, .. } = self;
        *ids.entry(Corner { cell, next }).or_insert_with_key(|&corner| {
            let length = next.index().map_or(0.0, |next| {
                let [x, y] = offset(cell, list[next].cell);
                lengths[next] + ((x * x + y * y) as f64).sqrt()
            });
            let Some(index) = unused.pop() else {
                list.push(corner);
                lengths.push(length);
                return CornerId(list.len() as u32 - 1);
            };
            (list[index as usize], lengths[index as usize]) = (corner, length);
            CornerId(index)
        })
    }

    /// Stores each path of a batch, and returns its first corner.
    pub fn add_batch(&mut self, walls: &Walls, batch: &Batch) -> Result<Vec<CornerId>, TickError> {
        let mut firsts = Vec::with_capacity(batch.questions.len());
        let index = |cell| walls.index(cell).expect("the batch was checked");
        self.ids.reserve(batch.questions.len());
        for crowd in batch.questions.chunk_by(|one, next| one.goal == next.goal) {
            let (goal, indexes) = (crowd[0].goal, firsts.len()..firsts.len() + crowd.len());
            let paths = indexes.map(|index| batch.paths.get(index));
            let has_joins = paths.clone().any(|path| path.last().is_some_and(|&it| it != goal));
            if has_joins {
                self.listed.resize(walls.open_cells().len(), CornerId::UNKNOWN);
            }
            for (question, path) in crowd.iter().zip(paths.clone()) {
                let Some((&last, before)) = path.split_last() else {
                    firsts.push(CornerId::NO_WAY);
                    continue;
                };
                let mut after =
                    if last == goal { CornerId::GOAL } else { self.listed[index(last)] };
                if after == CornerId::UNKNOWN {
                    let what = format!("ends at {last}, which no earlier one lists");
                    return Err(bad_path(question.fault(&what)));
                }
                let mut at = last;
                for &cell in before.iter().rev() {
                    let ahead = after.index().map(|index| self.list[index].cell);
                    if cell != at && !ahead.is_some_and(|ahead| is_straight([cell, at, ahead])) {
                        after = self.add(at, after);
                    }
                    at = cell;
                    if has_joins && self.listed[index(at)] == CornerId::UNKNOWN {
                        self.listed[index(at)] = after;
                    }
                }
                firsts.push(self.add(at, after));
            }
            if has_joins {
                paths.flatten().for_each(|&cell| self.listed[index(cell)] = CornerId::UNKNOWN);
            }
        }
        Ok(firsts)
    }

    /// Whether [`Self::collect`] would pay, with this many paths to follow.
    pub fn has_grown(&self, paths: usize) -> bool {
        self.ids.len() > 2 * self.kept + paths + FEWEST_COLLECTED
    }

    /// Frees each corner to which none of `firsts` leads.
    pub fn collect(&mut self, firsts: impl Iterator<Item = CornerId>) {
        let mut is_used = vec![false; self.list.len()];
        for mut at in firsts {
            while let Some(index) = at.index().filter(|&index| !is_used[index]) {
                (is_used[index], at) = (true, self.list[index].next);
            }
        }
        self.ids.retain(|_, id| is_used[id.0 as usize]);
        self.unused =
            (0..self.list.len() as u32).rev().filter(|&it| !is_used[it as usize]).collect();
        self.kept = self.ids.len();
    }

    /// The corners to which `firsts` lead, each after its next, and numbered in a way that does not
    /// depend on how they were added. It changes `firsts` to match.
    pub fn renumbered<'a>(&self, firsts: impl Iterator<Item = &'a mut CornerId>) -> Vec<Corner> {
        let (mut new_ids, mut corners, mut pending) =
            (vec![CornerId::UNKNOWN; self.list.len()], Vec::new(), Vec::new());
        for first in firsts {
            let mut at = *first;
            while let Some(index) = at.index().filter(|&it| new_ids[it] == CornerId::UNKNOWN) {
                pending.push(index);
                at = self.list[index].next;
            }
            *first = at.index().map_or(at, |index| new_ids[index]);
            while let Some(index) = pending.pop() {
                corners.push(Corner { next: *first, ..self.list[index] });
                *first = CornerId(corners.len() as u32 - 1);
                new_ids[index] = *first;
            }
        }
        corners
    }
}

/// Whether a path goes on in the same direction at the middle one of three cells.
#[inline]
pub(super) fn is_straight([from, by, to]: [Cell; 3]) -> bool {
    let ([ax, ay], [bx, by]) = (offset(from, by), offset(by, to));
    ax * by == ay * bx && ax * bx + ay * by > 0
}

#[inline]
fn offset(from: Cell, to: Cell) -> [i64; 2] {
    [i64::from(to.x - from.x), i64::from(to.y - from.y)]
}
