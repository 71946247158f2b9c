//! The entities that every peer starts from.

use std::sync::Arc;

use glam::{DVec3, Vec3};
use rayon::prelude::*;
use waybench::{EntityKind, EventKind, Options, Scenario, Simulation};

use super::{
    Corners, Driver, Heading, Level, NextGate, Patrol, Position, TICK_RATE, Target, Track, detect,
    drive, walk, with_glam,
};
use crate::workloads;

pub type Agent = (Position, Target, Patrol);
pub type Vehicle = (Position, Target, Driver, Heading, Corners, NextGate);

pub struct Population {
    pub level: Arc<Level>,
    pub agents: Vec<Agent>,
    pub vehicles: Vec<Vehicle>,
    /// The next tick to run.
    pub tick: u32,
    /// The peers too work around the world's centre, where f32 is finest.
    pub origin: DVec3,
}

impl Population {
    /// Takes the starting places, speeds and grants from waybench, then runs to `tick` by itself.
    pub fn new(scenario: &Arc<Scenario>, tick: u32) -> Self {
        let mut ours = Simulation::new(Arc::clone(scenario), &Options::default()).unwrap();
        let states: Vec<_> = ours.entities().map(|id| ours.state(id)).collect();
        let origin = states.iter().map(|state| DVec3::from(state.position)).sum::<DVec3>()
            / states.len() as f64;
        let inward = |at: [f64; 3]| (DVec3::from(at) - origin).as_vec3();
        let step = |speed: Option<f32>| speed.expect("it moves") / TICK_RATE as f32;
        ours.step().unwrap();

        let (mut routes, mut agents) = (Vec::new(), Vec::new());
        routes.resize(scenario.count(EntityKind::Agent), [Vec3::ZERO; 4]);
        for event in ours.events() {
            let EventKind::Claim { route, node } = event.kind else { continue };
            let (nodes, state) = (&mut routes[route.index()], states[event.entity.index()]);
            nodes.iter_mut().zip(ours.route_nodes(route)).for_each(|(to, at)| *to = inward(at));
            let target = Target { at: nodes[node as usize], step: step(state.speed) };
            let patrol = Patrol { id: state.id.index() as u32, route: route.index() as u32, node };
            agents.push((Position(inward(state.position)), target, patrol));
        }

        let track = Track::read(&workloads::track(), origin.as_vec3());
        let vehicles = states.iter().filter(|state| state.kind == EntityKind::Vehicle);
        let vehicles = vehicles.map(|state| {
            let (position, heading) = (Position(track.line[0].at), Heading(track.line[0].heading));
            let target = Target { at: track.line[1].at, step: step(state.speed) };
            let next = NextGate { id: state.id.index() as u32, gate: 0 };
            (position, target, Driver(1), heading, Corners::of(position, heading), next)
        });
        let vehicles = vehicles.collect();
        let mut population =
            Self { level: Arc::new(Level { routes, track }), agents, vehicles, tick, origin };
        population.settle();
        population
    }

    /// A few entities at a time, which stay in the cache: this is not what is measured.
    fn settle(&mut self) {
        let (level, ticks) = (&*self.level, 0..self.tick);
        self.agents.par_chunks_mut(256).for_each(|agents| {
            for tick in ticks.clone() {
                for (position, target, patrol) in &mut *agents {
                    walk((position, target, patrol), level, tick, drop);
                }
            }
        });
        self.vehicles.par_chunks_mut(256).for_each(|vehicles| {
            for tick in ticks.clone() {
                for (position, target, driver, heading, corners, next) in &mut *vehicles {
                    drive((position, target, driver, heading), level);
                    detect((position, heading, corners, next), with_glam, level, tick, drop);
                }
            }
        });
    }
}
