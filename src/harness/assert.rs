//! One-line checks of a plug-in, for its author's `cargo test`.

use std::time::Duration;

use super::run::Run;
use super::stress::{Pattern, Trial, WorkloadOptions, reproduce};
use crate::audit::AuditLevel;
use crate::model::Violation;
use crate::plugin::{Claims, Detection};
use crate::results::Repro;
use crate::scenario::Blueprint;
use crate::sim::Options;

/// Stresses a claim strategy on every pattern, on one thread and on four, under the full audit.
///
/// It is small enough for a debug build. `waybench stress` searches much harder.
///
/// ```
/// waybench::assert_sound_claims(waybench::Claims::named("atomic").unwrap());
/// ```
///
/// # Panics
/// If the strategy breaks a rule, panics or hangs. The message includes a scenario that shows it.
#[track_caller]
pub fn assert_sound_claims(claims: Claims) {
    let workloads = WorkloadOptions { agents: Some(300), ticks: Some(20), ..Default::default() };
    let (audit, budget, timeout) = (AuditLevel::Full, Duration::MAX, Duration::from_secs(30));
    let mut trial =
        Trial { claims, threads: 1, audit, budget, timeout, interrupt: Default::default() };
    for (seed, pattern) in (0..2).flat_map(|seed| Pattern::ALL.map(|pattern| (seed, pattern))) {
        let workload = workloads.workload(pattern, seed).expect("the pattern is valid");
        for threads in [1, 4] {
            trial.threads = threads;
            let result = trial.run(&workload.scenario).expect("the pattern can be simulated");
            let Some(failure) = result.failure else { continue };
            let (repro, _) = reproduce(&trial, &workload, &failure, None);
            let Repro { claims, threads, failure, scenario, .. } = repro;
            panic!(
                "claim strategy `{claims}` has a {} failure: {failure}\n\
                 To replay it, run this scenario with --threads {threads} --audit full:\n\n{scenario}",
                failure.kind()
            );
        }
    }
}

/// Runs a checkpoint detector on a hard course under the full audit: small spheres and gates, a
/// fork, wheels that only clip, and vehicles that pass several checkpoints in one tick.
///
/// ```
/// waybench::assert_sound_detection(waybench::Detection::default());
/// ```
///
/// # Panics
/// If the detector misses, invents or mistimes a hit. The message includes the scenario.
#[track_caller]
pub fn assert_sound_detection(detection: Detection) {
    let name = detection.name().to_owned();
    let scenario = Blueprint::from_toml(COURSE).and_then(|course| course.build());
    let run = Run::new(scenario.expect("the course is valid")).audit(AuditLevel::Full);
    let summary = run.options(Options { detection, ..Options::default() }).execute();
    let summary = summary.expect("the course can be simulated");
    let first = summary.first_violations.first();
    if let Some(Violation { tick, rule, entity, target, detail, .. }) = first {
        panic!(
            "detector `{name}` failed: tick {tick} {} {entity}, {target}: {detail}\n\
             To replay it, run this scenario with --audit full:\n\n{COURSE}",
            rule.name()
        );
    }
    assert!(summary.totals.laps > 0, "detector `{name}` credited no lap");
}

const COURSE: &str = r#"ticks = 300
checkpoints = [
  { name = "line", at = [0, 0], radius = 4, normal = [1, 0] },
  { name = "near", at = [8, 0], radius = 2 },
  { name = "nearer", at = [13, 0], radius = 2 },
  { name = "gate", at = [18, 0], radius = 3, normal = [1, 0] },
  { name = "high", at = [40, 10, 4], radius = 3 },
  { name = "low", at = [40, -10], radius = 3, normal = [1, 0] },
  { name = "turn", at = [60, 30], radius = 5 },
  { name = "back", at = [-20, 20], radius = 4, normal = [-1, 0] },
]
vehicles = [
  { name = "slow", count = 40, speed = [30, 90], spread = 1 },
  { name = "fast", count = 40, speed = [300, 1500], spread = 1 },
]

[race]
lap = ["near", "nearer", "gate", ["left", "right"], "turn", "back", "line"]
branches = { left = ["high"], right = ["low"] }
laps = 0
"#;
