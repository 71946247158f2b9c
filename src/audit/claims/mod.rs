//! Checks claims: releases and leaks here, then the grants, and then who was left waiting.

mod choice;
mod grants;
mod holders;
mod nearest;
mod offers;
mod queue;
mod waits;

use std::collections::{BTreeMap, HashMap};

use self::holders::Holders;
use self::offers::Offers;
use self::queue::Queue;
use self::waits::PassedOver;
use super::findings::Findings;
use super::shadow::ShadowWorld;
use crate::model::{
    Concessions, EntityId, EventKind, MoveOrder, NEVER, Promise, ReleaseReason, Rule, Task, Terms,
    TickView,
};
use crate::scenario::EntityKind;

pub(super) struct ClaimChecker {
    terms: Terms,
    holders: Holders,
    offers: Offers,
    /// How many grants there have been.
    grants: u64,
    queue: Queue,
    passed_over: HashMap<EntityId, PassedOver>,
    concessions: Concessions,
    /// By tick, the agents whose hold or rest ends then.
    timers: BTreeMap<u32, Vec<EntityId>>,
    /// Agents that may be ready to join the queue in this tick.
    pub joining: Vec<EntityId>,
}

impl ClaimChecker {
    pub fn new(shadow: &ShadowWorld, terms: Terms) -> Self {
        let (holders, offers, grants, queue, passed_over, timers, joining) = Default::default();
        let concessions =
            Concessions { is_unlimited: terms.limits.ticks.is_none(), ..Default::default() };
        let mut checker = Self {
            terms,
            holders,
            offers,
            grants,
            queue,
            passed_over,
            concessions,
            timers,
            joining,
        };
        checker.load_map(shadow);
        let mut waiters = Vec::new();
        for agent in &shadow.agents {
            if let Task::Waiting { since } = agent.task {
                waiters.push((since, agent.id));
            } else {
                checker.wake_at(agent.until.max(shadow.tick), agent.id);
            }
            if let Some(route) = agent.task.route() {
                checker.holders.set(shadow, route, agent.id, true);
                checker.offers.update(shadow, &checker.holders, route);
            }
        }
        waiters.sort_unstable();
        waiters.into_iter().for_each(|(since, agent)| checker.queue.push(shadow, since, agent));
        checker
    }

    /// Loads the current map, with every route free.
    pub fn load_map(&mut self, shadow: &ShadowWorld) {
        self.holders = Holders::new(shadow.map().routes.len());
        if shadow.scenario.has(EntityKind::Agent) {
            self.offers = Offers::new(shadow);
        }
    }

    /// `None` for an exact strategy.
    pub fn concessions(&self) -> Option<Concessions> {
        (!self.is_exact()).then_some(self.concessions)
    }

    fn is_exact(&self) -> bool {
        self.terms.promise == Promise::Exact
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
        self.unseat(shadow, agent, route, reason);
        self.offers.update(shadow, &self.holders, route);
        Some(route)
    }

    fn unseat(
        &mut self,
        shadow: &mut ShadowWorld,
        agent: EntityId,
        route: u32,
        reason: ReleaseReason,
    ) {
        let rest = match reason {
            ReleaseReason::Hold => shadow.params(agent).rest,
            ReleaseReason::Preempted => 1,
            _ => 0,
        };
        let until = shadow.tick.saturating_add(rest);
        shadow.agent_mut(agent).set_task(Task::Idle, until);
        if rest > 0 {
            self.wake_at(until, agent)
        } else {
            self.joining.push(agent)
        }
        self.holders.set(shadow, route, agent, false);
    }

    pub fn leave_queue(&mut self, shadow: &mut ShadowWorld, agent: EntityId) {
        if let task @ Task::Waiting { .. } = &mut shadow.agent_mut(agent).task {
            *task = Task::Idle;
            self.queue.waiting -= 1;
        }
    }

    /// Checks that every release has a holder and a cause, and that no due release is missing.
    /// `touched` are the entities that scripts acted on. Scripted releases are checked with the scripts,
    /// and preemptions with the grants.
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
            if matches!(
                reason,
                ReleaseReason::Script | ReleaseReason::Map | ReleaseReason::Preempted
            ) {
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

    fn update_queue(&mut self, shadow: &mut ShadowWorld) {
        self.joining.sort_unstable();
        for id in self.joining.drain(..) {
            let (agent, tick) = (shadow.agent(id), shadow.tick);
            let idle = agent.task == Task::Idle && agent.order == MoveOrder::None;
            if shadow.is_active(id) && idle && agent.until <= tick {
                shadow.agent_mut(id).task = Task::Waiting { since: tick };
                self.queue.push(shadow, tick, id);
            }
        }
    }
}
