//! The game on bevy_ecs: cached queries over whole columns, with no schedule to pay for and change
//! detection bypassed.

use std::sync::Arc;

use bevy_ecs::change_detection::ContiguousMut;
use bevy_ecs::prelude::{DetectChangesMut, Entity, QueryState, World};
use bevy_ecs::query::ContiguousQueryData;
use bevy_tasks::{ComputeTaskPool, TaskPool};
use bevy_utils::Parallel;
use glam::DVec3;
use itertools::izip;

use super::{Side, Tick, in_id_order, nanoseconds};
use crate::game::*;

type Write<T> = &'static mut T;

type Mover = (Write<Position>, Write<Leg>, Write<Target>);
type Racer = (Mover, Write<Driver>, Write<Heading>, Write<NextGate>);

pub struct OnBevy {
    runner: Runner,
    walkers: QueryState<(Mover, Write<Patrol>)>,
    racers: QueryState<Racer>,
    /// By id.
    agents: Vec<Entity>,
    claims: Option<Claims>,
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
    pub fn new(population: &Population, parallel: bool) -> Self {
        ComputeTaskPool::get_or_init(TaskPool::default);
        let mut world = World::new();
        let agents = world.spawn_batch(population.agents.iter().copied()).collect();
        world.spawn_batch(population.vehicles.iter().copied());
        let (walkers, racers) = (world.query(), world.query());
        let runner = Runner { world, parallel, events: Parallel::default() };
        let (level, origin, tick) =
            (Arc::clone(&population.level), population.origin, population.tick);
        Self { runner, walkers, racers, agents, claims: population.claims(), level, origin, tick }
    }
}

impl Runner {
    #[inline(always)]
    fn system<D: ContiguousQueryData>(
        &mut self,
        query: &mut QueryState<D>,
        each: impl Fn(D::Contiguous<'_, '_>, &mut Vec<Event>) + Send + Sync + Clone,
    ) -> u64 {
        let Self { world, parallel, events } = self;
        let each = |columns: D::Contiguous<'_, '_>| each(columns, &mut events.borrow_local_mut());
        nanoseconds(|| match parallel {
            true => query.contiguous_par_iter_mut(world).unwrap().for_each(each),
            false => query.contiguous_iter_mut(world).unwrap().for_each(each),
        })
    }
}

fn bare<T>(column: ContiguousMut<'_, T>) -> &mut [T] {
    ContiguousMut::bypass_change_detection_split(column).0
}

impl Side for OnBevy {
    fn tick(&mut self) -> Tick {
        let Self { runner, walkers, racers, agents, claims, level, .. } = self;
        let (level, tick) = (&**level, self.tick);
        self.tick += 1;
        runner.events.iter_mut().for_each(Vec::clear);
        let other = claims.as_mut().map_or(0, |claims| {
            nanoseconds(|| {
                let mut query = walkers.query_mut(&mut runner.world);
                claims.run(tick, |claims, holder| {
                    let ((at, mut leg, mut target), mut patrol) =
                        query.get_mut(agents[holder.agent as usize]).unwrap();
                    let (leg, target) =
                        (leg.bypass_change_detection(), target.bypass_change_detection());
                    claims.grant(
                        holder,
                        (&at, leg, target, patrol.bypass_change_detection()),
                        tick,
                    );
                });
            })
        });
        let patrol = runner.system(walkers, |((at, legs, targets), patrols), events| {
            for row in izip!(bare(at), bare(legs), bare(targets), bare(patrols)) {
                walk(row, level, tick, |event| events.push(event));
            }
        });
        let drive = runner.system(racers, |(mover, drivers, headings, gates), events| {
            let (at, legs, targets) = mover;
            let driving = izip!(bare(at), bare(legs), bare(targets), bare(drivers), bare(headings));
            for row in driving.zip(bare(gates)) {
                race(row, level, tick, |event| events.push(event));
            }
        });
        Tick { patrol, drive, detect: 0, other }
    }

    fn events(&mut self) -> Vec<Event> {
        self.runner.events.iter_mut().flat_map(|events| events.clone()).collect()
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
