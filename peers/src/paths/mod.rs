//! The path workloads, on one thread. waybench's side is always a whole `Simulation`.

mod astar;
mod sets;

use std::sync::Arc;

use waybench::{Blueprint, Cell, Engine, EventKind, Options, Scenario, Simulation, Walls};

use crate::figures::Figure;
use crate::sides::nanoseconds;
use crate::workloads::Settled;
use astar::ArrayAStar;
use sets::Problem;
pub use sets::Set;

const TURNS: usize = 11;
/// A larger set is dealt into parts, and a turn takes one of them.
const PROBLEMS_A_TURN: usize = 200;
/// The `pathfinding` crate takes no more turns at a set once it has been timed for this long.
const ENOUGH_NS: f64 = 2e9;
const AGENTS: u64 = 100_000;
const TICKS_A_TURN: u64 = 60;

type Find = fn(&mut ArrayAStar, Cell, Cell, &mut Vec<Cell>);

/// Every problem of each set, and then the geometric means of the sets' figures.
pub fn sets(sets: &[Set]) -> Vec<Figure> {
    let each = Vec::from_iter(sets.iter().map(one_set));
    let means = [0, 1, 2].map(|side| {
        let mean = |value: &dyn Fn(&Figure) -> f64| {
            (each.iter().map(|set| value(&set[side]).ln()).sum::<f64>() / each.len() as f64).exp()
        };
        Figure {
            work: "geometric mean".into(),
            size: each.iter().map(|set| set[side].size).sum(),
            cost: mean(&|figure| figure.cost),
            ratio: [0, 1, 2].map(|rank| mean(&|figure| figure.ratio[rank])),
            ..each[0][side]
        }
    });
    each.into_iter().flatten().chain(means).collect()
}

fn one_set(set: &Set) -> [Figure; 3] {
    let mut peer = ArrayAStar::new(&set.walls);
    let parts = set.problems.len().div_ceil(PROBLEMS_A_TURN);
    let (mut ours, mut arrays, mut with_crate, mut crate_ns) = (vec![], vec![], vec![], 0.0);
    for turn in 0..TURNS.max(parts) {
        let mut part =
            Vec::from_iter(set.problems.iter().copied().skip(turn % parts).step_by(parts));
        // waybench searches in this order, which is kinder to the caches.
        part.sort_by_key(|problem| (problem.goal, problem.start));
        let count = part.len() as f64;

        let mut simulation = start(set.scenario(&part));
        ours.push(simulation.step().unwrap().path_ns as f64 / count);
        for (problem, length) in part.iter().zip(lengths(&simulation)) {
            problem.must_have(length);
        }
        arrays.push(solve(set, &part, &mut peer, ArrayAStar::find) / count);
        if crate_ns < ENOUGH_NS {
            let time = solve(set, &part, &mut peer, ArrayAStar::find_with_crate);
            with_crate.push(time / count);
            crate_ns += time;
        }
    }
    [("waybench", &ours), ("A*", &arrays), ("pathfinding", &with_crate)].map(|(side, costs)| {
        Figure::new(set.name, set.problems.len() as u64, (side, 1), costs, &ours)
    })
}

/// Making the `Walls`, and starting a simulation of one agent on them.
pub fn prepare(sets: &[Set]) -> Vec<Figure> {
    against_longest_searches("prepare", 1, sets, |set| {
        let scenario = Arc::new(set.scenario(&set.problems[set.problems.len() - 1..]));
        move || {
            let (width, open) = (set.walls.width(), set.walls.open_cells().to_vec());
            let mut made = None;
            nanoseconds(|| {
                made = Some((Walls::new(width, open, true), start(Arc::clone(&scenario))))
            })
        }
    })
}

/// The whole tick in which agents all over the map are sent to the goal of its longest problem.
pub fn crowd(sets: &[Set]) -> Vec<Figure> {
    against_longest_searches("crowd", AGENTS, sets, |set| {
        let goal = set.problems[set.problems.len() - 1].goal;
        let (x, y) = (f64::from(goal.x) + 0.5, f64::from(goal.y) + 0.5);
        let toml = format!(
            "{}{}[waypoints]\ngoal = [{x}, {y}]\n\
             [[scripts]]\non = {{ tick = 0 }}\n\
             do = [{{ action = 'move_to', entity = 'guard', waypoint = 'goal' }}]\n",
            walls(set),
            agents(set)
        );
        let scenario = Arc::new(Blueprint::from_toml(&toml).unwrap().build().unwrap());
        check_crowd(set, start(Arc::clone(&scenario)), goal);
        move || {
            let mut simulation = start(Arc::clone(&scenario));
            nanoseconds(|| _ = simulation.step().unwrap())
        }
    })
}

/// Panics unless each agent gets a path, and one in a thousand is as long as the peer's.
fn check_crowd(set: &Set, mut simulation: Simulation, goal: Cell) {
    let places = simulation.entities().map(|id| simulation.state(id).position);
    let starts = Vec::from_iter(places.map(|[x, y, _]| Cell::new(x as i32, y as i32)));
    simulation.step().unwrap();
    let problems = starts.into_iter().zip(lengths(&simulation));
    let problems = problems.map(|(start, length)| Problem { start, goal, length });
    let (reached, cut_off): (Vec<_>, Vec<_>) = problems.partition(|it| it.length.is_finite());
    assert!(cut_off.iter().all(|it| set.walls.region(it.start) != set.walls.region(goal)));
    let sample = Vec::from_iter(reached.into_iter().step_by(1000));
    solve(set, &sample, &mut ArrayAStar::new(&set.walls), ArrayAStar::find);
}

/// Steady ticks among walls, against those of the same scenario with none.
pub fn patrol(sets: &[Set]) -> Vec<Figure> {
    let figures = large(sets).flat_map(|set| {
        let routes = format!("[[routes]]\nname = 'block'\ncount = {AGENTS}\n{}\n", area(set));
        let mut sides = [String::new(), walls(set)].map(|walls| {
            let toml = format!("ticks = 1_000_000\n{walls}{routes}{}", agents(set));
            (Settled::new(&toml).start(Engine::Batch, 1), Vec::new())
        });
        for _ in 0..2 * TURNS {
            for (simulation, costs) in &mut sides {
                simulation.workers().clone().install(|| {
                    // The other side has emptied the caches.
                    simulation.step().unwrap();
                    let time = nanoseconds(|| {
                        (0..TICKS_A_TURN).for_each(|_| _ = simulation.step().unwrap())
                    });
                    costs.push(time as f64 / (AGENTS * TICKS_A_TURN) as f64);
                });
            }
        }
        let ([(_, without), (_, with)], work) = (sides, format!("patrol {}", set.name));
        [("no walls", &without), ("walls", &with)]
            .map(|(side, costs)| Figure::new(&work, AGENTS, (side, 1), costs, &without))
    });
    figures.collect()
}

/// On each large map, the peer's time for the 20 longest problems takes turns with what `timer` times.
fn against_longest_searches<'a, Time: FnMut() -> u64>(
    work: &str,
    size: u64,
    sets: &'a [Set],
    timer: impl Fn(&'a Set) -> Time,
) -> Vec<Figure> {
    let figures = large(sets).flat_map(|set| {
        let (mut time, mut peer) = (timer(set), ArrayAStar::new(&set.walls));
        let longest = &set.problems[set.problems.len() - 20..];
        let turn = |_| (time() as f64, solve(set, longest, &mut peer, ArrayAStar::find));
        let (ours, theirs): (Vec<_>, Vec<_>) = (0..TURNS).map(turn).unzip();
        let work = format!("{work} {}", set.name);
        [("waybench", size, &ours), ("A*", 20, &theirs)]
            .map(|(side, size, costs)| Figure::new(&work, size, (side, 1), costs, &ours))
    });
    figures.collect()
}

/// A peer's nanoseconds for all of `problems`. Panics if a length is wrong.
fn solve(set: &Set, problems: &[Problem], peer: &mut ArrayAStar, find: Find) -> f64 {
    let (mut path, mut time) = (Vec::with_capacity(4096), 0);
    for problem in problems {
        path.clear();
        time += nanoseconds(|| find(peer, problem.start, problem.goal, &mut path));
        let steps = path.windows(2).map(|step| set.walls.distance_without_walls(step[0], step[1]));
        problem.must_have(steps.sum());
    }
    time as f64
}

/// The length that the last tick logged for each agent, in id order. Infinite if it logged none.
fn lengths(simulation: &Simulation) -> Vec<f64> {
    let mut lengths = vec![f64::INFINITY; simulation.entities().len()];
    for event in simulation.events() {
        if let EventKind::Path { length, .. } = event.kind {
            lengths[event.entity.index()] = length.into();
        }
    }
    lengths
}

fn start(scenario: impl Into<Arc<Scenario>>) -> Simulation {
    let mut options = Options::default();
    options.threads = 1;
    Simulation::new(scenario, &options).unwrap()
}

fn large(sets: &[Set]) -> impl Iterator<Item = &Set> {
    sets.iter().filter(|set| set.walls.width() == 512)
}

fn walls(set: &Set) -> String {
    format!("[walls]\nfile = '{}'\n", set.map.display())
}

fn area(set: &Set) -> String {
    format!("area = [[0, 0], [{}, {}]]", set.walls.width(), set.walls.height())
}

fn agents(set: &Set) -> String {
    format!("[[agents]]\nname = 'guard'\ncount = {AGENTS}\n{}\nspeed = [2, 5]\n", area(set))
}
