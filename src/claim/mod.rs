//! Who gets which route: the strategy trait, and a file for each built-in strategy.

mod scan;
mod strategy;

pub use strategy::{ClaimStrategy, Grant, Grants, Promise, Round, Waiter};

type Make = fn() -> Box<dyn ClaimStrategy>;

/// The strategies that `--claims` knows, by name.
pub(crate) const BUILT_IN: &[(&str, Make)] = &[("scan", || Box::new(scan::Scan::default()))];
