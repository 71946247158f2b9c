//! The contests of steady ticks. The sides take turns, so that the machine's noise falls on all.

use waybench::Engine;

use crate::check::Answer;
use crate::figures::Figure;
use crate::game::{CULLED, Cast, Event, with_glam, with_parry};
use crate::sides::{Floor, OnBevy, OnHecs, Side, Tick};
use crate::workloads::{Settled, agents, mixed, vehicles};

const TURNS: usize = 21;
/// A turn moves about this many entities, in 4 ticks at least.
const MOVES_A_TURN: u64 = 1_000_000;

type Phase = (&'static str, fn(&Tick) -> u64);
const WHOLE: fn(&Tick) -> u64 = |tick| tick.patrol + tick.drive + tick.detect + tick.other;

struct Entrant {
    label: (&'static str, usize),
    size: u64,
    side: Box<dyn Side>,
    /// The ticks of each turn.
    turns: Vec<Vec<Tick>>,
    events: Vec<Event>,
}

fn entrant(name: &'static str, threads: usize, size: u64, side: impl Side + 'static) -> Entrant {
    Entrant {
        label: (name, threads),
        size,
        side: Box::new(side),
        turns: Vec::new(),
        events: Vec::new(),
    }
}

pub fn patrol(size: u64) -> Vec<Figure> {
    against_engines(&agents(size), size, ("patrol", |tick| tick.patrol))
}

pub fn tick(size: u64) -> Vec<Figure> {
    against_engines(&mixed(size), size, ("tick", WHOLE))
}

pub fn detect(size: u64) -> Vec<Figure> {
    let (settled, cast) = prepare(&vehicles(size));
    let mut entrants = [
        entrant("waybench", 1, size, settled.start(Engine::Batch, 1)),
        entrant("glam", 1, size, OnHecs::new(&cast, Some(with_glam), false)),
        entrant("parry3d", 1, size, OnHecs::new(&cast, Some(with_parry), false)),
        entrant("hecs", 1, size, OnHecs::new(&cast, CULLED, false)),
    ];
    take_turns(&mut entrants);
    check(&mut entrants, &cast);
    let mut all = figures(&entrants[..3], ("detect", |tick| tick.detect));
    all.extend(figures(&entrants, ("drive+detect", |tick| tick.drive + tick.detect)));
    all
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
    figures(&entrants, ("scaling", WHOLE))
}

fn against_engines(world: &str, size: u64, phase: Phase) -> Vec<Figure> {
    let (settled, cast) = prepare(world);
    let mut entrants = Vec::new();
    for (threads, parallel) in [(1, false), (rayon::current_num_threads(), true)] {
        entrants.extend([
            entrant("waybench", threads, size, settled.start(Engine::Batch, threads)),
            entrant("hecs", threads, size, OnHecs::new(&cast, CULLED, parallel)),
            entrant("bevy_ecs", threads, size, OnBevy::new(&cast, parallel)),
            entrant("floor", threads, size, Floor::new(size as usize, parallel)),
        ]);
    }
    take_turns(&mut entrants);
    check(&mut entrants, &cast);
    figures(&entrants, phase)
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
        for Entrant { size, side, turns, events, .. } in &mut *entrants {
            let mut tick = || (side.tick(), events.extend(side.events())).0;
            // The other sides have emptied the caches, and its threads have gone to sleep.
            tick();
            turns.push((0..ticks_a_turn(*size)).map(|_| tick()).collect());
        }
    }
}

/// Panics unless every side that simulates has done what the first has.
fn check(entrants: &mut [Entrant], cast: &Cast) {
    let ticks = TURNS as u32 * (ticks_a_turn(entrants[0].size) as u32 + 1);
    let simulating = entrants.iter_mut().filter(|entrant| entrant.label.0 != "floor");
    let mut answers = simulating.map(|Entrant { label, side, events, .. }| {
        Answer::new(label.0, side.positions(), std::mem::take(events))
    });
    let ours = answers.next().expect("waybench takes part");
    answers.for_each(|theirs| theirs.must_match(&ours, cast, cast.tick + ticks));
}

fn figures(entrants: &[Entrant], (work, phase): Phase) -> Vec<Figure> {
    let costs = |Entrant { size, turns, .. }: &Entrant| -> Vec<f64> {
        let moves = (size * ticks_a_turn(*size)) as f64;
        turns.iter().map(|ticks| ticks.iter().map(phase).sum::<u64>() as f64 / moves).collect()
    };
    let figure = |entrant: &Entrant| {
        Figure::new(work, entrant.size, entrant.label, &costs(entrant), &costs(&entrants[0]))
    };
    entrants.iter().map(figure).collect()
}
