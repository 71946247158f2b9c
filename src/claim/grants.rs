//! What a claim strategy gives back.

use crate::model::{Counters, EntityId};

const NO_VICTIM: u32 = u32::MAX;

/// One route given to one waiter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Grant {
    pub(crate) waiter: u32,
    pub(crate) route: u32,
    pub(crate) node: u32,
    victim: u32,
}

impl Grant {
    /// Gives `route` to the agent at index `waiter` of the queue, who walks first to its `node`.
    #[inline]
    pub fn new(waiter: usize, route: usize, node: usize) -> Self {
        // Saturating, so that a wild index stays out of bounds and is caught.
        let narrow = |index| u32::try_from(index).unwrap_or(u32::MAX);
        Self { waiter: narrow(waiter), route: narrow(route), node: narrow(node), victim: NO_VICTIM }
    }

    /// Takes the route from `victim`, which must have held it when the round began.
    #[must_use]
    pub fn preempting(self, victim: EntityId) -> Self {
        Self { victim: victim.0, ..self }
    }

    #[inline]
    pub(crate) fn victim(self) -> Option<EntityId> {
        (self.victim != NO_VICTIM).then_some(EntityId(self.victim))
    }
}

/// A strategy's output for one tick. The order of the grants does not matter.
#[derive(Debug, Default)]
pub struct Grants {
    /// The engine reserves capacity for one grant per waiter.
    pub(crate) list: Vec<Grant>,
    pub(crate) conflicts: u64,
    pub(crate) counters: Counters,
}

impl Grants {
    /// Adds a grant.
    #[inline]
    pub fn push(&mut self, grant: Grant) {
        self.list.push(grant);
    }

    /// Counts attempts that had to wait or be made again because another thread got there first.
    pub fn add_conflicts(&mut self, conflicts: u64) {
        self.conflicts += conflicts;
    }

    /// Adds to this tick's value of one of [`ClaimStrategy::counters`].
    #[inline]
    pub fn count(&mut self, counter: &str, amount: u64) {
        self.counters.add(counter, amount);
    }
}

impl Extend<Grant> for Grants {
    fn extend<I: IntoIterator<Item = Grant>>(&mut self, grants: I) {
        self.list.extend(grants);
    }
}
