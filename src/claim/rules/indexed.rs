//! `indexed` under the claim rules.
//!
//! Each set of needs has an index of its own, so a search never meets a route that lacks a tag. A round
//! tries only the newcomers, and the parked waiters near a route that has been released: nothing has
//! changed for the others. Nor can they preempt, since a lower holder only ever gets a route that
//! they have had the chance of.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use indexmap::IndexSet;

use super::parked::Parked;
use super::route_search::{RouteSearch, Wanted};
use super::seats::Seats;
use crate::claim::{ClaimStrategy, Grant, Grants, Holder, Release, Round};
use crate::model::{AgentRules, Features, Promise, Routes, Workers};

#[derive(Default)]
pub(in crate::claim) struct IndexedRules {
    rules: Vec<AgentRules>,
    wanted: IndexSet<Wanted>,
    /// For each of `rules`, the index in `wanted` of its search for a free route, and for a victim.
    searches_of: Vec<(usize, Option<usize>)>,
    searches: Vec<RouteSearch>,
    /// Route `r` is in the searches `memberships[starts[r]..starts[r + 1]]`, each with its number there.
    memberships: Vec<(u32, u32)>,
    starts: Vec<usize>,
    seats: Seats,
    parked: Parked,
    /// Whether every waiter of the last round that was not served is parked.
    knows_queue: bool,
    released: Vec<usize>,
    woken: Vec<usize>,
    /// The waiters to try, by their index in the queue, each with the cell in which it is parked.
    due: BinaryHeap<Reverse<(usize, Option<usize>)>>,
}

#[derive(Clone, Copy)]
enum Outcome {
    Served,
    /// With the distance to the nearest free route that has the tags, if there is one.
    Failed(Option<f32>),
}

impl IndexedRules {
    fn on_changed(&mut self, route: usize) {
        for &(search, own) in &self.memberships[self.starts[route]..self.starts[route + 1]] {
            self.searches[search as usize].update(&self.seats, route, own);
        }
    }

    fn list_due(&mut self, round: &Round<'_>) {
        let is_stale = self.parked.size() > 4 * round.queue.len() + 1024;
        if !std::mem::replace(&mut self.knows_queue, true) || is_stale {
            self.parked.clear();
            self.due.extend((0..round.queue.len()).map(|turn| Reverse((turn, None))));
        } else {
            self.due.extend(round.newcomers().map(|turn| Reverse((turn, None))));
        }
        self.released.drain(..).for_each(|route| self.parked.wake(round, route, &mut self.woken));
        for cell in self.woken.drain(..) {
            self.due
                .extend(self.parked.next(round, cell, None).map(|it| Reverse((it, Some(cell)))));
        }
    }

    fn serve(&mut self, round: &Round<'_>, turn: usize, grants: &mut Grants) -> Outcome {
        let waiter = &round.queue[turn];
        let (for_free, for_victim) = self.searches_of[waiter.rules as usize];
        let open = |route| Some((route, round.nearest_node(waiter, route)?.1));
        let nearest = self.searches[for_free].nearest(waiter.position);
        let grant = if let Some((route, node)) = nearest.and_then(open) {
            Grant::new(turn, route, node)
        } else if let Some(search) = for_victim
            && let Some((route, node)) =
                self.searches[search].nearest(waiter.position).and_then(open)
        {
            let (victim, _) = self.seats.victim(route).expect("it has a lower holder");
            self.seats.remove(route, victim);
            Grant::new(turn, route, node).preempting(victim)
        } else {
            let nodes = nearest.iter().flat_map(|&route| round.routes.nodes(route));
            return Outcome::Failed(nodes.map(|at| at.distance(waiter.position)).reduce(f32::min));
        };
        self.on_held(round.routes, &round.holder(waiter, grant.route as usize));
        grants.push(grant);
        Outcome::Served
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
        self.searches.extend(self.wanted.iter().map(|&it| RouteSearch::new(it, routes, workers)));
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

    fn on_release(&mut self, _: &Routes, &Release { route, agent, .. }: &Release) {
        self.seats.remove(route, agent);
        self.on_changed(route);
        self.released.push(route);
    }

    fn claim(&mut self, round: &Round<'_>, grants: &mut Grants) {
        self.list_due(round);
        // A waiter that has moved may be due both as a newcomer and in a cell.
        let mut last = None;
        while let Some(Reverse((turn, cell))) = self.due.pop() {
            let outcome = match last {
                Some((tried, outcome)) if tried == turn => outcome,
                _ => last.insert((turn, self.serve(round, turn, grants))).1,
            };
            let waiter = &round.queue[turn];
            match (outcome, cell) {
                (Outcome::Served, None) => continue,
                (Outcome::Failed(_), None) => self.parked.insert(round, waiter),
                (Outcome::Served, Some(cell)) => self.parked.remove(round, cell, waiter),
                (Outcome::Failed(Some(far)), Some(cell)) if self.parked.may_reach(cell, far) => {}
                (Outcome::Failed(_), Some(_)) => continue,
            }
            let next = cell.and_then(|cell| self.parked.next(round, cell, Some(waiter)));
            self.due.extend(next.map(|turn| Reverse((turn, cell))));
        }
    }
}
