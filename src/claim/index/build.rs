//! Builds the index: sorts the nodes in k-d order, in place in the leaves' memory.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::lanes::{Branch, Cell, Leaf, NO_ROUTE};
use super::start_grid::StartGrid;
use super::{Index, WIDTH};
use crate::model::{Routes, Workers};

/// Fewer nodes than this are not worth another thread.
const PARALLEL_NODES: usize = 4096;

/// The number of nodes under a branch of the lowest tier.
const BRANCH_NODES: usize = WIDTH * WIDTH;

/// A node while it is being sorted. Eight items are the size of one leaf.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Item {
    at: [f32; 3],
    node: u32,
}

impl Index {
    /// An index of all `routes` that shows those marked in `free`.
    pub fn new(routes: &Routes, free: &[bool], workers: &Workers) -> Self {
        let mut tiers = empty_tiers(routes.all_nodes().len().div_ceil(WIDTH));
        let (leaves, slots, start_grid) = hidden_leaves(routes.all_nodes(), &mut tiers[0], workers);
        for tier in 1..tiers.len() {
            for child in 0..tiers[tier - 1].len() {
                let cell = tiers[tier - 1][child].cell;
                tiers[tier][child / WIDTH].cell.include(cell);
            }
        }
        let mut index = Self { leaves, tiers, slots, start_grid, level: workers.level() };
        index.show_many(routes, (0..routes.len()).filter(|&route| free[route]));
        index
    }
}

/// Returns leaves with all `nodes` hidden, each node's slot in those leaves, and the start grid.
/// Also sets the cell of each of `parents`, the lowest tier.
fn hidden_leaves(
    nodes: &[Vec3],
    parents: &mut [Branch],
    workers: &Workers,
) -> (Vec<Leaf>, Vec<u32>, StartGrid) {
    let mut leaves = vec![Leaf::zeroed(); nodes.len().div_ceil(WIDTH)];
    let items: &mut [Item] = &mut bytemuck::cast_slice_mut(&mut leaves)[..nodes.len()];
    for (node, (item, at)) in items.iter_mut().zip(nodes).enumerate() {
        *item = Item { at: at.to_array(), node: node as u32 };
    }
    workers.install(|| sort(items, parents, Cell::EVERYWHERE));
    let branches =
        items.iter().enumerate().map(|(slot, item)| (item.at.into(), slot / BRANCH_NODES));
    let start_grid = StartGrid::new(nodes, branches);

    let mut slots = vec![0; nodes.len()];
    for (slot, item) in items.iter().enumerate() {
        slots[item.node as usize] = slot as u32;
    }
    for leaf in &mut leaves {
        let items: [Item; WIDTH] = bytemuck::cast(*leaf);
        for (lane, item) in items.iter().enumerate() {
            [leaf.at[0][lane], leaf.at[1][lane], leaf.at[2][lane]] = item.at;
        }
        leaf.route = [NO_ROUTE; WIDTH];
    }
    (leaves, slots, start_grid)
}

/// Splits `items` recursively along their longest axis, always between whole subtrees. The items lie
/// in `cell`. `branches` are the lowest-tier branches that they fill: none for a part of a branch.
fn sort(items: &mut [Item], mut branches: &mut [Branch], cell: Cell) {
    if let [branch] = branches {
        branch.cell = cell;
        branches = &mut [];
    }
    if items.len() <= WIDTH {
        return;
    }
    let subtree = WIDTH.pow((items.len() - 1).ilog(WIDTH));
    let middle = items.len().div_ceil(subtree) / 2 * subtree;
    let axis = longest_axis(items);
    // Coincident nodes go in file order, which is the order in which they win ties.
    items.select_nth_unstable_by_key(middle, |item| {
        i64::from(sortable(item.at[axis])) << 32 | i64::from(item.node)
    });

    let (mut low, mut high) = (cell, cell);
    (low.high[axis], high.low[axis]) = (items[middle].at[axis], items[middle].at[axis]);
    let (left, right) = items.split_at_mut(middle);
    let (first, second) = branches.split_at_mut(middle / BRANCH_NODES);
    if middle < PARALLEL_NODES {
        sort(left, first, low);
        sort(right, second, high);
    } else {
        rayon::join(|| sort(left, first, low), || sort(right, second, high));
    }
}

fn longest_axis(items: &[Item]) -> usize {
    let points = items.iter().map(|item| Vec3::from_array(item.at));
    let (low, high) = points
        .fold((Vec3::INFINITY, Vec3::NEG_INFINITY), |(low, high), at| (low.min(at), high.max(at)));
    (high - low).max_position()
}

/// An integer that sorts as `value` does.
fn sortable(value: f32) -> i32 {
    let bits = value.to_bits().cast_signed();
    if bits < 0 { bits ^ i32::MAX } else { bits }
}

fn empty_tiers(leaves: usize) -> Vec<Vec<Branch>> {
    let lowest = leaves.div_ceil(WIDTH).max(1);
    std::iter::successors(Some(lowest), |&below| (below > 1).then(|| below.div_ceil(WIDTH)))
        .map(|branches| vec![Branch::EMPTY; branches])
        .collect()
}
