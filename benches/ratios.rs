//! The figures that compare one thing with another, and the memory that a million entities take.
//!
//! The two sides take turns, a few ticks each, so that machine noise affects both alike.
//! Each figure is the median of the turns' ratios, with their 10th and 90th percentiles.

#[path = "common/growth.rs"]
mod growth;
#[path = "common/trades.rs"]
mod trades;
#[expect(dead_code, reason = "the peer benchmark uses the rest")]
#[path = "common/workloads.rs"]
mod workloads;

use std::fs;
use std::time::Instant;

use waybench::{AuditLevel, Blueprint, Engine, Output, Run, Scenario, Simulation, TickStats};
use workloads::{Settled, agents, holders, mixed, side, vehicles};

const TURNS: usize = 41;
const TICKS_PER_TURN: u32 = 10;

type Phase = fn(&TickStats) -> u64;

/// Measures the figure of this name, if this system can.
type Measure = fn(&'static str) -> Option<Figure>;

struct Figure {
    name: &'static str,
    /// The 10th percentile, the median and the 90th.
    spread: [f64; 3],
    detail: String,
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let filter = arguments.iter().find(|argument| !argument.starts_with('-'));
    let figures: [(&str, Measure); 13] = [
        // First, before the other figures raise the process's peak memory.
        ("memory", memory),
        ("patrol", |name| engines(name, &agents(100_000), |tick| tick.patrol_ns)),
        ("drive", |name| engines(name, &vehicles(100_000), |tick| tick.drive_ns)),
        ("detect", |name| engines(name, &vehicles(100_000), |tick| tick.detect_ns)),
        ("tick", |name| engines(name, &mixed(100_000), |tick| tick.total_ns)),
        ("inactive", inactive),
        ("triggers", triggers),
        ("overhead", overhead),
        ("rules-tags", |name| grants(name, &trades::tagged(100_000, false))),
        ("rules-all", |name| grants(name, &trades::tagged(100_000, true))),
        ("rules-quiet", |name| {
            stuck(name, &trades::tagged(100_000, false).replace("hold", "#"), false)
        }),
        ("rules-stuck", |name| stuck(name, &trades::tagged(100_000, false), false)),
        ("rules-stuck-all", |name| stuck(name, &trades::tagged(100_000, true), true)),
    ];
    let timing = arguments.iter().any(|argument| argument == "--bench");
    let is_chosen = |name: &str| timing && filter.is_none_or(|filter| name.contains(filter));
    let figures = figures.into_iter().filter(|(name, _)| is_chosen(name));
    let audits = [("default", 21), ("million", 7)].into_iter().filter(|_| is_chosen("audit"));
    let figures: Vec<Figure> = (figures.filter_map(|(name, measure)| measure(name)))
        .chain(audits.flat_map(|(scenario, turns)| audit(scenario, turns)))
        .chain(growth::SCENARIOS.into_iter().filter(|_| is_chosen("growth")).flat_map(growth))
        .inspect(print)
        .collect();
    if !figures.is_empty() {
        save(&figures);
    }
}

/// Peak resident megabytes for `waybench run million`: loading, the full audit and the files included.
fn memory(name: &'static str) -> Option<Figure> {
    let folder = tempfile::tempdir().unwrap();
    let summary = Run::new(Scenario::load("million").unwrap())
        .output(Output::to(folder.path()))
        .execute()
        .unwrap();
    Some(Figure {
        name,
        spread: [summary.peak_memory? as f64 / 1e6; 3],
        detail: "peak MB for a million entities".into(),
    })
}

/// How many times as fast the batch engine is as the reference, on one thread.
fn engines(name: &'static str, world: &str, phase: Phase) -> Option<Figure> {
    let settled = Settled::new(world);
    let mut sides = [Engine::Reference, Engine::Batch].map(|engine| settled.start(engine, 1));
    let (spread, [reference, batch], _) = take_turns(&mut sides, phase);
    assert_eq!(sides[0].digest(), sides[1].digest(), "the engines did different work");
    let [reference, batch] = [reference, batch].map(|time| time / 100_000.0);
    Some(Figure {
        name,
        spread,
        detail: format!("reference {reference:.2} ns an entity over batch {batch:.2}"),
    })
}

/// The speed-up of a tick of a million entities when a moving observer keeps only a tenth active.
fn inactive(name: &'static str) -> Option<Figure> {
    let (count, side) = (1_000_000, side(1_000_000));
    let (middle, view) = (side / 2.0, side / 10_f64.sqrt());
    let observer = format!(
        "[[agents]]\nname = 'player'\nat = [{middle}, {middle}]\nspeed = 5\n\
         [[observers]]\nfollow = 'player'\nsize = [{view}, {view}]\n"
    );
    let mut sides = [agents(count), observer + &agents(count)]
        .map(|world| Settled::new(&world).start(Engine::Batch, 1));
    let (spread, [all, tenth], last) = take_turns(&mut sides, |tick| tick.total_ns);
    let detail = format!(
        "{} active {:.0} µs a tick over {} active {:.0}",
        last[0].active,
        all / 1e3,
        last[1].active,
        tenth / 1e3
    );
    Some(Figure { name, spread, detail })
}

/// How many times as much 1,000 triggers cost as 10, when about as many fire: the ten have sides a
/// hundred times as long as the others, and so as much edge in all.
fn triggers(name: &'static str) -> Option<Figure> {
    let area = format!("[[0, 0], [{0}, {0}]]", side(100_000));
    let world = |count, size| {
        format!(
            "[[triggers]]\nname = 't'\ncount = {count}\narea = {area}\nsize = [{size}, {size}]\n"
        ) + &agents(100_000)
    };
    let mut sides =
        [world(1000, 2), world(10, 200)].map(|world| Settled::new(&world).start(Engine::Batch, 1));
    let (spread, [many, few], totals) = take_turns(&mut sides, |tick| tick.trigger_ns);
    let [fired_many, fired_few] = totals.map(|total| total.triggers);
    let detail = format!(
        "1000 triggers {:.0} µs a tick ({fired_many} fired) over 10 {:.0} ({fired_few} fired)",
        many / 1e3,
        few / 1e3
    );
    Some(Figure { name, spread, detail })
}

/// The time of a steady release and claim under rules, over that of a plain one.
fn grants(name: &'static str, world: &str) -> Option<Figure> {
    let plain = holders(100_000, 200_000);
    let mut sides = [world, &plain].map(|world| Settled::new(world).start(Engine::Batch, 1));
    let (spread, [ruled, plain], _) =
        take_turns(&mut sides, |tick| tick.claim_ns / tick.grants.max(1));
    Some(Figure { name, spread, detail: format!("{ruled:.0} ns a grant over {plain:.0}") })
}

/// The time of a tick with 50,000 more agents to whom nothing is open, over that when they have a route.
fn stuck(name: &'static str, world: &str, has_priorities: bool) -> Option<Figure> {
    let mut sides = [true, false].map(|wait| {
        let world = world.to_owned() + &trades::stuck(100_000, has_priorities, wait);
        Settled::new(&world).start(Engine::Batch, 1)
    });
    let (spread, [with, without], last) = take_turns(&mut sides, |tick| tick.total_ns);
    let [with, without, claims] = [with, without, last[0].claim_ns as f64].map(|time| time / 1e3);
    let detail = format!(
        "{with:.0} µs a tick with {} waiting over {without:.0} with {}; the last claims took {claims:.1}",
        last[0].waiting, last[1].waiting
    );
    Some(Figure { name, spread, detail })
}

/// A whole run's seconds, from loading to the last file, and those of its ticks.
fn wall_and_ticks(load: impl Fn() -> Scenario, level: AuditLevel) -> [f64; 2] {
    let (folder, started) = (tempfile::tempdir().unwrap(), Instant::now());
    let run = Run::new(load()).output(Output::to(folder.path()));
    let reported = run.audit(level).execute().unwrap().totals.total_ns;
    [started.elapsed().as_secs_f64(), reported as f64 / 1e9]
}

/// The wall time of `million` over its ticks' time, with no audit, on all threads.
fn overhead(name: &'static str) -> Option<Figure> {
    let turn = |_| wall_and_ticks(|| Scenario::load("million").unwrap(), AuditLevel::Off);
    let turns: Vec<_> = (0..7).map(turn).collect();
    let [wall, ticks] = [0, 1].map(|time| percentiles(turns.iter().map(|turn| turn[time]))[1]);
    let spread = percentiles(turns.iter().map(|[wall, ticks]| wall / ticks));
    Some(Figure { name, spread, detail: format!("million: {wall:.2} s over {ticks:.2} in ticks") })
}

/// A whole run's wall time at a size of 10,000 over that at 1,000, without the audit and with it.
fn growth((name, text): (&'static str, growth::Sized)) -> [Figure; 2] {
    let folder = tempfile::tempdir().unwrap();
    let seconds = |size, level| {
        let text = text(size, folder.path());
        wall_and_ticks(|| Blueprint::from_toml(&text).unwrap().build().unwrap(), level)[0]
    };
    [AuditLevel::Off, AuditLevel::Full].map(|level| {
        let turns: Vec<_> = (0..5).map(|_| [10_000, 1000].map(|it| seconds(it, level))).collect();
        let large = percentiles(turns.iter().map(|turn| turn[0]))[1];
        let spread = percentiles(turns.iter().map(|[large, small]| large / small));
        Figure { name, spread, detail: format!("audit {}: {large:.3} s at 10,000", level.name()) }
    })
}

/// A fully audited run over an unaudited one, on all threads: its wall time, from loading to the last
/// file, and the tick time that it reports.
fn audit(scenario: &str, turns: usize) -> [Figure; 2] {
    let seconds = |level| wall_and_ticks(|| Scenario::load(scenario).unwrap(), level);
    let turns: Vec<_> =
        (0..turns).map(|_| [AuditLevel::Full, AuditLevel::Off].map(seconds)).collect();
    [(0, "audit-wall"), (1, "audit-ticks")].map(|(time, name)| {
        let [full, off] =
            [0, 1].map(|side| percentiles(turns.iter().map(|turn| turn[side][time]))[1]);
        let spread = percentiles(turns.iter().map(|[full, off]| full[time] / off[time]));
        Figure { name, spread, detail: format!("{scenario}: full {full:.2} s over off {off:.2}") }
    })
}

/// Returns the percentiles of the first side's time divided by the second's, each side's median
/// tick time, and each side's last tick with `triggers` summed over all its ticks.
fn take_turns(sides: &mut [Simulation; 2], phase: Phase) -> ([f64; 3], [f64; 2], [TickStats; 2]) {
    let mut last = [TickStats::default(); 2];
    let mut turn = |side: usize| {
        let mut time = 0;
        for _ in 0..TICKS_PER_TURN {
            let fired = last[side].triggers;
            last[side] = sides[side].step().unwrap();
            last[side].triggers += fired;
            time += phase(&last[side]);
        }
        time as f64 / f64::from(TICKS_PER_TURN)
    };
    let turns: Vec<[f64; 2]> = (0..TURNS).map(|_| [turn(0), turn(1)]).collect();
    let median = |side: usize| percentiles(turns.iter().map(|turn| turn[side]))[1];
    (percentiles(turns.iter().map(|turn| turn[0] / turn[1])), [0, 1].map(median), last)
}

fn percentiles(values: impl Iterator<Item = f64>) -> [f64; 3] {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    let count = values.len();
    [count / 10, count / 2, count - 1 - count / 10].map(|rank| values[rank])
}

fn print(Figure { name, spread: [low, median, high], detail }: &Figure) {
    println!("{name:<15}{median:>7.2}  ({low:.2} to {high:.2})  {detail}");
}

fn save(figures: &[Figure]) {
    fs::create_dir_all("results/bench").unwrap();
    let mut file = csv::Writer::from_path("results/bench/ratios.csv").unwrap();
    file.write_record(["figure", "low", "median", "high", "detail", "version", "machine"]).unwrap();
    for Figure { name, spread, detail } in figures {
        let [low, median, high] = spread.map(|value| format!("{value:.2}"));
        file.write_record([
            *name,
            &low,
            &median,
            &high,
            detail,
            env!("CARGO_PKG_VERSION"),
            &waybench::machine(),
        ])
        .unwrap();
    }
    file.flush().unwrap();
    println!("The figures are in results/bench/ratios.csv");
}
