//! `indexed`: each waiter in turn asks a spatial index, or a plain list while few routes are free.
//!
//! Changing the index costs more than searching it, so it is changed as seldom as can be. A taken
//! route stays shown, and searches skip it, until one of them has had to skip too many. Only a round
//! that takes most of the free routes hides each at once. While the list is in use, the index is left
//! alone.

use std::ops::Range;

use glam::Vec3;

use super::free_list::FreeList;
use super::index::{CachedSearch, Index};
use super::nodes::choose_nodes;
use super::route_set::RouteSet;
use super::strategy::{ClaimStrategy, Grant, Grants, Promise, Round};
use crate::model::{Routes, Workers};

/// A search that skips more nodes than this hides their routes.
const MAX_SKIPPED: usize = 8;
/// Routes are hidden about this many at a time, so that the cache misses overlap.
const HIDDEN_TOGETHER: usize = 16;
/// The list may have this many entries on any map, and one more for each `NODES_PER_ENTRY` of the
/// map, up to `MAX_LISTED`: a larger index is further out of the cache.
const MIN_LISTED: usize = 256;
const MAX_LISTED: usize = 4096;
const NODES_PER_ENTRY: usize = 512;

#[derive(Default)]
pub(super) struct Indexed {
    pub index: Index,
    pub free: RouteSet,
    /// What the index shows, once `to_hide` is hidden.
    shown: RouteSet,
    to_hide: Vec<u32>,
    /// The routes released since the last round, which are not yet listed or shown.
    released: Vec<u32>,
    search: CachedSearch,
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
        let Self { index, shown, released, list, .. } = self;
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
            released.retain(|&route| shown.insert(route as usize));
            index.show(round.routes, released);
            self.search.invalidate();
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
            false => self.search_index(round.routes, from),
        }?;
        self.take(round.routes, route);
        Some(route)
    }

    #[inline(always)]
    pub fn take(&mut self, routes: &Routes, route: usize) {
        self.free.remove(route);
        self.entries -= FreeList::entries(routes, route);
    }

    #[inline(always)]
    fn search_index(&mut self, routes: &Routes, from: Vec3) -> Option<usize> {
        let Self { index, free, shown, to_hide, search, .. } = self;
        let mut skipped = 0;
        let route = search.nearest(index, from, &mut |route| {
            let is_free = free.contains(route);
            skipped += usize::from(!is_free);
            if skipped > MAX_SKIPPED && !is_free && shown.remove(route) {
                to_hide.push(route as u32);
            }
            is_free
        });
        if let Some(route) = route.filter(|_| self.is_eager) {
            self.shown.remove(route);
            self.to_hide.push(route as u32);
        }
        if self.to_hide.len() >= HIDDEN_TOGETHER {
            self.end(routes);
        }
        route
    }

    /// Must follow a tick's last [`Self::take_nearest`].
    #[inline]
    pub fn end(&mut self, routes: &Routes) {
        self.index.hide(routes, &self.to_hide);
        self.to_hide.clear();
    }

    /// Hides every taken route, for searches that cannot do so themselves.
    pub fn hide_all_taken(&mut self, routes: &Routes, threads: usize) {
        self.to_hide.extend(self.shown.without(&self.free).map(|route| route as u32));
        self.index.hide_on(threads, routes, &self.to_hide);
        self.to_hide.drain(..).for_each(|route| _ = self.shown.remove(route as usize));
    }

    /// Gives each of `waiters` in turn its nearest free route, but leaves the node to `choose_nodes`.
    pub fn serve(&mut self, round: &Round<'_>, waiters: Range<usize>, grants: &mut Grants) {
        for start in waiters.clone().step_by(Index::GROUP) {
            if !self.is_listing {
                self.index.warm(&round.queue[start..waiters.end]);
            }
            for waiter in start..waiters.end.min(start + Index::GROUP) {
                if let Some(route) = self.take_nearest(round, round.queue[waiter].position) {
                    grants.push(Grant::new(waiter, route, 0));
                }
            }
        }
        self.end(round.routes);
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
        self.free = RouteSet::new(free);
        self.shown = self.free.clone();
        self.entries = self.free.iter().map(|route| FreeList::entries(routes, route)).sum();
        self.max_entries = MAX_LISTED.min(MIN_LISTED + routes.all_nodes().len() / NODES_PER_ENTRY);
        self.list = FreeList::with_capacity(self.max_entries);
        self.to_hide.reserve(routes.len());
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
