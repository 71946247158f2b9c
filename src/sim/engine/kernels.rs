//! The vector kernels. Each does the common case for a whole chunk, and picks out the few rows that
//! need the rules in full.
//!
//! They are inlined into a `dispatch!`, which compiles them once for each instruction set. None
//! fuses a multiply with an add or sums across lanes, so all of those round alike.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, u32x8};

use crate::model::{Area, Leg};
use crate::sim::motion::TriggerGrid;
use crate::sim::rows::Motion;

const LANES: usize = 8;
/// The rows whose test results fit one `u64` mask.
const BLOCK: usize = 64;

/// Moves every row along its leg to the end of `tick`.
///
/// One axis at a time: with more columns than the cache has ways, they would evict each other.
#[inline(always)]
pub(super) fn integrate(motion: &mut Motion<'_>, axis: usize, tick: u32) {
    let legs = motion.anchor[axis].iter().zip(&*motion.step[axis]).zip(&*motion.due);
    for (position, ((&anchor, &step), &due)) in motion.position[axis].iter_mut().zip(legs) {
        *position = anchor + step * Leg::steps(tick, due);
    }
}

/// Puts the rows that are due in `tick` at the start of `list`, and counts them. It is branchless,
/// because many rows are due.
#[inline(always)]
pub(super) fn list_due<S: Simd>(simd: S, due: &[u32], tick: u32, list: &mut Vec<u32>) -> usize {
    list.resize(list.len().max(due.len()), 0);
    let (vectors, rest) = due.as_chunks();
    let (mut rows, mut count) = (u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]), 0);
    let list = &mut list[..];
    for due in vectors {
        let is_due = u32x8::load_array_ref(simd, due).simd_eq(tick);
        rows.compress(is_due).store_slice(&mut list[count..count + LANES]);
        count += is_due.to_bitmask().count_ones() as usize;
        rows += LANES as u32;
    }
    for (row, &due) in ((vectors.len() * LANES) as u32..).zip(rest) {
        list[count] = row;
        count += usize::from(due == tick);
    }
    count
}

/// Picks the rows whose value in `ticks` is at most `tick`.
#[inline(always)]
pub(in crate::sim) fn reached<S: Simd>(simd: S, ticks: &[u32], tick: u32, picked: &mut Vec<u32>) {
    pick(
        [ticks],
        picked,
        #[inline(always)]
        |[ticks]| u32x8::from_slice(simd, ticks).simd_le(tick).to_bitmask(),
    );
}

/// Picks the rows whose `in_range` disagrees with whether their position is in one of `ranges`.
#[inline(always)]
pub(super) fn range_changed<S: Simd>(
    simd: S,
    [x, y, z]: [&[f32]; 3],
    in_range: &[u32],
    ranges: &[Area],
    picked: &mut Vec<u32>,
) {
    pick(
        [x, y, z, bytemuck::cast_slice(in_range)],
        picked,
        #[inline(always)]
        |[x, y, z, was]| {
            let (x, y, z) = (
                f32x8::from_slice(simd, x),
                f32x8::from_slice(simd, y),
                f32x8::from_slice(simd, z),
            );
            let mut seen = 0;
            for &Area { min, max } in ranges {
                let over = x.simd_ge(min.x) & y.simd_ge(min.y) & z.simd_ge(min.z);
                seen |=
                    (over & x.simd_le(max.x) & y.simd_le(max.y) & z.simd_le(max.z)).to_bitmask();
            }
            seen ^ u32x8::from_slice(simd, bytemuck::cast_slice(was)).simd_eq(1).to_bitmask()
        },
    );
}

/// Picks the rows that go from one cell of `grid` to another, or stay in one that has a box.
#[inline(always)]
pub(super) fn near_a_box<S: Simd>(
    simd: S,
    [last_x, last_y, _]: [&[f32]; 3],
    [x, y, _]: [&[f32]; 3],
    grid: &TriggerGrid,
    picked: &mut Vec<u32>,
) {
    #[inline(always)]
    fn cells<S: Simd>(simd: S, x: &[f32], y: &[f32], grid: &TriggerGrid) -> i32x8<S> {
        let last = (grid.side - 1) as f32;
        let columns = (f32x8::from_slice(simd, x) - grid.corner.x) * grid.scale.x;
        let rows = (f32x8::from_slice(simd, y) - grid.corner.y) * grid.scale.y;
        let columns: i32x8<S> = columns.max(0.0).min(last).to_int();
        rows.max(0.0).min(last).to_int::<i32x8<S>>() * grid.side as i32 + columns
    }
    pick(
        [last_x, last_y, x, y],
        picked,
        #[inline(always)]
        |[last_x, last_y, x, y]| {
            let now = cells(simd, x, y, grid);
            let mut mask = cells(simd, last_x, last_y, grid).simd_ne(now).to_bitmask();
            for lane in 0..LANES {
                mask |= u64::from(grid.is_occupied(now[lane] as usize)) << lane;
            }
            mask
        },
    );
}

/// Lists the rows for which `test`, given one vector's worth of each column, sets a bit.
///
/// A whole block's mask is built before any bit is read, which keeps branches out of the vector
/// loop. The last block is padded, so leftover rows take the same path.
#[inline(always)]
fn pick<T: Copy + Default, const N: usize>(
    columns: [&[T]; N],
    picked: &mut Vec<u32>,
    test: impl Fn([&[T]; N]) -> u64,
) {
    let len = columns[0].len();
    let (whole, rest) = (len / BLOCK * BLOCK, len % BLOCK);
    let mut list = |first: usize, mut mask: u64| {
        while mask != 0 {
            picked.push(first as u32 + mask.trailing_zeros());
            mask &= mask - 1;
        }
    };
    for first in (0..whole).step_by(BLOCK) {
        list(first, test_block(columns, first, &test));
    }
    if rest > 0 {
        let (mut padded, mut block) = ([[T::default(); BLOCK]; N], columns);
        for (column, padded) in padded.iter_mut().enumerate() {
            padded[..rest].copy_from_slice(&columns[column][whole..]);
            block[column] = padded;
        }
        list(whole, test_block(block, 0, &test) & u64::MAX >> (BLOCK - rest));
    }
}

/// Uses plain loops, since `array::map` is not inlined under every build profile.
#[inline(always)]
fn test_block<T, const N: usize>(
    mut columns: [&[T]; N],
    first: usize,
    test: &impl Fn([&[T]; N]) -> u64,
) -> u64 {
    for column in &mut columns {
        *column = &column[first..first + BLOCK];
    }
    let mut mask = 0;
    for lane in (0..BLOCK).step_by(LANES) {
        let mut vectors = columns;
        for column in &mut vectors {
            *column = &column[lane..lane + LANES];
        }
        mask |= test(vectors) << lane;
    }
    mask
}
