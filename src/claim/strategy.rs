//! What a claim strategy is given, and what it gives back.

use glam::Vec3;

use crate::model::{Counters, EntityId, Routes, Workers};

/// An algorithm that grants free routes to waiting agents.
///
/// A strategy keeps its own record of which routes are free. The engine logs every grant and never
/// filters one, so a wrong strategy gives a wrong run, which the audit then reports.
pub trait ClaimStrategy: Send {
    /// Which rules the audit checks for this strategy.
    fn promise(&self) -> Promise;

    /// Forgets everything and starts on `routes`, of which those marked in `free` can be granted.
    /// Called before the first tick, on resuming a snapshot and on each change of map.
    fn load(&mut self, routes: &Routes, free: &[bool], workers: &Workers);

    /// Called when `route` is free again.
    fn release(&mut self, routes: &Routes, route: usize);

    /// Serves the queue. Called once in each tick in which an agent waits.
    fn claim(&mut self, round: &Round<'_>, grants: &mut Grants);

    /// The names under which it [counts](Grants::count) its own work: letters, digits and `_`. Each is a
    /// column `claims_NAME` of `ticks.csv`.
    fn counters(&self) -> Vec<String> {
        Vec::new()
    }
}

/// What a strategy guarantees about its grants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Promise {
    /// Each agent, in queue order, gets the nearest free route. Digests repeat.
    Exact,
    /// Threads race, so winners may vary. In some order of the grants, each agent got the nearest
    /// route then free.
    Racing,
}

/// A strategy's input for one tick.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Round<'a> {
    /// The routes last given to [`ClaimStrategy::load`].
    pub routes: &'a Routes,
    /// All waiting agents: longest wait first, then by id.
    pub queue: &'a [Waiter],
    /// The threads to use.
    pub workers: &'a Workers,
}

/// An agent in the queue.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Waiter {
    /// Who waits.
    pub agent: EntityId,
    /// The tick in which it joined the queue.
    pub since: u32,
    /// Where it stands, in the same space as the routes' nodes.
    pub position: Vec3,
}

impl Waiter {
    /// The squared distance by which "nearest" is defined, rounding included.
    #[inline]
    pub fn distance_squared(&self, node: Vec3) -> f32 {
        let d = node - self.position;
        (d.x * d.x + d.y * d.y) + d.z * d.z
    }
}

/// One route given to one waiter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Grant {
    pub(crate) waiter: u32,
    pub(crate) route: u32,
    pub(crate) node: u32,
}

impl Grant {
    /// Gives `route` to the agent at index `waiter` of the queue, who walks first to its `node`.
    #[inline]
    pub fn new(waiter: usize, route: usize, node: usize) -> Self {
        // Saturating, so that a wild index stays out of bounds and is caught.
        let narrow = |index| u32::try_from(index).unwrap_or(u32::MAX);
        Self { waiter: narrow(waiter), route: narrow(route), node: narrow(node) }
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
