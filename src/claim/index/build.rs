//! Builds the index: sorts the nodes in k-d order, in the very memory that becomes the leaves.

use bytemuck::{Pod, Zeroable};
use fearless_simd::dispatch;
use glam::Vec3;

use super::lanes::{Branch, Leaf, NO_ROUTE};
use super::update::fit_tiers;
use super::{Index, WIDTH};
use crate::model::{Routes, Workers};

/// Fewer nodes than this are not worth another thread.
const PARALLEL_NODES: usize = 4096;

/// A node while it is being sorted. Eight of them take the room of one leaf.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Item {
    at: [f32; 3],
    node: u32,
}

impl Index {
    /// An index of all `routes` that shows those marked in `free`.
    pub fn new(routes: &Routes, free: &[bool], workers: &Workers) -> Self {
        let (mut leaves, slots) = hidden_leaves(routes.all_nodes(), workers);
        for route in (0..routes.len()).filter(|&route| free[route]) {
            for &slot in &slots[routes.span(route)] {
                leaves[slot as usize / WIDTH].route[slot as usize % WIDTH] = route as u32;
            }
        }

        let mut tiers = empty_tiers(leaves.len());
        dispatch!(workers.level(), simd => {
            for (child, leaf) in leaves.iter().enumerate() {
                tiers[0][child / WIDTH].set(child % WIDTH, leaf.bounds(simd));
            }
            fit_tiers(simd, &mut tiers);
        });
        Self { leaves, tiers, slots, level: workers.level() }
    }
}

/// Leaves that hold `nodes` but show none, and each node's slot in them.
fn hidden_leaves(nodes: &[Vec3], workers: &Workers) -> (Vec<Leaf>, Vec<u32>) {
    let mut leaves = vec![Leaf::zeroed(); nodes.len().div_ceil(WIDTH)];
    let items: &mut [Item] = &mut bytemuck::cast_slice_mut(&mut leaves)[..nodes.len()];
    for (node, (item, at)) in items.iter_mut().zip(nodes).enumerate() {
        *item = Item { at: at.to_array(), node: node as u32 };
    }
    workers.install(|| sort(items));

    let mut slots = vec![0; nodes.len()];
    for (slot, item) in items.iter().enumerate() {
        slots[item.node as usize] = slot as u32;
    }
    for leaf in &mut leaves {
        let items: [Item; WIDTH] = bytemuck::cast(*leaf);
        let at = [0, 1, 2].map(|axis| items.map(|item| item.at[axis]));
        *leaf = Leaf { at, route: [NO_ROUTE; WIDTH] };
    }
    (leaves, slots)
}

/// Halves `items` along their longest axis, again and again, always between whole subtrees.
fn sort(items: &mut [Item]) {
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

    let (left, right) = items.split_at_mut(middle);
    if middle < PARALLEL_NODES {
        sort(left);
        sort(right);
    } else {
        rayon::join(|| sort(left), || sort(right));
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
