//! The game on plain hecs, with rayon for its threads.

use std::sync::{Arc, Mutex};

use glam::DVec3;
use hecs::{Entity, Query, World};
use rayon::prelude::*;

use super::{BATCH, Side, Tick, in_id_order, nanoseconds};
use crate::game::*;

pub struct OnHecs<T> {
    world: World,
    /// By id.
    agents: Vec<Entity>,
    claims: Option<Claims>,
    level: Arc<Level>,
    origin: DVec3,
    tick: u32,
    /// With one, it tests every vehicle in a pass of its own.
    test: Option<T>,
    parallel: bool,
    events: Vec<Event>,
}

impl<T: Test> OnHecs<T> {
    pub fn new(population: &Population, test: Option<T>, parallel: bool) -> Self {
        let mut world = World::new();
        let agents = world.spawn_batch(population.agents.iter().copied()).collect();
        world.spawn_batch(population.vehicles.iter().copied());
        let (level, origin, tick) =
            (Arc::clone(&population.level), population.origin, population.tick);
        let claims = population.claims();
        Self { world, agents, claims, level, origin, tick, test, parallel, events: Vec::new() }
    }

    #[inline(always)]
    fn system<Q: Query>(&mut self, each: impl Fn(Q::Item<'_>, &mut Vec<Event>) + Sync) -> u64
    where
        for<'a> Q::Item<'a>: Send,
    {
        nanoseconds(|| {
            if !self.parallel {
                for row in self.world.query_mut::<Q>() {
                    each(row, &mut self.events);
                }
                return;
            }
            let all = Mutex::new(&mut self.events);
            let batches: Vec<_> =
                self.world.query_mut::<Q>().into_iter_batched(BATCH as u32).collect();
            batches.into_par_iter().for_each_init(Vec::new, |events, batch| {
                batch.for_each(|row| each(row, events));
                all.lock().unwrap().append(events);
            });
        })
    }
}

impl<T: Test> Side for OnHecs<T> {
    fn tick(&mut self) -> Tick {
        let (level, tick, test) = (&*Arc::clone(&self.level), self.tick, self.test);
        self.tick += 1;
        self.events.clear();
        let other = self.claims.as_mut().map_or(0, |claims| {
            nanoseconds(|| {
                let mut view = self.world.view_mut::<Claimant<'_>>();
                claims.run(tick, |claims, holder| {
                    let row = view.get_mut(self.agents[holder.agent as usize]).unwrap();
                    claims.grant(holder, row, tick);
                });
            })
        });
        let patrol = self.system::<(&mut Position, &mut Leg, &mut Target, &mut Patrol)>(
            #[inline(always)]
            |row, events| {
                walk(row, level, tick, |event| events.push(event));
            },
        );
        let Some(test) = test else {
            let drive = self.system::<(Driving<'_>, &mut NextGate)>(
                #[inline(always)]
                |row, events| race(row, level, tick, |event| events.push(event)),
            );
            return Tick { patrol, drive, detect: 0, other };
        };
        let drive = self.system::<Driving<'_>>(
            #[inline(always)]
            |row, _| drive(row, level, tick),
        );
        let detect = self.system::<(&Position, &Heading, &mut Corners, &mut NextGate)>(
            #[inline(always)]
            |row, events| detect(row, test, level, tick, |event| events.push(event)),
        );
        Tick { patrol, drive, detect, other }
    }

    fn events(&mut self) -> Vec<Event> {
        self.events.clone()
    }

    fn positions(&mut self) -> Vec<DVec3> {
        let mut places = Vec::new();
        places.extend(
            self.world
                .query_mut::<(&Patrol, &Position)>()
                .into_iter()
                .map(|(who, at)| (who.id, at.0)),
        );
        places.extend(
            self.world
                .query_mut::<(&NextGate, &Position)>()
                .into_iter()
                .map(|(who, at)| (who.id, at.0)),
        );
        in_id_order(self.origin, places)
    }
}
