//! The situations of a claim strategy.

use glam::Vec3;

use super::{FAR, Reached, U16};
use crate::claim::{Grant, Round, Waiter};
use crate::model::Routes;
use crate::results::Situation::*;

/// Ties are sought by brute force, and so only in rounds of up to this many waiter-node pairs.
const MAX_PAIRS: usize = 1 << 14;

impl Reached {
    pub fn on_load(&mut self, routes: &Routes, free: &[bool]) {
        if let Some(before) = self.free.replace(free.to_vec()) {
            self.note(LargerMap, free.len() > before.len());
            self.note(SmallerMap, free.len() < before.len());
            self.note(EmptyMap, free.is_empty());
        }
        self.free_count = free.iter().filter(|&&free| free).count();
        let widen = |[min, max]: [Vec3; 2], &node| [min.min(node), max.max(node)];
        self.bounds = routes.all_nodes().iter().fold([Vec3::MAX, Vec3::MIN], widen);
        self.released.clear();
    }

    pub fn on_resume(&mut self) {
        self.note(
            ResumeWithHolders,
            self.free.as_ref().is_some_and(|free| self.free_count < free.len()),
        );
    }

    pub fn on_release(&mut self, route: usize) {
        self.set_free(route, true);
        self.released.push(route);
    }

    pub fn on_round(&mut self, tick: u32, round: &Round<'_>, grants: &[Grant]) {
        self.grants += grants.len();
        self.note(NoFreeRoute, self.free_count == 0);
        self.note(TooFewRoutes, (1..round.queue.len()).contains(&self.free_count));
        self.note(LongQueue, round.queue.len() > U16 + 1);
        self.note(ManyGrantsInTick, grants.len() > U16 + 1);
        self.note(ManyGrants, self.grants > U16 + 1);
        let is_small = round.queue.len() * round.routes.all_nodes().len() <= MAX_PAIRS;
        self.released.sort_unstable();
        for grant in grants {
            let (waiter, route) = (&round.queue[grant.waiter as usize], grant.route as usize);
            let (at, nodes) = (waiter.position, round.routes.nodes(route));
            let node = nodes[grant.node as usize];
            self.note(Post, nodes.len() == 1);
            self.note(OnNode, at == node);
            self.note(Heights, at.z != node.z);
            self.note(RoundNumbers, at != node && [at, node].map(|it| it % 8.0) == [Vec3::ZERO; 2]);
            self.note(NegativePosition, at.min_element() < 0.0);
            self.note(FarPosition, at.abs().max_element() > FAR);
            self.note(OutsideMap, at.clamp(self.bounds[0], self.bounds[1]) != at);
            self.note(Regrant, self.released.binary_search(&route).is_ok());
            self.note(HighRoute, route > U16);
            self.note(HighNode, grant.node as usize > U16);
            self.note(HighAgent, waiter.agent.index() > U16);
            self.note(LongRun, waiter.since as usize > U16);
            self.note(LongWait, (tick - waiter.since) as usize > U16);
            self.set_free(route, false);
            if is_small {
                self.note_ties(round.routes, waiter, nodes, waiter.distance_squared(node));
            }
        }
        self.released.clear();
    }

    /// `nodes` are those of the route granted, and `least` is the squared distance to it.
    fn note_ties(&mut self, routes: &Routes, waiter: &Waiter, nodes: &[Vec3], least: f32) {
        let ties = |nodes: &[Vec3]| {
            nodes.iter().filter(|&&node| waiter.distance_squared(node) == least).count()
        };
        self.note(NodeTie, ties(nodes) > 1);
        let mut others = routes.iter().zip(self.free.iter().flatten());
        let tied = !self.situations.contains(RouteTie)
            && others.any(|(nodes, &free)| free && ties(nodes) > 0);
        drop(others);
        self.note(RouteTie, tied);
    }

    fn set_free(&mut self, route: usize, free: bool) {
        // A faulty strategy may grant a route twice.
        if let Some(all) = self.free.as_mut().filter(|all| all[route] != free) {
            all[route] = free;
            self.free_count = if free { self.free_count + 1 } else { self.free_count - 1 };
        }
    }
}
