//! Whole jobs: a simulation, its audit and its results together. They return values and print nothing.

mod assert;
mod audited;
#[cfg(feature = "criterion")]
mod bench;
#[cfg(feature = "cli")]
mod check;
#[cfg(feature = "cli")]
mod compare;
#[cfg(feature = "cli")]
mod grid;
#[cfg(feature = "cli")]
mod inputs;
mod interrupt;
#[cfg(feature = "cli")]
mod log_audit;
#[cfg(feature = "cli")]
mod merge;
mod playback;
#[cfg(feature = "cli")]
mod replay;
mod run;
mod stress;
#[cfg(feature = "cli")]
mod sweep;
mod timed;
#[cfg(feature = "cli")]
mod walk;
mod watchdog;

#[cfg(test)]
mod planted;

pub use assert::{assert_sound_claims, assert_sound_detection, assert_sound_pathfinding};
pub use audited::{AuditedSimulation, AuditedTick};
#[cfg(feature = "criterion")]
pub use bench::{bench_claims, bench_detection, bench_pathfinding};
pub use run::Run;
pub use stress::stress_scenarios;
#[cfg(feature = "cli")]
pub(crate) use {
    check::{Check, QUICK},
    compare::{Cargo, Compare, serve},
    interrupt::Interrupt,
    log_audit::audit_log,
    merge::merge,
    replay::{Recorder, Unrecorded},
    run::{HangPolicy, Observed},
    stress::{Campaign, Length, Pattern, PlugIn, WorkloadOptions},
    sweep::{Seeds, SweepGrid, SweepPlan},
    walk::follow_agent,
};
