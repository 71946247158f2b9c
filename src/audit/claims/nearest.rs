//! The audit's own index of route nodes: a k-d tree that knows until when each node was free.
//!
//! Time is counted in grants. So all of a tick's grants can be entered first, and each then checked
//! against the nodes that were free at its turn, in any order and on any thread.

use glam::Vec3;

use crate::model::Routes;

const LEAF: usize = 16;
/// Fewer nodes than this are sorted on one thread.
const WORTH_SHARING: usize = 1 << 14;

/// A node's sort key: the bits of its squared distance, then its index in `Routes::all_nodes`.
pub(super) type Nearness = (u32, u32);

#[inline]
pub(super) fn nearness(from: Vec3, node: Vec3, index: u32) -> Nearness {
    let (dx, dy, dz) = (node.x - from.x, node.y - from.y, node.z - from.z);
    (((dx * dx + dy * dy) + dz * dz).to_bits(), index)
}

pub(super) struct FreeNodes {
    /// In the tree's order. Each `LEAF` of them is a leaf.
    nodes: Vec<KdNode>,
    /// The index in `Routes::all_nodes` of each node, in order. `None` if it has them all.
    members: Option<Vec<u32>>,
    /// By index in `members`, the index in `nodes`.
    places: Vec<u32>,
    /// Box 1 covers everything, boxes `2b` and `2b + 1` divide box `b`, and the last half are leaves.
    boxes: Vec<KdBox>,
}

#[derive(Clone, Copy)]
struct KdNode {
    at: Vec3,
    index: u32,
    /// The number of the first grant for which it is not free.
    free_until: u64,
}

#[derive(Clone, Copy)]
struct KdBox {
    min: Vec3,
    max: Vec3,
    /// The lowest node index in the box, so that ties can be pruned.
    earliest: u32,
    /// The latest of its nodes'.
    free_until: u64,
}

impl KdBox {
    const EMPTY: Self = Self { min: Vec3::MAX, max: Vec3::MIN, earliest: u32::MAX, free_until: 0 };

    fn around(nodes: &[KdNode]) -> Self {
        nodes.iter().fold(Self::EMPTY, |all, &KdNode { at, index, free_until }| {
            all.union(Self { min: at, max: at, earliest: index, free_until })
        })
    }

    #[inline]
    fn union(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
            earliest: self.earliest.min(other.earliest),
            free_until: self.free_until.max(other.free_until),
        }
    }
}

impl FreeNodes {
    /// Of the `chosen` routes, which are in order. Call it inside a thread pool.
    pub fn new(routes: &Routes, chosen: &[u32], free_until: u64) -> Self {
        let members = (chosen.len() < routes.len()).then(|| {
            let nodes = chosen.iter().flat_map(|&route| routes.span(route as usize));
            Vec::from_iter(nodes.map(|node| node as u32))
        });
        let node = |index| KdNode { at: routes.all_nodes()[index as usize], index, free_until };
        let mut nodes: Vec<KdNode> = match &members {
            Some(members) => members.iter().copied().map(node).collect(),
            None => (0..routes.all_nodes().len() as u32).map(node).collect(),
        };
        let leaves = nodes.len().div_ceil(LEAF).next_power_of_two();
        let KdBox { min, max, .. } = KdBox::around(&nodes);
        arrange(&mut nodes, leaves * LEAF, [min, max]);

        let (mut places, mut boxes) = (vec![0; nodes.len()], vec![KdBox::EMPTY; 2 * leaves]);
        (0..)
            .zip(&nodes)
            .for_each(|(place, node)| places[member(&members, node.index as usize)] = place);
        for (leaf, nodes) in nodes.chunks(LEAF).enumerate() {
            boxes[leaves + leaf] = KdBox::around(nodes);
        }
        for cell in (1..leaves).rev() {
            boxes[cell] = boxes[2 * cell].union(boxes[2 * cell + 1]);
        }
        Self { nodes, members, places, boxes }
    }

    /// The route must be one of its own.
    pub fn free_until(&self, routes: &Routes, route: u32) -> u64 {
        let first = member(&self.members, routes.span(route as usize).start);
        self.nodes[self.places[first] as usize].free_until
    }

    /// Whether any node was free for the grant of this number.
    pub fn has_any(&self, grant: u64) -> bool {
        self.boxes[1].free_until > grant
    }

    pub fn set_free_until(&mut self, routes: &Routes, route: u32, until: u64) {
        let nodes = routes.span(route as usize);
        for node in (member(&self.members, nodes.start)..).take(nodes.len()) {
            let place = self.places[node] as usize;
            self.nodes[place].free_until = until;
            let mut cell = self.boxes.len() / 2 + place / LEAF;
            let mut latest = self.leaf(cell).iter().fold(0, |all, node| node.free_until.max(all));
            while cell > 0 && self.boxes[cell].free_until != latest {
                self.boxes[cell].free_until = latest;
                (latest, cell) = (latest.max(self.boxes[cell ^ 1].free_until), cell / 2);
            }
        }
    }

    /// The nearest node that was free for the grant of this number, if it is nearer than `bound`.
    pub fn nearer(&self, from: Vec3, grant: u64, bound: Nearness) -> Option<Nearness> {
        let mut best = bound;
        self.search(from, grant, 1, &mut best);
        (best < bound).then_some(best)
    }

    fn search(&self, from: Vec3, grant: u64, cell: usize, best: &mut Nearness) {
        if cell >= self.boxes.len() / 2 {
            for node in self.leaf(cell).iter().filter(|node| node.free_until > grant) {
                *best = nearness(from, node.at, node.index).min(*best);
            }
            return;
        }
        let gap = |child: usize| {
            let KdBox { min, max, earliest, free_until } = self.boxes[child];
            let gap = nearness(from, from.max(min).min(max), earliest);
            (if free_until > grant { gap } else { (u32::MAX, u32::MAX) }, child)
        };
        let (one, other) = (gap(2 * cell), gap(2 * cell + 1));
        for (gap, child) in if one < other { [one, other] } else { [other, one] } {
            if gap < *best {
                self.search(from, grant, child, best);
            }
        }
    }

    #[inline]
    fn leaf(&self, cell: usize) -> &[KdNode] {
        let first = (cell - self.boxes.len() / 2) * LEAF;
        &self.nodes[first..self.nodes.len().min(first + LEAF)]
    }
}

fn member(members: &Option<Vec<u32>>, node: usize) -> usize {
    members.as_ref().map_or(node, |all| all.partition_point(|&member| (member as usize) < node))
}

/// Sorts the nodes of a box that has room for `capacity` of them, and lies within `[min, max]`.
fn arrange(nodes: &mut [KdNode], capacity: usize, [min, max]: [Vec3; 2]) {
    let half = capacity / 2;
    if nodes.len() <= LEAF {
        return;
    } else if nodes.len() <= half {
        return arrange(nodes, half, [min, max]);
    }
    let axis = (max - min).max_position();
    nodes.select_nth_unstable_by(half, |one, other| {
        one.at[axis].total_cmp(&other.at[axis]).then(one.index.cmp(&other.index))
    });
    let (mut low_max, mut high_min, is_large) = (max, min, nodes.len() > WORTH_SHARING);
    (low_max[axis], high_min[axis]) = (nodes[half].at[axis], nodes[half].at[axis]);
    let (low, high) = nodes.split_at_mut(half);
    let mut low = || arrange(low, half, [min, low_max]);
    let mut high = || arrange(high, half, [high_min, max]);
    if is_large {
        rayon::join(low, high);
    } else {
        low();
        high();
    }
}
