//! The open claims according to a log. A faulty log can give a route many holders and an agent many
//! routes, so both are allowed here.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use crate::audit::log::rounding;
use crate::model::Moment;

/// A claim that has not been released.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hold {
    pub agent: usize,
    pub route: usize,
    pub line: usize,
    pub since: Moment,
}

impl Hold {
    /// Whether its `length` is over `limit` by more than the log's clock may be off.
    pub fn outlasts(self, length: f64, limit: f64) -> bool {
        length > limit + rounding(self.since.time.unwrap_or(0.0))
    }
}

/// Keyed by agent or route, and then by line.
#[derive(Default)]
pub(super) struct Holds {
    by_agent: BTreeMap<(usize, usize), Hold>,
    by_route: BTreeMap<(usize, usize), Hold>,
    /// How many holds each agent has, and each route.
    counts: [Vec<usize>; 2],
}

impl Holds {
    pub fn insert(&mut self, hold: Hold) {
        self.by_agent.insert((hold.agent, hold.line), hold);
        self.by_route.insert((hold.route, hold.line), hold);
        for (counts, number) in self.counts.iter_mut().zip([hold.agent, hold.route]) {
            counts.resize(counts.len().max(number + 1), 0);
            counts[number] += 1;
        }
    }

    /// Returns whether the hold was present.
    pub fn remove(&mut self, hold: Hold) -> bool {
        self.by_route.remove(&(hold.route, hold.line));
        let was_present = self.by_agent.remove(&(hold.agent, hold.line)).is_some();
        for (counts, number) in self.counts.iter_mut().zip([hold.agent, hold.route]) {
            counts[number] -= usize::from(was_present);
        }
        was_present
    }

    pub fn count_of_agent(&self, agent: usize) -> usize {
        self.counts[0].get(agent).copied().unwrap_or(0)
    }

    pub fn count_of_route(&self, route: usize) -> usize {
        self.counts[1].get(route).copied().unwrap_or(0)
    }

    /// The agent's holds that were claimed above line `before`.
    pub fn of_agent(&self, agent: usize, before: usize) -> impl DoubleEndedIterator<Item = Hold> {
        self.by_agent.range((agent, 0)..(agent, before)).map(|(_, &hold)| hold)
    }

    /// The route's holds that were claimed above line `before`.
    pub fn of_route(&self, route: usize, before: usize) -> impl DoubleEndedIterator<Item = Hold> {
        self.by_route.range((route, 0)..(route, before)).map(|(_, &hold)| hold)
    }

    /// The oldest hold of `agent` on `route`.
    pub fn find(&self, agent: usize, route: usize) -> Option<Hold> {
        // The hold is in both lists, so the shorter one bounds the search.
        let pairs = self.of_agent(agent, usize::MAX).zip(self.of_route(route, usize::MAX));
        pairs.flat_map(<[Hold; 2]>::from).find(|hold| (hold.agent, hold.route) == (agent, route))
    }

    pub fn all(&self) -> impl Iterator<Item = Hold> {
        self.by_agent.values().copied()
    }
}

/// The agents or the routes of a log, numbered as they appear.
#[derive(Default)]
pub(super) struct NameTable(IndexMap<Box<str>, History>);

#[derive(Default)]
pub(super) struct History {
    /// The line of its first claim.
    pub first_claim: Option<usize>,
    pub was_released: bool,
    /// Whether it has been the agent of a row that has a route.
    pub has_acted: bool,
    /// How many of its releases had no claim in the log.
    pub inherited: usize,
    /// Of a route, if the log has given one.
    pub capacity: Option<usize>,
    /// The line that removed it.
    pub removed: Option<usize>,
}

impl NameTable {
    pub fn number(&mut self, name: &str) -> usize {
        let known = self.0.get_index_of(name);
        known.unwrap_or_else(|| self.0.insert_full(name.into(), History::default()).0)
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.0.get_index_of(name)
    }

    pub fn get(&self, number: usize) -> &History {
        &self.0[number]
    }

    pub fn name(&self, number: usize) -> &str {
        self.0.get_index(number).expect("it was numbered here").0
    }

    pub fn history(&mut self, number: usize) -> &mut History {
        &mut self.0[number]
    }

    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.0.keys().map(|name| &**name)
    }

    pub fn claimed(&self) -> u64 {
        self.0.values().filter(|history| history.first_claim.is_some()).count() as u64
    }
}
