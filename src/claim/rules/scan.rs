//! `scan` under the claim rules: each waiter looks at every route. This is their specification.

use std::cmp::Reverse;

use crate::claim::{ClaimStrategy, Grant, Grants, Holder, Release, Round};
use crate::model::{Promise, Routes, Workers};

#[derive(Default)]
pub(in crate::claim) struct ScanRules {
    /// By route.
    holders: Vec<Vec<Holder>>,
}

impl ClaimStrategy for ScanRules {
    fn promise(&self) -> Promise {
        Promise::Exact
    }

    fn load(&mut self, routes: &Routes, _: &[bool], _: &Workers) {
        self.holders = vec![Vec::new(); routes.len()];
    }

    fn on_held(&mut self, _: &Routes, holder: &Holder) {
        self.holders[holder.route].push(*holder);
    }

    fn release(&mut self, _: &Routes, _: usize) {}

    fn on_release(&mut self, _: &Routes, release: &Release) {
        self.holders[release.route].retain(|holder| holder.agent != release.agent);
    }

    fn claim(&mut self, round: &Round<'_>, grants: &mut Grants) {
        for (turn, waiter) in round.queue.iter().enumerate() {
            let (rules, holders) = (round.rules(waiter), &self.holders);
            let nearest = |is_wanted: &dyn Fn(usize) -> bool| {
                let wanted = (0..round.routes.len()).filter(|&route| is_wanted(route));
                let open = wanted.filter_map(|route| {
                    let (distance, node) = round.nearest_node(waiter, route)?;
                    Some((distance.to_bits(), route, node))
                });
                open.min()
            };
            let is_free =
                |route: usize| holders[route].len() < round.routes.capacity(route) as usize;
            let has_lower =
                |route: usize| holders[route].iter().any(|it| it.priority < rules.priority);

            if let Some((_, route, node)) = nearest(&is_free) {
                self.holders[route].push(round.holder(waiter, route));
                grants.push(Grant::new(turn, route, node));
            } else if rules.preempts
                && let Some((_, route, node)) = nearest(&has_lower)
            {
                let holders = self.holders[route].iter_mut();
                let victim = holders.min_by_key(|it| (it.priority, Reverse((it.since, it.agent))));
                let victim = victim.expect("it has a holder");
                grants.push(Grant::new(turn, route, node).preempting(victim.agent));
                *victim = round.holder(waiter, route);
            }
        }
    }
}
