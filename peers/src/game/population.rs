//! The entities that every peer starts from.

use std::sync::Arc;

use glam::{DVec3, Vec2};
use rayon::prelude::*;
use waybench::{EntityKind, EntityState, EventKind, Options, Scenario, Simulation};

use super::claims::{Claims, Holder, WHEEL};
use super::{
    Corners, Driver, Heading, Leg, Level, NextGate, Patrol, Position, TICK_RATE, Target, Track,
    detect, drive, with_glam,
};
use crate::workloads;

pub type Agent = (Position, Leg, Target, Patrol);
pub type Vehicle = (Position, Leg, Target, Driver, Heading, Corners, NextGate);

pub struct Population {
    pub level: Arc<Level>,
    pub agents: Vec<Agent>,
    pub vehicles: Vec<Vehicle>,
    /// The agents whose holds end, each with the tick in which its present one does.
    pub holders: Vec<(Holder, u32)>,
    /// The next tick to run.
    pub tick: u32,
    /// The peers too work around the world's centre, where f32 is finest.
    pub origin: DVec3,
}

impl Population {
    /// The agents as waybench has them at `tick`. The vehicles drive there by themselves.
    pub fn new(scenario: &Arc<Scenario>, tick: u32) -> Self {
        let mut ours = Simulation::new(Arc::clone(scenario), &Options::default()).unwrap();
        let states: Vec<_> = ours.entities().map(|id| ours.state(id)).collect();
        let origin = states.iter().map(|state| DVec3::from(state.position)).sum::<DVec3>()
            / states.len() as f64;
        let inward = |at: [f64; 3]| (DVec3::from(at) - origin).as_vec3().truncate();
        let routes = scenario.routes().map(|route| {
            let mut nodes = ours.route_nodes(route).map(inward);
            [(); 4].map(|()| nodes.next().expect("a route has 4 nodes"))
        });
        let (routes, track) =
            (routes.collect(), Track::read(&workloads::track(), origin.as_vec3().truncate()));
        let level = Arc::new(Level { routes, track });

        let count = scenario.count(EntityKind::Agent);
        let mut patrols = vec![(Patrol { id: 0, route: 0, node: 0 }, 0); count];
        let mut has_holds = false;
        while ours.tick() < tick {
            has_holds |= ours.step().unwrap().grants > 0 && ours.tick() > 1;
            for event in ours.events() {
                let id = event.entity.index();
                match event.kind {
                    EventKind::Node { node, .. } => patrols[id].0.node = (node + 1) % 4,
                    EventKind::Claim { route, node } => {
                        let patrol = Patrol { id: id as u32, route: route.index() as u32, node };
                        patrols[id] = (patrol, event.tick);
                    }
                    _ => {}
                }
            }
        }
        let agents = states.iter().zip(&patrols).map(|(state, &(patrol, _))| {
            let (from, mut target) = (inward(ours.state(state.id).position), target(state));
            let to = level.routes[patrol.route as usize][patrol.node as usize];
            (Position(from), target.head_for(from, to, tick), target, patrol)
        });
        let agents = agents.collect();
        let holders = if has_holds { holders(ours, &patrols) } else { Vec::new() };
        let vehicles = states.iter().filter(|state| state.kind == EntityKind::Vehicle);
        let mut vehicles: Vec<_> = vehicles.map(|state| vehicle(state, &level.track)).collect();
        settle(&mut vehicles, &level, tick);
        Self { level, agents, vehicles, holders, tick, origin }
    }

    /// `None` if no hold ends.
    pub fn claims(&self) -> Option<Claims> {
        (!self.holders.is_empty()).then(|| Claims::new(&self.level, &self.holders))
    }
}

fn target(state: &EntityState) -> Target {
    let step = state.speed.expect("it moves") / TICK_RATE as f32;
    Target { at: Vec2::ZERO, step, fraction: 0.0 }
}

/// Learns each agent's hold by running on to its release. `patrols` have the tick of each grant.
fn holders(mut ours: Simulation, patrols: &[(Patrol, u32)]) -> Vec<(Holder, u32)> {
    let (mut holders, mut seen) = (Vec::new(), vec![false; patrols.len()]);
    while holders.len() < patrols.len() {
        ours.step().unwrap();
        for event in ours.events() {
            if matches!(event.kind, EventKind::Release { .. })
                && !std::mem::replace(&mut seen[event.entity.index()], true)
            {
                let (Patrol { id, route, .. }, granted) = patrols[event.entity.index()];
                assert!(event.tick - granted < WHEEL as u32);
                holders.push((Holder { agent: id, route, hold: event.tick - granted }, event.tick));
            }
        }
    }
    holders
}

fn vehicle(state: &EntityState, track: &Track) -> Vehicle {
    let (position, heading) = (Position(track.line[0].at), Heading(track.line[0].heading));
    let mut target = target(state);
    let leg = target.head_for(position.0, track.line[1].at, 0);
    let next = NextGate::first(state.id.index() as u32, target.step);
    (position, leg, target, Driver(1), heading, Corners::of(position, heading), next)
}

/// A few vehicles at a time, which stay in the cache: this is not what is measured.
fn settle(vehicles: &mut [Vehicle], level: &Level, ticks: u32) {
    vehicles.par_chunks_mut(256).for_each(|vehicles| {
        for tick in 0..ticks {
            for (position, leg, target, driver, heading, corners, next) in &mut *vehicles {
                drive((position, leg, target, driver, heading), level, tick);
                detect((position, heading, corners, next), with_glam, level, tick, drop);
            }
        }
    });
}
