//! Claiming on rstar: a bulk-loaded tree of the free nodes, from which a granted route is removed.

use rstar::RTree;
use rstar::primitives::GeomWithData;
use waybench::{ClaimStrategy, Grant, Grants, Promise, Round, Routes, Workers};

/// With its route, and its place in that.
type Node = GeomWithData<[f32; 2], (u32, u32)>;

#[derive(Default)]
pub struct OnRstar(RTree<Node>);

fn nodes(routes: &Routes, route: usize) -> impl Iterator<Item = Node> {
    super::nodes(routes, route).map(|it| Node::new(it.at.to_array(), (it.route, it.node)))
}

impl ClaimStrategy for OnRstar {
    fn promise(&self) -> Promise {
        Promise::Exact
    }

    fn load(&mut self, routes: &Routes, free: &[bool], _: &Workers) {
        let free = (0..routes.len()).filter(|&route| free[route]);
        self.0 = RTree::bulk_load(free.flat_map(|route| nodes(routes, route)).collect());
    }

    fn release(&mut self, routes: &Routes, route: usize) {
        nodes(routes, route).for_each(|node| self.0.insert(node));
    }

    fn claim(&mut self, round: &Round<'_>, grants: &mut Grants) {
        for (turn, waiter) in round.queue.iter().enumerate() {
            let tied = self.0.nearest_neighbors(&[waiter.position.x, waiter.position.y]);
            let Some((route, node)) = tied.iter().map(|node| node.data).min() else { return };
            for taken in nodes(round.routes, route as usize) {
                self.0.remove(&taken);
            }
            grants.push(Grant::new(turn, route as usize, node as usize));
        }
    }
}
