//! What a pathfinder gives back for a crowd.

use crate::model::Cell;

/// The paths of one call of [`Pathfinder::find_many`](crate::Pathfinder::find_many).
#[derive(Clone, Debug, Default)]
pub struct Paths {
    pub(crate) cells: Vec<Cell>,
    /// Where each path ends in `cells`.
    pub(crate) ends: Vec<usize>,
}

impl Paths {
    /// Adds the next start's path, as [`find`](crate::Pathfinder::find) would give it. It may also stop
    /// at any cell that an earlier path of this call lists, and then goes on as that one did.
    #[inline]
    pub fn push(&mut self, path: &[Cell]) {
        self.cells.extend_from_slice(path);
        self.ends.push(self.cells.len());
    }

    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> &[Cell] {
        &self.cells[index.checked_sub(1).map_or(0, |last| self.ends[last])..self.ends[index]]
    }

    pub(crate) fn append(&mut self, later: &Self) {
        self.ends.extend(later.ends.iter().map(|end| self.cells.len() + end));
        self.cells.extend_from_slice(&later.cells);
    }
}
