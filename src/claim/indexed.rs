//! `indexed`: each waiter in turn asks a spatial index that shows only the free routes.

use std::ops::Range;

use glam::Vec3;

use super::free_set::FreeSet;
use super::index::{CachedSearch, Index};
use super::nodes::choose_nodes;
use super::strategy::{ClaimStrategy, Grant, Grants, Promise, Round};
use crate::model::{Routes, Workers};

/// Taken routes are hidden this many at a time. Until then, searches skip them.
const HIDDEN_TOGETHER: usize = 16;

#[derive(Default)]
pub(super) struct Indexed {
    pub index: Index,
    pub free: FreeSet,
    search: CachedSearch,
    /// Routes that are taken but still shown. Empty between ticks.
    to_hide: Vec<usize>,
}

impl Indexed {
    /// Takes the free route nearest to `from`.
    #[inline(always)]
    pub fn take_nearest(&mut self, routes: &Routes, from: Vec3) -> Option<usize> {
        let route =
            self.search.nearest(&self.index, from, &mut |route| self.free.contains(route))?;
        self.free.remove(route);
        self.index.warm_route(routes, route);
        self.to_hide.push(route);
        if self.to_hide.len() == HIDDEN_TOGETHER {
            self.hide_taken(routes);
        }
        Some(route)
    }

    /// Must follow a tick's last [`Self::take_nearest`].
    #[inline]
    pub fn hide_taken(&mut self, routes: &Routes) {
        if !self.to_hide.is_empty() {
            self.index.hide(routes, self.to_hide.drain(..));
        }
    }

    /// How many waiters can be served.
    pub fn servable(&self, round: &Round<'_>) -> usize {
        round.queue.len().min(self.free.len())
    }

    /// Gives each of `waiters` in turn its nearest free route, but leaves the node to `choose_nodes`.
    pub fn serve(&mut self, round: &Round<'_>, waiters: Range<usize>, grants: &mut Grants) {
        for start in waiters.clone().step_by(Index::GROUP) {
            self.index.warm(&round.queue[start..waiters.end]);
            for waiter in start..waiters.end.min(start + Index::GROUP) {
                if let Some(route) = self.take_nearest(round.routes, round.queue[waiter].position) {
                    grants.push(Grant::new(waiter, route, 0));
                }
            }
        }
        self.hide_taken(round.routes);
    }
}

impl ClaimStrategy for Indexed {
    fn promise(&self) -> Promise {
        Promise::Exact
    }

    fn load(&mut self, routes: &Routes, free: &[bool], workers: &Workers) {
        // Drop the old index first, so that two are never in memory together.
        *self = Self::default();
        self.index = Index::new(routes, free, workers);
        self.free = FreeSet::new(free);
        self.to_hide.reserve(HIDDEN_TOGETHER);
    }

    fn release(&mut self, routes: &Routes, route: usize) {
        self.free.insert(route);
        self.index.show(routes, route);
        self.search.invalidate();
    }

    fn claim(&mut self, round: &Round<'_>, grants: &mut Grants) {
        let first = grants.list.len();
        self.serve(round, 0..self.servable(round), grants);
        choose_nodes(round, &mut grants.list[first..], 1);
    }
}
