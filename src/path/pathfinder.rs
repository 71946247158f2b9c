//! The trait of a pathfinder.

use super::paths::Paths;
use crate::model::{Cell, Walls};

/// An algorithm that finds paths on a grid.
///
/// One is [loaded](Self::load) and then cloned for each thread, so keep large tables in an `Arc`.
/// Agents walk whatever it answers, and the audit checks each answer.
///
/// An answer must depend only on the walls and the question. If it depends on earlier questions, the
/// digest varies with the number of threads.
pub trait Pathfinder: Send {
    /// Forgets everything and starts on `walls`. Called before the first tick, on resuming a snapshot
    /// and on each change of map.
    #[allow(unused_variables)]
    fn load(&mut self, walls: &Walls) {}

    /// Fills the empty `path` with the cells from `start` to `goal`, both included, or leaves it empty if
    /// there is no way. Cells in the middle of a straight or diagonal run may be left out.
    ///
    /// `start` and `goal` are open, and differ.
    fn find(&mut self, walls: &Walls, start: Cell, goal: Cell, path: &mut Vec<Cell>);

    /// Write this to serve a crowd with one search: [push](Paths::push) a path for each of `starts` in
    /// turn. If it pushes none, each start gets a [`find`](Self::find), on all threads.
    ///
    /// There are at least two starts. They are open, and differ from each other and from `goal`.
    #[allow(unused_variables)]
    fn find_many(&mut self, walls: &Walls, starts: &[Cell], goal: Cell, paths: &mut Paths) {}

    /// It promises that no path is more than this many times as long as the shortest.
    fn factor(&self) -> f64 {
        1.0
    }
}

/// A pathfinder that can be cloned from behind a `Box`.
pub(crate) trait BoxedPathfinder: Pathfinder {
    fn boxed_clone(&self) -> Box<dyn BoxedPathfinder>;
}

impl<P: Pathfinder + Clone + 'static> BoxedPathfinder for P {
    fn boxed_clone(&self) -> Box<dyn BoxedPathfinder> {
        Box::new(self.clone())
    }
}

impl Clone for Box<dyn BoxedPathfinder> {
    fn clone(&self) -> Self {
        (**self).boxed_clone()
    }
}
