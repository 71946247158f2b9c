//! Has the strategy serve the queue, and carries out its grants.

use std::mem::take;

use prefetch_index::prefetch_index;

use super::Claiming;
use crate::claim::{Grant, Round, Waiter};
use crate::model::{EntityId, EventKind, Features, PlugInFault, ReleaseReason, Task, TickStats};
use crate::scenario::EntityKind;
use crate::sim::agents::Agents;
use crate::sim::context::TickContext;
use crate::sim::events::Outbox;

impl Claiming {
    pub(super) fn grant(
        &mut self,
        cx: &TickContext,
        agents: &mut Agents<'_>,
        out: &mut Outbox,
        stats: &mut TickStats,
    ) -> Result<(), PlugInFault> {
        if self.queue.waiters().is_empty() {
            return Ok(());
        }
        self.moved.sort_unstable_by_key(|waiter| waiter.agent);
        self.moved.dedup_by_key(|waiter| waiter.agent);
        // These are the likeliest to be served.
        agents.prefetch_first(|turn| Some(self.queue.waiters().get(turn)?.agent));
        let round = Round {
            tick: cx.tick,
            agent_rules: &cx.scenario.agent_rules,
            moved: &self.moved,
            grid: cx.map().grid.as_ref().filter(|_| cx.scenario.features.contains(Features::WALLS)),
            ..Round::plain(&cx.map().routes, self.queue.waiters(), cx.workers())
        };
        self.strategy.claim(&round, &mut self.grants);
        self.grants.list.sort_unstable();
        self.apply_grants(cx, agents, out)?;
        stats.grants = self.grants.list.len() as u64;
        stats.conflicts = take(&mut self.grants.conflicts);
        self.grants.list.clear();
        self.queue.remove(&self.leaving);
        self.leaving.clear();
        stats.waiting = self.queue.waiters().len() as u64;
        Ok(())
    }

    /// Applies each grant, even a wrong one, so long as its waiter, route, node and victim exist.
    fn apply_grants(
        &mut self,
        cx: &TickContext,
        agents: &mut Agents<'_>,
        out: &mut Outbox,
    ) -> Result<(), PlugInFault> {
        let (map, now) = (cx.map(), cx.now());
        for place in 0..self.grants.list.len() {
            let (grant, waiters) = (self.grants.list[place], self.queue.waiters());
            let Grant { waiter, route, node, .. } = grant;
            let coming =
                |ahead: usize| waiters.get(self.grants.list.get(place + ahead)?.waiter as usize);
            if let Some((id, row)) = agents.prefetch(|ahead| Some(coming(ahead)?.agent)) {
                prefetch_index(&*agents.motion().due, row);
                self.timers.prefetch(id);
            }
            let exists = map.routes.has(route, node);
            let Some(&Waiter { agent: id, .. }) = waiters.get(waiter as usize).filter(|_| exists)
            else {
                return Err(PlugInFault::BadAnswer(format!(
                    "in tick {}, claim strategy `{}` granted node {node} of route {route} to waiter {waiter}, \
                     and one of those does not exist: there are {} routes and {} waiters",
                    now.tick,
                    self.name,
                    map.routes.len(),
                    waiters.len()
                )));
            };
            if self.leaving.last() != Some(&(waiter as usize)) {
                self.leaving.push(waiter as usize);
            }
            if let Some(victim) = grant.victim() {
                self.preempt(cx, agents, out, victim, route)?;
            }
            if let Some(ticks) = &mut self.grant_ticks {
                ticks[id.index()] = now.tick;
            }
            let (agent, motion, row) = agents.get(id);
            agent.task = Task::Patrolling { route, node };
            agent.until = now.tick.saturating_add(agent.hold);
            (agent.locomotion.starting, motion.due[row]) = (true, now.tick);
            self.timers.set(id, agent.until);
            let claim = EventKind::Claim { route: map.route_id(route), node };
            out.events.push(now.event(0.0, id, claim));
        }
        Ok(())
    }

    #[cold]
    fn preempt(
        &mut self,
        cx: &TickContext,
        agents: &mut Agents<'_>,
        out: &mut Outbox,
        victim: EntityId,
        route: u32,
    ) -> Result<(), PlugInFault> {
        let is_agent = victim.0 < cx.roster.len() && cx.kind(victim) == EntityKind::Agent;
        if is_agent && agents.get(victim).0.task.route() == Some(route) {
            self.release(cx, agents, out, victim, ReleaseReason::Preempted);
            return Ok(());
        }
        let victim = if is_agent { cx.name(victim) } else { format!("entity {}", victim.0) };
        Err(PlugInFault::BadAnswer(format!(
            "in tick {}, claim strategy `{}` took route `{}` from `{victim}`, which did not hold it",
            cx.tick,
            self.name,
            cx.map().route_name(route)
        )))
    }
}
