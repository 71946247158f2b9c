//! One-line checks of a plug-in, for its author's `cargo test`: short stress campaigns.

use std::sync::Arc;
use std::time::Duration;

use super::stress::{Pattern, PlugIn, Trial, WorkloadOptions, reproduce};
use crate::audit::AuditLevel;
use crate::plugin::{Claims, Detection, Pathfinding};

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
    assert_sound(PlugIn::claims(claims, None));
}

/// Stresses a checkpoint detector as [`assert_sound_claims`] does a strategy.
///
/// ```
/// waybench::assert_sound_detection(waybench::Detection::default());
/// ```
///
/// # Panics
/// If the detector misses, invents or mistimes a hit, panics or hangs. The message includes a
/// scenario that shows it.
#[track_caller]
pub fn assert_sound_detection(detection: Detection) {
    assert_sound(PlugIn::Detector(detection));
}

/// Stresses a pathfinder as [`assert_sound_claims`] does a strategy.
///
/// ```
/// waybench::assert_sound_pathfinding(waybench::Pathfinding::default());
/// ```
///
/// # Panics
/// If the pathfinder gives a wrong path, misses one, panics or hangs. The message includes a scenario
/// that shows it.
#[track_caller]
pub fn assert_sound_pathfinding(pathfinding: Pathfinding) {
    assert_sound(PlugIn::Pathfinder(pathfinding));
}

#[track_caller]
fn assert_sound(plug_in: PlugIn) {
    let workloads = WorkloadOptions {
        agents: Some(300),
        ticks: Some(20),
        is_short: true,
        ..Default::default()
    };
    let (name, timeout) = (plug_in.name(), Some(Duration::from_secs(30)));
    let (audit, budget, interrupt) = (AuditLevel::Full, Duration::MAX, Default::default());
    let mut trial =
        Trial { plug_in: plug_in.clone(), threads: 1, audit, budget, timeout, interrupt };
    for (seed, threads) in [(0, 1), (1, 4)] {
        for pattern in Pattern::ALL.into_iter().filter(|&pattern| plug_in.runs_on(pattern)) {
            trial.threads = threads;
            let cases: Arc<[_]> = workloads
                .cases(pattern, seed, plug_in.features_on(pattern))
                .expect("the pattern is valid")
                .into();
            let Some(failed) = trial.run(&cases).expect("it can be simulated").failed else {
                continue;
            };
            let (repro, _) = reproduce(&trial, &cases, failed);
            panic!(
                "{} `{}` has a {} failure: {}\nTo replay it: {}\n\n{}",
                name.kind.noun(),
                name.name,
                repro.failure.kind(),
                repro.failure,
                repro.command("waybench", "repro.toml"),
                repro.scenario
            );
        }
    }
}
