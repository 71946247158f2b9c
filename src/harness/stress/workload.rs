//! From a pattern and a seed to a scenario.

use std::sync::Arc;

use glam::DVec3;

use super::groups::{Absence, assemble};
use super::pattern::Pattern;
use super::route_set::RouteSet;
use crate::model::InputError;
use crate::scenario::{Amount, Blueprint, RandomStream, Scenario};

/// The values that the user set for every pattern. Each pattern has its own defaults for the rest.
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
    /// One for each agent group.
    pub(super) absences: Vec<Option<Absence>>,
}

impl WorkloadOptions {
    pub fn workload(&self, pattern: Pattern, seed: u64) -> Result<Workload, InputError> {
        let (mut stream, agents, routes) = self.stream_and_size(pattern, seed);
        let route_set = match (&self.map, pattern) {
            (Some(map), _) => RouteSet::of(map, seed),
            (None, Pattern::Swarm) => RouteSet::random(routes, seed, &mut stream),
            (None, _) => RouteSet::scattered(routes, seed),
        }?;
        let groups = pattern.groups(agents, &route_set, self.spawn, &mut stream)?;
        let absences = groups.iter().map(|group| group.absence).collect();
        let mut blueprint = assemble(route_set.blueprint_routes, groups)
            .set_by_flags()
            .seed(seed)
            .ticks(self.ticks.unwrap_or(pattern.ticks()));
        blueprint = self.hold.into_iter().fold(blueprint, Blueprint::hold);
        blueprint = self.rest.into_iter().fold(blueprint, Blueprint::rest);
        Ok(Workload { scenario: Arc::new(blueprint.build()?), absences })
    }

    /// How many agent-route pairs a strategy with no index tests when every agent claims at once.
    #[cfg(feature = "cli")]
    pub fn pairs(&self, pattern: Pattern, seed: u64) -> u64 {
        let (_, agents, routes) = self.stream_and_size(pattern, seed);
        agents.min(routes).saturating_mul(routes)
    }

    fn stream_and_size(&self, pattern: Pattern, seed: u64) -> (RandomStream, u64, u64) {
        let mut stream = RandomStream::new(RandomStream::salt(seed, "stress", pattern.name()), 0);
        let own_routes = self.map.as_ref().map(|map| map.maps[0].routes.len() as u64);
        let (agents, routes) = pattern.size(self.agents, own_routes.or(self.routes), &mut stream);
        (stream, agents, routes)
    }
}
