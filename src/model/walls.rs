//! A flat grid of open and blocked cells.

use std::f64::consts::SQRT_2;
use std::fmt;

/// The region of a blocked cell.
const BLOCKED: u32 = u32::MAX;

/// A cell of the grid, counted from the top left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell {
    /// Its column.
    pub x: i32,
    /// Its row.
    pub y: i32,
}

impl Cell {
    /// The cell in column `x` of row `y`.
    #[inline]
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.x, self.y)
    }
}

/// The grid on which paths are found. All outside it is blocked.
///
/// A step goes to a neighbour at a cost of 1, or √2 on a diagonal. It never passes the corner of a
/// blocked cell.
#[derive(Clone, Debug, PartialEq)]
pub struct Walls {
    width: usize,
    has_diagonals: bool,
    open: Vec<bool>,
    regions: Vec<u32>,
}

impl Walls {
    /// A grid `width` cells wide, from whether each cell is open, row after row.
    ///
    /// # Panics
    /// If `open` is not a whole number of rows, or is empty.
    pub fn new(width: usize, open: Vec<bool>, has_diagonals: bool) -> Self {
        let is_whole = !open.is_empty() && open.len().is_multiple_of(width);
        assert!(is_whole, "{} cells do not make rows of {width}", open.len());
        let regions = label_regions(width, &open);
        Self { width, has_diagonals, open, regions }
    }

    /// How many columns there are.
    #[inline]
    pub fn width(&self) -> usize {
        self.width
    }

    /// How many rows there are.
    #[inline]
    pub fn height(&self) -> usize {
        self.open.len() / self.width
    }

    /// Whether a step goes to one of 8 neighbours, rather than 4.
    #[inline]
    pub fn has_diagonals(&self) -> bool {
        self.has_diagonals
    }

    /// Whether each cell is open, by [`Self::index`].
    #[inline]
    pub fn open_cells(&self) -> &[bool] {
        &self.open
    }

    /// Each row as a scenario file has it.
    pub(crate) fn rows(&self) -> impl Iterator<Item = String> {
        let row = |row: &[bool]| row.iter().map(|&open| if open { '.' } else { '#' }).collect();
        self.open.chunks(self.width).map(row)
    }

    /// A cell's place in an array of all cells, row after row. `None` outside the grid.
    #[inline]
    pub fn index(&self, cell: Cell) -> Option<usize> {
        let (x, y) = (usize::try_from(cell.x).ok()?, usize::try_from(cell.y).ok()?);
        Some(y * self.width + x).filter(|&index| x < self.width && index < self.open.len())
    }

    /// The cell at an [index](Self::index).
    #[inline]
    pub fn cell(&self, index: usize) -> Cell {
        Cell::new((index % self.width) as i32, (index / self.width) as i32)
    }

    /// Whether an agent may stand in a cell.
    #[inline]
    pub fn is_open(&self, cell: Cell) -> bool {
        self.index(cell).is_some_and(|index| self.open[index])
    }

    /// A number, from 0, that two open cells share if there is a way between them. `None` for a blocked cell.
    #[inline]
    pub fn region(&self, cell: Cell) -> Option<u32> {
        Some(self.regions[self.index(cell)?]).filter(|&region| region != BLOCKED)
    }

    /// Each cell that is one step from `from`, with the cost of that step.
    #[inline]
    pub fn steps(&self, from: Cell) -> impl Iterator<Item = (Cell, f64)> {
        const STEPS: [(i32, i32); 8] =
            [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];
        STEPS[..if self.has_diagonals { 8 } else { 4 }].iter().filter_map(move |&(x, y)| {
            let to = Cell::new(from.x + x, from.y + y);
            let is_straight = x == 0 || y == 0;
            let sides = [Cell::new(to.x, from.y), Cell::new(from.x, to.y)];
            let is_clear = is_straight || self.is_open(sides[0]) && self.is_open(sides[1]);
            (is_clear && self.is_open(to)).then_some((to, if is_straight { 1.0 } else { SQRT_2 }))
        })
    }

    /// The length of the shortest path if no wall were in the way: the usual estimate for A*.
    #[inline]
    pub fn distance_without_walls(&self, from: Cell, to: Cell) -> f64 {
        let (x, y) = (f64::from(from.x.abs_diff(to.x)), f64::from(from.y.abs_diff(to.y)));
        if self.has_diagonals { x.max(y) + (SQRT_2 - 1.0) * x.min(y) } else { x + y }
    }
}

/// Numbers the regions from 0. A diagonal step joins no cells that two straight ones do not.
fn label_regions(width: usize, open: &[bool]) -> Vec<u32> {
    let (mut regions, mut pending, mut count) = (vec![BLOCKED; open.len()], Vec::new(), 0);
    for first in 0..open.len() {
        if !open[first] || regions[first] != BLOCKED {
            continue;
        }
        regions[first] = count;
        pending.push(first);
        while let Some(at) = pending.pop() {
            let left = (at % width > 0).then(|| at - 1);
            let right = (at % width + 1 < width).then_some(at + 1);
            let below = Some(at + width).filter(|&below| below < open.len());
            for next in [at.checked_sub(width), below, left, right].into_iter().flatten() {
                if open[next] && regions[next] == BLOCKED {
                    regions[next] = count;
                    pending.push(next);
                }
            }
        }
        count += 1;
    }
    regions
}
