//! Who holds what and who waits: releases, leaks, the queue's order and the choice of route.

use std::collections::{BTreeMap, VecDeque};

use super::findings::{About, Findings};
use super::nearest::{FreeNodes, nearness};
use super::picture::Picture;
use super::sample::Sample;
use crate::model::{
    Coverage, EntityId, Errand, EventKind, NEVER, ReleaseReason, Rule, Task, TickView,
};
use crate::scenario::EntityKind;

const NOBODY: EntityId = EntityId(u32::MAX);

#[derive(Default)]
pub(super) struct ClaimBook {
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

impl ClaimBook {
    pub fn new(picture: &Picture, exact: bool) -> Self {
        let mut book = Self { exact, ..Self::default() };
        book.load_map(picture);
        for walker in &picture.walkers {
            match walker.task {
                Task::Waiting { since } => book.queue.push_back((since, walker.id)),
                task => {
                    task.route()
                        .into_iter()
                        .for_each(|route| book.set_holder(picture, route, walker.id));
                    book.wake_at(walker.until.max(picture.tick), walker.id);
                }
            }
        }
        book.queue.make_contiguous().sort_unstable();
        book.waiting = book.queue.len();
        book
    }

    /// Starts on the current map, with every route free.
    pub fn load_map(&mut self, picture: &Picture) {
        let routes = &picture.map().routes;
        (self.holders, self.free_routes) = (vec![NOBODY; routes.len()], routes.len());
        if picture.scenario.has(EntityKind::Agent) {
            self.free_nodes = FreeNodes::new(routes);
        }
    }

    fn set_holder(&mut self, picture: &Picture, route: u32, holder: EntityId) {
        let before = std::mem::replace(&mut self.holders[route as usize], holder);
        self.free_routes =
            self.free_routes + usize::from(holder == NOBODY) - usize::from(before == NOBODY);
        self.free_nodes.set_free(&picture.map().routes, route as usize, holder == NOBODY);
    }

    fn wake_at(&mut self, tick: u32, agent: EntityId) {
        if tick != NEVER {
            self.timers.entry(tick).or_default().push(agent);
        }
    }

    /// Takes an agent's route from it, if it has one, and returns that.
    pub fn release(
        &mut self,
        picture: &mut Picture,
        agent: EntityId,
        reason: ReleaseReason,
    ) -> Option<u32> {
        let slot = picture.slot(agent);
        let route = picture.walkers[slot].task.route()?;
        let rest = if reason == ReleaseReason::Hold { picture.draw(agent).rest } else { 0 };
        let until = picture.tick.saturating_add(rest);
        (picture.walkers[slot].task, picture.walkers[slot].until) = (Task::Idle, until);
        if rest > 0 {
            self.wake_at(until, agent)
        } else {
            self.joining.push(agent)
        }
        if self.holders[route as usize] == agent {
            self.set_holder(picture, route, NOBODY);
        }
        Some(route)
    }

    pub fn leave_queue(&mut self, picture: &mut Picture, agent: EntityId) {
        let slot = picture.slot(agent);
        if let Task::Waiting { .. } = picture.walkers[slot].task {
            picture.walkers[slot].task = Task::Idle;
            self.waiting -= 1;
        }
    }

    /// Every release has a holder and a cause, and every cause has its release. `touched` are the
    /// entities that scripts have acted on. Those that scripts release are the understudy's business.
    pub fn check_releases(
        &mut self,
        picture: &mut Picture,
        touched: &[EntityId],
        view: &dyn TickView,
        findings: &mut Findings,
    ) {
        let due = |picture: &Picture, agent| {
            let expired = picture.walkers[picture.slot(agent)].until <= picture.tick;
            picture.absence(agent).or(expired.then_some(ReleaseReason::Hold))
        };
        for event in view.events() {
            let EventKind::Release { route, reason } = event.kind else { continue };
            if matches!(reason, ReleaseReason::Script | ReleaseReason::Map) {
                continue;
            }
            let (agent, route) = (event.entity, route.0 - picture.map().first_route);
            let mut wrong = |detail| {
                findings.add(picture, Rule::WrongRelease, agent, About::Route(route), detail)
            };
            if picture.walkers[picture.slot(agent)].task.route() != Some(route) {
                wrong(format_args!("it released a route that it does not hold"));
                continue;
            }
            let reason_given = format_args!(
                "it released for the reason `{}`, which does not apply",
                reason.name()
            );
            if due(picture, agent) != Some(reason) {
                wrong(reason_given);
            }
            self.release(picture, agent, reason);
        }

        let timed = self.timers.remove(&picture.tick).unwrap_or_default();
        let touched = touched.iter().filter(|&&id| picture.entry(id).kind == EntityKind::Agent);
        for &agent in timed.iter().chain(touched) {
            match picture.walkers[picture.slot(agent)]
                .task
                .route()
                .map(|route| (route, due(picture, agent)))
            {
                Some((route, Some(reason))) => {
                    let detail = format_args!(
                        "it still holds the route, and was due to release it (`{}`)",
                        reason.name()
                    );
                    findings.add(picture, Rule::Leak, agent, About::Route(route), detail);
                }
                Some((_, None)) => {}
                None => self.joining.push(agent),
            }
        }
    }

    pub fn check_grants(
        &mut self,
        picture: &mut Picture,
        sample: &Sample,
        view: &dyn TickView,
        findings: &mut Findings,
        coverage: &mut Coverage,
    ) {
        self.update_queue(picture);
        let first_route = picture.map().first_route;
        let grants = view.events().iter().filter_map(|event| match event.kind {
            EventKind::Claim { route, node } => Some((event.entity, route.0 - first_route, node)),
            _ => None,
        });
        let mut to_check_after = Vec::new();
        for (grant, checked) in grants.clone().zip(sample.grants(picture.tick, grants.count())) {
            self.check_grant(picture, grant, findings);
            match (checked, self.exact) {
                (true, true) => self.check_choice(picture, grant, view, findings),
                (true, false) => to_check_after.push(grant),
                (false, _) => {}
            }
            self.grant(picture, grant);
            coverage.grants += 1;
            coverage.grants_checked += u64::from(checked);
        }
        to_check_after
            .into_iter()
            .for_each(|grant| self.check_choice(picture, grant, view, findings));

        if let (Some(agent), 1..) = (self.first_in_line(picture), self.free_routes) {
            let route =
                self.holders.iter().position(|&holder| holder == NOBODY).unwrap_or_default();
            let detail = format_args!(
                "routes left free: {}; agents left waiting: {}",
                self.free_routes, self.waiting
            );
            findings.add(picture, Rule::IdleRoute, agent, About::Route(route as u32), detail);
        }
    }

    fn update_queue(&mut self, picture: &mut Picture) {
        if self.queue.len() > 2 * self.waiting + 64 {
            self.queue.retain(|&entry| still_waits(picture, entry));
        }
        self.joining.sort_unstable();
        for agent in self.joining.drain(..) {
            let (active, slot, tick) =
                (picture.is_active(agent), picture.slot(agent), picture.tick);
            let walker = &mut picture.walkers[slot];
            if active
                && walker.task == Task::Idle
                && walker.errand == Errand::None
                && walker.until <= tick
            {
                walker.task = Task::Waiting { since: tick };
                self.queue.push_back((tick, agent));
                self.waiting += 1;
            }
        }
    }

    fn first_in_line(&mut self, picture: &Picture) -> Option<EntityId> {
        while self.queue.pop_front_if(|entry| !still_waits(picture, *entry)).is_some() {}
        self.queue.front().map(|&(_, agent)| agent)
    }

    fn check_grant(
        &mut self,
        picture: &Picture,
        (agent, route, _): (EntityId, u32, u32),
        findings: &mut Findings,
    ) {
        let (first, holder) = (self.first_in_line(picture), self.holders[route as usize]);
        let about = About::Route(route);
        if holder != NOBODY {
            findings.add(
                picture,
                Rule::DoubleClaim,
                agent,
                about,
                format_args!("`{}` holds it", picture.name(holder)),
            );
        }
        let task = picture.walkers[picture.slot(agent)].task;
        if let Some(held) = task.route() {
            let detail = format_args!("it holds `{}`", picture.map().route_name(held));
            findings.add(picture, Rule::TwoRoutes, agent, about, detail);
        } else if task == Task::Idle {
            findings.add(
                picture,
                Rule::NotWaiting,
                agent,
                about,
                format_args!("it is resting, inactive or on an errand"),
            );
        } else if let Some(first) = first.filter(|&first| self.exact && first != agent) {
            let detail = format_args!(
                "`{}` was served first, from further back in the queue",
                picture.name(agent)
            );
            findings.add(picture, Rule::QueueOrder, first, about, detail);
        }
    }

    /// An exact grant must beat every free node, ties included. A racing one, judged once the tick's
    /// claims are over, must be no further than those still free.
    fn check_choice(
        &self,
        picture: &Picture,
        (agent, route, node): (EntityId, u32, u32),
        view: &dyn TickView,
        findings: &mut Findings,
    ) {
        let (routes, from) = (&picture.map().routes, view.pose(agent).position);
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
        let name = picture.map().route_name(other as u32);
        let detail = format_args!(
            "node {node} is {granted} away, and node {other_node} of `{name}` was free at {nearer}"
        );
        findings.add(picture, Rule::NotNearest, agent, About::Route(route), detail);
    }

    /// Goes on from a grant, right or wrong, as the engine does.
    fn grant(&mut self, picture: &mut Picture, (agent, route, node): (EntityId, u32, u32)) {
        self.leave_queue(picture, agent);
        self.set_holder(picture, route, agent);
        let (slot, until) =
            (picture.slot(agent), picture.tick.saturating_add(picture.draw(agent).hold));
        (picture.walkers[slot].task, picture.walkers[slot].until) =
            (Task::Patrolling { route, node }, until);
        self.wake_at(until, agent);
    }
}

fn still_waits(picture: &Picture, (since, agent): (u32, EntityId)) -> bool {
    picture.walkers[picture.slot(agent)].task == Task::Waiting { since }
}
