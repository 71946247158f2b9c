//! The contention patterns: where agents start, and when they release their routes.

use glam::DVec3;

use super::groups::{Absence, StressGroup, seconds};
use super::route_set::RouteSet;
use crate::model::InputError;
use crate::scenario::{AgentGroup, RandomStream};

/// How many hot spots the `zipf` pattern has.
const HOT_SPOTS: u64 = 32;
/// How many groups the `churn` pattern has.
const CHURN_GROUPS: u64 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Contention {
    Scarce,
    Spread,
    Spawn,
    Cluster,
    Zipf,
    Chain,
    Herd,
    Churn,
    Swarm,
}

impl Contention {
    /// The numbers of agents and routes, with the pattern's default for whichever is `None`.
    pub(in crate::harness::stress) fn size(
        self,
        agents: Option<u64>,
        routes: Option<u64>,
        stream: &mut RandomStream,
    ) -> (u64, u64) {
        // From 1 to 4,096, roughly log-uniform.
        let mut draw = || {
            let magnitude = 1 << stream.below(13);
            (magnitude - stream.below(magnitude / 2)) as u64
        };
        match (self, agents, routes) {
            (_, Some(agents), Some(routes)) => (agents, routes),
            (Self::Swarm, ..) => (agents.unwrap_or_else(&mut draw), routes.unwrap_or_else(draw)),
            (Self::Scarce, Some(agents), None) => (agents, agents.div_ceil(100)),
            (Self::Scarce, None, routes) => {
                let routes = routes.unwrap_or(40);
                (100 * routes.min(1000), routes)
            }
            // Enough free routes and grants in one tick for `parallel` to use its threads.
            (Self::Herd, None, None) => (1200, 10_000),
            (_, Some(agents), None) => (agents, agents),
            (_, None, routes) => (2000, routes.unwrap_or(2000)),
        }
    }

    pub(in crate::harness::stress) fn ticks(self) -> u64 {
        match self {
            // Long enough for every agent to be served once.
            Self::Scarce => 100,
            Self::Herd | Self::Chain => 8,
            _ => 24,
        }
    }

    /// `spawn` is the start point of `spawn`, `cluster` and `chain`. The default is a random node.
    pub(in crate::harness::stress) fn groups(
        self,
        agents: u64,
        routes: &RouteSet,
        spawn: Option<DVec3>,
        stream: &mut RandomStream,
    ) -> Result<Vec<StressGroup>, InputError> {
        let point = spawn.unwrap_or_else(|| routes.random_node(stream));
        let roaming = |name: &str, count| {
            let speed = [2.0 * routes.gap, 4.0 * routes.gap];
            staggered(AgentGroup::new(name, speed).count(count).area(corners(routes.area)))
        };
        // Gathered agents have no speed, or they would soon disperse.
        let gathered = |name: &str, count, at: DVec3, radius: f64| {
            let half = DVec3::new(radius, radius, 0.0);
            let area = corners([at - half, at + half]);
            staggered(AgentGroup::new(name, 0.0).count(count).area(area))
        };
        let in_step = |group: AgentGroup, hold| group.hold(seconds(hold)).rest(0.0);

        Ok(match self {
            Self::Scarce => vec![in_step(roaming("agent", agents), 1).into()],
            Self::Spread => vec![roaming("agent", agents).into()],
            Self::Spawn => vec![gathered("agent", agents, point, 0.0).into()],
            Self::Cluster => vec![gathered("agent", agents, point, 2.0 * routes.gap).into()],
            Self::Herd => vec![in_step(roaming("agent", agents), 4).into()],
            Self::Zipf => (1..)
                .zip(shares(agents, (1..=HOT_SPOTS).map(|rank| 1.0 / rank as f64).collect()))
                .map(|(rank, count)| {
                    let at = routes.random_node(stream);
                    gathered(&format!("spot-{rank}"), count, at, routes.gap).into()
                })
                .collect(),
            Self::Chain => (routes.chain(agents as usize, point)?.into_iter().enumerate())
                .map(|(link, at)| {
                    let agent = AgentGroup::new(&format!("agent#{link}"), 0.0).at(at.to_array());
                    in_step(agent, 4).into()
                })
                .collect(),
            Self::Churn => (0..)
                .zip(shares(agents, vec![1.0; CHURN_GROUPS as usize]))
                .map(|(shift, count)| {
                    let absence = match shift % 4 {
                        3 => Absence::Removed { tick: 4 * shift + 1 },
                        _ => Absence::Hidden { tick: shift + 1, every: 6 + shift, ticks: 2 },
                    };
                    let group = roaming(&format!("shift-{shift}"), count);
                    StressGroup { group, absence: Some(absence) }
                })
                .collect(),
            Self::Swarm => {
                let weights = (0..=stream.below(5)).map(|_| stream.between([0.1, 1.0])).collect();
                let groups = shares(agents, weights).enumerate().map(|(number, count)| {
                    let (name, at) = (format!("swarm-{number}"), routes.random_node(stream));
                    let group = match stream.below(4) {
                        0 => gathered(&name, count, at, 0.0),
                        1 => gathered(&name, count, at, stream.between([0.0, 5.0]) * routes.gap),
                        _ => roaming(&name, count),
                    };
                    with_random_timing(group, stream)
                });
                groups.collect()
            }
        })
    }
}

/// Varies the holds and rests, so that every tick has releases, claims and routes to choose from.
fn staggered(group: AgentGroup) -> AgentGroup {
    group.hold([seconds(2), seconds(8)]).rest([0.0, seconds(4)])
}

fn with_random_timing(group: AgentGroup, stream: &mut RandomStream) -> StressGroup {
    let mut up_to = |most: usize| stream.below(most + 1) as u64;
    let (hold, rest) = (1 + up_to(8), up_to(3));
    let hold = [hold, hold + up_to(1) * up_to(12)].map(seconds);
    let group = group.hold(hold).rest([0.0, seconds(rest)]);
    let (tick, ticks) = (1 + up_to(20), 1 + up_to(3));
    let absence = match up_to(3) {
        0 => Some(Absence::Removed { tick }),
        1 => Some(Absence::Hidden { tick, every: ticks + 1 + up_to(10), ticks }),
        _ => None,
    };
    StressGroup { group, absence }
}

fn corners(area: [DVec3; 2]) -> [[f64; 3]; 2] {
    area.map(|corner| corner.to_array())
}

/// Whole numbers in proportion to `weights` that add up to `total`.
fn shares(total: u64, weights: Vec<f64>) -> impl Iterator<Item = u64> {
    let whole: f64 = weights.iter().sum();
    weights.into_iter().scan((0.0, 0), move |(weight_so_far, given), weight| {
        *weight_so_far += weight;
        let so_far = (total as f64 * *weight_so_far / whole).round() as u64;
        Some(so_far - std::mem::replace(given, so_far))
    })
}
