//! Releases and claims: the timers, the queue, and the strategy that serves it.

mod queue;
mod timers;

use std::mem::take;

use hecs::Entity;
use prefetch_index::prefetch_index;

use self::queue::Queue;
use self::timers::Timers;
use crate::claim::{ClaimStrategy, Grant, Grants, Promise, Round, Waiter};
use crate::model::{
    Agent, Counters, EntityId, EventKind, Leg, MoveOrder, NEVER, PlugInFault, ReleaseReason, Task,
    TickStats,
};
use crate::plugin::Claims;
use crate::sim::agents::Agents;
use crate::sim::columns::{POSITION, Xyz, vector};
use crate::sim::context::TickContext;
use crate::sim::entities::{Entities, id_of};
use crate::sim::events::{Outbox, prefault};

pub(in crate::sim) struct Claiming {
    strategy: Box<dyn ClaimStrategy>,
    name: String,
    agents: usize,
    queue: Queue,
    timers: Timers,
    /// The agents whose timers end in this tick.
    due: Vec<EntityId>,
    /// Agents that may be ready to join the queue.
    joining: Vec<EntityId>,
    /// The queue indexes of the agents that have left the queue in this tick.
    leaving: Vec<usize>,
    releasing: Vec<(EntityId, ReleaseReason)>,
    grants: Grants,
}

impl Claiming {
    pub fn new(claims: &Claims) -> Self {
        let (queue, timers, due, joining, leaving, releasing, grants) = Default::default();
        let (strategy, name) = (claims.make(), claims.name().into());
        Self { strategy, name, agents: 0, queue, timers, due, joining, leaving, releasing, grants }
    }

    pub fn has_agents(&self) -> bool {
        self.agents > 0
    }

    pub fn promise(&self) -> Promise {
        self.strategy.promise()
    }

    pub fn counter_names(&self) -> Vec<String> {
        self.strategy.counters()
    }

    /// What the strategy counted in this tick.
    pub fn counters(&self) -> &Counters {
        &self.grants.counters
    }

    pub fn reserve(&mut self) {
        let missing = |each: usize, len: usize| (each * self.agents + 1).saturating_sub(len);
        self.due.reserve(missing(1, 0));
        self.joining.reserve(missing(2, self.joining.len()));
        self.leaving.reserve(missing(1, self.leaving.len()));
        self.releasing.reserve(missing(2, self.releasing.len()));
        self.grants.list.reserve(missing(1, 0));
        self.queue.reserve(self.agents);
    }

    /// Touches the claim buffers now, so that page faults are not timed in tick 0.
    pub fn prefault(&mut self, cx: &TickContext, out: &mut Outbox) {
        let grants = self.agents.min(cx.map().routes.len());
        self.queue.prefault(self.agents);
        prefault(&mut self.grants.list, grants);
        prefault(&mut out.events, grants);
    }

    /// Frees the pages that `prefault` and tick 0 touched.
    pub fn shrink(&mut self) {
        self.joining.shrink_to_fit();
        self.grants.list = Vec::new();
        self.queue.shrink();
    }

    /// Derives the queue, the timers and the free routes from the agents themselves.
    pub fn rebuild(&mut self, cx: &TickContext, entities: &mut Entities) {
        let mut waiters = Vec::new();
        for (entity, agent, position) in
            entities.world.query_mut::<(Entity, &Agent, Xyz<'_, POSITION>)>()
        {
            if let Task::Waiting { since } = agent.task {
                waiters.push(Waiter { agent: id_of(entity), since, position: vector(position) });
            }
            if agent.task.route().is_some() || agent.until >= cx.tick.max(1) {
                self.timers.set(id_of(entity), agent.until);
            }
        }
        waiters.sort_unstable_by_key(|waiter| (waiter.since, waiter.agent));
        waiters.into_iter().for_each(|waiter| self.queue.push(waiter));
        self.load_routes(cx, entities);
    }

    /// Loads the current map's routes into the strategy, which resets it.
    pub fn load_routes(&mut self, cx: &TickContext, entities: &mut Entities) {
        let mut free = vec![true; cx.map().routes.len()];
        let agents = entities.world.query_mut::<&Agent>().into_iter();
        for route in agents.filter_map(|agent| agent.task.route()) {
            free[route as usize] = false;
        }
        self.strategy.load(&cx.map().routes, &free, cx.workers());
    }

    pub fn on_added(&mut self, agent: EntityId) {
        self.agents += 1;
        self.timers.add(agent);
        self.on_ready(agent);
    }

    /// The agent joins the queue in this tick, if it is then active, idle and rested.
    pub fn on_ready(&mut self, agent: EntityId) {
        self.joining.push(agent);
    }

    /// Queues the release of the agent's route, if it has one, for this tick.
    pub fn on_absent(&mut self, agent: EntityId, reason: ReleaseReason) {
        self.releasing.push((agent, reason));
    }

    /// Updates the queue's copy of a waiting agent's position.
    pub fn on_moved(&mut self, entities: &Entities, id: EntityId) {
        if let Task::Waiting { since } = entities.read::<Agent>(id).task {
            let index = self.queue.index_of(id, since);
            self.queue.get_mut(index).position = entities.position(id);
        }
    }

    /// Does nothing to an agent that is not waiting.
    pub fn leave_queue(&mut self, entities: &mut Entities, id: EntityId) {
        let agent = entities.get::<&mut Agent>(id);
        if let Task::Waiting { since } = agent.task {
            agent.task = Task::Idle;
            self.leaving.push(self.queue.index_of(id, since));
        }
    }

    /// Releases the routes that are due, then has the strategy serve the queue.
    pub fn run(
        &mut self,
        cx: &TickContext,
        entities: &mut Entities,
        out: &mut Outbox,
        stats: &mut TickStats,
    ) -> Result<(), PlugInFault> {
        self.grants.counters.reset();
        self.timers.take_due(cx.workers().level(), cx.tick, &mut self.due);
        self.leaving.sort_unstable();
        self.queue.remove(self.leaving.drain(..));
        let is_idle = self.releasing.is_empty() && self.joining.is_empty();
        if is_idle && self.queue.waiters().is_empty() && self.due.is_empty() {
            return Ok(());
        }
        Agents::with(entities, |agents| {
            self.release_due(cx, agents, out);
            self.enqueue(cx.tick, agents);
            self.grant(cx, agents, out, stats)
        })
    }

    fn grant(
        &mut self,
        cx: &TickContext,
        agents: &mut Agents<'_>,
        out: &mut Outbox,
        stats: &mut TickStats,
    ) -> Result<(), PlugInFault> {
        if self.queue.waiters().is_empty() {
            return Ok(());
        }
        let (routes, queue) = (&cx.map().routes, self.queue.waiters());
        self.strategy.claim(&Round { routes, queue, workers: cx.workers() }, &mut self.grants);
        self.grants.list.sort_unstable();
        self.apply_grants(cx, agents, out)?;
        stats.grants = self.grants.list.len() as u64;
        stats.conflicts = take(&mut self.grants.conflicts);
        self.queue.remove(self.grants.list.drain(..).map(|grant| grant.waiter as usize));
        stats.waiting = self.queue.waiters().len() as u64;
        Ok(())
    }

    /// Releases the routes of absent agents, and of those whose hold has run out.
    fn release_due(&mut self, cx: &TickContext, agents: &mut Agents<'_>, out: &mut Outbox) {
        for (place, &id) in self.due.iter().enumerate() {
            if let Some((_, row)) = agents.prefetch(|ahead| self.due.get(place + ahead).copied()) {
                agents.motion().prefetch(row);
            }
            match agents.get(id).0.task.route() {
                Some(_) => self.releasing.push((id, ReleaseReason::Hold)),
                None => self.joining.push(id),
            }
        }
        self.due.clear();
        self.releasing.sort_unstable_by_key(|&(id, reason)| (id, reason.precedence()));
        for place in 0..self.releasing.len() {
            let (id, reason) = self.releasing[place];
            self.release(cx, agents, out, id, reason);
        }
        self.releasing.clear();
    }

    /// Does nothing to an agent that has no route. Only a hold that runs out is followed by a rest.
    pub fn release(
        &mut self,
        cx: &TickContext,
        agents: &mut Agents<'_>,
        out: &mut Outbox,
        id: EntityId,
        reason: ReleaseReason,
    ) {
        let (agent, motion, row) = agents.get(id);
        let Some(route) = agent.task.route() else { return };
        agent.task = Task::Idle;
        agent.locomotion.starting = false;
        agent.until =
            cx.tick.saturating_add(if reason == ReleaseReason::Hold { agent.rest } else { 0 });
        if agent.until > cx.tick {
            self.timers.set(id, agent.until);
        } else {
            self.timers.set(id, NEVER);
            self.joining.push(id);
        }
        motion.set_leg(row, Leg::standing(motion.position(row)));
        self.strategy.release(&cx.map().routes, route as usize);
        out.events
            .push(cx.event(id, EventKind::Release { route: cx.map().route_id(route), reason }));
    }

    fn enqueue(&mut self, tick: u32, agents: &mut Agents<'_>) {
        self.joining.sort_unstable();
        for id in self.joining.drain(..) {
            let (is_active, (agent, motion, row)) = (agents.is_active(id), agents.get(id));
            if is_active
                && agent.task == Task::Idle
                && agent.locomotion.order == MoveOrder::None
                && agent.until <= tick
            {
                agent.task = Task::Waiting { since: tick };
                self.queue.push(Waiter { agent: id, since: tick, position: motion.position(row) });
            }
        }
    }

    /// Applies each grant, even a wrong one, so long as its waiter, route and node exist.
    fn apply_grants(
        &mut self,
        cx: &TickContext,
        agents: &mut Agents<'_>,
        out: &mut Outbox,
    ) -> Result<(), PlugInFault> {
        let (map, now, waiters) = (cx.map(), cx.now(), self.queue.waiters());
        for (place, &Grant { waiter, route, node }) in self.grants.list.iter().enumerate() {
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
}
