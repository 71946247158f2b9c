//! The steady-tick workloads. The sides take turns, so that the machine's noise falls on all.

use waybench::Engine;

use crate::check::Answer;
use crate::figures::Figure;
use crate::game::{CULLED, Event, Population, with_glam, with_parry};
use crate::sides::{Floor, OnBevy, OnHecs, Side, Tick};
use crate::workloads::{Settled, agents, holders, mixed, vehicles};

const TURNS: usize = 21;
/// A turn moves about this many entities, in 4 ticks at least.
const MOVES_A_TURN: u64 = 1_000_000;

type Phase = (&'static str, fn(&Tick) -> u64);
const WHOLE: fn(&Tick) -> u64 = |tick| tick.patrol + tick.drive + tick.detect + tick.other;

struct Competitor {
    label: (&'static str, usize),
    size: u64,
    side: Box<dyn Side>,
    /// The ticks of each turn.
    turns: Vec<Vec<Tick>>,
    events: Vec<Event>,
}

fn competitor(
    name: &'static str,
    threads: usize,
    size: u64,
    side: impl Side + 'static,
) -> Competitor {
    Competitor {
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

/// Half vehicles, and half agents that release and claim among two routes each.
pub fn tick(size: u64) -> Vec<Figure> {
    against_engines(&(vehicles(size / 2) + &holders(size / 2, size)), size, ("tick", WHOLE))
}

pub fn detect(size: u64) -> Vec<Figure> {
    let (settled, population) = prepare(&vehicles(size));
    let mut competitors = [
        competitor("waybench", 1, size, settled.start(Engine::Batch, 1)),
        competitor("glam", 1, size, OnHecs::new(&population, Some(with_glam), false)),
        competitor("parry3d", 1, size, OnHecs::new(&population, Some(with_parry), false)),
        competitor("hecs", 1, size, OnHecs::new(&population, CULLED, false)),
    ];
    take_turns(&mut competitors);
    check(&mut competitors, &population);
    let mut all = figures(&competitors[..3], ("detect", |tick| tick.detect));
    all.extend(figures(&competitors, ("drive+detect", |tick| tick.drive + tick.detect)));
    all
}

/// The whole tick and the floor at each of `sizes`, against the tick at the first.
pub fn scaling(sizes: &[u64]) -> Vec<Figure> {
    let ours = sizes.iter().map(|&size| {
        competitor("waybench", 1, size, Settled::new(&mixed(size)).start(Engine::Batch, 1))
    });
    let floors =
        sizes.iter().map(|&size| competitor("floor", 1, size, Floor::new(size as usize, false)));
    let mut competitors: Vec<Competitor> = ours.chain(floors).collect();
    take_turns(&mut competitors);
    figures(&competitors, ("scaling", WHOLE))
}

fn against_engines(world: &str, size: u64, phase: Phase) -> Vec<Figure> {
    let (settled, population) = prepare(world);
    let mut competitors = Vec::new();
    for (threads, parallel) in [(1, false), (rayon::current_num_threads(), true)] {
        competitors.extend([
            competitor("waybench", threads, size, settled.start(Engine::Batch, threads)),
            competitor("hecs", threads, size, OnHecs::new(&population, CULLED, parallel)),
            competitor("bevy_ecs", threads, size, OnBevy::new(&population, parallel)),
            competitor("floor", threads, size, Floor::new(size as usize, parallel)),
        ]);
    }
    take_turns(&mut competitors);
    check(&mut competitors, &population);
    figures(&competitors, phase)
}

fn prepare(world: &str) -> (Settled, Population) {
    let settled = Settled::new(world);
    let population = Population::new(&settled.scenario, Settled::FIRST_TICK);
    (settled, population)
}

fn ticks_a_turn(size: u64) -> u64 {
    (MOVES_A_TURN / size).clamp(4, 100)
}

fn take_turns(competitors: &mut [Competitor]) {
    for _ in 0..TURNS {
        for Competitor { size, side, turns, events, .. } in &mut *competitors {
            let mut tick = || (side.tick(), events.extend(side.events())).0;
            // The other sides have emptied the caches, and its threads have gone to sleep.
            tick();
            turns.push((0..ticks_a_turn(*size)).map(|_| tick()).collect());
        }
    }
}

/// Panics unless every side that simulates has done what the first has.
fn check(competitors: &mut [Competitor], population: &Population) {
    let ticks = TURNS as u32 * (ticks_a_turn(competitors[0].size) as u32 + 1);
    let simulating = competitors.iter_mut().filter(|competitor| competitor.label.0 != "floor");
    let mut answers = simulating.map(|Competitor { label, side, events, .. }| {
        Answer::new(label.0, side.positions(), std::mem::take(events))
    });
    let ours = answers.next().expect("waybench takes part");
    answers.for_each(|theirs| theirs.must_match(&ours, population, population.tick + ticks));
}

fn figures(competitors: &[Competitor], (work, phase): Phase) -> Vec<Figure> {
    let costs = |Competitor { size, turns, .. }: &Competitor| -> Vec<f64> {
        let moves = (size * ticks_a_turn(*size)) as f64;
        turns.iter().map(|ticks| ticks.iter().map(phase).sum::<u64>() as f64 / moves).collect()
    };
    let figure = |competitor: &Competitor| {
        Figure::new(
            work,
            competitor.size,
            competitor.label,
            &costs(competitor),
            &costs(&competitors[0]),
        )
    };
    competitors.iter().map(figure).collect()
}
