//! Who holds each route.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::audit::shadow::ShadowWorld;
use crate::model::{EntityId, Features};

/// Sorts holders from the first to be preempted: lowest priority, latest grant, highest id.
pub(super) type Rank = (i32, Reverse<u32>, Reverse<EntityId>);

pub(super) fn rank(shadow: &ShadowWorld, holder: EntityId) -> Rank {
    (shadow.rules(holder).1.priority, Reverse(shadow.agent(holder).granted), Reverse(holder))
}

#[derive(Default)]
pub(super) struct Holders {
    /// By route: how many, and the exclusive or of their ids, which for one holder is its id.
    counts: Vec<(u32, u32)>,
    /// By route and rank. Empty without claim rules.
    ranked: BTreeSet<(u32, Rank)>,
    pub free_routes: usize,
}

impl Holders {
    pub fn new(routes: usize) -> Self {
        Self { counts: vec![(0, 0); routes], ranked: BTreeSet::new(), free_routes: routes }
    }

    #[inline]
    pub fn is_free(&self, shadow: &ShadowWorld, route: u32) -> bool {
        self.count(route) < shadow.map().routes.capacity(route as usize)
    }

    #[inline]
    pub fn count(&self, route: u32) -> u32 {
        self.counts[route as usize].0
    }

    /// A route's holder, if it has just one.
    pub fn only(&self, route: u32) -> Option<EntityId> {
        let (count, id) = self.counts[route as usize];
        (count == 1).then_some(EntityId(id))
    }

    /// A route's holders, from the first to be preempted.
    pub fn ranked(&self, route: u32) -> impl Iterator<Item = Rank> {
        let first = (i32::MIN, Reverse(u32::MAX), Reverse(EntityId(u32::MAX)));
        let from_there = self.ranked.range((route, first)..);
        from_there.take_while(move |(held, _)| *held == route).map(|&(_, rank)| rank)
    }

    /// Adds or removes a holder.
    pub fn set(&mut self, shadow: &ShadowWorld, route: u32, holder: EntityId, holds: bool) {
        self.free_routes -= usize::from(self.is_free(shadow, route));
        let (count, ids) = &mut self.counts[route as usize];
        (*count, *ids) = (if holds { *count + 1 } else { *count - 1 }, *ids ^ holder.0);
        self.free_routes += usize::from(self.is_free(shadow, route));
        if shadow.scenario.features != Features::NONE {
            let key = (route, rank(shadow, holder));
            _ = if holds { self.ranked.insert(key) } else { self.ranked.remove(&key) };
        }
    }
}
