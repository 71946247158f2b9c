//! Whole jobs: a simulation, its audit and its results together. They return values and print nothing.

mod audited;
mod check;
mod compare;
mod registry;
mod run;

#[cfg(test)]
mod planted;

pub(crate) use check::{Check, QUICK};
pub(crate) use compare::{Cargo, Compare, serve};
pub(crate) use registry::Registry;
pub use run::Run;
