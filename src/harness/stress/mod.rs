//! Stress tests: claim strategies run on patterns of heavy contention, under the audit.
//!
//! Every run is an ordinary scenario on the real simulation, so a failure is a scenario too, and
//! `waybench run` replays it.

#[cfg(feature = "cli")]
mod campaign;
mod case;
mod groups;
mod pattern;
mod repro;
mod route_set;
mod shrink;
mod tally;
#[cfg(test)]
mod tests;
mod trial;
mod watchdog;
mod workload;

#[cfg(feature = "cli")]
pub(crate) use campaign::{Campaign, Length};
pub(crate) use pattern::Pattern;
pub(crate) use workload::WorkloadOptions;
pub(super) use {repro::reproduce, trial::Trial};
