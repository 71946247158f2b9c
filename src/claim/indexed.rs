//! `indexed`: each waiter in turn asks a spatial index, or a plain list while few routes are free.
//!
//! While the list is in use, the index is left alone.

use std::ops::Range;

use glam::Vec3;

use super::free_list::FreeList;
use super::index::Index;
use super::lazy_index::LazyIndex;
use super::nodes::choose_nodes;
use super::route_set::RouteSet;
use super::{ClaimStrategy, Grant, Grants, Promise, Round};
use crate::model::{Routes, Workers};

/// The list may have this many entries on any map, and one more for each `NODES_PER_ENTRY` of the
/// map, up to `MAX_LISTED`: a larger index is further out of the cache.
const MIN_LISTED: usize = 256;
const MAX_LISTED: usize = 4096;
const NODES_PER_ENTRY: usize = 512;

#[derive(Default)]
pub(super) struct Indexed {
    pub index: LazyIndex,
    pub free: RouteSet,
    /// The routes released since the last round, which are not yet listed or shown.
    released: Vec<u32>,
    list: FreeList,
    pub is_listing: bool,
    /// Whether this round takes so many of the free routes that each is hidden at once.
    pub is_eager: bool,
    /// How many entries the free routes would take in the list, and how many it may have.
    entries: usize,
    max_entries: usize,
}

impl Indexed {
    /// Chooses between the list and the index, and adds the released routes to that. Returns how
    /// many waiters can be served.
    pub fn begin(&mut self, round: &Round<'_>) -> usize {
        let Self { index, released, list, .. } = self;
        if self.is_listing && self.entries > self.max_entries {
            list.drain(|route| released.push(route as u32));
            self.is_listing = false;
        }
        if self.is_listing {
            released.iter().for_each(|&route| round.routes.prefetch_nodes(route as usize, 1));
            released.iter().for_each(|&route| list.push(round.routes, route as usize));
        } else if self.entries <= self.max_entries / 2 {
            self.free.iter().for_each(|route| list.push(round.routes, route));
            self.is_listing = true;
        } else {
            index.show(round.routes, released);
        }
        released.clear();
        self.is_eager = round.queue.len() > self.free.len() / 2;
        round.queue.len().min(self.free.len())
    }

    /// Takes the free route nearest to `from`.
    #[inline(always)]
    pub fn take_nearest(&mut self, round: &Round<'_>, from: Vec3) -> Option<usize> {
        let route = match self.is_listing {
            true => self.list.take_nearest(round.workers.level(), round.routes, from),
            false => self.index.nearest(round.routes, from, &self.free, self.is_eager),
        }?;
        self.take(round.routes, route);
        Some(route)
    }

    #[inline(always)]
    pub fn take(&mut self, routes: &Routes, route: usize) {
        self.free.remove(route);
        self.entries -= FreeList::entries(routes, route);
    }

    /// Gives each of `waiters` in turn its nearest free route, but leaves the node to `choose_nodes`.
    pub fn serve(&mut self, round: &Round<'_>, waiters: Range<usize>, grants: &mut Grants) {
        for start in waiters.clone().step_by(Index::GROUP) {
            if !self.is_listing {
                self.index.tree.warm(&round.queue[start..waiters.end]);
            }
            for waiter in start..waiters.end.min(start + Index::GROUP) {
                if let Some(route) = self.take_nearest(round, round.queue[waiter].position) {
                    grants.push(Grant::new(waiter, route, 0));
                }
            }
        }
        self.index.flush(round.routes);
    }
}

impl ClaimStrategy for Indexed {
    fn promise(&self) -> Promise {
        Promise::Exact
    }

    fn load(&mut self, routes: &Routes, free: &[bool], workers: &Workers) {
        // Drop the old index first, so that two are never in memory together.
        *self = Self::default();
        self.index = LazyIndex::new(routes, free, workers);
        self.free = RouteSet::new(free);
        self.entries = self.free.iter().map(|route| FreeList::entries(routes, route)).sum();
        self.max_entries = MAX_LISTED.min(MIN_LISTED + routes.all_nodes().len() / NODES_PER_ENTRY);
        self.list = FreeList::with_capacity(self.max_entries);
        self.released.reserve(routes.len() + self.max_entries);
    }

    fn release(&mut self, routes: &Routes, route: usize) {
        if self.free.insert(route) {
            self.entries += FreeList::entries(routes, route);
            self.released.push(route as u32);
        }
    }

    fn claim(&mut self, round: &Round<'_>, grants: &mut Grants) {
        let (first, servable) = (grants.list.len(), self.begin(round));
        self.serve(round, 0..servable, grants);
        choose_nodes(round, &mut grants.list[first..], 1);
    }
}
