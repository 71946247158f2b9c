//! A uniform grid over boxes, seen from above, that can be rebuilt and added to without allocating.

use std::ops::RangeInclusive;

use glam::{Vec2, Vec3};

use crate::model::Area;

/// Cells for each box, so that most cells are empty however many boxes there are.
const CELLS_EACH: usize = 64;
const MAX_SIDE: usize = 1024;
/// Entries for each box. Where boxes are large the grid is made coarser to keep to it.
const ENTRIES_EACH: usize = 32;

#[derive(Default)]
pub(in crate::sim) struct TriggerGrid {
    pub corner: Vec2,
    /// Cells per unit of length.
    pub scale: Vec2,
    /// Cells along each axis.
    pub side: usize,
    /// For each cell, the first of its list of `entries`. Entry 0 ends every list.
    heads: Vec<u32>,
    entries: Vec<CellEntry>,
    /// The rectangle round the boxes that it was built for, and the limit on that.
    bounds: [Vec2; 2],
    edge: f32,
    /// The most entries that it may have.
    capacity: usize,
}

#[derive(Clone, Copy, Default)]
struct CellEntry {
    item: u32,
    next: u32,
    /// The box's lowest column and row.
    first: [u16; 2],
}

impl TriggerGrid {
    fn side_for(boxes: usize) -> usize {
        (CELLS_EACH * boxes).isqrt().clamp(64, MAX_SIDE)
    }

    pub fn reserve(&mut self, boxes: usize) {
        self.heads.reserve(Self::side_for(boxes).pow(2).saturating_sub(self.heads.len()));
        self.entries.reserve((2 * Self::max_entries(boxes) + 1).saturating_sub(self.entries.len()));
    }

    fn max_entries(boxes: usize) -> usize {
        ENTRIES_EACH * boxes + 4096
    }

    /// The grid reaches at most `edge` from the origin; its outer cells take anything beyond.
    pub fn rebuild(&mut self, boxes: impl ExactSizeIterator<Item = Area> + Clone, edge: f32) {
        self.edge = edge;
        let least = boxes.clone().map(|area| self.within(area.min)).fold(Vec2::MAX, Vec2::min);
        let most = boxes.clone().map(|area| self.within(area.max)).fold(Vec2::MIN, Vec2::max);
        (self.bounds, self.capacity) = ([least, most], 2 * Self::max_entries(boxes.len()));
        self.side = Self::side_for(boxes.len());
        loop {
            // Leave a border of empty cells, for the movers that are far from every box.
            let size = (most - least).max(Vec2::splat(edge * 1e-4 + 1e-20));
            self.scale = (self.side as f32 - 3.0).max(1.0) / size;
            self.corner = least - 1.5 / self.scale;
            let entries: usize = boxes.clone().map(|area| self.cell_count(area)).sum();
            if entries <= Self::max_entries(boxes.len()) {
                break;
            }
            self.side /= 2;
        }
        self.heads.clear();
        self.heads.resize(self.side * self.side, 0);
        self.entries.clear();
        self.entries.push(CellEntry::default());
        (0..).zip(boxes).for_each(|(item, area)| self.insert(item, area));
    }

    /// Whether another box is within the bounds and the capacity that the grid was built for.
    pub fn has_room(&self, area: Area) -> bool {
        let [least, most] = self.bounds;
        self.within(area.min).cmpge(least).all()
            && self.within(area.max).cmple(most).all()
            && self.entries.len() + self.cell_count(area) <= self.capacity
    }

    pub fn insert(&mut self, item: u32, area: Area) {
        let [columns, rows] = self.span(area.min, area.max);
        let first = [*columns.start() as u16, *rows.start() as u16];
        for row in rows {
            for column in columns.clone() {
                let head = &mut self.heads[row * self.side + column];
                let next = std::mem::replace(head, self.entries.len() as u32);
                self.entries.push(CellEntry { item, next, first });
            }
        }
    }

    /// Calls `visit` once for each box that shares a cell with the box from `min` to `max`.
    #[inline(always)]
    pub fn near(&self, min: Vec3, max: Vec3, mut visit: impl FnMut(usize)) {
        let ([left, low], [right, high]) = (self.cell(min), self.cell(max));
        for row in low..high + 1 {
            for column in left..right + 1 {
                let mut next = self.heads[row * self.side + column];
                while next != 0 {
                    let entry = self.entries[next as usize];
                    next = entry.next;
                    let first_shared =
                        [left.max(entry.first[0].into()), low.max(entry.first[1].into())];
                    if first_shared == [column, row] {
                        visit(entry.item as usize);
                    }
                }
            }
        }
    }

    /// Cells are numbered row after row.
    #[inline(always)]
    pub fn is_occupied(&self, cell: usize) -> bool {
        self.heads[cell] != 0
    }

    /// The column and the row.
    #[inline(always)]
    fn cell(&self, at: Vec3) -> [usize; 2] {
        let cell = (at.truncate() - self.corner) * self.scale;
        let within = |cell: f32| (cell as i32).clamp(0, self.side as i32 - 1) as usize;
        [within(cell.x), within(cell.y)]
    }

    fn span(&self, min: Vec3, max: Vec3) -> [RangeInclusive<usize>; 2] {
        let (min, max) = (self.cell(min), self.cell(max));
        [min[0]..=max[0], min[1]..=max[1]]
    }

    fn cell_count(&self, area: Area) -> usize {
        self.span(area.min, area.max).map(Iterator::count).iter().product()
    }

    fn within(&self, corner: Vec3) -> Vec2 {
        corner.truncate().clamp(Vec2::splat(-self.edge), Vec2::splat(self.edge))
    }
}
