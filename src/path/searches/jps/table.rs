//! What jump point search prepares for a grid, in 9.2 bytes a cell.

use super::direction::Direction;
use crate::model::{Cell, Walls};

/// In a stored jump: it ends at a jump point, not at a wall.
const ENDS_AT_POINT: u8 = 0x80;
/// In a stored jump: it has this many steps or more.
const FAR: u8 = 0x7f;

#[derive(Default)]
pub(super) struct Table {
    width: usize,
    pub has_diagonals: bool,
    /// What a step in each direction adds to a cell's index.
    offsets: [isize; 8],
    /// The directions in which one can step from each cell, as bits.
    steps: Vec<u8>,
    /// How far it is from each cell, in each direction, to a jump point or else a wall.
    jumps: Vec<[u8; 8]>,
    /// For each 64 cells: which are corners, and how many corners come before them.
    corners: Vec<(u64, u32)>,
    pub corner_count: usize,
}

impl Table {
    pub fn new(walls: &Walls) -> Self {
        let cells = walls.open_cells().len();
        let mut table = Self {
            width: walls.width(),
            has_diagonals: walls.has_diagonals(),
            steps: allowed_steps(walls),
            jumps: vec![[0; 8]; cells],
            corners: vec![(0, 0); cells.div_ceil(64)],
            ..Self::default()
        };
        for direction in Direction::each(!0) {
            let (x, y) = direction.step();
            table.offsets[direction.index()] = y as isize * walls.width() as isize + x as isize;
        }
        // A leading direction's jumps depend on those of its branches.
        let mut directions: Vec<_> = Direction::each(!0).collect();
        directions.sort_by_key(|&direction| table.branches(direction) != 0);
        for direction in directions {
            if table.offsets[direction.index()] < 0 {
                table.measure_jumps(direction, 0..cells);
            } else {
                table.measure_jumps(direction, (0..cells).rev());
            }
        }
        for (bits, before) in &mut table.corners {
            *before = table.corner_count as u32;
            table.corner_count += bits.count_ones() as usize;
        }
        table
    }

    /// Each of `cells` must come after the one to which it steps.
    fn measure_jumps(&mut self, direction: Direction, cells: impl Iterator<Item = usize>) {
        let branches = self.branches(direction);
        let flags =
            Direction::each(branches).map(|it| u64::from(ENDS_AT_POINT) << (8 * it.index()));
        let flags: u64 = flags.sum();
        for at in cells {
            if self.steps[at] & direction.bit() == 0 {
                continue;
            }
            let next = self.advance(at, direction, 1);
            let is_corner = branches == 0 && self.forced_turns(next, direction) != 0;
            if is_corner {
                self.corners[next / 64].0 |= 1 << (next % 64);
            }
            let is_point = is_corner || u64::from_le_bytes(self.jumps[next]) & flags != 0;
            let rest = if is_point { ENDS_AT_POINT } else { self.jumps[next][direction.index()] };
            self.jumps[at][direction.index()] = rest + u8::from(rest & FAR != FAR);
        }
    }

    #[inline]
    pub fn index(&self, cell: Cell) -> usize {
        cell.y as usize * self.width + cell.x as usize
    }

    /// The index of the cell that is `steps` away.
    #[inline]
    pub fn advance(&self, at: usize, direction: Direction, steps: i32) -> usize {
        at.wrapping_add_signed(self.offsets[direction.index()] * steps as isize)
    }

    /// The number of the corner at an index, from 0.
    #[inline]
    pub fn corner(&self, at: usize) -> u32 {
        let (bits, before) = self.corners[at / 64];
        before + (bits & ((1 << (at % 64)) - 1)).count_ones()
    }

    /// The directions to which a path may turn at any cell, if `direction` is a leading one. Else 0.
    #[inline]
    pub fn branches(&self, direction: Direction) -> u8 {
        match (self.has_diagonals, direction.index()) {
            (true, 1 | 3 | 5 | 7) => direction.sides(1),
            (false, 2 | 6) => direction.sides(2),
            _ => 0,
        }
    }

    /// The right-angle turns that were blocked one step earlier.
    #[inline]
    fn forced_turns(&self, at: usize, arrival: Direction) -> u8 {
        self.steps[at] & !self.steps[self.advance(at, arrival, -1)] & arrival.sides(2)
    }

    /// The directions in which a path may start.
    #[inline]
    pub fn steps(&self, at: usize) -> u8 {
        self.steps[at]
    }

    /// The directions in which a canonical path may go on.
    #[inline(always)]
    pub fn successors(&self, at: usize, arrival: Direction) -> u8 {
        let mut turns = self.branches(arrival);
        if turns == 0 {
            let forced = self.forced_turns(at, arrival);
            turns = forced | (forced.rotate_left(1) | forced.rotate_right(1)) & arrival.sides(1);
        }
        self.steps[at] & (arrival.bit() | turns)
    }

    /// How many steps a jump has, and whether it ends at a jump point.
    #[inline]
    pub fn jump(&self, at: usize, direction: Direction) -> (i32, bool) {
        let (mut skipped, mut jump) = (0, self.jumps[at][direction.index()]);
        while jump & FAR == FAR {
            skipped += i32::from(FAR - 1);
            jump = self.jumps[self.advance(at, direction, skipped)][direction.index()];
        }
        (skipped + i32::from(jump & FAR), jump & ENDS_AT_POINT != 0)
    }
}

fn allowed_steps(walls: &Walls) -> Vec<u8> {
    let mut steps = Vec::with_capacity(walls.open_cells().len());
    for y in 0..walls.height() as i32 {
        steps.extend((0..walls.width() as i32).map(|x| {
            let cell = Cell::new(x, y);
            let open = Direction::each(!0).filter(|it| walls.is_open(it.advance(cell, 1)));
            let open = open.fold(0, |bits, direction| bits | direction.bit());
            let clear =
                if walls.has_diagonals() { open.rotate_left(1) & open.rotate_right(1) } else { 0 };
            if walls.is_open(cell) { open & (0b0101_0101 | clear) } else { 0 }
        }));
    }
    steps
}
