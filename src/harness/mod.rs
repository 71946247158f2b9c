//! Whole jobs: a simulation, its audit and its results together. They return values and print nothing.

mod audited;
mod check;
mod compare;
mod log_audit;
mod merge;
mod registry;
mod run;
mod sweep;

#[cfg(test)]
mod planted;

pub(crate) use check::{Check, QUICK};
pub(crate) use compare::{Cargo, Compare, serve};
pub(crate) use log_audit::audit_log;
pub(crate) use merge::merge;
pub(crate) use registry::Registry;
pub use run::Run;
pub(crate) use sweep::{Grid, Seeds, Sweep};
