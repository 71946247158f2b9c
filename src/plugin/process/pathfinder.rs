//! A program's pathfinder.

use std::sync::{Arc, Mutex};

use super::wire::{Malformed, Request};
use super::{Connection, lock};
use crate::model::{Cell, Features, Walls};
use crate::path::{Pathfinder, Paths};

/// Its clones share one instance, which the engine asks from one thread.
#[derive(Clone)]
pub(super) struct RemotePathfinder(Arc<Mutex<Connection>>);

impl RemotePathfinder {
    pub fn new(connection: Connection) -> Self {
        Self(Arc::new(connection.into()))
    }

    /// Calls `add` with each path of the answer.
    fn ask(&self, starts: &[Cell], goal: Cell, mut add: impl FnMut(&[Cell])) {
        let write = |request: &mut Request| {
            request.put([goal.x, goal.y]);
            request.list(starts.iter().map(|start| [start.x, start.y]));
        };
        lock(&self.0).ask(b"FIND", write, |reply| {
            let lengths = Vec::from_iter(reply.list::<u32>()?.map(|length| length as usize));
            let cells = Vec::from_iter(reply.list()?.map(|[x, y]: [i32; 2]| Cell::new(x, y)));
            if starts.len() == 1 && lengths.len() != 1 {
                return Err(Malformed(format!("it has {} paths for one start", lengths.len())));
            } else if lengths.iter().sum::<usize>() != cells.len() {
                return Err(Malformed("the paths' lengths do not add up to its cells".into()));
            }
            let mut rest = &cells[..];
            lengths.into_iter().filter_map(|length| rest.split_off(..length)).for_each(&mut add);
            Ok(())
        });
    }
}

impl Pathfinder for RemotePathfinder {
    fn load(&mut self, walls: &Walls) {
        let mut connection = lock(&self.0);
        if connection.child.is_none() {
            connection.make(Features::NONE, &[]);
        }
        connection.tell(b"GRID", |request| {
            request.put([walls.width() as u32, walls.has_diagonals().into()]);
            let cells = (0..walls.open_cells().len()).map(|index| walls.cell(index));
            request.list(cells.map(|cell| walls.region(cell).unwrap_or(u32::MAX)));
        });
    }

    fn find(&mut self, _: &Walls, start: Cell, goal: Cell, path: &mut Vec<Cell>) {
        self.ask(&[start], goal, |found| path.extend_from_slice(found));
    }

    fn find_many(&mut self, _: &Walls, starts: &[Cell], goal: Cell, paths: &mut Paths) {
        self.ask(starts, goal, |found| paths.push(found));
    }

    fn factor(&self) -> f64 {
        lock(&self.0).offer().factor.unwrap_or(1.0)
    }
}
