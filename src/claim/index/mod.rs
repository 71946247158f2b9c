//! The spatial index: finds the route with the nearest node, among the routes that it shows.
//!
//! It is a tree of boxes, eight wide so that one vector measures all of a branch's children, and
//! implicit: the children of branch `i` are `8i..8i + 8` in the tier below. Its shape never changes.
//! Hiding a route blanks its nodes and shrinks the boxes above them, so a search spends no time on
//! routes that are already taken.
//!
//! A node costs 26 bytes: 16 in its leaf, 4 to find that leaf from its route, and 6 in boxes and
//! the start grid.

mod build;
mod cached_search;
mod lanes;
mod search;
mod shortlist;
mod start_grid;
mod update;
mod warm;

use fearless_simd::Level;

pub(super) use cached_search::CachedSearch;
use lanes::{Branch, Leaf};
use start_grid::StartGrid;

/// Nodes in a leaf, and children of a branch.
const WIDTH: usize = 8;
/// Enough tiers of branches for as many nodes as a `u32` counts.
const MAX_TIERS: usize = 10;

pub(crate) struct Index {
    leaves: Vec<Leaf>,
    /// From the leaves' parents up to the root, which is alone in its tier.
    tiers: Vec<Vec<Branch>>,
    /// For each of `Routes::all_nodes`, its leaf times `WIDTH`, plus its lane.
    slots: Vec<u32>,
    start_grid: StartGrid,
    level: Level,
}

impl Default for Index {
    fn default() -> Self {
        Self {
            leaves: Vec::new(),
            tiers: vec![vec![Branch::EMPTY]],
            slots: Vec::new(),
            start_grid: StartGrid::new(&[], std::iter::empty()),
            level: Level::baseline(),
        }
    }
}
