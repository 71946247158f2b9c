//! The contests of steady ticks. The sides take turns, so that the machine's noise falls on all.

use glam::DVec3;
use waybench::Engine;

use crate::figures::Figure;
use crate::game::{Cast, TICK_RATE, with_glam, with_parry};
use crate::sides::{Floor, OnBevy, OnHecs, Side, Tick};
use crate::workloads::{Settled, agents, mixed, vehicles};

const TURNS: usize = 21;
/// A turn moves about this many entities, in 4 ticks at least.
const MOVES_A_TURN: u64 = 1_000_000;
/// How far a peer may be from waybench, as a part of the way gone: it sums its steps in f32.
const DRIFT: f64 = 0.01;

type Phase = (&'static str, fn(&Tick) -> u64);
const WHOLE: fn(&Tick) -> u64 = |tick| tick.patrol + tick.drive + tick.detect + tick.other;

struct Entrant {
    label: (&'static str, usize),
    size: u64,
    side: Box<dyn Side>,
    /// The ticks of each turn.
    turns: Vec<Vec<Tick>>,
}

fn entrant(name: &'static str, threads: usize, size: u64, side: impl Side + 'static) -> Entrant {
    Entrant { label: (name, threads), size, side: Box::new(side), turns: Vec::new() }
}

pub fn patrol(size: u64) -> Vec<Figure> {
    against_engines(&agents(size), size, &[("patrol", |tick| tick.patrol)])
}

pub fn tick(size: u64) -> Vec<Figure> {
    against_engines(&mixed(size), size, &[("tick", WHOLE)])
}

pub fn detect(size: u64) -> Vec<Figure> {
    let (settled, cast) = prepare(&vehicles(size));
    let mut entrants = [
        entrant("waybench", 1, size, settled.start(Engine::Batch, 1)),
        entrant("glam", 1, size, OnHecs::new(&cast, with_glam, false)),
        entrant("parry3d", 1, size, OnHecs::new(&cast, with_parry, false)),
    ];
    take_turns(&mut entrants);
    check(&mut entrants, &cast);
    figures(
        &entrants,
        &[("detect", |tick| tick.detect), ("drive+detect", |tick| tick.drive + tick.detect)],
    )
}

/// The whole tick and the floor at each of `sizes`, against the tick at the first.
pub fn scaling(sizes: &[u64]) -> Vec<Figure> {
    let ours = sizes.iter().map(|&size| {
        entrant("waybench", 1, size, Settled::new(&mixed(size)).start(Engine::Batch, 1))
    });
    let floors =
        sizes.iter().map(|&size| entrant("floor", 1, size, Floor::new(size as usize, false)));
    let mut entrants: Vec<Entrant> = ours.chain(floors).collect();
    take_turns(&mut entrants);
    figures(&entrants, &[("scaling", WHOLE)])
}

fn against_engines(world: &str, size: u64, phases: &[Phase]) -> Vec<Figure> {
    let (settled, cast) = prepare(world);
    let mut entrants = Vec::new();
    for (threads, parallel) in [(1, false), (rayon::current_num_threads(), true)] {
        entrants.extend([
            entrant("waybench", threads, size, settled.start(Engine::Batch, threads)),
            entrant("hecs", threads, size, OnHecs::new(&cast, with_glam, parallel)),
            entrant("bevy_ecs", threads, size, OnBevy::new(&cast, parallel)),
            entrant("floor", threads, size, Floor::new(size as usize, parallel)),
        ]);
    }
    take_turns(&mut entrants);
    check(&mut entrants, &cast);
    figures(&entrants, phases)
}

fn prepare(world: &str) -> (Settled, Cast) {
    let settled = Settled::new(world);
    let cast = Cast::new(&settled.scenario, Settled::FIRST_TICK);
    (settled, cast)
}

fn ticks_a_turn(size: u64) -> u64 {
    (MOVES_A_TURN / size).clamp(4, 100)
}

fn take_turns(entrants: &mut [Entrant]) {
    for _ in 0..TURNS {
        for Entrant { size, side, turns, .. } in &mut *entrants {
            // The other sides have emptied the caches, and its threads have gone to sleep.
            side.tick();
            turns.push((0..ticks_a_turn(*size)).map(|_| side.tick()).collect());
        }
    }
}

/// Panics unless every side that simulates has moved everyone, and logged as much, as the first.
fn check(entrants: &mut [Entrant], cast: &Cast) {
    let events =
        |entrant: &Entrant| entrant.turns.iter().flatten().map(|tick| tick.events).sum::<usize>();
    let ticks = f64::from(cast.tick) + (TURNS as u64 * (ticks_a_turn(entrants[0].size) + 1)) as f64;
    let steps = cast.agents.iter().map(|agent| agent.1.step);
    let steps: Vec<f32> = steps.chain(cast.vehicles.iter().map(|vehicle| vehicle.1.step)).collect();
    let (ours, our_events): (Vec<DVec3>, _) = (entrants[0].side.positions(), events(&entrants[0]));
    for entrant in entrants.iter_mut().filter(|entrant| entrant.label.0 != "floor") {
        let (name, theirs) = (entrant.label.0, entrant.side.positions());
        assert_eq!(theirs.len(), ours.len(), "{name} has other entities");
        for (id, ((ours, theirs), &step)) in ours.iter().zip(theirs).zip(&steps).enumerate() {
            let (off, gone) = (ours.distance(theirs), f64::from(step) * ticks);
            assert!(
                off <= DRIFT * gone,
                "{name} has entity {id} {off} off after {} s",
                ticks / TICK_RATE
            );
        }
        let off = events(entrant).abs_diff(our_events);
        assert!(off <= our_events / 500, "{name} is {off} off waybench's {our_events} events");
    }
}

fn figures(entrants: &[Entrant], phases: &[Phase]) -> Vec<Figure> {
    let figures = phases.iter().flat_map(|&(work, phase)| {
        let costs = move |Entrant { size, turns, .. }: &Entrant| -> Vec<f64> {
            let cost = |ticks: &Vec<Tick>| {
                ticks.iter().map(phase).sum::<u64>() as f64 / (size * ticks.len() as u64) as f64
            };
            turns.iter().map(cost).collect()
        };
        entrants.iter().map(move |entrant| {
            Figure::new(work, entrant.size, entrant.label, &costs(entrant), &costs(&entrants[0]))
        })
    });
    figures.collect()
}
