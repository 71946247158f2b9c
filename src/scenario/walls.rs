//! A map's walls in the user's coordinates, and how things are scattered between them.

use std::ops::Range;

use glam::{DVec2, DVec3};

use super::random::RandomStream;
use super::space::Bounds;
use crate::model::{Cell, Grid, Walls};

/// A node that is drawn this often outside its route's region is put at the route's middle.
const NODE_DRAWS: usize = 32;

#[derive(Debug)]
pub(crate) struct MapWalls {
    pub grid: Grid,
    /// The tile of cell (0, 0), as the map's file counts.
    pub first_tile: [i32; 2],
    /// For each point between cells, row after row, the open cells above it and to its left.
    open_before: Vec<u32>,
}

/// Columns and rows.
type Cells = [Range<usize>; 2];

impl MapWalls {
    /// The y of `tile_size` is negative on a flipped map.
    pub(super) fn new(walls: Walls, first_tile: [i32; 2], tile_size: DVec2) -> Self {
        let stride = walls.width() + 1;
        let mut open_before = vec![0; stride];
        for row in walls.open_cells().chunks(walls.width()) {
            let mut in_row = 0;
            for &is_open in [&false].into_iter().chain(row) {
                in_row += u32::from(is_open);
                open_before.push(open_before[open_before.len() - stride] + in_row);
            }
        }
        let origin = DVec2::from(first_tile.map(f64::from)) * tile_size;
        Self { grid: Grid::new(walls, origin, tile_size), first_tile, open_before }
    }

    pub(super) fn bounds(&self) -> Bounds {
        let corners = [DVec2::ZERO, self.size()];
        Bounds::around(corners.map(|corner| self.grid.position(corner).extend(0.0)))
    }

    pub(super) fn open_cells(&self) -> u32 {
        self.open_before[self.open_before.len() - 1]
    }

    /// `None` inside a wall.
    pub(super) fn region(&self, at: DVec3) -> Option<u32> {
        self.grid.walls.region(self.grid.cell_at(at.truncate()))
    }

    /// Whether [`Self::scatter`] finds an open place in a box.
    pub(super) fn has_room(&self, within: Bounds) -> bool {
        self.region(within.min).is_some() || self.count(&self.cells(within, false)) > 0
    }

    /// The region of each place that [`Self::scatter`] can give, with repeats.
    pub(super) fn regions(&self, within: Bounds) -> impl Iterator<Item = Option<u32>> {
        // A line may lie on an edge, and so in the cells of either side.
        let is_line = (within.size().x == 0.0) != (within.size().y == 0.0);
        let [columns, rows] = match within.size().truncate() {
            DVec2::ZERO => Cells::default(),
            _ => self.cells(within, is_line),
        };
        let cells =
            rows.flat_map(move |y| columns.clone().map(move |x| Cell::new(x as i32, y as i32)));
        let open = cells.map(|cell| self.grid.walls.region(cell)).filter(Option::is_some);
        let is_only_place = within.size().truncate() == DVec2::ZERO || !self.has_room(within);
        open.chain(is_only_place.then(|| self.region(within.min)))
    }

    /// A random place in a box, on an open cell if it [has one](Self::has_room).
    pub(super) fn scatter(&self, stream: &mut RandomStream, within: Bounds) -> DVec3 {
        let at = stream.within(within.min, within.max);
        if self.region(at).is_some() {
            return at;
        }
        let mut cells = self.cells(within, false);
        let count = self.count(&cells);
        if count == 0 {
            return within.min;
        }
        // Halves the box until only the chosen one of its open cells is left.
        let mut chosen = stream.below(count as usize) as u32;
        while let Some(axis) = cells.iter().position(|range| range.len() > 1) {
            let (mut front, middle) = (cells.clone(), cells[axis].start.midpoint(cells[axis].end));
            front[axis].end = middle;
            match chosen.checked_sub(self.count(&front)) {
                Some(rest) => (chosen, cells[axis].start) = (rest, middle),
                None => cells = front,
            }
        }
        let corner = DVec2::from(cells.map(|range| range.start as f64));
        let inside = DVec2::new(stream.between([0.01, 0.99]), stream.between([0.01, 0.99]));
        self.grid.position(corner + inside).extend(at.z).clamp(within.min, within.max)
    }

    /// A random place in a box that can be walked to from `middle`.
    pub(super) fn scatter_near(
        &self,
        stream: &mut RandomStream,
        within: Bounds,
        middle: DVec3,
    ) -> DVec3 {
        let region = self.region(middle);
        let mut draws = (0..NODE_DRAWS).map(|_| stream.within(within.min, within.max));
        draws.find(|&at| self.region(at) == region).unwrap_or(middle)
    }

    fn size(&self) -> DVec2 {
        DVec2::new(self.grid.walls.width() as f64, self.grid.walls.height() as f64)
    }

    /// Those with which a box shares some area. If none of those is open, or `with_touched`, also those
    /// that it touches.
    fn cells(&self, within: Bounds, with_touched: bool) -> Cells {
        let [one, other] = within.corners().map(|corner| self.grid.in_cells(corner.truncate()));
        let (low, high) = (one.min(other), one.max(other));
        let between = |ends: [DVec2; 2]| {
            let [start, end] = ends.map(|end| end.clamp(DVec2::ZERO, self.size()));
            [start.x as usize..end.x as usize, start.y as usize..end.y as usize]
        };
        let shared = between([low.floor(), high.ceil().max(low.floor() + 1.0)]);
        if self.count(&shared) > 0 && !with_touched {
            shared
        } else {
            between([low.ceil() - 1.0, high.floor() + 1.0])
        }
    }

    /// How many are open.
    fn count(&self, [columns, rows]: &Cells) -> u32 {
        let before = |x: usize, y: usize| self.open_before[y * (self.grid.walls.width() + 1) + x];
        let above = |y| before(columns.end, y) - before(columns.start, y);
        above(rows.end) - above(rows.start)
    }
}
