//! An index that hides a taken route only once that pays.
//!
//! Changing the index costs more than searching it. So a taken route stays shown, and searches skip
//! it, until one of them has had to skip too many.

use glam::Vec3;

use super::index::{CachedSearch, Index};
use super::route_set::RouteSet;
use crate::model::{Routes, Workers};

/// A search that skips more nodes than this hides their routes.
const MAX_SKIPPED: usize = 8;
/// Routes are hidden about this many at a time, so that the cache misses overlap.
const HIDDEN_TOGETHER: usize = 16;

#[derive(Default)]
pub(super) struct LazyIndex {
    pub tree: Index,
    /// What the tree shows, once `to_hide` is hidden.
    shown: RouteSet,
    to_hide: Vec<u32>,
    search: CachedSearch,
}

impl LazyIndex {
    pub fn new(routes: &Routes, free: &[bool], workers: &Workers) -> Self {
        let (tree, shown) = (Index::new(routes, free, workers), RouteSet::new(free));
        let to_hide = Vec::with_capacity(routes.len());
        Self { tree, shown, to_hide, search: CachedSearch::new(routes.all_nodes().len()) }
    }

    /// Takes the routes that have become free. It must come before the next search.
    #[inline]
    pub fn show(&mut self, routes: &Routes, released: &mut Vec<u32>) {
        self.flush(routes);
        released.retain(|&route| self.shown.insert(route as usize));
        self.tree.show(routes, released);
        self.search.invalidate();
        released.clear();
    }

    /// The nearest of `free`. With `hides`, it is about to be taken, and is hidden at once.
    #[inline(always)]
    pub fn nearest(
        &mut self,
        routes: &Routes,
        from: Vec3,
        free: &RouteSet,
        hides: bool,
    ) -> Option<usize> {
        let Self { tree, shown, to_hide, search } = self;
        let mut skipped = 0;
        let route = search.nearest(tree, from, &mut |route| {
            let is_free = free.contains(route);
            skipped += usize::from(!is_free);
            if skipped > MAX_SKIPPED && !is_free && shown.remove(route) {
                to_hide.push(route as u32);
            }
            is_free
        });
        if let Some(route) = route.filter(|_| hides) {
            shown.remove(route);
            to_hide.push(route as u32);
        }
        if to_hide.len() >= HIDDEN_TOGETHER {
            self.flush(routes);
        }
        route
    }

    #[inline]
    pub fn flush(&mut self, routes: &Routes) {
        self.tree.hide(routes, &self.to_hide);
        self.to_hide.clear();
    }

    /// Hides every taken route, for searches that cannot do so themselves.
    pub fn hide_all_but(&mut self, free: &RouteSet, routes: &Routes, threads: usize) {
        self.to_hide.extend(self.shown.without(free).map(|route| route as u32));
        self.tree.hide_on(threads, routes, &self.to_hide);
        self.to_hide.drain(..).for_each(|route| _ = self.shown.remove(route as usize));
    }
}
