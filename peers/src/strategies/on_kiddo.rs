//! Claiming on kiddo: a bulk-loaded k-d tree of the free nodes, from which a granted route is
//! removed. It is spared the rule for ties, since it names just one nearest node.

use kiddo::{MutableKdTree, SquaredEuclidean};
use waybench::{ClaimStrategy, Grant, Grants, Promise, Round, Routes, Workers};

use super::{Node, nodes};

/// An item is a route, with the node's place in its low bits.
const NODE_BITS: u32 = 8;

#[derive(Default)]
pub struct OnKiddo(MutableKdTree<f32, 2>);

fn entry(Node { at, route, node }: Node) -> (u32, [f32; 2]) {
    assert!(node >> NODE_BITS == 0 && route.leading_zeros() >= NODE_BITS);
    (route << NODE_BITS | node, at.to_array())
}

impl ClaimStrategy for OnKiddo {
    fn promise(&self) -> Promise {
        Promise::Exact
    }

    fn load(&mut self, routes: &Routes, free: &[bool], _: &Workers) {
        let free = (0..routes.len()).filter(|&route| free[route]);
        let entries: Vec<_> = free.flat_map(|route| nodes(routes, route)).map(entry).collect();
        self.0 = MutableKdTree::new_from_entries(&entries).unwrap();
    }

    fn release(&mut self, routes: &Routes, route: usize) {
        for (item, at) in nodes(routes, route).map(entry) {
            self.0.add(&at, item).unwrap();
        }
    }

    fn claim(&mut self, round: &Round<'_>, grants: &mut Grants) {
        for (turn, waiter) in round.queue.iter().enumerate() {
            if self.0.is_empty() {
                return;
            }
            let from = super::place(waiter).to_array();
            let item = self.0.query(&from).nearest_one::<SquaredEuclidean<f32>>().execute().item;
            let (route, node) = ((item >> NODE_BITS) as usize, item % (1 << NODE_BITS));
            for (item, at) in nodes(round.routes, route).map(entry) {
                self.0.remove(&at, item);
            }
            grants.push(Grant::new(turn, route, node as usize));
        }
    }
}
