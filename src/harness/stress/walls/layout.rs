//! Random walls, of the kinds that trouble a search in different ways.

use crate::harness::stress::draft::list;
use crate::harness::stress::draw::Draw;
use crate::model::Walls;

/// Walls that have an open cell.
pub(super) struct Layout {
    pub walls: Walls,
    open: Vec<usize>,
}

impl Layout {
    pub fn new(walls: Walls) -> Self {
        let open = (0..walls.open_cells().len()).filter(|&cell| walls.open_cells()[cell]).collect();
        Self { walls, open }
    }

    pub fn random([width, height]: [usize; 2], draw: &mut Draw) -> Self {
        let (kind, period, rubble) =
            (draw.whole(0, 6), draw.whole(2, 9) as usize, draw.pick(&[2, 3, 3, 5, 12, 40]));
        let mut open = Vec::new();
        for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
            let [on_x, on_y] = [x, y].map(|along| along % period == period - 1);
            open.push(!match kind {
                0 | 1 => draw.one_in(rubble),
                // Rooms, with doors or without.
                2 => (on_x || on_y) && !draw.one_in(period),
                // Walls whose cells touch only at their corners.
                3 => (x + y) % (period + 1) == 0 && !draw.one_in(2 * period),
                // A maze with loops.
                4 => x % 2 + y % 2 == 2 || x % 2 + y % 2 == 1 && draw.0.below(5) < 2,
                5 => is_in_winding_wall([x, y], width, period),
                _ => on_x && on_y || draw.one_in(8 * rubble),
            });
        }
        open[draw.0.below(width * height)] = true;
        Self::new(Walls::new(width, open, !draw.one_in(4)))
    }

    /// One corridor that goes through half of the cells.
    pub fn winding(side: usize) -> Self {
        let open =
            (0..side * side).map(|cell| !is_in_winding_wall([cell % side, cell / side], side, 2));
        Self::new(Walls::new(side, open.collect(), true))
    }

    /// The centre of an open cell. The first and the last are likelier than the others.
    pub fn place(&self, draw: &mut Draw) -> String {
        let any = draw.0.below(self.open.len());
        self.nth_place(if draw.one_in(4) { draw.pick(&[0, usize::MAX]) } else { any })
    }

    /// That of the last open cell, if there are too few.
    pub fn nth_place(&self, index: usize) -> String {
        let cell = self.walls.cell(self.open[index.min(self.open.len() - 1)]);
        format!("[{}.5, {}.5]", cell.x, cell.y)
    }

    pub fn area(&self) -> String {
        format!("[[0.0, 0.0], [{}.0, {}.0]]", self.walls.width(), self.walls.height())
    }

    /// The `walls` key of a scenario.
    pub fn key(&self) -> String {
        let rows = list(self.walls.rows().map(|row| format!("'{row}'")));
        let moves = if self.walls.has_diagonals() { "" } else { ", moves = 4" };
        format!("walls = {{ rows = {rows}{moves} }}")
    }
}

/// Every `period`th row is a wall, with a gap at alternate ends.
fn is_in_winding_wall([x, y]: [usize; 2], width: usize, period: usize) -> bool {
    y % period == period - 1 && x != (y / period + 1) % 2 * (width - 1)
}
