//! Each phase and the whole tick, at three sizes, on both engines: in steady state, with no audit.

mod common;
#[expect(dead_code, reason = "the peer benchmark uses the rest")]
#[path = "common/workloads.rs"]
mod workloads;

use std::cell::LazyCell;
use std::time::Duration;

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};
use waybench::{Engine, TickStats};
use workloads::{Settled, agents, holders, mixed, vehicles};

/// A case's name, its engine, and its threads (0 is one for each core).
type Case = (&'static str, Engine, usize);
const CASES: [Case; 3] = [
    ("reference", Engine::Reference, 1),
    ("batch", Engine::Batch, 1),
    ("batch-all-threads", Engine::Batch, 0),
];

/// A group's name, and the part of a tick that it times.
type Phase = (&'static str, fn(&TickStats) -> u64);

fn main() {
    let mut criterion = common::criterion();
    // `cargo test --benches` only tries each case once, and need not build a million entities for it.
    let sizes: &[u64] =
        if cfg!(debug_assertions) { &[1000] } else { &[10_000, 100_000, 1_000_000] };
    for &size in sizes {
        let mut time = |world: String, elements, cases: &[Case], phases: &[Phase]| {
            time_phases(&mut criterion, &world, size, elements, cases, phases);
        };
        time(agents(size), size, &CASES, &[("patrol", |tick| tick.patrol_ns)]);
        // Holds of 10 s on average: in each tick, one agent in 600 releases its route and claims again.
        time(
            holders(size, size),
            size.div_ceil(600),
            &CASES[..2],
            &[("claim", |tick| tick.claim_ns)],
        );
        time(
            vehicles(size),
            size,
            &CASES,
            &[("drive", |tick| tick.drive_ns), ("detect", |tick| tick.detect_ns)],
        );
        time(mixed(size), size, &CASES, &[("tick", |tick| tick.total_ns)]);
    }
    criterion.final_summary();
    common::save_csv("simulation");
}

fn time_phases(
    criterion: &mut Criterion,
    world: &str,
    size: u64,
    elements: u64,
    cases: &[Case],
    phases: &[Phase],
) {
    // Lazy, so that a filter on the command line skips the setting up too.
    let settled = LazyCell::new(|| Settled::new(world));
    for &(case, engine, threads) in cases {
        let mut simulation = None;
        for &(group, phase) in phases {
            let mut group = criterion.benchmark_group(group);
            group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(elements));
            group.bench_function(BenchmarkId::new(case, size), |bencher| {
                let simulation = simulation.get_or_insert_with(|| settled.start(engine, threads));
                let workers = simulation.workers().clone();
                bencher.iter_custom(|ticks| {
                    let steps = || (0..ticks).map(|_| phase(&simulation.step().unwrap())).sum();
                    Duration::from_nanos(workers.install(steps))
                });
            });
        }
    }
}
