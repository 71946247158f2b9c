//! The open claims according to a log. A faulty log can give a route many holders and an agent many
//! routes, so both are allowed here.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use crate::model::Moment;

/// A claim that has not been released.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hold {
    pub agent: usize,
    pub route: usize,
    pub line: usize,
    pub since: Moment,
}

/// Keyed by agent or route, and then by line.
#[derive(Default)]
pub(super) struct Holds {
    by_agent: BTreeMap<(usize, usize), Hold>,
    by_route: BTreeMap<(usize, usize), Hold>,
}

impl Holds {
    pub fn insert(&mut self, hold: Hold) {
        self.by_agent.insert((hold.agent, hold.line), hold);
        self.by_route.insert((hold.route, hold.line), hold);
    }

    /// Returns whether the hold was present.
    pub fn remove(&mut self, hold: Hold) -> bool {
        self.by_route.remove(&(hold.route, hold.line));
        self.by_agent.remove(&(hold.agent, hold.line)).is_some()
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
    /// The line that removed it.
    pub removed: Option<usize>,
}

impl NameTable {
    pub fn number(&mut self, name: &str) -> usize {
        let known = self.0.get_index_of(name);
        known.unwrap_or_else(|| self.0.insert_full(name.into(), History::default()).0)
    }

    pub fn name(&self, number: usize) -> &str {
        self.0.get_index(number).expect("it was numbered here").0
    }

    pub fn history(&mut self, number: usize) -> &mut History {
        &mut self.0[number]
    }

    pub fn claimed(&self) -> u64 {
        self.0.values().filter(|history| history.first_claim.is_some()).count() as u64
    }
}
