//! Releases and claims: the timers, the queue, and the strategy that serves it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem::take;

use hecs::Entity;

use super::queue::Queue;
use crate::claim::{ClaimStrategy, Grant, Grants, Promise, Round, Waiter};
use crate::model::{Agent, EntityId, Error, EventKind, MoveOrder, NEVER, ReleaseReason, Task};
use crate::sim::agents::ActiveAgents;
use crate::sim::buffers::touch;
use crate::sim::columns::{Get, POSITION, Xyz};
use crate::sim::entities::id_of;
use crate::sim::simulation::Simulation;

pub(in crate::sim) struct Claiming {
    strategy: Box<dyn ClaimStrategy>,
    agents: usize,
    queue: Queue,
    /// When holds and rests end. An entry that is no longer its agent's `until` is passed over.
    timers: BinaryHeap<Reverse<(u32, EntityId)>>,
    /// Agents that may be ready to join the queue.
    pub(super) joining: Vec<EntityId>,
    /// Places in the queue that have been given up in this tick.
    leaving: Vec<usize>,
    pub(super) releasing: Vec<(EntityId, ReleaseReason)>,
    grants: Grants,
}

impl Claiming {
    pub fn new(strategy: Box<dyn ClaimStrategy>) -> Self {
        let (queue, timers, grants) = Default::default();
        Self {
            strategy,
            agents: 0,
            queue,
            timers,
            joining: Vec::new(),
            leaving: Vec::new(),
            releasing: Vec::new(),
            grants,
        }
    }

    pub fn admit(&mut self, agent: EntityId) {
        self.agents += 1;
        self.joining.push(agent);
    }

    pub fn has_agents(&self) -> bool {
        self.agents > 0
    }

    pub fn promise(&self) -> Promise {
        self.strategy.promise()
    }

    pub fn reserve(&mut self) {
        let room = |each: usize, len: usize| (each * self.agents + 1).saturating_sub(len);
        self.timers.reserve(room(3, self.timers.len()));
        self.joining.reserve(room(2, self.joining.len()));
        self.leaving.reserve(room(1, self.leaving.len()));
        self.releasing.reserve(room(2, self.releasing.len()));
        self.grants.list.reserve(room(1, 0));
        self.queue.reserve(self.agents);
    }

    /// Returns the most grants that the tick can have.
    pub fn prefault(&mut self, routes: usize) -> usize {
        self.queue.prefault(self.agents);
        touch(&mut self.grants.list, self.agents.min(routes));
        self.agents.min(routes)
    }

    pub fn shrink(&mut self) {
        self.joining.shrink_to_fit();
        self.grants.list = Vec::new();
        self.queue.shrink();
    }

    fn wake_at(&mut self, tick: u32, agent: EntityId) {
        if tick != NEVER {
            self.timers.push(Reverse((tick, agent)));
        }
    }
}

impl Simulation {
    /// Derives the queue, the timers and the free routes from the agents themselves.
    pub(in crate::sim) fn restore_claims(&mut self) {
        let mut waiters = Vec::new();
        for (entity, state, position) in
            self.entities.world.query_mut::<(Entity, &Agent, Xyz<'_, POSITION>)>()
        {
            if let Task::Waiting { since } = state.task {
                waiters.push(Waiter { agent: id_of(entity), since, position: position.get() });
            }
        }
        waiters.sort_unstable_by_key(|waiter| (waiter.since, waiter.agent));
        waiters.into_iter().for_each(|waiter| self.claiming.queue.push(waiter));
        self.restore_timers();
        self.load_routes();
    }

    fn restore_timers(&mut self) {
        self.claiming.timers.clear();
        for (entity, agent) in self.entities.world.query_mut::<(Entity, &Agent)>() {
            if agent.task.route().is_some() || agent.until >= self.tick.max(1) {
                self.claiming.wake_at(agent.until, id_of(entity));
            }
        }
    }

    /// Starts the strategy afresh on the current map.
    pub(super) fn load_routes(&mut self) {
        let routes = &self.scenario.maps[self.map as usize].routes;
        let mut free = vec![true; routes.len()];
        for route in self
            .entities
            .world
            .query_mut::<&Agent>()
            .into_iter()
            .filter_map(|agent| agent.task.route())
        {
            free[route as usize] = false;
        }
        self.claiming.strategy.load(routes, &free, &self.chunks.workers);
    }

    pub(in crate::sim) fn release_routes(&mut self) {
        // Each claim cut short leaves a stale timer behind.
        if self.claiming.timers.len() > 2 * self.claiming.agents {
            self.restore_timers();
        }
        while let Some(&Reverse((due, id))) = self.claiming.timers.peek()
            && due <= self.tick
        {
            self.claiming.timers.pop();
            let agent = self.entities.get::<&Agent>(id);
            match agent.task.route() {
                _ if agent.until != due => {}
                Some(_) => self.claiming.releasing.push((id, ReleaseReason::Hold)),
                None => self.claiming.joining.push(id),
            }
        }
        let mut releasing = take(&mut self.claiming.releasing);
        releasing.sort_unstable();
        releasing.drain(..).for_each(|(id, reason)| self.release(id, reason));
        self.claiming.releasing = releasing;
    }

    /// Does nothing to an agent that has no route. Only a hold that runs out earns a rest.
    pub(super) fn release(&mut self, id: EntityId, reason: ReleaseReason) {
        let agent = self.entities.get::<&mut Agent>(id);
        let Some(route) = agent.task.route() else { return };
        agent.task = Task::Idle;
        agent.locomotion.starting = false;
        agent.until =
            self.tick.saturating_add(if reason == ReleaseReason::Hold { agent.rest } else { 0 });
        match agent.until {
            until if until > self.tick => self.claiming.wake_at(until, id),
            _ => self.claiming.joining.push(id),
        }
        self.entities.stand(id, None);
        self.claiming
            .strategy
            .release(&self.scenario.maps[self.map as usize].routes, route as usize);
        self.log(id, EventKind::Release { route: self.map().route_id(route), reason });
    }

    /// Does nothing to an agent that is not waiting.
    pub(super) fn leave_queue(&mut self, id: EntityId) {
        let agent = self.entities.get::<&mut Agent>(id);
        if let Task::Waiting { since } = agent.task {
            agent.task = Task::Idle;
            self.claiming.leaving.push(self.claiming.queue.place_of(id, since));
        }
    }

    /// Tells the queue of a waiting agent's new position.
    pub(super) fn move_waiter(&mut self, id: EntityId, since: u32) {
        let place = self.claiming.queue.place_of(id, since);
        self.claiming.queue.get_mut(place).position = self.entities.position(id);
    }

    pub(in crate::sim) fn claim_routes(&mut self) -> Result<(), Error> {
        self.update_queue();
        let Claiming { strategy, queue, grants, .. } = &mut self.claiming;
        if queue.waiters().is_empty() {
            return Ok(());
        }
        let routes = &self.scenario.maps[self.map as usize].routes;
        strategy.claim(
            &Round { routes, queue: queue.waiters(), workers: &self.chunks.workers },
            grants,
        );

        let mut grants = take(grants);
        grants.list.sort_unstable();
        self.carry_out(&grants.list)?;
        self.claiming.queue.remove(grants.list.iter().map(|grant| grant.waiter as usize));
        self.stats.waiting = self.claiming.queue.waiters().len() as u64;
        self.stats.grants = grants.list.len() as u64;
        self.stats.conflicts = take(&mut grants.conflicts);
        grants.list.clear();
        self.claiming.grants = grants;
        Ok(())
    }

    fn update_queue(&mut self) {
        let Claiming { queue, joining, leaving, .. } = &mut self.claiming;
        leaving.sort_unstable();
        queue.remove(leaving.drain(..));
        if joining.is_empty() {
            return;
        }
        let Some(mut agents) = ActiveAgents::of(&mut self.entities) else { return joining.clear() };
        joining.sort_unstable();
        for id in joining.drain(..) {
            if let Some((agent, _, position)) = agents.get(id)
                && agent.task == Task::Idle
                && agent.locomotion.order == MoveOrder::None
                && agent.until <= self.tick
            {
                agent.task = Task::Waiting { since: self.tick };
                queue.push(Waiter { agent: id, since: self.tick, position });
            }
        }
    }

    /// Carries each grant out whether or not it is right, so long as what it names exists.
    fn carry_out(&mut self, grants: &[Grant]) -> Result<(), Error> {
        let (map, now) = (&self.scenario.maps[self.map as usize], self.now());
        let mut agents = ActiveAgents::of(&mut self.entities).expect("some are waiting");
        for &Grant { waiter, route, node } in grants {
            let (routes, waiters) = (&map.routes, self.claiming.queue.waiters());
            let exists = routes.has(route, node);
            let Some(&Waiter { agent: id, .. }) = waiters.get(waiter as usize).filter(|_| exists)
            else {
                return Err(Error::PlugIn(format!(
                    "in tick {}, claim strategy `{}` granted node {node} of route {route} to waiter {waiter}, \
                     and one of those does not exist: there are {} routes and {} waiters",
                    now.tick,
                    self.options.claims.name(),
                    routes.len(),
                    waiters.len()
                )));
            };
            let (agent, due, _) = agents.get(id).expect("only an active agent waits");
            agent.task = Task::Patrolling { route, node };
            agent.until = now.tick.saturating_add(agent.hold);
            (agent.locomotion.starting, due.0) = (true, now.tick);
            self.claiming.wake_at(agent.until, id);
            let claim = EventKind::Claim { route: map.route_id(route), node };
            self.out.events.push(now.event(0.0, id, claim));
        }
        Ok(())
    }
}
