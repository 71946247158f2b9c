//! The routes that a pattern runs on: the user's own, or generated ones.

use glam::DVec3;

use crate::claim::{Grants, Round, Waiter};
use crate::model::{EntityId, InputError, Routes, Simd, Workers};
use crate::plugin::Claims;
use crate::scenario::{Blueprint, RandomStream, RouteGroup, Scenario};

/// The distance from one generated route to the next, on average.
const GAP: f64 = 10.0;

pub(in crate::harness::stress) struct RouteSet {
    pub blueprint_routes: Vec<RouteGroup>,
    /// A scenario with those routes and no agents.
    empty: Scenario,
    /// Opposite corners of the routes' bounding box.
    pub area: [DVec3; 2],
    /// Roughly how far apart the routes are.
    pub gap: f64,
}

impl RouteSet {
    pub fn scattered(count: u64, seed: u64) -> Result<Self, InputError> {
        let side = GAP * (count as f64).sqrt();
        Self::new(vec![RouteGroup::generated("route", count, [[0.0; 2], [side; 2]])], seed)
    }

    /// Routes of a kind that `stream` picks: in a plane, a volume or a line, and sometimes on a
    /// lattice, where distances tie.
    pub fn random(count: u64, seed: u64, stream: &mut RandomStream) -> Result<Self, InputError> {
        let side = (GAP * (count as f64).sqrt()).ceil();
        let far = [[side, side, 0.0], [side; 3], [side, 0.0, 0.0]][stream.below(3)];
        let (nodes, size) = (1 + stream.below(6) as u64, [0.0, GAP, 4.0 * GAP][stream.below(3)]);
        if stream.below(3) > 0 {
            let routes = RouteGroup::generated("route", count, [[0.0; 3], far]);
            return Self::new(vec![routes.shape(nodes, size)], seed);
        }
        let mut node = |_| (stream.within(DVec3::ZERO, far.into()) / GAP).round() * GAP;
        let routes = (0..count).map(|route| {
            let nodes = (0..nodes).map(&mut node).map(|at| at.to_array());
            RouteGroup::drawn(&format!("route#{route}"), nodes)
        });
        Self::new(routes.collect(), seed)
    }

    /// The routes of the scenario's first map, and nothing else of it.
    pub fn of(scenario: &Scenario, seed: u64) -> Result<Self, InputError> {
        let routes = routes_of(scenario)
            .map(|(name, nodes)| RouteGroup::drawn(&name, nodes.iter().map(DVec3::to_array)));
        Self::new(routes.collect(), seed)
    }

    fn new(blueprint_routes: Vec<RouteGroup>, seed: u64) -> Result<Self, InputError> {
        let blank = Blueprint::new("ground").seed(seed);
        let empty = blueprint_routes.iter().cloned().fold(blank, Blueprint::routes).build()?;
        let routes = &empty.maps[0].routes;
        let nodes = || routes.all_nodes().iter().map(|&node| empty.space.to_user(node));
        let area = [DVec3::min, DVec3::max].map(|pick| nodes().reduce(pick).unwrap_or_default());
        let span = (area[1] - area[0]).max_element();
        let gap = if span > 0.0 { span / (routes.len() as f64).sqrt() } else { GAP };
        Ok(Self { blueprint_routes, empty, area, gap })
    }

    fn routes(&self) -> &Routes {
        &self.empty.maps[0].routes
    }

    pub fn random_node(&self, stream: &mut RandomStream) -> DVec3 {
        let nodes = self.routes().all_nodes();
        let node = nodes.get(stream.below(nodes.len())).copied().unwrap_or_default();
        self.empty.space.to_user(node)
    }

    /// Start positions for the `chain` pattern. Each agent stands on the route that the previous
    /// agent is granted, so it must take another: the first choice of the next agent.
    pub fn chain(&self, agents: usize, start: DVec3) -> Result<Vec<DVec3>, InputError> {
        let routes = self.routes();
        let workers = &Workers::new(1, Simd::Auto)
            .map_err(|error| InputError::new(format!("cannot start a thread: {error}")))?;
        let mut strategy = Claims::default().make();
        strategy.load(routes, &vec![true; routes.len()], workers);
        let first = self.empty.space.to_simulation(start);
        let links = std::iter::successors(Some(first), |&position| {
            let queue = &[Waiter { agent: EntityId(0), since: 0, position, rules: 0 }];
            let mut grants = Grants::default();
            strategy.claim(&Round::plain(routes, queue, workers), &mut grants);
            grants.list.pop().map(|grant| routes.nodes(grant.route as usize)[grant.node as usize])
        });
        let links: Vec<DVec3> = links.take(agents).map(|at| self.empty.space.to_user(at)).collect();
        Ok(links.into_iter().cycle().take(agents).collect())
    }
}

/// Each route's name and nodes, in the user's coordinates.
pub(in crate::harness::stress) fn routes_of(
    scenario: &Scenario,
) -> impl Iterator<Item = (String, Vec<DVec3>)> {
    let map = &scenario.maps[0];
    (0..).zip(map.routes.iter()).map(|(route, nodes)| {
        let generated = || nodes.iter().map(|&node| scenario.space.to_user(node)).collect();
        (map.route_name(route), map.drawn_nodes(route).map_or_else(generated, <[_]>::to_vec))
    })
}
