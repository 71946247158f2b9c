//! Waits, fairness and distances, worked out from a run's events outside its timings.

use std::time::Duration;

use super::groups::TICK_RATE;
use crate::model::{
    Coverage, Event, EventKind, ReleaseReason, Status, TickStats, TickView, nearest_rank,
    percentile,
};
use crate::results::Measures;
use crate::scenario::Scenario;
use crate::sim::Simulation;

#[derive(Default)]
pub(super) struct Tally {
    agents: Vec<AgentTally>,
    totals: TickStats,
    tick_times: Vec<u64>,
    /// How many waits lasted each number of ticks.
    waits: Vec<u64>,
    distance: f64,
}

#[derive(Default)]
struct AgentTally {
    rest: u32,
    /// The tick from which the agent waits, unless it holds a route or is inactive.
    ready: u32,
    inactive: bool,
    grants: u64,
    /// The grant that the agent has not yet released.
    claim: Option<Event>,
}

impl Tally {
    pub fn new(scenario: &Scenario) -> Self {
        let rests = (scenario.groups.iter())
            .flat_map(|group| (0..group.count).map(|index| group.agent(index, TICK_RATE).rest));
        let agents = rests.map(|rest| AgentTally { rest, ..AgentTally::default() }).collect();
        Self { agents, ..Self::default() }
    }

    /// Call it before movement, while agents still stand where they were granted their routes.
    pub fn add_distances(&mut self, simulation: &Simulation) {
        let routes = &simulation.scenario().maps[0].routes;
        for event in simulation.events() {
            if let EventKind::Claim { route, node } = event.kind {
                let node = routes.nodes(route.index())[node as usize];
                self.distance += f64::from(simulation.pose(event.entity).position.distance(node));
            }
        }
    }

    pub fn add_tick(&mut self, stats: &TickStats, events: &[Event]) {
        self.totals.add(stats);
        self.tick_times.push(stats.total_ns);
        for event in events {
            let agent = &mut self.agents[event.entity.index()];
            match event.kind {
                EventKind::Claim { .. } => {
                    (agent.claim, agent.grants) = (Some(*event), agent.grants + 1);
                    count_wait(&mut self.waits, event.tick.saturating_sub(agent.ready));
                }
                EventKind::Release { reason, .. } => {
                    let rest = if reason == ReleaseReason::Hold { agent.rest } else { 0 };
                    (agent.claim, agent.ready) = (None, event.tick.saturating_add(rest));
                }
                EventKind::Status(status) => {
                    agent.inactive = status != Status::Active;
                    agent.ready = agent.ready.max(event.tick);
                }
                _ => {}
            }
        }
    }

    /// The grants still in force, oldest first.
    pub fn claims(&self) -> Vec<Event> {
        let mut claims: Vec<Event> = self.agents.iter().filter_map(|agent| agent.claim).collect();
        claims.sort_by_key(|claim| claim.tick);
        claims
    }

    pub fn measures(mut self, budget: Duration, coverage: Coverage) -> Measures {
        let (ticks, grants) = (self.tick_times.len() as u32, self.totals.grants);
        // An unfinished wait counts with its length so far, or starvation would not show.
        for agent in &self.agents {
            if agent.claim.is_none() && !agent.inactive && agent.ready < ticks {
                count_wait(&mut self.waits, ticks - agent.ready);
            }
        }
        let squares: f64 = self.agents.iter().map(|agent| (agent.grants as f64).powi(2)).sum();
        self.tick_times.sort_unstable();
        let over_budget =
            self.tick_times.iter().filter(|&&time| Duration::from_nanos(time) > budget);
        let granted = Some(grants as f64).filter(|_| grants > 0);
        Measures {
            ticks,
            grants,
            conflicts: self.totals.conflicts,
            grants_per_s: grants as f64 * 1e9 / self.totals.claim_ns.max(1) as f64,
            tick_p99_ns: percentile(&self.tick_times, 99),
            tick_max_ns: percentile(&self.tick_times, 100),
            ticks_over_budget: over_budget.count() as u64,
            wait_p99_ticks: nearest_rank((0..).zip(self.waits.iter().copied()), 99),
            wait_max_ticks: self.waits.len().saturating_sub(1) as u64,
            fairness: granted.map(|all| all * all / (self.agents.len() as f64 * squares)),
            mean_distance: granted.map(|all| self.distance / all),
            grants_checked: coverage.grants_checked,
        }
    }
}

fn count_wait(waits: &mut Vec<u64>, ticks: u32) {
    waits.resize(waits.len().max(ticks as usize + 1), 0);
    waits[ticks as usize] += 1;
}
