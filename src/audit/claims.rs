//! Who holds what and who waits: releases, leaks, the queue's order and the choice of route.

use std::collections::{BTreeMap, VecDeque};

use super::findings::Findings;
use super::nearest::{FreeNodes, nearness};
use super::sample::Sample;
use super::shadow::ShadowWorld;
use crate::model::{
    Coverage, EntityId, EventKind, MoveOrder, NEVER, ReleaseReason, Rule, Subject, Task, TickView,
};
use crate::scenario::EntityKind;

const NOBODY: EntityId = EntityId(u32::MAX);

#[derive(Default)]
pub(super) struct ClaimChecker {
    exact: bool,
    /// By route.
    holders: Vec<EntityId>,
    free_routes: usize,
    free_nodes: FreeNodes,
    /// Who joined when. An entry whose agent no longer waits since then is passed over.
    queue: VecDeque<(u32, EntityId)>,
    waiting: usize,
    /// Whose hold or rest ends when.
    timers: BTreeMap<u32, Vec<EntityId>>,
    /// Agents that may be ready to join the queue in this tick.
    pub joining: Vec<EntityId>,
}

impl ClaimChecker {
    pub fn new(shadow: &ShadowWorld, exact: bool) -> Self {
        let mut book = Self { exact, ..Self::default() };
        book.load_map(shadow);
        for shadow_agent in &shadow.agents {
            match shadow_agent.task {
                Task::Waiting { since } => book.queue.push_back((since, shadow_agent.id)),
                task => {
                    task.route()
                        .into_iter()
                        .for_each(|route| book.set_holder(shadow, route, shadow_agent.id));
                    book.wake_at(shadow_agent.until.max(shadow.tick), shadow_agent.id);
                }
            }
        }
        book.queue.make_contiguous().sort_unstable();
        book.waiting = book.queue.len();
        book
    }

    /// Starts on the current map, with every route free.
    pub fn load_map(&mut self, shadow: &ShadowWorld) {
        let routes = &shadow.map().routes;
        (self.holders, self.free_routes) = (vec![NOBODY; routes.len()], routes.len());
        if shadow.scenario.has(EntityKind::Agent) {
            self.free_nodes = FreeNodes::new(routes);
        }
    }

    fn set_holder(&mut self, shadow: &ShadowWorld, route: u32, holder: EntityId) {
        let before = std::mem::replace(&mut self.holders[route as usize], holder);
        self.free_routes =
            self.free_routes + usize::from(holder == NOBODY) - usize::from(before == NOBODY);
        self.free_nodes.set_free(&shadow.map().routes, route as usize, holder == NOBODY);
    }

    fn wake_at(&mut self, tick: u32, agent: EntityId) {
        if tick != NEVER {
            self.timers.entry(tick).or_default().push(agent);
        }
    }

    /// Takes an agent's route from it, if it has one, and returns that.
    pub fn release(
        &mut self,
        shadow: &mut ShadowWorld,
        agent: EntityId,
        reason: ReleaseReason,
    ) -> Option<u32> {
        let slot = shadow.slot(agent);
        let route = shadow.agents[slot].task.route()?;
        let rest = if reason == ReleaseReason::Hold { shadow.params(agent).rest } else { 0 };
        let until = shadow.tick.saturating_add(rest);
        (shadow.agents[slot].task, shadow.agents[slot].until) = (Task::Idle, until);
        if rest > 0 {
            self.wake_at(until, agent)
        } else {
            self.joining.push(agent)
        }
        if self.holders[route as usize] == agent {
            self.set_holder(shadow, route, NOBODY);
        }
        Some(route)
    }

    pub fn leave_queue(&mut self, shadow: &mut ShadowWorld, agent: EntityId) {
        let slot = shadow.slot(agent);
        if let Task::Waiting { .. } = shadow.agents[slot].task {
            shadow.agents[slot].task = Task::Idle;
            self.waiting -= 1;
        }
    }

    /// Every release has a holder and a cause, and every cause has its release. `touched` are the
    /// entities that scripts have acted on. Those that scripts release are the understudy's business.
    pub fn check_releases(
        &mut self,
        shadow: &mut ShadowWorld,
        touched: &[EntityId],
        view: &dyn TickView,
        findings: &mut Findings,
    ) {
        let due = |shadow: &ShadowWorld, agent| {
            let expired = shadow.agents[shadow.slot(agent)].until <= shadow.tick;
            shadow.absence(agent).or(expired.then_some(ReleaseReason::Hold))
        };
        for event in view.events() {
            let EventKind::Release { route, reason } = event.kind else { continue };
            if matches!(reason, ReleaseReason::Script | ReleaseReason::Map) {
                continue;
            }
            let (agent, route) = (event.entity, route.0 - shadow.map().first_route);
            let mut wrong = |detail| {
                findings.add(shadow, Rule::WrongRelease, agent, &[shadow.route(route)], detail)
            };
            if shadow.agents[shadow.slot(agent)].task.route() != Some(route) {
                wrong(format_args!("it released a route that it does not hold"));
                continue;
            }
            let reason_given = format_args!(
                "it released for the reason `{}`, which does not apply",
                reason.name()
            );
            if due(shadow, agent) != Some(reason) {
                wrong(reason_given);
            }
            self.release(shadow, agent, reason);
        }

        let timed = self.timers.remove(&shadow.tick).unwrap_or_default();
        let touched = touched.iter().filter(|&&id| shadow.entry(id).kind == EntityKind::Agent);
        for &agent in timed.iter().chain(touched) {
            match shadow.agents[shadow.slot(agent)]
                .task
                .route()
                .map(|route| (route, due(shadow, agent)))
            {
                Some((route, Some(reason))) => {
                    let detail = format_args!(
                        "it still holds the route, and was due to release it (`{}`)",
                        reason.name()
                    );
                    findings.add(shadow, Rule::Leak, agent, &[shadow.route(route)], detail);
                }
                Some((_, None)) => {}
                None => self.joining.push(agent),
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
        let mut to_check_after = Vec::new();
        for (grant, checked) in grants.clone().zip(sample.grants(shadow.tick, grants.count())) {
            self.check_grant(shadow, grant, findings);
            match (checked, self.exact) {
                (true, true) => self.check_choice(shadow, grant, view, findings),
                (true, false) => to_check_after.push(grant),
                (false, _) => {}
            }
            self.grant(shadow, grant);
            coverage.grants += 1;
            coverage.grants_checked += u64::from(checked);
        }
        to_check_after
            .into_iter()
            .for_each(|grant| self.check_choice(shadow, grant, view, findings));

        if let (Some(agent), 1..) = (self.first_in_line(shadow), self.free_routes) {
            let route =
                self.holders.iter().position(|&holder| holder == NOBODY).unwrap_or_default();
            let detail = format_args!(
                "routes left free: {}; agents left waiting: {}",
                self.free_routes, self.waiting
            );
            findings.add(shadow, Rule::IdleRoute, agent, &[shadow.route(route as u32)], detail);
        }
    }

    fn update_queue(&mut self, shadow: &mut ShadowWorld) {
        if self.queue.len() > 2 * self.waiting + 64 {
            self.queue.retain(|&entry| still_waits(shadow, entry));
        }
        self.joining.sort_unstable();
        for agent in self.joining.drain(..) {
            let (active, slot, tick) = (shadow.is_active(agent), shadow.slot(agent), shadow.tick);
            let shadow_agent = &mut shadow.agents[slot];
            if active
                && shadow_agent.task == Task::Idle
                && shadow_agent.order == MoveOrder::None
                && shadow_agent.until <= tick
            {
                shadow_agent.task = Task::Waiting { since: tick };
                self.queue.push_back((tick, agent));
                self.waiting += 1;
            }
        }
    }

    fn first_in_line(&mut self, shadow: &ShadowWorld) -> Option<EntityId> {
        while self.queue.pop_front_if(|entry| !still_waits(shadow, *entry)).is_some() {}
        self.queue.front().map(|&(_, agent)| agent)
    }

    fn check_grant(
        &mut self,
        shadow: &ShadowWorld,
        (agent, route, _): (EntityId, u32, u32),
        findings: &mut Findings,
    ) {
        let (first, holder) = (self.first_in_line(shadow), self.holders[route as usize]);
        let about = shadow.route(route);
        if holder != NOBODY {
            let detail = format_args!("`{}` holds it", shadow.name(holder));
            findings.add(
                shadow,
                Rule::DoubleClaim,
                agent,
                &[about, Subject::Entity(holder)],
                detail,
            );
        }
        let task = shadow.agents[shadow.slot(agent)].task;
        if let Some(held) = task.route() {
            let detail = format_args!("it holds `{}`", shadow.map().route_name(held));
            findings.add(shadow, Rule::TwoRoutes, agent, &[about, shadow.route(held)], detail);
        } else if task == Task::Idle {
            let detail = format_args!("it is resting, inactive or on an errand");
            findings.add(shadow, Rule::NotWaiting, agent, &[about], detail);
        } else if let Some(first) = first.filter(|&first| self.exact && first != agent) {
            let detail = format_args!(
                "`{}` was served first, from further back in the queue",
                shadow.name(agent)
            );
            findings.add(shadow, Rule::QueueOrder, first, &[about, Subject::Entity(agent)], detail);
        }
    }

    /// An exact grant must beat every free node, ties included. A racing one, judged once the tick's
    /// claims are over, must be no further than those still free.
    fn check_choice(
        &self,
        shadow: &ShadowWorld,
        (agent, route, node): (EntityId, u32, u32),
        view: &dyn TickView,
        findings: &mut Findings,
    ) {
        let (routes, from) = (&shadow.map().routes, view.pose(agent).position);
        let near = |index: usize| nearness(from, routes.all_nodes()[index], index);
        let granted = near(routes.span(route as usize).start + node as usize);
        let bound = if self.exact { granted } else { (granted.0, 0) };
        let own = routes.span(route as usize).map(near).min().filter(|&own| own < bound);
        let Some(nearer) = self.free_nodes.nearer(routes, from, bound).into_iter().chain(own).min()
        else {
            return;
        };
        let (other, other_node) = routes.locate(nearer.1 as usize);
        let [granted, nearer] =
            [granted, nearer].map(|(squared, _)| f32::from_bits(squared).sqrt());
        let name = shadow.map().route_name(other as u32);
        let detail = format_args!(
            "node {node} is {granted} away, and node {other_node} of `{name}` was free at {nearer}"
        );
        let about = [route, other as u32].map(|route| shadow.route(route));
        findings.add(shadow, Rule::NotNearest, agent, &about, detail);
    }

    /// Goes on from a grant, right or wrong, as the engine does.
    fn grant(&mut self, shadow: &mut ShadowWorld, (agent, route, node): (EntityId, u32, u32)) {
        self.leave_queue(shadow, agent);
        self.set_holder(shadow, route, agent);
        let (slot, until) =
            (shadow.slot(agent), shadow.tick.saturating_add(shadow.params(agent).hold));
        (shadow.agents[slot].task, shadow.agents[slot].until) =
            (Task::Patrolling { route, node }, until);
        self.wake_at(until, agent);
    }
}

fn still_waits(shadow: &ShadowWorld, (since, agent): (u32, EntityId)) -> bool {
    shadow.agents[shadow.slot(agent)].task == Task::Waiting { since }
}
