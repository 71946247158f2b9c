//! Planted faults in the claim rules: `scan`, given a slightly wrong view of one of them.

use super::scan::ScanRules;
use crate::claim::{ClaimStrategy, Grant, Grants, Holder, Release, Round};
use crate::model::{AgentRules, Features, Promise, RouteRules, Routes, Tags, Workers};

#[derive(Clone, Copy, PartialEq)]
pub(in crate::claim) enum Distortion {
    /// A shared route takes one too many.
    Capacity,
    /// Only the first of an agent's needs counts.
    Tags,
    /// The edge of the search radius does not count.
    Radius,
    /// The queue goes by the wait alone.
    Priority,
    /// Every agent preempts.
    Preempt,
    /// Of equal holders, the one with the earliest grant loses its route.
    Victim,
    /// A route on the far side of a wall will do.
    Walls,
}

pub(in crate::claim) struct Distorted {
    distortion: Distortion,
    scan: ScanRules,
    rules: Vec<AgentRules>,
    routes: Routes,
}

impl Distorted {
    pub fn new(distortion: Distortion) -> Self {
        let (scan, rules) = Default::default();
        Self { distortion, scan, rules, routes: Routes::with_capacity(0, 0) }
    }

    fn tick(&self, tick: u32) -> u32 {
        if self.distortion == Distortion::Victim { !tick } else { tick }
    }
}

impl ClaimStrategy for Distorted {
    fn promise(&self) -> Promise {
        Promise::Exact
    }

    fn supports(&self) -> Features {
        Features::CLAIM_RULES | Features::WALLS
    }

    fn configure(&mut self, _: Features, rules: &[AgentRules]) {
        self.rules = rules.into();
        for AgentRules { needs: Tags(needs), search_radius, preempts, .. } in &mut self.rules {
            match self.distortion {
                Distortion::Tags => *needs &= needs.wrapping_neg(),
                Distortion::Radius => *search_radius *= 0.9999,
                Distortion::Preempt => *preempts = true,
                _ => {}
            }
        }
    }

    fn load(&mut self, routes: &Routes, free: &[bool], workers: &Workers) {
        self.routes = Routes::with_capacity(routes.len(), 0);
        for (route, nodes) in routes.iter().enumerate() {
            let rules = routes.rules(route);
            let extra = self.distortion == Distortion::Capacity && rules.capacity > 1;
            let capacity = rules.capacity + u32::from(extra);
            self.routes.push(nodes.iter().copied());
            self.routes.set_rules(route, RouteRules { capacity, ..rules });
        }
        if self.distortion != Distortion::Walls {
            self.routes.set_regions((0..routes.len()).map(|route| routes.region(route)).collect());
        }
        self.scan.load(routes, free, workers);
    }

    fn on_held(&mut self, routes: &Routes, holder: &Holder) {
        self.scan.on_held(routes, &Holder { since: self.tick(holder.since), ..*holder });
    }

    fn release(&mut self, _: &Routes, _: usize) {}

    fn on_release(&mut self, routes: &Routes, release: &Release) {
        self.scan.on_release(routes, release);
    }

    fn claim(&mut self, round: &Round<'_>, grants: &mut Grants) {
        let mut queue = round.queue.to_vec();
        // Out of order, an agent could preempt a grant of this same round, which is another fault.
        if self.distortion == Distortion::Priority && !self.rules.iter().any(|it| it.preempts) {
            queue.sort_by_key(|waiter| (waiter.since, waiter.agent));
        }
        let (routes, agent_rules, tick) = (&self.routes, &self.rules[..], self.tick(round.tick));
        let grid = round.grid.filter(|_| self.distortion != Distortion::Walls);
        self.scan
            .claim(&Round { routes, queue: &queue, agent_rules, tick, grid, ..*round }, grants);
        for Grant { waiter, .. } in &mut grants.list {
            *waiter = round.turn_of(&queue[*waiter as usize]).expect("it is in the queue") as u32;
        }
    }
}
