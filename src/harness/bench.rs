//! Criterion benchmarks of plug-ins. They time one phase, and audit nothing.

use std::sync::Arc;
use std::time::Duration;

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};

use super::stress::stress_scenarios;
use crate::model::TickStats;
use crate::plugin::{Claims, Detection, Pathfinding};
use crate::scenario::{Blueprint, Scenario};
use crate::sim::{Options, Simulation};

/// Benchmarks each strategy at each thread count on the [`stress_scenarios`], as
/// `claims-PATTERN/NAME/THREADS`. An element is a grant.
///
/// # Panics
/// If a strategy grants what does not exist, or the threads cannot be started.
pub fn bench_claims(criterion: &mut Criterion, claims: &[Claims], threads: &[usize]) {
    let case = |claims: &Claims| Options { claims: claims.clone(), ..Options::default() };
    let cases: Vec<_> = claims.iter().map(|claims| (claims.name(), case(claims))).collect();
    for (pattern, scenario) in stress_scenarios() {
        let group = format!("claims-{pattern}");
        let measure = |totals: TickStats| (totals.claim_ns, totals.grants);
        bench(criterion, &group, &scenario, &cases, threads, measure);
    }
}

/// Benchmarks each detector at each thread count on 20,000 vehicles of the built-in scenario `race`,
/// as `detection/NAME/THREADS`. An element is one vehicle in one tick.
///
/// # Panics
/// If the threads cannot be started.
pub fn bench_detection(criterion: &mut Criterion, detections: &[Detection], threads: &[usize]) {
    let case = |detector: &Detection| Options { detection: detector.clone(), ..Options::default() };
    let cases: Vec<_> = detections.iter().map(|it| (it.name(), case(it))).collect();
    let race =
        Blueprint::open("race").and_then(|race| race.vehicle_count(20_000).ticks(120).build());
    let race = Arc::new(race.expect("it is built in"));
    let measure = |totals: TickStats| (totals.detect_ns, totals.active);
    bench(criterion, "detection", &race, &cases, threads, measure);
}

/// Benchmarks each pathfinder at each thread count on the built-in scenario `town`, as
/// `pathfinding/NAME/THREADS`. An element is a path.
///
/// # Panics
/// If a pathfinder gives a path that cannot be walked, or the threads cannot be started.
pub fn bench_pathfinding(
    criterion: &mut Criterion,
    pathfinders: &[Pathfinding],
    threads: &[usize],
) {
    let case = |it: &Pathfinding| Options { pathfinding: it.clone(), ..Options::default() };
    let cases: Vec<_> = pathfinders.iter().map(|it| (it.name(), case(it))).collect();
    let town = Arc::new(Scenario::load("town").expect("it is built in"));
    bench(criterion, "pathfinding", &town, &cases, threads, |totals| {
        (totals.path_ns, totals.searches)
    });
}

/// `measure` picks the nanoseconds and the element count out of a whole run's totals.
fn bench(
    criterion: &mut Criterion,
    group: &str,
    scenario: &Arc<Scenario>,
    cases: &[(&str, Options)],
    threads: &[usize],
    measure: fn(TickStats) -> (u64, u64),
) {
    let mut group = criterion.benchmark_group(group);
    let (_, elements) = measure(simulate(scenario, &Options::default()));
    group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(elements));
    for (name, options) in cases {
        for &threads in threads {
            let options = Options { threads, ..options.clone() };
            let time = |_| measure(simulate(scenario, &options)).0;
            group.bench_function(BenchmarkId::new(*name, threads), |bencher| {
                bencher.iter_custom(|runs| Duration::from_nanos((0..runs).map(time).sum()));
            });
        }
    }
}

fn simulate(scenario: &Arc<Scenario>, options: &Options) -> TickStats {
    let mut simulation = Simulation::new(Arc::clone(scenario), options).expect("it can start");
    simulation.workers().clone().install(|| {
        let mut totals = TickStats::default();
        while !simulation.is_over() {
            totals.add(&simulation.step().expect("the plug-in answers within bounds"));
        }
        totals
    })
}
