//! `scan`: each waiter looks at every free route. This is the claim rule's specification.

use super::{ClaimStrategy, Grant, Grants, Promise, Round};
use crate::model::{Routes, Workers};

#[derive(Default)]
pub(super) struct Scan {
    /// In no order.
    free: Vec<usize>,
}

impl ClaimStrategy for Scan {
    fn promise(&self) -> Promise {
        Promise::Exact
    }

    fn load(&mut self, routes: &Routes, free: &[bool], _: &Workers) {
        self.free = Vec::with_capacity(routes.len());
        self.free.extend((0..routes.len()).filter(|&route| free[route]));
    }

    fn release(&mut self, _: &Routes, route: usize) {
        self.free.push(route);
    }

    fn claim(&mut self, round: &Round<'_>, grants: &mut Grants) {
        for (index, waiter) in round.queue.iter().enumerate() {
            let choices = self.free.iter().enumerate().flat_map(|(slot, &route)| {
                let nodes = round.routes.nodes(route).iter().enumerate();
                // The bits of floats that are not negative sort as the floats do.
                nodes.map(move |(node, &at)| {
                    (waiter.distance_squared(at).to_bits(), route, node, slot)
                })
            });
            let Some((_, route, node, slot)) = choices.min() else { return };
            self.free.swap_remove(slot);
            grants.push(Grant::new(index, route, node));
        }
    }
}
