//! The trait of a claim strategy.

use super::grants::Grants;
use super::round::Round;
use crate::model::{
    AgentRules, EntityId, Features, Limits, Promise, ReleaseReason, Routes, Workers,
};

/// An algorithm that grants free routes to waiting agents.
///
/// A strategy keeps its own record of which routes are free. The engine logs every grant and never
/// filters one, so a wrong strategy gives a wrong run, which the audit then reports.
pub trait ClaimStrategy: Send {
    /// Which rules the audit checks for this strategy.
    fn promise(&self) -> Promise;

    /// Forgets everything and starts on `routes`, of which those marked in `free` have room for another.
    /// Called before the first tick, on resuming a snapshot and on each change of map.
    fn load(&mut self, routes: &Routes, free: &[bool], workers: &Workers);

    /// Called when a holder has left `route`, which has room for one more. It is not called for one that
    /// the strategy itself has [preempted](crate::Grant::preempting).
    fn release(&mut self, routes: &Routes, route: usize);

    /// Serves the queue. Called once in each tick in which an agent waits.
    fn claim(&mut self, round: &Round<'_>, grants: &mut Grants);

    /// The names under which it [counts](Grants::count) its own work: letters, digits and `_`. Each is a
    /// column `claims_NAME` of `ticks.csv`.
    fn counters(&self) -> Vec<String> {
        Vec::new()
    }

    /// How far it may stray, if its promise is not [`Promise::Exact`].
    fn limits(&self) -> Limits {
        Limits::NONE
    }

    /// The claim rules that it knows. A scenario that uses another is refused.
    fn supports(&self) -> Features {
        Features::NONE
    }

    /// Called once, before the first [`Self::load`], with the features that the scenario uses and each
    /// of the different rules that its agents have.
    #[allow(unused_variables)]
    fn configure(&mut self, features: Features, rules: &[AgentRules]) {}

    /// Called after [`Self::load`] for each agent that already holds a route, as on resuming.
    #[allow(unused_variables)]
    fn on_held(&mut self, routes: &Routes, holder: &Holder) {}

    /// Write this to learn who left a route and why. It is then called in place of [`Self::release`].
    #[inline]
    fn on_release(&mut self, routes: &Routes, release: &Release) {
        self.release(routes, release.route);
    }

    /// Called after each batch of calls, for a program's adapter that has put some off.
    #[doc(hidden)]
    fn flush(&mut self) {}
}

/// An agent that holds a route.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Holder {
    /// Who holds it.
    pub agent: EntityId,
    /// The route.
    pub route: usize,
    /// The tick of its grant. It is 0 from a snapshot of a scenario that uses no feature.
    pub since: u32,
    /// The agent's priority.
    pub priority: i32,
}

/// A holder's leaving of its route.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Release {
    /// Who held it.
    pub agent: EntityId,
    /// The route.
    pub route: usize,
    /// Why it left.
    pub reason: ReleaseReason,
    /// The tick in which it left.
    pub tick: u32,
}
