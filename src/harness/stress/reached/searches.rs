//! The situations of a pathfinder.

use super::{Reached, U16};
use crate::model::{Cell, Walls};
use crate::path::{Batch, Question};
use crate::results::Situation::*;

impl Reached {
    pub fn on_searches(&mut self, walls: &Walls, batch: &Batch) {
        if batch.questions.is_empty() {
            return;
        }
        let last = Cell::new(walls.width() as i32 - 1, walls.height() as i32 - 1);
        self.note(FourMoves, !walls.has_diagonals());
        self.note(OneCellWide, last.x == 0 || last.y == 0);
        self.note(ManyCells, walls.open_cells().len() > U16 + 1);
        self.note(SearchAfterResume, self.has_resumed);
        if let Some(before) = self.walls.replace(walls.clone()).filter(|before| before != walls) {
            let is_as_large = (before.width(), before.height()) == (walls.width(), walls.height());
            self.note(if is_as_large { SameSizeWalls } else { OtherSizeWalls }, true);
        }
        for crowd in batch.questions.chunk_by(|one, next| one.goal == next.goal) {
            let is_cut_off = |it: &Question| walls.region(it.start) != walls.region(it.goal);
            self.note(Crowd, crowd.len() > 100);
            self.note(NoWay, crowd.iter().any(is_cut_off));
            self.note(CrowdCutOff, crowd.iter().any(is_cut_off) && !crowd.iter().all(is_cut_off));
        }
        for (index, &Question { start, goal }) in batch.questions.iter().enumerate() {
            let (path, direct) =
                (batch.paths.get(index), walls.distance_without_walls(start, goal));
            let length: f64 =
                path.windows(2).map(|it| walls.distance_without_walls(it[0], it[1])).sum();
            let is_diagonal = start.x.abs_diff(goal.x) == 1 && start.y.abs_diff(goal.y) == 1;
            let sides = [Cell::new(start.x, goal.y), Cell::new(goal.x, start.y)];
            let blocked =
                sides.into_iter().filter(|&side| is_diagonal && !walls.is_open(side)).count();
            self.note(NextCell, direct == 1.0);
            self.note(PastCorner, blocked == 1);
            self.note(BetweenCorners, blocked == 2);
            self.note(LongDetour, length > 4.0 * direct);
            self.note(GridCorner, [start, goal].contains(&last));
            self.note(HighCell, start.x.max(start.y) as usize > U16);
            self.note(LongPath, length > U16 as f64);
        }
    }
}
