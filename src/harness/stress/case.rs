//! A workload with every route and agent written out, so that shrinking can remove each one.

use glam::{DVec3, Vec3};

use super::groups::{Absence, StressGroup, TICK_RATE, assemble, seconds};
use super::route_set::routes_of;
use super::workload::Workload;
use crate::scenario::{AgentGroup, Blueprint, RouteGroup};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Case {
    pub ticks: u32,
    pub routes: Vec<(String, Vec<DVec3>)>,
    pub agents: Vec<CaseAgent>,
    /// A box that keeps the world's centre where it was, and with it the rounding of every distance.
    pub bounds: Option<[DVec3; 2]>,
}

/// Durations are in ticks.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct CaseAgent {
    pub name: String,
    pub at: DVec3,
    pub speed: f64,
    pub hold: u32,
    pub rest: u32,
    pub absence: Option<Absence>,
}

impl Case {
    /// A case that produces the same events as the workload's first `ticks`.
    pub fn of(Workload { scenario, absences }: &Workload, ticks: u32) -> Self {
        let (map, mut agents) = (&scenario.maps[0], Vec::new());
        for (group, &absence) in scenario.groups.iter().zip(absences) {
            agents.extend((0..group.count).map(|index| {
                let draw = group.agent(index, TICK_RATE);
                CaseAgent {
                    name: group.member_name(index),
                    at: group
                        .start_position(index, group.placement, map)
                        .expect("agents have a place"),
                    speed: draw.speed.into(),
                    hold: draw.hold,
                    rest: draw.rest,
                    absence,
                }
            }));
        }
        let routes: Vec<_> = routes_of(scenario).collect();
        let centre = scenario.space.to_user(Vec3::ZERO);
        let nodes = routes.iter().flat_map(|(_, nodes)| nodes);
        let points = nodes.chain(agents.iter().map(|agent| &agent.at));
        let half = points.map(|&at| (at - centre).abs()).fold(DVec3::ZERO, DVec3::max) * 1.001;
        Self { ticks, routes, agents, bounds: Some([centre - half, centre + half]) }
    }

    pub fn blueprint(&self) -> Blueprint {
        let routes = self.routes.iter();
        let routes =
            routes.map(|(name, nodes)| RouteGroup::drawn(name, nodes.iter().map(DVec3::to_array)));
        let agents = self.agents.iter().map(|agent| StressGroup {
            group: AgentGroup::new(&agent.name, agent.speed)
                .at(agent.at.to_array())
                .hold(seconds(agent.hold.into()))
                .rest(seconds(agent.rest.into())),
            absence: agent.absence,
        });
        // An empty group still counts towards the world's extent.
        let bounds = self.bounds.map(|corners| {
            AgentGroup::new("world-frame", 0.0).count(0).area(corners.map(|at| at.to_array()))
        });
        assemble(routes, agents.chain(bounds.map(StressGroup::from))).ticks(self.ticks.into())
    }
}
