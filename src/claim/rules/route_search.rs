//! An index of just the routes that some agents could want.

use super::seats::Seats;
use crate::claim::lazy_index::LazyIndex;
use crate::claim::route_set::RouteSet;
use crate::claim::{Index, Waiter};
use crate::model::{AgentRules, Routes, Tags, Workers};

/// What is searched for: a route that has these tags and is free, or has a holder below a priority.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Wanted {
    pub needs: Tags,
    pub below: Option<i32>,
}

/// It numbers its routes anew, in the same order.
pub(super) struct RouteSearch {
    wanted: Wanted,
    routes: Routes,
    /// Each one's number on the map.
    pub numbers: Vec<u32>,
    available: RouteSet,
    /// Those that have become available, and that the index has yet to be told of.
    returned: Vec<u32>,
    index: LazyIndex,
}

impl RouteSearch {
    /// Among the routes of one `region`, for a map on which nothing is held.
    pub fn new(wanted: Wanted, all: &Routes, region: &[u32], workers: &Workers) -> Self {
        let has_tags = |&route: &u32| all.tags(route as usize).contains(wanted.needs);
        let numbers = Vec::from_iter(region.iter().copied().filter(has_tags));
        let nodes = numbers.iter().map(|&route| all.nodes(route as usize));
        let mut routes = Routes::with_capacity(numbers.len(), nodes.clone().map(<[_]>::len).sum());
        nodes.for_each(|nodes| routes.push(nodes.iter().copied()));
        let available = vec![wanted.below.is_none(); numbers.len()];
        let index = LazyIndex::new(&routes, &available, workers);
        let (available, returned) = (RouteSet::new(&available), Vec::new());
        Self { wanted, routes, numbers, available, returned, index }
    }

    /// Call it when the holders of `route`, which is `own` here, have changed.
    #[inline]
    pub fn update(&mut self, seats: &Seats, route: usize, own: u32) {
        let is_available = match self.wanted.below {
            None => seats.is_free(route),
            Some(below) => seats.victim(route).is_some_and(|(_, priority)| priority < below),
        };
        if !is_available {
            self.available.remove(own as usize);
        } else if self.available.insert(own as usize) {
            self.returned.push(own);
            // It may be long until the next search.
            if self.returned.len() > self.numbers.len() {
                self.index.show(&self.routes, &mut self.returned);
            }
        }
    }

    pub fn tree(&self) -> &Index {
        &self.index.tree
    }

    /// The nearest available route within a waiter's radius, by its number on the map, and its node.
    #[inline]
    pub fn nearest(&mut self, waiter: &Waiter, rules: &AgentRules) -> Option<(usize, usize)> {
        if self.available.len() == 0 {
            return None;
        } else if !self.returned.is_empty() {
            self.index.show(&self.routes, &mut self.returned);
        }
        let own = self.index.nearest(&self.routes, waiter.position, &self.available, false)?;
        let route = self.numbers[own] as usize;
        let (distance, node) = waiter.nearest_of(self.routes.nodes(own));
        rules.reaches(distance).then_some((route, node))
    }
}
