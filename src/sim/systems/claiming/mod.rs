//! Releases and claims: the timers, the queue, and the strategy that serves it.

mod granting;
mod queue;
mod timers;

use glam::Vec3;
use hecs::Entity;

use self::queue::Queue;
use self::timers::Timers;
use crate::claim::{ClaimStrategy, Grants, Holder, Release, Waiter};
use crate::model::{
    Agent, Counters, EntityId, EventKind, Features, InputError, Leg, MoveOrder, NEVER, PlugInFault,
    ReleaseReason, Task, Terms, TickStats,
};
use crate::plugin::Claims;
use crate::scenario::Scenario;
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
    /// Those who join the queue in this tick, if priorities decide where.
    newcomers: Vec<Waiter>,
    /// The waiters that have been teleported in this tick.
    moved: Vec<Waiter>,
    /// By id, the tick of each holder's grant, and else 0. Kept only under claim rules.
    grant_ticks: Option<Vec<u32>>,
}

impl Claiming {
    pub fn new(claims: &Claims, scenario: &Scenario) -> Result<Self, InputError> {
        let mut strategy = claims.make();
        claims.require(scenario, strategy.supports())?;
        strategy.configure(scenario.features, &scenario.agent_rules);
        Ok(Self {
            strategy,
            name: claims.name().into(),
            agents: 0,
            queue: Queue::default(),
            timers: Timers::default(),
            due: Vec::new(),
            joining: Vec::new(),
            leaving: Vec::new(),
            releasing: Vec::new(),
            grants: Grants::default(),
            newcomers: Vec::new(),
            moved: Vec::new(),
            grant_ticks: (scenario.features != Features::NONE).then(Vec::new),
        })
    }

    pub fn has_agents(&self) -> bool {
        self.agents > 0
    }

    pub fn terms(&self, path_factor: f64) -> Terms {
        Terms { promise: self.strategy.promise(), limits: self.strategy.limits(), path_factor }
    }

    pub fn grant_ticks(&self) -> &[u32] {
        self.grant_ticks.as_deref().unwrap_or_default()
    }

    pub fn granted(&self, holder: EntityId) -> u32 {
        self.grant_ticks().get(holder.index()).copied().unwrap_or(0)
    }

    /// Returns false if `ticks` is not one for each agent.
    pub fn restore_grant_ticks(&mut self, ticks: Vec<u32>) -> bool {
        let len = ticks.len();
        self.grant_ticks.replace(ticks).is_some_and(|before| before.len() == len)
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
        self.moved.reserve(missing(1, self.moved.len()));
        self.grants.list.reserve(missing(1, 0));
        self.queue.reserve(self.agents);
    }

    /// Touches the claim buffers now, so that page faults are not timed in tick 0.
    pub fn prefault(&mut self, cx: &TickContext, out: &mut Outbox) {
        let grants = self.agents.min(cx.map().routes.len());
        self.queue.prefault(self.agents);
        prefault(&mut self.grants.list, grants);
        prefault(&mut self.leaving, grants);
        prefault(&mut out.events, grants);
    }

    /// Frees the pages that `prefault` and tick 0 touched.
    pub fn shrink(&mut self) {
        self.joining.shrink_to_fit();
        self.leaving.shrink_to_fit();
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
                waiters.push(waiter(cx, id_of(entity), since, vector(position)));
            }
            if agent.task.route().is_some() || agent.until >= cx.tick.max(1) {
                self.timers.set(id_of(entity), agent.until);
            }
        }
        waiters.sort_unstable_by_key(|waiter| waiter.place(&cx.scenario.agent_rules));
        waiters.into_iter().for_each(|waiter| self.queue.push(waiter));
        self.load_routes(cx, entities);
    }

    /// Loads the current map's routes into the strategy, which resets it.
    pub fn load_routes(&mut self, cx: &TickContext, entities: &mut Entities) {
        let (routes, mut holders) = (&cx.map().routes, Vec::new());
        let mut held = vec![0; routes.len()];
        for (entity, agent) in entities.world.query_mut::<(Entity, &Agent)>() {
            let Some(route) = agent.task.route().map(|route| route as usize) else { continue };
            let agent = id_of(entity);
            let since = self.granted(agent);
            let priority = cx.scenario.agent_rules[cx.group(agent).rules as usize].priority;
            holders.push(Holder { agent, route, since, priority });
            held[route] += 1;
        }
        let free = held.into_iter().enumerate().map(|(route, held)| held < routes.capacity(route));
        self.strategy.load(routes, &Vec::from_iter(free), cx.workers());
        holders.sort_unstable_by_key(|holder| holder.agent);
        holders.iter().for_each(|holder| self.strategy.on_held(routes, holder));
        self.strategy.flush();
    }

    pub fn on_added(&mut self, agent: EntityId) {
        self.agents += 1;
        self.timers.add(agent);
        self.grant_ticks.iter_mut().for_each(|ticks| ticks.resize(agent.index() + 1, 0));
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
    pub fn on_moved(&mut self, cx: &TickContext, entities: &Entities, id: EntityId) {
        if let Task::Waiting { since } = entities.read::<Agent>(id).task {
            let waiter = waiter(cx, id, since, entities.position(id));
            *self.queue.get_mut(self.queue.index_of(&waiter, &cx.scenario.agent_rules)) = waiter;
            self.moved.push(waiter);
        }
    }

    /// Does nothing to an agent that is not waiting.
    pub fn leave_queue(&mut self, cx: &TickContext, agent: &mut Agent, id: EntityId) {
        if let Task::Waiting { since } = agent.task {
            agent.task = Task::Idle;
            let waiter = waiter(cx, id, since, Vec3::ZERO);
            self.leaving.push(self.queue.index_of(&waiter, &cx.scenario.agent_rules));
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
        self.queue.remove(&self.leaving);
        self.leaving.clear();
        let is_idle = self.releasing.is_empty() && self.joining.is_empty();
        if is_idle && self.queue.waiters().is_empty() && self.due.is_empty() {
            self.strategy.flush();
            self.moved.clear();
            return Ok(());
        }
        Agents::with(entities, |agents| {
            self.release_due(cx, agents, out);
            self.enqueue(cx, agents);
            self.grant(cx, agents, out, stats)
        })?;
        self.strategy.flush();
        self.moved.clear();
        Ok(())
    }

    /// Releases the routes of absent agents, and of those whose hold has run out.
    fn release_due(&mut self, cx: &TickContext, agents: &mut Agents<'_>, out: &mut Outbox) {
        agents.prefetch_first(|place| self.due.get(place).copied());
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
        agent.until = cx.tick.saturating_add(match reason {
            ReleaseReason::Hold => agent.rest,
            ReleaseReason::Preempted => 1,
            _ => 0,
        });
        if agent.until > cx.tick {
            self.timers.set(id, agent.until);
        } else {
            self.timers.set(id, NEVER);
            self.joining.push(id);
        }
        motion.set_leg(row, Leg::standing(motion.position(row)));
        if let Some(ticks) = &mut self.grant_ticks {
            ticks[id.index()] = 0;
        }
        if reason != ReleaseReason::Preempted {
            let (routes, route) = (&cx.map().routes, route as usize);
            self.strategy.on_release(routes, &Release { agent: id, route, reason, tick: cx.tick });
        }
        out.events
            .push(cx.event(id, EventKind::Release { route: cx.map().route_id(route), reason }));
    }

    fn enqueue(&mut self, cx: &TickContext, agents: &mut Agents<'_>) {
        let (tick, has_priorities) = (cx.tick, cx.scenario.features.contains(Features::PRIORITY));
        self.joining.sort_unstable();
        for id in self.joining.drain(..) {
            let (is_active, (agent, motion, row)) = (agents.is_active(id), agents.get(id));
            if is_active
                && agent.task == Task::Idle
                && agent.locomotion.order == MoveOrder::None
                && agent.until <= tick
            {
                agent.task = Task::Waiting { since: tick };
                let waiter = waiter(cx, id, tick, motion.position(row));
                if has_priorities { self.newcomers.push(waiter) } else { self.queue.push(waiter) }
            }
        }
        if has_priorities {
            self.queue.insert(&mut self.newcomers, &cx.scenario.agent_rules);
            self.newcomers.clear();
        }
    }
}

#[inline]
fn waiter(cx: &TickContext, agent: EntityId, since: u32, position: Vec3) -> Waiter {
    let rules = if cx.scenario.agent_rules.len() > 1 { cx.group(agent).rules } else { 0 };
    Waiter { agent, since, position, rules }
}
