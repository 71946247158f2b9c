//! A uniform grid over boxes, seen from above, that can be rebuilt without allocating.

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
    /// Cell `c` lists `entries[starts[c]..starts[c + 1]]`.
    starts: Vec<u32>,
    entries: Vec<CellEntry>,
}

#[derive(Clone, Copy, Default)]
struct CellEntry {
    item: u32,
    /// The box's lowest column and row.
    first: [u16; 2],
}

impl TriggerGrid {
    fn side_for(boxes: usize) -> usize {
        (CELLS_EACH * boxes).isqrt().clamp(64, MAX_SIDE)
    }

    pub fn reserve(&mut self, boxes: usize) {
        self.starts.reserve((Self::side_for(boxes).pow(2) + 2).saturating_sub(self.starts.len()));
        self.entries.reserve(Self::max_entries(boxes).saturating_sub(self.entries.len()));
    }

    fn max_entries(boxes: usize) -> usize {
        ENTRIES_EACH * boxes + 4096
    }

    /// The grid reaches at most `edge` from the origin; its outer cells take anything beyond.
    pub fn rebuild(&mut self, boxes: impl ExactSizeIterator<Item = Area> + Clone, edge: f32) {
        let within = |corner: Vec3| corner.truncate().clamp(Vec2::splat(-edge), Vec2::splat(edge));
        let least = boxes.clone().map(|area| within(area.min)).fold(Vec2::MAX, Vec2::min);
        let most = boxes.clone().map(|area| within(area.max)).fold(Vec2::MIN, Vec2::max);
        self.side = Self::side_for(boxes.len());
        let entries = loop {
            // Leave a border of empty cells, for the movers that are far from every box.
            let size = (most - least).max(Vec2::splat(edge * 1e-4 + 1e-20));
            self.scale = (self.side as f32 - 3.0).max(1.0) / size;
            self.corner = least - 1.5 / self.scale;
            let cells = |area: Area| self.span(area.min, area.max).map(Iterator::count);
            let entries: usize =
                boxes.clone().map(cells).map(|[columns, rows]| columns * rows).sum();
            if entries <= Self::max_entries(boxes.len()) {
                break entries;
            }
            self.side /= 2;
        };

        // A counting sort: `starts[c + 2]` counts cell c, then `starts[c + 1]` is its cursor.
        self.starts.clear();
        self.starts.resize(self.side * self.side + 2, 0);
        self.entries.clear();
        self.entries.resize(entries, CellEntry::default());
        for area in boxes.clone() {
            self.cells(area).for_each(|cell| self.starts[cell + 2] += 1);
        }
        (1..self.starts.len()).for_each(|cell| self.starts[cell] += self.starts[cell - 1]);
        for (item, area) in (0..).zip(boxes) {
            let first = self.span(area.min, area.max).map(|span| *span.start() as u16);
            for cell in self.cells(area) {
                self.entries[self.starts[cell + 1] as usize] = CellEntry { item, first };
                self.starts[cell + 1] += 1;
            }
        }
    }

    /// Calls `visit` once for each box that shares a cell with the box from `min` to `max`.
    #[inline(always)]
    pub fn near(&self, min: Vec3, max: Vec3, mut visit: impl FnMut(usize)) {
        let ([left, low], [right, high]) = (self.cell(min), self.cell(max));
        for row in low..high + 1 {
            for column in left..right + 1 {
                let cell = row * self.side + column;
                for entry in
                    &self.entries[self.starts[cell] as usize..self.starts[cell + 1] as usize]
                {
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
        self.starts[cell] != self.starts[cell + 1]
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

    fn cells(&self, area: Area) -> impl Iterator<Item = usize> + use<> {
        let ([columns, rows], side) = (self.span(area.min, area.max), self.side);
        rows.flat_map(move |row| columns.clone().map(move |column| row * side + column))
    }
}
