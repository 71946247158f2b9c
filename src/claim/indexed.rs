//! `indexed`: each waiter in turn asks a spatial index that shows only the free routes.

use glam::Vec3;

use super::free_set::FreeSet;
use super::index::{Index, Seeker};
use super::nodes::choose_nodes;
use super::strategy::{ClaimStrategy, Grant, Grants, Promise, Round};
use crate::model::{Routes, Workers};

#[derive(Default)]
pub(super) struct Indexed {
    pub index: Index,
    pub free: FreeSet,
    seeker: Seeker,
}

impl Indexed {
    /// Takes the free route nearest to `from`.
    pub fn take_nearest(&mut self, routes: &Routes, from: Vec3) -> Option<usize> {
        let route = self.seeker.nearest(&self.index, from, |route| self.free.contains(route))?;
        self.free.remove(route);
        self.index.hide(routes, route);
        Some(route)
    }

    /// How many of the queue can be served.
    pub fn servable(&self, round: &Round<'_>) -> usize {
        round.queue.len().min(self.free.len())
    }

    /// Gives each of `waiters` in turn its nearest free route.
    pub fn serve(
        &mut self,
        round: &Round<'_>,
        waiters: impl Iterator<Item = usize>,
        grants: &mut Grants,
    ) {
        let first = grants.list.len();
        grants.extend(waiters.map_while(|waiter| {
            let route = self.take_nearest(round.routes, round.queue[waiter].position)?;
            Some(Grant::new(waiter, route, 0))
        }));
        choose_nodes(round, &mut grants.list[first..], 1);
    }
}

impl ClaimStrategy for Indexed {
    fn promise(&self) -> Promise {
        Promise::Exact
    }

    fn load(&mut self, routes: &Routes, free: &[bool], workers: &Workers) {
        // The old index goes first, so that two are never in memory together.
        *self = Self::default();
        self.index = Index::new(routes, free, workers);
        self.free = FreeSet::new(free);
    }

    fn release(&mut self, routes: &Routes, route: usize) {
        self.free.insert(route);
        self.index.show(routes, route);
        self.seeker.forget();
    }

    fn claim(&mut self, round: &Round<'_>, grants: &mut Grants) {
        self.serve(round, 0..self.servable(round), grants);
    }
}
