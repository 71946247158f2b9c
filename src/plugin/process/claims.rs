//! A program's claim strategy. A tick's releases go with its round, in one message.

use std::iter::once;

use bytemuck::cast;

use super::Connection;
use super::wire::Request;
use crate::claim::{ClaimStrategy, Grant, Grants, Holder, Release, Round};
use crate::model::{AgentRules, EntityId, Features, Limits, Promise, Routes, Workers};

pub(super) struct RemoteStrategy {
    connection: Connection,
    /// Not yet sent.
    holders: Vec<Holder>,
    releases: Vec<Release>,
}

impl RemoteStrategy {
    pub fn new(connection: Connection) -> Self {
        Self { connection, holders: Vec::new(), releases: Vec::new() }
    }

    fn tick(&mut self, round: Option<&Round<'_>>, grants: &mut Grants) {
        let write = |request: &mut Request| {
            request.put(round.map_or(0, |round| round.tick));
            let holder = |it: Holder| [it.agent.0, it.route as u32, it.since, it.priority as u32];
            request.list(self.holders.drain(..).map(holder));
            let release = |it: Release| [it.agent.0, it.route as u32, it.reason as u32, it.tick];
            request.list(self.releases.drain(..).map(release));
            let Some(round) = round else { return request.put([0_u32; 2]) };
            request.list(round.queue.iter().map(|it| {
                let [x, y, z] = cast(it.position.to_array());
                [it.agent.0, it.since, x, y, z, it.rules, round.region(it)]
            }));
            request.list(round.newcomers().map(|turn| turn as u32));
        };
        self.connection.ask(b"TICK", write, |reply| {
            grants.extend(reply.list::<[u32; 4]>()?.map(|[waiter, route, node, victim]| {
                let grant = Grant::new(waiter as usize, route as usize, node as usize);
                if victim == u32::MAX { grant } else { grant.preempting(EntityId(victim)) }
            }));
            // Capped, so that a run's total cannot overflow.
            grants.add_conflicts(reply.get::<u64>()?.min(u32::MAX.into()));
            reply.counts(|name, amount| grants.count(name, amount))
        });
    }
}

impl ClaimStrategy for RemoteStrategy {
    fn promise(&self) -> Promise {
        self.connection.offer().promise
    }

    fn limits(&self) -> Limits {
        self.connection.offer().limits()
    }

    fn supports(&self) -> Features {
        self.connection.offer().supports
    }

    fn counters(&self) -> Vec<String> {
        self.connection.offer().counters.clone()
    }

    fn configure(&mut self, features: Features, rules: &[AgentRules]) {
        self.connection.make(features, rules);
    }

    fn load(&mut self, routes: &Routes, free: &[bool], workers: &Workers) {
        // Those who left the old map.
        self.flush();
        self.connection.tell(b"LOAD", |request| {
            request.put(workers.threads() as u32);
            request.list((0..routes.len()).map(|route| {
                let [low, high] = cast(routes.tags(route).bits());
                [routes.capacity(route), routes.region(route), low, high]
            }));
            request.list(once(0).chain((0..routes.len()).map(|it| routes.span(it).end as u32)));
            request.list(routes.all_nodes().iter().map(|node| node.to_array()));
            request.list(free.iter().map(|&has_room| u32::from(has_room)));
        });
    }

    fn on_held(&mut self, _: &Routes, holder: &Holder) {
        self.holders.push(*holder);
    }

    fn release(&mut self, _: &Routes, _: usize) {}

    fn on_release(&mut self, _: &Routes, release: &Release) {
        self.releases.push(*release);
    }

    fn claim(&mut self, round: &Round<'_>, grants: &mut Grants) {
        self.tick(Some(round), grants);
    }

    fn flush(&mut self) {
        if !(self.holders.is_empty() && self.releases.is_empty()) {
            self.tick(None, &mut Grants::default());
        }
    }
}
