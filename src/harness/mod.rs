//! Whole jobs: a simulation, its audit and its results together. They return values and print nothing.

mod assert;
mod audited;
#[cfg(feature = "criterion")]
mod bench;
mod check;
mod compare;
mod interrupt;
mod log_audit;
mod merge;
mod registry;
mod run;
mod stress;
mod sweep;

#[cfg(test)]
mod planted;

pub use assert::{assert_sound_claims, assert_sound_detection};
#[cfg(feature = "criterion")]
pub use bench::{bench_claims, bench_detection};
pub(crate) use check::{Check, QUICK};
pub(crate) use compare::{Cargo, Compare, serve};
pub(crate) use interrupt::Interrupt;
pub(crate) use log_audit::audit_log;
pub(crate) use merge::merge;
pub(crate) use registry::Registry;
pub use run::Run;
pub(crate) use stress::{Campaign, Length, Pattern, Setting};
pub(crate) use sweep::{Grid, Seeds, Sweep};
