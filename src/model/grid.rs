//! Where the cells of some walls lie in the world.

use std::sync::Arc;

use glam::{DVec2, Vec3};

use super::walls::{Cell, Walls};

#[derive(Clone, Debug)]
pub(crate) struct Grid {
    pub walls: Arc<Walls>,
    /// The outer corner of cell (0, 0).
    origin: DVec2,
    /// A cell's size. Its y is negative on a flipped map.
    size: DVec2,
    /// The rounding error of a position, in cells.
    slack: DVec2,
}

impl Grid {
    pub fn new(walls: Walls, origin: DVec2, size: DVec2) -> Self {
        Self { walls: Arc::new(walls), origin, size, slack: DVec2::splat(1e-9) }
    }

    /// The same grid, for positions that are counted from `centre` and are `spacing` apart.
    pub fn around(&self, centre: DVec2, spacing: f64) -> Self {
        Self {
            origin: self.origin - centre,
            slack: 4.0 * spacing / self.size.abs(),
            ..self.clone()
        }
    }

    /// The length of a cell's shorter side.
    pub fn side(&self) -> f64 {
        self.size.abs().min_element()
    }

    /// The position of a point that is counted in cells.
    #[inline]
    pub fn position(&self, in_cells: DVec2) -> DVec2 {
        self.origin + in_cells * self.size
    }

    /// The inverse of [`Self::position`].
    #[inline]
    pub fn in_cells(&self, at: DVec2) -> DVec2 {
        (at - self.origin) / self.size
    }

    #[inline]
    pub fn centre(&self, cell: Cell) -> DVec2 {
        self.position(DVec2::new(cell.x.into(), cell.y.into()) + 0.5)
    }

    /// A point on an edge is in the later cell, unless only an earlier one is open.
    #[inline]
    pub fn cell_at(&self, at: DVec2) -> Cell {
        let at = self.in_cells(at);
        let nudged = |by: [f64; 2]| {
            let at = (at + self.slack * DVec2::from(by)).floor();
            Cell::new(at.x as i32, at.y as i32)
        };
        let cell = nudged([1.0, 1.0]);
        if self.walls.is_open(cell) {
            return cell;
        }
        let mut earlier = [[-2.0, 1.0], [1.0, -2.0], [-2.0, -2.0]].into_iter().map(nudged);
        earlier.find(|&cell| self.walls.is_open(cell)).unwrap_or(cell)
    }

    /// As [`Self::cell_at`], for a simulated position.
    #[inline]
    pub fn cell_of(&self, at: Vec3) -> Cell {
        self.cell_at(at.truncate().as_dvec2())
    }

    /// The [region](Walls::region) of a simulated position. Inside a wall it is `u32::MAX`.
    #[inline]
    pub fn region_of(&self, at: Vec3) -> u32 {
        self.walls.region(self.cell_of(at)).unwrap_or(u32::MAX)
    }
}
