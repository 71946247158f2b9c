//! The audit's own index of free nodes: a plain k-d tree with a count in each box.

use std::ops::Range;

use glam::Vec3;

use crate::model::Routes;

const LEAF: usize = 32;

/// A node's sort key: the bits of its squared distance, then its index in `Routes::all_nodes`.
pub(super) type Nearness = (u32, u32);

pub(super) fn nearness(from: Vec3, node: Vec3, index: usize) -> Nearness {
    let (dx, dy, dz) = (node.x - from.x, node.y - from.y, node.z - from.z);
    (((dx * dx + dy * dy) + dz * dz).to_bits(), index as u32)
}

#[derive(Default)]
pub(super) struct FreeNodes {
    /// The nodes in the tree's order.
    order: Vec<u32>,
    /// Each node's index in `order`.
    places: Vec<u32>,
    /// Indexed like `order`.
    free: Vec<bool>,
    /// Box 1 covers all of `order`; boxes `2b` and `2b + 1` halve box `b`.
    boxes: Vec<KdBox>,
}

#[derive(Clone, Copy, Default)]
struct KdBox {
    min: Vec3,
    max: Vec3,
    /// The lowest node index in the box, so that ties can be pruned.
    earliest: u32,
    free: u32,
}

fn halves(range: &Range<usize>) -> Option<[Range<usize>; 2]> {
    let middle = range.start.midpoint(range.end);
    (range.len() > LEAF).then_some([range.start..middle, middle..range.end])
}

impl FreeNodes {
    /// With every route free.
    pub fn new(routes: &Routes) -> Self {
        let count = routes.all_nodes().len();
        let mut tree = Self {
            order: (0..count as u32).collect(),
            places: vec![0; count],
            free: vec![true; count],
            boxes: vec![KdBox::default(); 2 * count.div_ceil(LEAF).next_power_of_two()],
        };
        tree.build(routes.all_nodes(), 1, 0..count);
        (0..).zip(&tree.order).for_each(|(place, &node)| tree.places[node as usize] = place);
        tree
    }

    fn build(&mut self, nodes: &[Vec3], cell: usize, range: Range<usize>) {
        let order = &mut self.order[range.clone()];
        let points = || order.iter().map(|&node| nodes[node as usize]);
        let min = points().fold(Vec3::MAX, Vec3::min);
        let max = points().fold(Vec3::MIN, Vec3::max);
        let earliest = order.iter().copied().fold(u32::MAX, u32::min);
        self.boxes[cell] = KdBox { min, max, earliest, free: range.len() as u32 };
        let Some([low, high]) = halves(&range) else { return };
        let axis = (max - min).max_position();
        order.select_nth_unstable_by(low.len(), |&a, &b| {
            nodes[a as usize][axis].total_cmp(&nodes[b as usize][axis]).then(a.cmp(&b))
        });
        self.build(nodes, 2 * cell, low);
        self.build(nodes, 2 * cell + 1, high);
    }

    pub fn set_free(&mut self, routes: &Routes, route: usize, free: bool) {
        for node in routes.span(route) {
            let place = self.places[node] as usize;
            if std::mem::replace(&mut self.free[place], free) == free {
                continue;
            }
            let (mut cell, mut range) = (1, 0..self.order.len());
            loop {
                self.boxes[cell].free =
                    self.boxes[cell].free.wrapping_add_signed(if free { 1 } else { -1 });
                let Some([low, high]) = halves(&range) else { break };
                (cell, range) =
                    if place < low.end { (2 * cell, low) } else { (2 * cell + 1, high) };
            }
        }
    }

    /// The nearest free node, if that is nearer than `bound`.
    pub fn nearer(&self, routes: &Routes, from: Vec3, bound: Nearness) -> Option<Nearness> {
        let mut best = bound;
        self.search(routes.all_nodes(), from, 1, 0..self.order.len(), &mut best);
        (best < bound).then_some(best)
    }

    fn search(
        &self,
        nodes: &[Vec3],
        from: Vec3,
        cell: usize,
        range: Range<usize>,
        best: &mut Nearness,
    ) {
        let KdBox { min, max, earliest, free } = self.boxes[cell];
        if free == 0 || nearness(from, from.clamp(min, max), earliest as usize) >= *best {
            return;
        }
        if let Some([low, high]) = halves(&range) {
            self.search(nodes, from, 2 * cell, low, best);
            self.search(nodes, from, 2 * cell + 1, high, best);
            return;
        }
        for place in range.filter(|&place| self.free[place]) {
            let node = self.order[place] as usize;
            *best = nearness(from, nodes[node], node).min(*best);
        }
    }
}
