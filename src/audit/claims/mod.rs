//! Checks claims: releases, leaks, the queue's order and the choice of route.

mod choice;
mod nearest;

use std::collections::{BTreeMap, VecDeque};
use std::mem::take;

use self::choice::Choice;
use self::nearest::FreeNodes;
use super::findings::Findings;
use super::sample::Sample;
use super::shadow::ShadowWorld;
use crate::model::{
    Coverage, EntityId, EventKind, MoveOrder, NEVER, ReleaseReason, Rule, Subject, Task, TickView,
};
use crate::scenario::EntityKind;

const NOBODY: EntityId = EntityId(u32::MAX);

/// An agent, a route of the current map, and a node of that route.
type LoggedGrant = (EntityId, u32, u32);

#[derive(Default)]
pub(super) struct ClaimChecker {
    exact: bool,
    /// By route.
    holders: Vec<EntityId>,
    free_routes: usize,
    free_nodes: FreeNodes,
    /// How many grants there have been.
    grants: u64,
    /// Pairs of joining tick and agent. Stale entries stay, and are skipped.
    queue: VecDeque<(u32, EntityId)>,
    waiting: usize,
    /// By tick, the agents whose hold or rest ends then.
    timers: BTreeMap<u32, Vec<EntityId>>,
    /// Agents that may be ready to join the queue in this tick.
    pub joining: Vec<EntityId>,
}

impl ClaimChecker {
    pub fn new(shadow: &ShadowWorld, exact: bool) -> Self {
        let mut checker = Self { exact, ..Self::default() };
        checker.load_map(shadow);
        for agent in &shadow.agents {
            if let Task::Waiting { since } = agent.task {
                checker.queue.push_back((since, agent.id));
            } else {
                checker.wake_at(agent.until.max(shadow.tick), agent.id);
            }
            if let Some(route) = agent.task.route() {
                checker.set_holder(shadow, route, agent.id, 0);
            }
        }
        checker.queue.make_contiguous().sort_unstable();
        checker.waiting = checker.queue.len();
        checker
    }

    /// Loads the current map, with every route free.
    pub fn load_map(&mut self, shadow: &ShadowWorld) {
        let routes = &shadow.map().routes;
        (self.holders, self.free_routes) = (vec![NOBODY; routes.len()], routes.len());
        if shadow.scenario.has(EntityKind::Agent) {
            self.free_nodes = shadow.workers.install(|| FreeNodes::new(routes));
        }
    }

    /// `free_until` is the number of the first grant for which the route is not free.
    fn set_holder(&mut self, shadow: &ShadowWorld, route: u32, holder: EntityId, free_until: u64) {
        let before = std::mem::replace(&mut self.holders[route as usize], holder);
        self.free_routes =
            self.free_routes + usize::from(holder == NOBODY) - usize::from(before == NOBODY);
        if before == NOBODY || holder == NOBODY {
            self.free_nodes.set_free_until(&shadow.map().routes, route, free_until);
        }
    }

    fn wake_at(&mut self, tick: u32, agent: EntityId) {
        if tick != NEVER {
            self.timers.entry(tick).or_default().push(agent);
        }
    }

    /// Releases the agent's route, if it holds one, and returns the route.
    pub fn release(
        &mut self,
        shadow: &mut ShadowWorld,
        agent: EntityId,
        reason: ReleaseReason,
    ) -> Option<u32> {
        let route = shadow.agent(agent).task.route()?;
        let rest = if reason == ReleaseReason::Hold { shadow.params(agent).rest } else { 0 };
        let until = shadow.tick.saturating_add(rest);
        shadow.agent_mut(agent).set_task(Task::Idle, until);
        if rest > 0 {
            self.wake_at(until, agent)
        } else {
            self.joining.push(agent)
        }
        if self.holders[route as usize] == agent {
            self.set_holder(shadow, route, NOBODY, u64::MAX);
        }
        Some(route)
    }

    pub fn leave_queue(&mut self, shadow: &mut ShadowWorld, agent: EntityId) {
        if let task @ Task::Waiting { .. } = &mut shadow.agent_mut(agent).task {
            *task = Task::Idle;
            self.waiting -= 1;
        }
    }

    /// Checks that every release has a holder and a cause, and that no due release is missing.
    /// `touched` are the entities that scripts acted on. `ScriptChecker` checks scripted releases.
    pub fn check_releases(
        &mut self,
        shadow: &mut ShadowWorld,
        touched: &[EntityId],
        view: &dyn TickView,
        findings: &mut Findings,
    ) {
        let due = |shadow: &ShadowWorld, agent| {
            let expired = shadow.agent(agent).until <= shadow.tick;
            shadow.absence(agent).or(expired.then_some(ReleaseReason::Hold))
        };
        for event in view.events() {
            let EventKind::Release { route, reason } = event.kind else { continue };
            if matches!(reason, ReleaseReason::Script | ReleaseReason::Map) {
                continue;
            }
            let (agent, route) = (event.entity, route.0 - shadow.map().first_route);
            let about = [shadow.route(route)];
            if shadow.agent(agent).task.route() != Some(route) {
                let detail = "it released a route that it does not hold";
                findings.add(shadow, Rule::WrongRelease, agent, &about, detail);
                continue;
            }
            if due(shadow, agent) != Some(reason) {
                let name = reason.name();
                let detail =
                    format_args!("it released for the reason `{name}`, which does not apply");
                findings.add(shadow, Rule::WrongRelease, agent, &about, detail);
            }
            self.release(shadow, agent, reason);
        }

        let timed = self.timers.remove(&shadow.tick).unwrap_or_default();
        let touched = touched.iter().filter(|&&id| shadow.entry(id).kind == EntityKind::Agent);
        for &agent in timed.iter().chain(touched) {
            let Some(route) = shadow.agent(agent).task.route() else {
                self.joining.push(agent);
                continue;
            };
            if let Some(name) = due(shadow, agent).map(ReleaseReason::name) {
                let detail =
                    format_args!("it still holds the route, and was due to release it (`{name}`)");
                findings.add(shadow, Rule::Leak, agent, &[shadow.route(route)], detail);
            }
        }
    }

    pub fn check_grants(
        &mut self,
        shadow: &mut ShadowWorld,
        sample: &Sample,
        view: &dyn TickView,
        findings: &mut Findings,
        coverage: &mut Coverage,
    ) {
        self.update_queue(shadow);
        let first_route = shadow.map().first_route;
        let grants = view.events().iter().filter_map(|event| match event.kind {
            EventKind::Claim { route, node } => Some((event.entity, route.0 - first_route, node)),
            _ => None,
        });
        let (grants, first): (Vec<LoggedGrant>, _) = (grants.collect(), self.grants);
        self.grants += grants.len() as u64;
        let mut sampled = sample.grants(shadow.tick, grants.len()).peekable();
        let mut choices = Vec::new();
        for (index, &grant) in grants.iter().enumerate() {
            let ((agent, route, node), number) = (grant, first + index as u64);
            let is_sampled = sampled.next_if_eq(&index).is_some();
            let choice = || Choice { agent, from: view.pose(agent).position, route, node, number };
            let mut found = Findings::default();
            self.check_grant(shadow, grant, &mut found);
            if !found.is_clean() {
                // Violations are listed in the order of the grants.
                if self.exact {
                    choice::check_exact(shadow, &self.free_nodes, &take(&mut choices), findings);
                }
                findings.append(found);
            }
            choices.extend(is_sampled.then(choice));
            coverage.grants_checked += u64::from(is_sampled);
            let free_until = match (self.exact, is_sampled) {
                (true, _) => number + 1,
                (false, true) => self.grants + 1,
                (false, false) => 0,
            };
            self.grant(shadow, grant, free_until);
        }
        coverage.grants += grants.len() as u64;
        match self.exact {
            true => choice::check_exact(shadow, &self.free_nodes, &choices, findings),
            false => {
                choice::check_racing(shadow, &mut self.free_nodes, &choices, self.grants, findings)
            }
        }

        if let (Some(agent), 1..) = (self.first_in_line(shadow), self.free_routes) {
            let route =
                self.holders.iter().position(|&holder| holder == NOBODY).unwrap_or_default();
            let (free, waiting) = (self.free_routes, self.waiting);
            let detail = format_args!("routes left free: {free}; agents left waiting: {waiting}");
            findings.add(shadow, Rule::IdleRoute, agent, &[shadow.route(route as u32)], detail);
        }
    }

    fn update_queue(&mut self, shadow: &mut ShadowWorld) {
        if self.queue.len() > 2 * self.waiting + 64 {
            self.queue.retain(|&entry| still_waits(shadow, entry));
        }
        self.joining.sort_unstable();
        for id in self.joining.drain(..) {
            let (agent, tick) = (shadow.agent(id), shadow.tick);
            let idle = agent.task == Task::Idle && agent.order == MoveOrder::None;
            if shadow.is_active(id) && idle && agent.until <= tick {
                shadow.agent_mut(id).task = Task::Waiting { since: tick };
                self.queue.push_back((tick, id));
                self.waiting += 1;
            }
        }
    }

    fn first_in_line(&mut self, shadow: &ShadowWorld) -> Option<EntityId> {
        while self.queue.pop_front_if(|entry| !still_waits(shadow, *entry)).is_some() {}
        self.queue.front().map(|&(_, agent)| agent)
    }

    fn check_grant(&mut self, shadow: &ShadowWorld, grant: LoggedGrant, findings: &mut Findings) {
        let (agent, route, _) = grant;
        let (first, holder) = (self.first_in_line(shadow), self.holders[route as usize]);
        let about = shadow.route(route);
        if holder != NOBODY {
            let detail = format_args!("`{}` holds it", shadow.name(holder));
            let about = [about, Subject::Entity(holder)];
            findings.add(shadow, Rule::DoubleClaim, agent, &about, detail);
        }
        let task = shadow.agent(agent).task;
        if let Some(held) = task.route() {
            let detail = format_args!("it holds `{}`", shadow.map().route_name(held));
            findings.add(shadow, Rule::TwoRoutes, agent, &[about, shadow.route(held)], detail);
        } else if task == Task::Idle {
            let detail = "it is resting, inactive or under a script's `move_to`";
            findings.add(shadow, Rule::NotWaiting, agent, &[about], detail);
        } else if let Some(first) = first.filter(|&first| self.exact && first != agent) {
            let name = shadow.name(agent);
            let detail = format_args!("`{name}` was served first, from further back in the queue");
            findings.add(shadow, Rule::QueueOrder, first, &[about, Subject::Entity(agent)], detail);
        }
    }

    /// Applies a grant even if it is wrong, as the engine does.
    fn grant(
        &mut self,
        shadow: &mut ShadowWorld,
        (agent, route, node): LoggedGrant,
        free_until: u64,
    ) {
        self.leave_queue(shadow, agent);
        self.set_holder(shadow, route, agent, free_until);
        let until = shadow.tick.saturating_add(shadow.params(agent).hold);
        shadow.agent_mut(agent).set_task(Task::Patrolling { route, node }, until);
        self.wake_at(until, agent);
    }
}

fn still_waits(shadow: &ShadowWorld, (since, agent): (u32, EntityId)) -> bool {
    shadow.agent(agent).task == Task::Waiting { since }
}
