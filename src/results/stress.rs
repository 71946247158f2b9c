//! What one stress run found, as plain values.

#![cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only reports read all of it"))]

use std::fmt::{self, Display};

use serde::Deserialize;

use crate::model::{PlugInFault, Violation};

/// One run's measurements. Field names match the columns of `stress.csv`.
#[derive(Clone, Copy, Debug, Deserialize)]
pub(crate) struct Measures {
    pub ticks: u32,
    pub grants: u64,
    pub conflicts: u64,
    /// Counts only the time spent on releases and claims.
    pub grants_per_s: f64,
    pub tick_p99_ns: u64,
    pub tick_max_ns: u64,
    pub ticks_over_budget: u64,
    pub wait_p99_ticks: u64,
    pub wait_max_ticks: u64,
    /// Jain's index of the grants per agent.
    pub fairness: Option<f64>,
    pub mean_distance: Option<f64>,
    pub grants_checked: u64,
}

#[derive(Clone, Debug)]
pub(crate) enum Failure {
    /// `count` is the number of violations in the first bad tick, where the run stops.
    Violation {
        first: Violation,
        count: u64,
    },
    PlugIn {
        tick: u32,
        fault: PlugInFault,
    },
}

/// A scenario that reproduces a run's failure.
#[derive(Clone, Debug)]
pub(crate) struct Repro {
    pub claims: String,
    /// Above 1 only if the failure does not occur on one thread.
    pub threads: usize,
    pub agents: u64,
    pub routes: u64,
    pub ticks: u32,
    pub failure: Failure,
    pub hits: u32,
    pub replays: u32,
    /// As TOML.
    pub scenario: String,
}

impl Failure {
    pub fn tick(&self) -> u32 {
        match *self {
            Self::Violation { ref first, .. } => first.tick,
            Self::PlugIn { tick, .. } => tick,
        }
    }

    /// The rule that was broken, or else the [kind](Self::kind).
    pub fn name(&self) -> &'static str {
        match self {
            Self::Violation { first, .. } => first.rule.name(),
            Self::PlugIn { fault: PlugInFault::BadAnswer(_), .. } => "bad-grant",
            Self::PlugIn { fault: PlugInFault::Panic(_), .. } => "panic",
            Self::PlugIn { fault: PlugInFault::Hang(_), .. } => "hang",
        }
    }

    pub fn is_hang(&self) -> bool {
        matches!(self, Self::PlugIn { fault: PlugInFault::Hang(_), .. })
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Violation { first, .. } if first.rule.is_liveness() => "liveness",
            Self::Violation { .. } | Self::PlugIn { fault: PlugInFault::BadAnswer(_), .. } => {
                "safety"
            }
            Self::PlugIn { .. } => self.name(),
        }
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "tick {} {}", self.tick(), self.name())?;
        match self {
            Self::Violation { first: Violation { entity, target, detail, .. }, .. } => {
                let comma = if target.is_empty() { "" } else { ", " };
                write!(f, " {entity}{comma}{target}: {detail}")
            }
            Self::PlugIn { fault, .. } => write!(f, ": {fault}"),
        }
    }
}
