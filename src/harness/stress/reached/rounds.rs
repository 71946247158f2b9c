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
        let seats =
            (0..free.len()).map(|route| i64::from(routes.capacity(route)) * i64::from(free[route]));
        if let Some(before) = self.seats.replace(seats.collect()) {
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
        self.has_resumed = true;
        self.note(
            ResumeWithHolders,
            self.seats.as_ref().is_some_and(|seats| self.free_count < seats.len()),
        );
    }

    pub fn on_release(&mut self, route: usize) {
        self.add_seats(route, 1);
        self.released.push(route);
    }

    pub fn on_round(&mut self, tick: u32, round: &Round<'_>, grants: &[Grant]) {
        self.grants += grants.len();
        self.note(NoFreeRoute, self.free_count == 0);
        self.note(TooFewRoutes, (1..round.queue.len()).contains(&self.free_count));
        self.note(LongQueue, round.queue.len() > U16 + 1);
        self.note(ManyGrantsInTick, grants.len() > U16 + 1);
        self.note(ManyGrants, self.grants > U16 + 1);
        self.note(NothingOpen, grants.last().is_some_and(|it| it.waiter as usize >= grants.len()));
        self.note(WaiterMoved, !round.moved.is_empty());
        let is_cut_off = |route| round.routes.region(route) != round.region(&round.queue[0]);
        self.note(WalledOff, round.grid.is_some() && (0..round.routes.len()).any(is_cut_off));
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
            self.note_rules(round, grant, waiter.distance_squared(node));
            self.add_seats(route, -i64::from(grant.victim().is_none()));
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
        let mut others = routes.iter().zip(self.seats.iter().flatten());
        let tied = !self.situations.contains(RouteTie)
            && others.any(|(nodes, &seats)| seats > 0 && ties(nodes) > 0);
        drop(others);
        self.note(RouteTie, tied);
    }

    fn note_rules(&mut self, round: &Round<'_>, grant: &Grant, distance_squared: f32) {
        let (turn, route) = (grant.waiter as usize, grant.route as usize);
        let (waiter, capacity) = (&round.queue[turn], round.routes.capacity(route));
        let rules = round.rules(waiter);
        let is_held = self.seats.as_ref().is_some_and(|seats| seats[route] < capacity.into());
        self.note(SharedRoute, capacity > 1 && is_held);
        self.note(SeveralNeeds, rules.needs.bits().count_ones() > 1);
        self.note(HighTag, rules.needs.bits() >> 63 == 1);
        self.note(RadiusEdge, !rules.reaches(distance_squared * 1.0001));
        self.note(Overtaking, round.queue.get(turn + 1).is_some_and(|it| it.since < waiter.since));
        self.note(Preemption, grant.victim().is_some());
        self.note(ChoiceOfVictim, grant.victim().is_some() && capacity > 1);
    }

    fn add_seats(&mut self, route: usize, change: i64) {
        if let Some(seats) = self.seats.as_mut().map(|all| &mut all[route]) {
            self.free_count =
                self.free_count + usize::from(*seats + change > 0) - usize::from(*seats > 0);
            *seats += change;
        }
    }
}
