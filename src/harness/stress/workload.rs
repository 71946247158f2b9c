//! From a pattern and a seed to a scenario.

use std::sync::Arc;

use glam::DVec3;

use super::crowd::{Absence, assemble};
use super::pattern::Pattern;
use super::route_set::RouteSet;
use crate::model::InputError;
use crate::scenario::{Amount, Blueprint, RandomStream, Scenario};

/// What the user has fixed for every pattern. Each pattern settles the rest for itself.
#[derive(Clone, Debug, Default)]
pub(crate) struct WorkloadOptions {
    /// The scenario whose routes are used, in place of generated ones.
    pub map: Option<Arc<Scenario>>,
    pub agents: Option<u64>,
    pub routes: Option<u64>,
    pub ticks: Option<u64>,
    pub hold: Option<Amount>,
    pub rest: Option<Amount>,
    pub spawn: Option<DVec3>,
}

pub(crate) struct Workload {
    pub scenario: Arc<Scenario>,
    /// By group.
    pub(super) absences: Vec<Option<Absence>>,
}

impl WorkloadOptions {
    pub fn workload(&self, pattern: Pattern, seed: u64) -> Result<Workload, InputError> {
        let (mut stream, agents, routes) = self.begin(pattern, seed);
        let route_set = match (&self.map, pattern) {
            (Some(map), _) => RouteSet::of(map, seed),
            (None, Pattern::Swarm) => RouteSet::odd(routes, seed, &mut stream),
            (None, _) => RouteSet::scattered(routes, seed),
        }?;
        let crowds = pattern.cast(agents, &route_set, self.spawn, &mut stream)?;
        let absences = crowds.iter().map(|crowd| crowd.absence).collect();
        let mut blueprint = assemble(route_set.blueprint_routes, crowds)
            .set_by_flags()
            .seed(seed)
            .ticks(self.ticks.unwrap_or(pattern.ticks()));
        blueprint = self.hold.into_iter().fold(blueprint, Blueprint::hold);
        blueprint = self.rest.into_iter().fold(blueprint, Blueprint::rest);
        Ok(Workload { scenario: Arc::new(blueprint.build()?), absences })
    }

    /// Agents times routes: what one claim by everybody costs a strategy that has no index.
    #[cfg(feature = "cli")]
    pub fn pairs(&self, pattern: Pattern, seed: u64) -> u64 {
        let (_, agents, routes) = self.begin(pattern, seed);
        agents.min(routes).saturating_mul(routes)
    }

    fn begin(&self, pattern: Pattern, seed: u64) -> (RandomStream, u64, u64) {
        let mut stream = RandomStream::new(RandomStream::salt(seed, "stress", pattern.name()), 0);
        let own_routes = self.map.as_ref().map(|map| map.maps[0].routes.len() as u64);
        let (agents, routes) = pattern.size(self.agents, own_routes.or(self.routes), &mut stream);
        (stream, agents, routes)
    }
}
