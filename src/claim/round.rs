//! What a claim strategy is given in a tick.

use std::cmp::Reverse;

use glam::Vec3;

use super::strategy::Holder;
use crate::model::{AgentRules, EntityId, Grid, QueuePlace, Routes, Workers};

/// A strategy's input for one tick.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Round<'a> {
    /// The routes last given to [`ClaimStrategy::load`](crate::ClaimStrategy::load).
    pub routes: &'a Routes,
    /// All waiting agents: highest priority first, then longest wait, then by id.
    pub queue: &'a [Waiter],
    /// The threads to use.
    pub workers: &'a Workers,
    /// The tick that is being run.
    pub tick: u32,
    pub(crate) agent_rules: &'a [AgentRules],
    /// Those who waited in the last round, and have been teleported since.
    pub(crate) moved: &'a [Waiter],
    /// Only if the walls cut some agents off from some routes.
    pub(crate) grid: Option<&'a Grid>,
}

impl<'a> Round<'a> {
    /// Tick 0 of a scenario with no claim rules.
    pub(crate) fn plain(routes: &'a Routes, queue: &'a [Waiter], workers: &'a Workers) -> Self {
        let agent_rules = &[AgentRules::PLAIN];
        Self { routes, queue, workers, tick: 0, agent_rules, moved: &[], grid: None }
    }

    /// What a waiter may claim, and its priority.
    #[inline]
    pub fn rules(&self, waiter: &Waiter) -> &'a AgentRules {
        &self.agent_rules[waiter.rules as usize]
    }

    /// A number for the part of the map in which a waiter stands. It can walk only to the routes of the
    /// same [region](Routes::region). It is always 0 unless the scenario uses
    /// [`Features::WALLS`](crate::Features::WALLS).
    #[inline]
    pub fn region(&self, waiter: &Waiter) -> u32 {
        self.grid.map_or(0, |grid| grid.region_of(waiter.position))
    }

    /// The squared distance to a route's nearest node, and that node, if the route is open to the
    /// waiter: it has the tags that the waiter needs, is in its region, and that node is within its
    /// search radius.
    #[inline(always)]
    pub fn nearest_node(&self, waiter: &Waiter, route: usize) -> Option<(f32, usize)> {
        let rules = self.rules(waiter);
        if !self.routes.tags(route).contains(rules.needs)
            || self.grid.is_some() && self.routes.region(route) != self.region(waiter)
        {
            return None;
        }
        Some(waiter.nearest_of(self.routes.nodes(route))).filter(|&(it, _)| rules.reaches(it))
    }

    /// What a waiter becomes if it is granted `route` in this round.
    pub fn holder(&self, waiter: &Waiter, route: usize) -> Holder {
        let priority = self.rules(waiter).priority;
        Holder { agent: waiter.agent, route, since: self.tick, priority }
    }

    /// The indexes in the queue of those who have joined it, or been teleported, since the last round.
    /// It takes no time for the others. They are in no order.
    pub fn newcomers(&self) -> impl Iterator<Item = usize> {
        let mut start = 0;
        let joined = std::iter::from_fn(move || {
            let rest = &self.queue[start..];
            let priority = self.rules(rest.first()?).priority;
            let equals = &rest[..rest.partition_point(|it| self.rules(it).priority == priority)];
            let first = start + equals.partition_point(|it| it.since < self.tick);
            start += equals.len();
            Some(first..start)
        });
        joined.flatten().chain(self.moved.iter().filter_map(|waiter| self.turn_of(waiter)))
    }

    /// The index in the queue of a waiter of an earlier round, if that wait still goes on.
    #[inline]
    pub fn turn_of(&self, waiter: &Waiter) -> Option<usize> {
        let place = waiter.place(self.agent_rules);
        self.queue.binary_search_by_key(&place, |it| it.place(self.agent_rules)).ok()
    }
}

/// An agent in the queue.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Waiter {
    /// Who waits.
    pub agent: EntityId,
    /// The tick in which it joined the queue.
    pub since: u32,
    /// Where it stands, in the same space as the routes' nodes.
    pub position: Vec3,
    /// An index into the scenario's agent rules.
    pub(crate) rules: u32,
}

impl Waiter {
    #[inline]
    pub(crate) fn place(&self, rules: &[AgentRules]) -> QueuePlace {
        (Reverse(rules[self.rules as usize].priority), self.since, self.agent)
    }

    /// The squared distance to the nearest of a route's nodes, and its index.
    #[inline(always)]
    pub(crate) fn nearest_of(&self, nodes: &[Vec3]) -> (f32, usize) {
        // A plain loop: `min_by_key` is not inlined into a plug-in's crate.
        let mut nearest = (self.distance_squared(nodes[0]), 0);
        for (node, &at) in (1..).zip(&nodes[1..]) {
            let distance = self.distance_squared(at);
            if distance < nearest.0 {
                nearest = (distance, node);
            }
        }
        nearest
    }

    /// The squared distance by which "nearest" is defined, rounding included.
    #[inline]
    pub fn distance_squared(&self, node: Vec3) -> f32 {
        let d = node - self.position;
        (d.x * d.x + d.y * d.y) + d.z * d.z
    }
}
