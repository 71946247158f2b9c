//! Who gets which route: the strategy trait, and a file for each built-in strategy.

mod atomic;
mod cursor;
mod faulty;
mod free_list;
mod grants;
mod index;
mod indexed;
mod lazy_index;
mod mutex;
mod nodes;
mod parallel;
mod round;
mod route_set;
mod rules;
mod scan;
mod strategy;
#[cfg(test)]
mod tests;

use faulty::{ClaimFault, Faulty};
pub use grants::{Grant, Grants};
pub(crate) use index::Index;
pub use round::{Round, Waiter};
use rules::{Distorted, Distortion, IndexedRules, ScanRules, with_rules};
pub use strategy::{ClaimStrategy, Holder, Release};

pub(crate) use crate::model::Promise;

type Make = fn() -> Box<dyn ClaimStrategy>;

/// The correct built-in strategies, by name.
pub(crate) const SOUND: &[(&str, Make)] = &[
    ("scan", with_rules::<scan::Scan, ScanRules>),
    ("indexed", with_rules::<indexed::Indexed, IndexedRules>),
    ("parallel", with_rules::<parallel::Parallel, IndexedRules>),
    ("mutex", with_rules::<mutex::Locked, IndexedRules>),
    ("atomic", with_rules::<atomic::Atomic, IndexedRules>),
];

/// The planted faults: strategies that are wrong on purpose.
pub(crate) const PLANTED: &[(&str, Make)] = &[
    ("faulty-race", || Box::new(faulty::CheckThenSet::default())),
    ("faulty-leak", || Box::new(Faulty::new(ClaimFault::Leak))),
    ("faulty-starve", || Box::new(Faulty::new(ClaimFault::Starve))),
    ("faulty-farthest", || Box::new(Faulty::new(ClaimFault::Farthest))),
    ("faulty-idle", || Box::new(Faulty::new(ClaimFault::Idle))),
    ("faulty-greedy", || Box::new(Faulty::new(ClaimFault::Greedy))),
    ("faulty-capacity", || Box::new(Distorted::new(Distortion::Capacity))),
    ("faulty-tags", || Box::new(Distorted::new(Distortion::Tags))),
    ("faulty-radius", || Box::new(Distorted::new(Distortion::Radius))),
    ("faulty-priority", || Box::new(Distorted::new(Distortion::Priority))),
    ("faulty-preempt", || Box::new(Distorted::new(Distortion::Preempt))),
    ("faulty-victim", || Box::new(Distorted::new(Distortion::Victim))),
    ("faulty-walls", || Box::new(Distorted::new(Distortion::Walls))),
];
