//! Who gets which route: the strategy trait, and a file for each built-in strategy.

mod atomic;
mod cursor;
mod faulty;
mod free_list;
mod index;
mod indexed;
mod mutex;
mod nodes;
mod parallel;
mod route_set;
mod scan;
mod strategy;
#[cfg(test)]
mod tests;

use faulty::{ClaimFault, Faulty};
pub(crate) use index::Index;
pub use strategy::{ClaimStrategy, Grant, Grants, Promise, Round, Waiter};

type Make = fn() -> Box<dyn ClaimStrategy>;

/// The correct built-in strategies, by name.
pub(crate) const SOUND: &[(&str, Make)] = &[
    ("scan", || Box::new(scan::Scan::default())),
    ("indexed", || Box::new(indexed::Indexed::default())),
    ("parallel", || Box::new(parallel::Parallel::default())),
    ("mutex", || Box::new(mutex::Locked::default())),
    ("atomic", || Box::new(atomic::Atomic::default())),
];

/// The planted faults: strategies that are wrong on purpose.
pub(crate) const PLANTED: &[(&str, Make)] = &[
    ("faulty-race", || Box::new(faulty::CheckThenSet::default())),
    ("faulty-leak", || Box::new(Faulty::new(ClaimFault::Leak))),
    ("faulty-starve", || Box::new(Faulty::new(ClaimFault::Starve))),
    ("faulty-farthest", || Box::new(Faulty::new(ClaimFault::Farthest))),
    ("faulty-idle", || Box::new(Faulty::new(ClaimFault::Idle))),
    ("faulty-greedy", || Box::new(Faulty::new(ClaimFault::Greedy))),
];
