//! Whole jobs: a simulation, its audit and its results together. They return values and print nothing.

mod audited;
mod registry;
mod run;

#[cfg(test)]
mod planted;

pub(crate) use registry::Registry;
pub use run::Run;
