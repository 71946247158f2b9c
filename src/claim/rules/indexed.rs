//! `indexed` under the claim rules.
//!
//! Each set of needs has an index of its own in each region, so a search meets only open routes. A round
//! tries only the newcomers, and the parked waiters near a route that has been released: nothing has
//! changed for the others. Nor can they preempt, since a lower holder only ever gets a route that
//! they have had the chance of.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::fast::FixedState;
use indexmap::{IndexMap, IndexSet};
use prefetch_index::prefetch_index;

use super::parked::Parked;
use super::route_search::{RouteSearch, Wanted};
use super::seats::Seats;
use crate::claim::{ClaimStrategy, Grant, Grants, Holder, Index, Release, Round, Waiter};
use crate::model::{AgentRules, EntityId, Features, Promise, Routes, Workers};

#[derive(Default)]
pub(in crate::claim) struct IndexedRules {
    rules: Vec<AgentRules>,
    wanted: IndexSet<Wanted>,
    /// For each of `rules`, the index in `wanted` of its search for a free route, and for a victim.
    searches_of: Vec<(usize, Option<usize>)>,
    /// Those that have a route.
    regions: IndexSet<u32, FixedState>,
    /// One for each of `wanted` in each of `regions`, and then in a region that has no route.
    searches: Vec<RouteSearch>,
    /// Route `r` is in the searches `memberships[starts[r]..starts[r + 1]]`, each with its number there.
    memberships: Vec<(u32, u32)>,
    starts: Vec<usize>,
    seats: Seats,
    parked: Parked,
    /// Whether every waiter of the last round that was not served is parked.
    knows_queue: bool,
    /// Each route that has been released since the last round, and by whom.
    released: Vec<(usize, EntityId)>,
    woken: Vec<usize>,
    /// Those to try in this round: the indexes in the queue of the newcomers, and a copy of each.
    turns: Vec<usize>,
    newcomers: Vec<Waiter>,
    /// And for each cell that is awake, the index of its next waiter, and the cell.
    due: BinaryHeap<Reverse<(usize, usize)>>,
}

impl IndexedRules {
    fn on_changed(&mut self, route: usize) {
        for &(search, own) in &self.memberships[self.starts[route]..self.starts[route + 1]] {
            self.searches[search as usize].update(&self.seats, route, own);
        }
    }

    fn begin(&mut self, round: &Round<'_>) {
        let is_stale = self.parked.size() > 4 * round.queue.len() + 1024;
        self.turns.clear();
        if !std::mem::replace(&mut self.knows_queue, true) || is_stale {
            self.parked.clear();
            self.turns.extend(0..round.queue.len());
        } else {
            self.turns.extend(round.newcomers());
            self.turns.sort_unstable();
        }
        self.newcomers.clear();
        self.newcomers.extend(self.turns.iter().map(|&turn| round.queue[turn]));

        for &(route, _) in &self.released {
            prefetch_index(&self.memberships, self.starts[route]);
        }
        while let Some((route, agent)) = self.released.pop() {
            self.seats.remove(route, agent);
            self.on_changed(route);
            self.parked.wake(round, route, &mut self.woken);
        }
        while let Some(cell) = self.woken.pop() {
            self.queue_next(round, cell, None);
        }
    }

    fn queue_next(&mut self, round: &Round<'_>, cell: usize, after: Option<&Waiter>) {
        let next = self.parked.next(round, &self.seats, cell, after);
        self.due.extend(next.map(|turn| Reverse((turn, cell))));
    }

    /// Tries the parked waiters that are ahead of `newcomer` in the queue. One that has moved is both.
    fn serve_parked(&mut self, round: &Round<'_>, newcomer: usize, grants: &mut Grants) {
        while let Some(&Reverse((turn, cell))) = self.due.peek().filter(|next| next.0.0 <= newcomer)
        {
            self.due.pop();
            if turn < newcomer && self.serve(round, turn, grants) {
                self.parked.remove(round, cell, &round.queue[turn]);
            }
            self.queue_next(round, cell, Some(&round.queue[turn]));
        }
    }

    /// The index of a waiter's search for a free route, and for a victim.
    #[inline]
    fn searches_for(&self, round: &Round<'_>, waiter: &Waiter) -> (usize, Option<usize>) {
        let (for_free, for_victim) = self.searches_of[waiter.rules as usize];
        let region =
            |_| self.regions.get_index_of(&round.region(waiter)).unwrap_or(self.regions.len());
        let first = round.grid.map_or(0, region) * self.wanted.len();
        (first + for_free, for_victim.map(|search| first + search))
    }

    /// Returns whether the waiter got a route.
    fn serve(&mut self, round: &Round<'_>, turn: usize, grants: &mut Grants) -> bool {
        let waiter = &round.queue[turn];
        let (rules, (for_free, for_victim)) =
            (round.rules(waiter), self.searches_for(round, waiter));
        let grant = if let Some((route, node)) = self.searches[for_free].nearest(waiter, rules) {
            Grant::new(turn, route, node)
        } else if let Some((route, node)) =
            for_victim.and_then(|it| self.searches[it].nearest(waiter, rules))
        {
            let (victim, _) = self.seats.victim(route).expect("it has a lower holder");
            self.seats.remove(route, victim);
            Grant::new(turn, route, node).preempting(victim)
        } else {
            return false;
        };
        self.on_held(round.routes, &round.holder(waiter, grant.route as usize));
        grants.push(grant);
        true
    }
}

impl ClaimStrategy for IndexedRules {
    fn promise(&self) -> Promise {
        Promise::Exact
    }

    fn configure(&mut self, _: Features, rules: &[AgentRules]) {
        (self.rules, self.parked) = (rules.into(), Parked::new(rules));
        for &AgentRules { needs, priority, preempts, .. } in rules {
            let mut search = |below| self.wanted.insert_full(Wanted { needs, below }).0;
            self.searches_of.push((search(None), preempts.then(|| search(Some(priority)))));
        }
    }

    fn load(&mut self, routes: &Routes, _: &[bool], workers: &Workers) {
        self.searches.clear();
        let mut by_region = IndexMap::<u32, Vec<u32>, FixedState>::default();
        for route in 0..routes.len() {
            by_region.entry(routes.region(route)).or_default().push(route as u32);
        }
        for region in by_region.values().chain([&Vec::new()]) {
            let search = |&wanted| RouteSearch::new(wanted, routes, region, workers);
            self.searches.extend(self.wanted.iter().map(search));
        }
        self.regions = by_region.into_keys().collect();
        let mut all = Vec::new();
        for (search, numbers) in (0..).zip(self.searches.iter().map(|it| &it.numbers)) {
            all.extend((0..).zip(numbers).map(|(own, &route)| (route as usize, (search, own))));
        }
        all.sort();
        self.starts =
            (0..=routes.len()).map(|route| all.partition_point(|it| it.0 < route)).collect();
        self.memberships = all.into_iter().map(|(_, membership)| membership).collect();
        (self.seats, self.knows_queue) = (Seats::new(routes, &self.rules), false);
        self.released.clear();
    }

    fn on_held(&mut self, _: &Routes, holder: &Holder) {
        self.seats.add(holder);
        self.on_changed(holder.route);
    }

    fn release(&mut self, _: &Routes, _: usize) {}

    /// The work is left to the next round, by when its cache misses are over.
    fn on_release(&mut self, routes: &Routes, &Release { route, agent, .. }: &Release) {
        prefetch_index(&self.starts, route);
        self.seats.prefetch(route);
        if self.parked.size() > 0 {
            routes.prefetch_rules(route);
            routes.prefetch_nodes(route, 1);
        }
        self.released.push((route, agent));
    }

    fn claim(&mut self, round: &Round<'_>, grants: &mut Grants) {
        self.begin(round);
        for index in 0..self.turns.len() {
            if index % Index::GROUP == 0 {
                let tree = |it: &Waiter| self.searches[self.searches_for(round, it).0].tree();
                Index::warm_each(round.workers.level(), &self.newcomers[index..], tree);
            }
            let turn = self.turns[index];
            self.serve_parked(round, turn, grants);
            if !self.serve(round, turn, grants) {
                self.parked.insert(round, &round.queue[turn]);
            }
        }
        self.serve_parked(round, usize::MAX, grants);
    }
}
