//! Stress tests: claim strategies, detectors and pathfinders run on generated scenarios, under the audit.
//!
//! Every case is an ordinary scenario on the real simulation, so a failure is a scenario too, and
//! `waybench run` replays it.

#[cfg(feature = "cli")]
mod campaign;
mod claims;
mod crop;
mod detectors;
mod draft;
mod draw;
mod expand;
mod pattern;
mod program;
mod reached;
mod repro;
mod shrink;
mod tally;
#[cfg(test)]
mod tests;
mod trial;
mod walls;
mod workload;

#[cfg(feature = "cli")]
pub(crate) use campaign::{Campaign, Length};
pub use workload::stress_scenarios;
pub(crate) use {pattern::Pattern, trial::PlugIn, workload::WorkloadOptions};
pub(super) use {repro::reproduce, trial::Trial};
