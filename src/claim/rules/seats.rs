//! How many hold each route, and who would lose it first.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use foldhash::fast::FixedState;
use prefetch_index::prefetch_index;

use crate::claim::Holder;
use crate::model::{AgentRules, EntityId, Routes};

/// A route, and then what sorts its holders from the first victim to the last.
type Rank = (usize, i32, Reverse<(u32, EntityId)>);

#[derive(Default)]
pub(super) struct Seats {
    /// By route, how many more may hold it. Below 0 in a snapshot of a faulty strategy's run.
    left: Vec<i64>,
    /// Nobody preempts a holder that has this priority or more, so those are not ranked.
    safe_from: i32,
    ranked: BTreeSet<Rank>,
    ranks: HashMap<EntityId, Rank, FixedState>,
}

impl Seats {
    pub fn new(routes: &Routes, rules: &[AgentRules]) -> Self {
        let preempting = rules.iter().filter(|it| it.preempts).map(|it| it.priority);
        Self {
            left: (0..routes.len()).map(|route| routes.capacity(route).into()).collect(),
            safe_from: preempting.max().unwrap_or(i32::MIN),
            ..Self::default()
        }
    }

    #[inline]
    pub fn prefetch(&self, route: usize) {
        prefetch_index(&self.left, route);
    }

    #[inline]
    pub fn is_free(&self, route: usize) -> bool {
        self.left[route] > 0
    }

    /// The first victim among a route's holders, and its priority.
    pub fn victim(&self, route: usize) -> Option<(EntityId, i32)> {
        let first = (route, i32::MIN, Reverse((u32::MAX, EntityId(u32::MAX))));
        let &(held, priority, Reverse((_, agent))) = self.ranked.range(first..).next()?;
        (held == route).then_some((agent, priority))
    }

    #[inline]
    pub fn add(&mut self, &Holder { agent, route, since, priority }: &Holder) {
        self.left[route] -= 1;
        if priority < self.safe_from {
            let rank = (route, priority, Reverse((since, agent)));
            self.ranked.insert(rank);
            self.ranks.insert(agent, rank);
        }
    }

    #[inline]
    pub fn remove(&mut self, route: usize, agent: EntityId) {
        self.left[route] += 1;
        if !self.ranks.is_empty() {
            self.ranks.remove(&agent).map(|rank| self.ranked.remove(&rank));
        }
    }
}
