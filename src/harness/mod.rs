//! Whole jobs: a simulation, its audit and its results together. They return values and print nothing.

mod assert;
mod audited;
#[cfg(feature = "criterion")]
mod bench;
#[cfg(feature = "cli")]
mod check;
#[cfg(feature = "cli")]
mod compare;
mod grid;
mod inputs;
mod interrupt;
#[cfg(feature = "cli")]
mod log_audit;
#[cfg(feature = "cli")]
mod merge;
#[cfg(feature = "cli")]
mod registry;
#[cfg(feature = "cli")]
mod replay;
mod run;
mod stress;
#[cfg(feature = "cli")]
mod sweep;

#[cfg(test)]
mod planted;

pub use assert::{assert_sound_claims, assert_sound_detection};
#[cfg(feature = "criterion")]
pub use bench::{bench_claims, bench_detection};
#[cfg(feature = "cli")]
pub(crate) use check::{Check, QUICK};
#[cfg(feature = "cli")]
pub(crate) use compare::{Cargo, Compare, serve};
pub(crate) use interrupt::Interrupt;
#[cfg(feature = "cli")]
pub(crate) use log_audit::audit_log;
#[cfg(feature = "cli")]
pub(crate) use merge::merge;
#[cfg(feature = "cli")]
pub(crate) use registry::Registry;
#[cfg(feature = "cli")]
pub(crate) use replay::{Recorder, Unrecorded};
pub use run::Run;
pub(crate) use stress::{Campaign, Length, Pattern, WorkloadOptions};
#[cfg(feature = "cli")]
pub(crate) use sweep::{Seeds, SweepGrid, SweepPlan};
