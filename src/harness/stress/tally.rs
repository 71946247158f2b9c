//! What a run's cases add up to. It watches the audited simulation, so it costs no timed work.

use std::mem::take;
use std::time::Duration;

use super::reached::Reached;
use crate::claim::{Grant, Round};
use crate::harness::AuditedSimulation;
use crate::harness::playback::{CallObserver, waits_ended};
use crate::model::{Concessions, Event, EventKind, Routes, TickStats, nearest_rank, percentile};
use crate::race::Sweep;
use crate::results::{Measures, Situations};
use crate::scenario::{EntityKind, Scenario};

#[derive(Default)]
pub(super) struct Tally {
    /// The index of the case under way.
    pub case: usize,
    pub case_claim_time: Duration,
    /// How many ticks that case has, and whether it has a race.
    ticks: Option<u32>,
    has_race: bool,
    /// Of this case, by id.
    agents: Vec<AgentTally>,
    /// Of the cases before this one.
    earlier_grants_by_agent: Vec<u64>,
    earlier_grants_checked: u64,
    case_grants_checked: u64,
    earlier_concessions: Concessions,
    case_concessions: Option<Concessions>,
    totals: TickStats,
    credits: u64,
    tick_times: Vec<u64>,
    /// How many waits lasted each number of ticks.
    waits: Vec<u64>,
    distance: f64,
    reached: Reached,
}

#[derive(Clone, Default)]
struct AgentTally {
    grants: u64,
    /// The grant that the agent has not yet released.
    claim: Option<Event>,
}

impl Tally {
    pub fn begin_case(&mut self, index: usize, scenario: &Scenario) {
        (self.case, self.ticks, self.has_race) = (index, scenario.ticks, scenario.course.is_some());
        self.earlier_grants_by_agent.extend(self.agents.drain(..).map(|agent| agent.grants));
        self.agents.resize(scenario.count(EntityKind::Agent), AgentTally::default());
        self.earlier_grants_checked += take(&mut self.case_grants_checked);
        self.earlier_concessions = self.concessions().unwrap_or_default();
        self.case_concessions = None;
        self.case_claim_time = Duration::ZERO;
        self.reached.begin_case(self.has_race);
    }

    pub fn add_tick(&mut self, stats: &TickStats, events: &[Event], audited: &AuditedSimulation) {
        self.totals.add(stats);
        self.tick_times.push(stats.total_ns);
        self.case_grants_checked = audited.coverage().grants_checked;
        self.case_concessions = audited.concessions();
        self.case_claim_time += Duration::from_nanos(stats.claim_ns);
        self.reached.on_events(events);
        if let Some((grid, batch)) = audited.simulation().searches() {
            self.reached.on_searches(&grid.walls, batch);
        }
        for event in events {
            let id = event.entity.index();
            match event.kind {
                EventKind::Claim { .. } => {
                    self.agents.resize(self.agents.len().max(id + 1), AgentTally::default());
                    self.agents[id] =
                        AgentTally { grants: self.agents[id].grants + 1, claim: Some(*event) };
                }
                EventKind::Release { .. } => self.agents[id].claim = None,
                EventKind::Checkpoint { .. } | EventKind::Start(_) => self.credits += 1,
                _ => {}
            }
        }
    }

    pub fn note_resume(&mut self) {
        self.reached.on_resume();
    }

    /// The grants still in force, oldest first, and then the events of a tick not yet added.
    pub fn evidence(&self, tick: &[Event]) -> Vec<Event> {
        let mut events: Vec<Event> = self.agents.iter().filter_map(|agent| agent.claim).collect();
        events.sort_by_key(|claim| claim.tick);
        events.extend(tick.iter().filter(|event| !matches!(event.kind, EventKind::Node { .. })));
        events
    }

    pub fn concessions(&self) -> Option<Concessions> {
        self.case_concessions.map(|latest| latest.plus(self.earlier_concessions))
    }

    pub fn reached(&self) -> Situations {
        self.reached.situations
    }

    pub fn measures(&mut self, budget: Duration) -> Measures {
        let (ticks, grants) = (self.tick_times.len() as u32, self.totals.grants);
        let by_agent =
            self.agents.iter().map(|agent| &agent.grants).chain(&self.earlier_grants_by_agent);
        let (agents, squares) =
            by_agent.fold((0.0, 0.0), |(count, sum), &it| (count + 1.0, sum + (it as f64).powi(2)));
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
            fairness: granted.map(|all| all * all / (agents * squares)),
            mean_distance: granted.map(|all| self.distance / all),
            grants_checked: self.earlier_grants_checked + self.case_grants_checked,
            credits: self.credits,
            searches: self.totals.searches,
            detour: self.concessions().and_then(|it| it.detour()),
            passed_over_ticks: self.concessions().map(|it| it.passed_over),
            promises_no_wait: self.concessions().is_some_and(|it| it.is_unlimited),
        }
    }
}

impl CallObserver for Tally {
    fn on_load(&mut self, routes: &Routes, free: &[bool]) {
        self.reached.on_load(routes, free);
    }

    fn on_release(&mut self, route: usize) {
        self.reached.on_release(route);
    }

    fn on_round(&mut self, tick: u32, round: &Round<'_>, grants: &[Grant]) {
        for (ticks, _) in waits_ended(tick, self.ticks == Some(tick + 1), round, grants) {
            self.waits.resize(self.waits.len().max(ticks as usize + 1), 0);
            self.waits[ticks as usize] += 1;
        }
        for grant in grants {
            let node = round.routes.nodes(grant.route as usize)[grant.node as usize];
            self.distance += f64::from(round.queue[grant.waiter as usize].position.distance(node));
        }
        self.reached.on_round(tick, round, grants);
    }

    fn wants_sweeps(&self) -> bool {
        self.has_race
    }

    fn on_sweep(&mut self, sweep: &Sweep<'_>) {
        self.reached.on_sweep(sweep);
    }
}
