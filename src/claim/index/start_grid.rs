//! Where a search begins: a grid over the map names a branch near each point.
//!
//! Starting at any branch gives the right answer. A near one saves the descent from the root, and
//! lets a search's memory be prefetched.

use glam::{Vec2, Vec3};
use prefetch_index::prefetch_index;

/// The grid has a square for about this many nodes.
const NODES_PER_SQUARE: usize = 4;
const UNSET: u32 = u32::MAX;

pub(super) struct StartGrid {
    /// The map's two longest axes.
    axes: [usize; 2],
    corner: Vec2,
    /// Squares per unit of length.
    scale: f32,
    columns: u32,
    rows: u32,
    /// Each is a branch of the lowest tier.
    squares: Vec<u32>,
}

impl StartGrid {
    /// `branches` gives each of `nodes` again, in any order, with its branch.
    pub fn new(nodes: &[Vec3], branches: impl Iterator<Item = (Vec3, usize)>) -> Self {
        let first = nodes.first().copied().unwrap_or_default();
        let (low, high) =
            nodes.iter().fold((first, first), |(low, high), &at| (low.min(at), high.max(at)));
        let axes = [[1, 2], [0, 2], [0, 1]][(high - low).min_position()];
        let [corner, size] = [low, high - low].map(|at| Vec2::new(at[axes[0]], at[axes[1]]));
        let (wanted, sides) = ((nodes.len() / NODES_PER_SQUARE) as f64, size.as_dvec2());
        let scale = (wanted / sides.element_product()).sqrt().min(wanted / sides.max_element());
        let scale = Some(scale as f32).filter(|scale| scale.is_finite()).unwrap_or(0.0);
        let [columns, rows] = (size * scale).to_array().map(|squares| squares as u32 + 1);
        let squares = vec![UNSET; columns as usize * rows as usize];
        let mut grid = Self { axes, corner, scale, columns, rows, squares };

        for (at, branch) in branches {
            let square = grid.square(at);
            grid.squares[square] = branch as u32;
        }
        let mut previous = 0;
        for square in &mut grid.squares {
            previous = if *square == UNSET { previous } else { *square };
            *square = previous;
        }
        grid
    }

    #[inline(always)]
    pub fn near(&self, at: Vec3) -> usize {
        self.squares[self.square(at)] as usize
    }

    #[inline(always)]
    pub fn prefetch(&self, at: Vec3) {
        prefetch_index(&self.squares, self.square(at));
    }

    #[inline(always)]
    fn square(&self, at: Vec3) -> usize {
        let at = at.to_array();
        let at = (Vec2::new(at[self.axes[0]], at[self.axes[1]]) - self.corner) * self.scale;
        let (column, row) = ((at.x as u32).min(self.columns - 1), (at.y as u32).min(self.rows - 1));
        row as usize * self.columns as usize + column as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_grid_is_in_proportion_to_the_nodes_whatever_the_shape_of_the_map() {
        let sides = [0.0, 1e-44, 1e-18, 1.0, 1e15];
        for (x, y) in sides.into_iter().flat_map(|x| sides.map(|y| (x, y))) {
            let mut nodes = vec![Vec3::ZERO; 4000];
            nodes[0] = Vec3::new(x, y, 0.0);
            let squares = StartGrid::new(&nodes, std::iter::empty()).squares.len();
            assert!(squares <= nodes.len(), "{squares} squares on a map of {x} by {y}");
        }
    }
}
