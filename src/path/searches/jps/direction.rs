//! The eight directions of a step, and what a step costs.

use std::iter::from_fn;

use crate::model::Cell;

/// Costs are whole numbers, so that equal lengths tie. Their ratio is within 3e-11 of √2.
pub(super) const STRAIGHT: u64 = 80_782;
pub(super) const DIAGONAL: u64 = 114_243;

/// Eighths of a turn, clockwise from the right. Odd ones are diagonal.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Direction(u8);

impl Direction {
    /// Each direction whose [bit](Self::bit) is set.
    #[inline]
    pub fn each(mut bits: u8) -> impl Iterator<Item = Self> {
        from_fn(move || {
            let lowest = (bits != 0).then(|| Self(bits.trailing_zeros() as u8));
            bits &= bits.wrapping_sub(1);
            lowest
        })
    }

    #[inline]
    pub fn bit(self) -> u8 {
        1 << self.index()
    }

    #[inline]
    pub fn index(self) -> usize {
        usize::from(self.0 % 8)
    }

    #[inline]
    pub fn is_diagonal(self) -> bool {
        self.0 % 2 == 1
    }

    /// The directions that are `eighths` of a turn to either side, as bits.
    #[inline]
    pub fn sides(self, eighths: u32) -> u8 {
        self.bit().rotate_left(eighths) | self.bit().rotate_right(eighths)
    }

    /// What a step adds to the column and the row.
    #[inline]
    pub fn step(self) -> (i32, i32) {
        [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)][self.index()]
    }

    #[inline]
    pub fn cost(self) -> u64 {
        if self.is_diagonal() { DIAGONAL } else { STRAIGHT }
    }

    /// The cell that is `steps` away.
    #[inline]
    pub fn advance(self, cell: Cell, steps: i32) -> Cell {
        let (x, y) = self.step();
        Cell::new(cell.x + x * steps, cell.y + y * steps)
    }
}
