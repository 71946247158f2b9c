//! From a pattern and a seed to the cases of one run.

use std::sync::Arc;

use glam::DVec3;

use super::claims::contention::Contention;
use super::claims::groups::assemble;
use super::claims::route_set::RouteSet;
use super::claims::{mixed, rules, sizes};
use super::detectors::{edges, forks, grazes, laps};
use super::draft::Draft;
use super::draw::Draw;
use super::pattern::Pattern;
use super::walls::walks;
use crate::model::{Features, InputError, Walls};
use crate::scenario::{Amount, Blueprint, RandomStream, Scenario};

/// The values that the user set for every contention pattern. Each has its own defaults for the rest.
#[derive(Clone, Debug, Default)]
pub(crate) struct WorkloadOptions {
    /// The scenario whose routes and walls are used, in place of generated ones.
    pub map: Option<Arc<Scenario>>,
    pub agents: Option<u64>,
    pub routes: Option<u64>,
    pub ticks: Option<u64>,
    pub hold: Option<Amount>,
    pub rest: Option<Amount>,
    pub spawn: Option<DVec3>,
    /// Makes the other patterns fewer and smaller, for a debug build.
    pub is_short: bool,
}

#[derive(Clone)]
pub(crate) struct Case {
    pub(super) blueprint: Blueprint,
    pub scenario: Arc<Scenario>,
    /// See [`Draft`] for these two.
    pub(super) resume_at: Option<u32>,
    pub(super) is_heavy: bool,
}

impl Case {
    pub(super) fn new(blueprint: Blueprint, resume_at: Option<u32>) -> Result<Self, InputError> {
        let scenario = Arc::new(blueprint.clone().build()?);
        Ok(Self { blueprint, scenario, resume_at, is_heavy: false })
    }
}

impl WorkloadOptions {
    /// They use no feature that is not `supported`.
    pub fn cases(
        &self,
        pattern: Pattern,
        seed: u64,
        supported: Features,
    ) -> Result<Vec<Case>, InputError> {
        let mut draw = Draw(stream(pattern, seed));
        let (share, most) = if self.is_short { (10, 1 << 8) } else { (1, 1 << 16) };
        let mut several = |count: usize, case: &dyn Fn(&mut Draw) -> Draft| -> Vec<Draft> {
            (0..count / share).map(|_| case(&mut draw)).collect()
        };
        let drafts = match pattern {
            Pattern::Contention(contention) => return Ok(vec![self.contention(contention, seed)?]),
            Pattern::Mixed => several(2000, &mixed::case),
            Pattern::Rules => several(1500, &|draw| mixed::with_rules(supported, draw)),
            Pattern::Colony => several(30, &|draw| rules::colony(supported, draw)),
            Pattern::Grazes => several(2000, &|draw| grazes::case(supported, draw)),
            Pattern::Edges => several(600, &|draw| edges::case(supported, draw)),
            Pattern::Forks => several(1200, &|draw| forks::case(supported, draw)),
            Pattern::Laps => several(300, &|draw| laps::case(supported, draw)),
            Pattern::Shapes => several(2000, &|draw| {
                let case = draw.pick(&[
                    grazes::case,
                    grazes::case,
                    grazes::case,
                    edges::case,
                    forks::case,
                    laps::case,
                ]);
                case(supported, draw)
            }),
            Pattern::Regions => several(300, &|draw| walks::regions(supported, draw)),
            Pattern::Grids => several(2000, &walks::grid),
            Pattern::Crowds => several(if self.walls().is_some() { 4 } else { 60 }, &|draw| {
                walks::crowd(self.walls(), draw)
            }),
            Pattern::Spans => walks::spans(most, &mut draw),
            Pattern::Sizes => sizes::cases(most, &mut draw),
            Pattern::Fleet => laps::fleets(most, &mut draw),
        };
        let case = |draft: Draft| {
            let blueprint = Blueprint::from_toml(&draft.text(draw.0.below(1000) as u64))?;
            Ok(Case { is_heavy: draft.is_heavy, ..Case::new(blueprint, draft.resume_at)? })
        };
        // Now and then a random route is too short for its agents' speed. More than that is a fault here.
        let (cases, refused): (Vec<_>, Vec<_>) =
            drafts.into_iter().map(case).partition(Result::is_ok);
        let too_many = refused.into_iter().skip(cases.len() / 100);
        cases.into_iter().chain(too_many).collect()
    }

    /// The user's own, if they have an open cell.
    pub fn walls(&self) -> Option<&Walls> {
        let walls = &*self.map.as_ref()?.maps[0].grid.as_ref()?.walls;
        walls.open_cells().contains(&true).then_some(walls)
    }

    fn contention(&self, pattern: Contention, seed: u64) -> Result<Case, InputError> {
        let (mut stream, agents, routes) = self.stream_and_size(pattern, seed);
        let route_set = match (&self.map, pattern) {
            (Some(map), _) => RouteSet::of(map, seed),
            (None, Contention::Swarm) => RouteSet::random(routes, seed, &mut stream),
            (None, _) => RouteSet::scattered(routes, seed),
        }?;
        let groups = pattern.groups(agents, &route_set, self.spawn, &mut stream)?;
        let mut blueprint = assemble(route_set.blueprint_routes, groups)
            .set_by_flags()
            .seed(seed)
            .ticks(self.ticks.unwrap_or(pattern.ticks()));
        blueprint = self.hold.into_iter().fold(blueprint, Blueprint::hold);
        blueprint = self.rest.into_iter().fold(blueprint, Blueprint::rest);
        Case::new(blueprint, None)
    }

    /// Whether the user set anything, which only the contention patterns would follow.
    #[cfg(feature = "cli")]
    pub fn is_set(&self) -> bool {
        let counts = [self.agents, self.routes, self.ticks];
        self.map.is_some() || self.hold.or(self.rest).is_some() || counts != [None; 3]
    }

    /// How many agent-route pairs a strategy with no index tests when every agent claims at once.
    #[cfg(feature = "cli")]
    pub fn pairs(&self, pattern: Pattern, seed: u64) -> u64 {
        let Pattern::Contention(pattern) = pattern else { return 0 };
        let (_, agents, routes) = self.stream_and_size(pattern, seed);
        agents.min(routes).saturating_mul(routes)
    }

    fn stream_and_size(&self, pattern: Contention, seed: u64) -> (RandomStream, u64, u64) {
        let mut stream = stream(Pattern::Contention(pattern), seed);
        let own_routes = self.map.as_ref().map(|map| map.maps[0].routes.len() as u64);
        let (agents, routes) = pattern.size(self.agents, own_routes.or(self.routes), &mut stream);
        (stream, agents, routes)
    }
}

/// The scenarios on which `waybench stress` ranks claim strategies, each with its pattern's name,
/// for a benchmark of your own. `swarm` is left out, since it differs wholly from seed to seed.
pub fn stress_scenarios() -> impl Iterator<Item = (&'static str, Arc<Scenario>)> {
    Pattern::ALL.into_iter().filter_map(|pattern| match pattern {
        Pattern::Contention(contention) if contention != Contention::Swarm => {
            let case = WorkloadOptions::default().contention(contention, 0);
            Some((pattern.name(), case.expect("the pattern is valid").scenario))
        }
        _ => None,
    })
}

fn stream(pattern: Pattern, seed: u64) -> RandomStream {
    RandomStream::new(RandomStream::salt(seed, "stress", pattern.name()), 0)
}
