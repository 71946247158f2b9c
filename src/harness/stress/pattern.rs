//! The patterns of contention: who stands where, and when they let go.

use glam::DVec3;

use super::crowd::{Absence, Crowd, seconds};
use super::route_set::RouteSet;
use crate::model::InputError;
use crate::scenario::{AgentGroup, RandomStream};

/// Of the `zipf` pattern.
const HOT_SPOTS: u64 = 32;
/// Of the `churn` pattern.
const SHIFTS: u64 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum Pattern {
    /// 100 agents a route
    Scarce,
    /// Agents all over the map
    Spread,
    /// All at one point
    Spawn,
    /// All in one small area
    Cluster,
    /// At hot spots, a few of which draw most
    Zipf,
    /// Each loser displaces the next
    Chain,
    /// All release in one tick
    Herd,
    /// Holders are hidden and removed
    Churn,
    /// The seed picks the whole configuration
    Swarm,
}

impl Pattern {
    /// `scarce` leads: only a queue that outlasts the routes shows starvation for what it is.
    pub const ALL: [Self; 9] = {
        use Pattern::*;
        [Scarce, Spread, Spawn, Cluster, Zipf, Chain, Herd, Churn, Swarm]
    };

    pub fn name(self) -> &'static str {
        match self {
            Self::Scarce => "scarce",
            Self::Spread => "spread",
            Self::Spawn => "spawn",
            Self::Cluster => "cluster",
            Self::Zipf => "zipf",
            Self::Chain => "chain",
            Self::Herd => "herd",
            Self::Churn => "churn",
            Self::Swarm => "swarm",
        }
    }

    /// How many agents and routes, where the user has left either open.
    pub(super) fn size(
        self,
        agents: Option<u64>,
        routes: Option<u64>,
        stream: &mut RandomStream,
    ) -> (u64, u64) {
        // Small numbers as often as large ones: from 1 to 4,096.
        let mut any = || {
            let magnitude = 1 << stream.below(13);
            (magnitude - stream.below(magnitude / 2)) as u64
        };
        match (self, agents, routes) {
            (_, Some(agents), Some(routes)) => (agents, routes),
            (Self::Swarm, ..) => (agents.unwrap_or_else(&mut any), routes.unwrap_or_else(any)),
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

    pub(super) fn ticks(self) -> u64 {
        match self {
            // Everyone's turn comes once.
            Self::Scarce => 100,
            Self::Herd | Self::Chain => 8,
            _ => 24,
        }
    }

    /// `spawn` is the point for the patterns that have one.
    pub(super) fn cast(
        self,
        agents: u64,
        route_set: &RouteSet,
        spawn: Option<DVec3>,
        stream: &mut RandomStream,
    ) -> Result<Vec<Crowd>, InputError> {
        let point = spawn.unwrap_or_else(|| route_set.spot(stream));
        let roaming = |name: &str, count| {
            let speed = [2.0 * route_set.gap, 4.0 * route_set.gap];
            taking_turns(AgentGroup::new(name, speed).count(count).area(corners(route_set.area)))
        };
        // A crowd stands still, or it would soon be a crowd no more.
        let gathered = |name: &str, count, at: DVec3, radius: f64| {
            let reach = DVec3::new(radius, radius, 0.0);
            let area = corners([at - reach, at + reach]);
            taking_turns(AgentGroup::new(name, 0.0).count(count).area(area))
        };
        let in_step = |group: AgentGroup, hold| group.hold(seconds(hold)).rest(0.0);

        Ok(match self {
            Self::Scarce => vec![in_step(roaming("agent", agents), 1).into()],
            Self::Spread => vec![roaming("agent", agents).into()],
            Self::Spawn => vec![gathered("agent", agents, point, 0.0).into()],
            Self::Cluster => vec![gathered("agent", agents, point, 2.0 * route_set.gap).into()],
            Self::Herd => vec![in_step(roaming("agent", agents), 4).into()],
            Self::Zipf => (1..)
                .zip(shares(agents, (1..=HOT_SPOTS).map(|rank| 1.0 / rank as f64).collect()))
                .map(|(rank, count)| {
                    gathered(&format!("spot-{rank}"), count, route_set.spot(stream), route_set.gap)
                        .into()
                })
                .collect(),
            Self::Chain => (route_set.chain(agents as usize, point)?.into_iter().enumerate())
                .map(|(link, at)| {
                    let agent = AgentGroup::new(&format!("agent#{link}"), 0.0).at(at.to_array());
                    in_step(agent, 4).into()
                })
                .collect(),
            Self::Churn => (0..)
                .zip(shares(agents, vec![1.0; SHIFTS as usize]))
                .map(|(shift, count)| {
                    let absence = match shift % 4 {
                        3 => Absence::Removed { tick: 4 * shift + 1 },
                        _ => Absence::Hidden { tick: shift + 1, every: 6 + shift, ticks: 2 },
                    };
                    let group = roaming(&format!("shift-{shift}"), count);
                    Crowd { group, absence: Some(absence) }
                })
                .collect(),
            Self::Swarm => {
                let weights = (0..=stream.below(5)).map(|_| stream.between([0.1, 1.0])).collect();
                let crowds = shares(agents, weights).enumerate().map(|(number, count)| {
                    let (name, at) = (format!("swarm-{number}"), route_set.spot(stream));
                    let group = match stream.below(4) {
                        0 => gathered(&name, count, at, 0.0),
                        1 => gathered(&name, count, at, stream.between([0.0, 5.0]) * route_set.gap),
                        _ => roaming(&name, count),
                    };
                    with_odd_habits(group, stream)
                });
                crowds.collect()
            }
        })
    }
}

/// Holds and rests that differ, so that every tick has releases, claims and routes to choose from.
fn taking_turns(group: AgentGroup) -> AgentGroup {
    group.hold([seconds(2), seconds(8)]).rest([0.0, seconds(4)])
}

fn with_odd_habits(group: AgentGroup, stream: &mut RandomStream) -> Crowd {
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
    Crowd { group, absence }
}

fn corners(area: [DVec3; 2]) -> [[f64; 3]; 2] {
    area.map(|corner| corner.to_array())
}

/// Whole numbers in proportion to `weights` that add up to `total`.
fn shares(total: u64, weights: Vec<f64>) -> impl Iterator<Item = u64> {
    let whole: f64 = weights.iter().sum();
    weights.into_iter().scan((0.0, 0), move |(weighed, given), weight| {
        *weighed += weight;
        let so_far = (total as f64 * *weighed / whole).round() as u64;
        Some(so_far - std::mem::replace(given, so_far))
    })
}
