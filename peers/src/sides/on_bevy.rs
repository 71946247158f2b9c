//! The game on bevy_ecs: cached queries, with no schedule to pay for and change detection bypassed.

use std::sync::Arc;

use bevy_ecs::prelude::{DetectChangesMut, Mut, QueryState, World};
use bevy_ecs::query::{IterQueryData, QueryItem};
use bevy_tasks::{ComputeTaskPool, TaskPool};
use bevy_utils::Parallel;
use glam::DVec3;

use super::{Side, Tick, in_id_order, nanoseconds};
use crate::game::*;

type Write<T> = &'static mut T;

pub struct OnBevy {
    runner: Runner,
    walkers: QueryState<(Write<Position>, Write<Target>, Write<Patrol>)>,
    drivers: QueryState<(Write<Position>, Write<Target>, Write<Driver>, Write<Heading>)>,
    racers: QueryState<(&'static Position, &'static Heading, Write<Corners>, Write<NextGate>)>,
    level: Arc<Level>,
    origin: DVec3,
    tick: u32,
}

struct Runner {
    world: World,
    parallel: bool,
    events: Parallel<Vec<Event>>,
}

impl OnBevy {
    pub fn new(cast: &Cast, parallel: bool) -> Self {
        ComputeTaskPool::get_or_init(TaskPool::default);
        let mut world = World::new();
        world.spawn_batch(cast.agents.iter().copied());
        world.spawn_batch(cast.vehicles.iter().copied());
        let (walkers, drivers, racers) = (world.query(), world.query(), world.query());
        let runner = Runner { world, parallel, events: Parallel::default() };
        let (level, origin, tick) = (Arc::clone(&cast.level), cast.origin, cast.tick);
        Self { runner, walkers, drivers, racers, level, origin, tick }
    }
}

impl Runner {
    #[inline(always)]
    fn system<D: IterQueryData>(
        &mut self,
        query: &mut QueryState<D>,
        each: impl Fn(QueryItem<'_, '_, D>, &mut Vec<Event>) + Send + Sync + Clone,
    ) -> u64 {
        let Self { world, parallel, events } = self;
        nanoseconds(|| {
            if *parallel {
                let local = || events.borrow_local_mut();
                query.par_iter_mut(world).for_each_init(
                    local,
                    #[inline(always)]
                    |events, row| each(row, events),
                );
            } else {
                let events = &mut *events.borrow_local_mut();
                query.iter_mut(world).for_each(|row| each(row, events));
            }
        })
    }
}

#[inline(always)]
fn bare<'a, T>(component: &'a mut Mut<'_, T>) -> &'a mut T {
    component.bypass_change_detection()
}

impl Side for OnBevy {
    fn tick(&mut self) -> Tick {
        let Self { runner, walkers, drivers, racers, level, .. } = self;
        let (level, tick) = (&**level, self.tick);
        self.tick += 1;
        runner.events.iter_mut().for_each(Vec::clear);
        let patrol = runner.system(
            walkers,
            #[inline(always)]
            |mut row, events| {
                let row = (bare(&mut row.0), bare(&mut row.1), bare(&mut row.2));
                walk(row, level, tick, |event| events.push(event));
            },
        );
        let drive = runner.system(
            drivers,
            #[inline(always)]
            |mut row, _| {
                drive(
                    (bare(&mut row.0), bare(&mut row.1), bare(&mut row.2), bare(&mut row.3)),
                    level,
                );
            },
        );
        let detect = runner.system(
            racers,
            #[inline(always)]
            |mut row, events| {
                let row = (row.0, row.1, bare(&mut row.2), bare(&mut row.3));
                detect(row, with_glam, level, tick, |event| events.push(event));
            },
        );
        let events = runner.events.iter_mut().map(|events| events.len()).sum();
        Tick { patrol, drive, detect, other: 0, events }
    }

    fn positions(&mut self) -> Vec<DVec3> {
        let (world, mut places) = (&mut self.runner.world, Vec::new());
        places.extend(
            world.query::<(&Patrol, &Position)>().iter(world).map(|(who, at)| (who.id, at.0)),
        );
        places.extend(
            world.query::<(&NextGate, &Position)>().iter(world).map(|(who, at)| (who.id, at.0)),
        );
        in_id_order(self.origin, places)
    }
}
