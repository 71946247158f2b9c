//! What a stress campaign found, as plain values.

use std::fmt::{self, Display};
use std::path::PathBuf;
use std::time::Duration;

use super::shard::ShardVerdict;
use crate::audit::AuditLevel;
use crate::model::Violation;

/// One row of `stress.csv`.
#[derive(Clone, Debug)]
pub(crate) struct StressRun {
    pub claims: String,
    pub pattern: &'static str,
    /// Whether the pattern's seeds are alike enough to count as repeats of one measurement.
    pub repeats: bool,
    pub threads: usize,
    pub seed: u64,
    pub agents: u64,
    pub routes: u64,
    pub audit: AuditLevel,
    /// `None` if the strategy panicked or hung.
    pub measures: Option<Measures>,
    pub failure: Option<Failure>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Measures {
    pub ticks: u32,
    pub grants: u64,
    pub conflicts: u64,
    pub claim_ns: u64,
    pub tick_p99_ns: u64,
    pub tick_max_ns: u64,
    pub ticks_over_budget: u64,
    pub wait_p99_ticks: u64,
    pub wait_max_ticks: u64,
    /// Jain's index of grants an agent.
    pub fairness: Option<f64>,
    pub mean_distance: Option<f64>,
    pub grants_checked: u64,
}

#[derive(Clone, Debug)]
pub(crate) enum Failure {
    /// `count` is of the first bad tick, where the run stops.
    Violation {
        first: Violation,
        count: u64,
    },
    /// A grant of a waiter, route or node that does not exist.
    BadGrant {
        tick: u32,
        message: String,
    },
    Panic {
        tick: u32,
        message: String,
    },
    Hang {
        tick: u32,
        timeout: Duration,
    },
}

/// A scenario that fails as a run did.
#[derive(Clone, Debug)]
pub(crate) struct Repro {
    pub claims: String,
    /// More than one only if it does not fail on one.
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

#[derive(Clone, Debug, Default)]
pub(crate) struct StressSummary {
    pub runs: Vec<StressRun>,
    /// Strategies whose turn never came.
    pub untried: Vec<String>,
    pub interrupted: bool,
    /// Of the first failure.
    pub repro: Option<Repro>,
    pub budget: Duration,
    pub elapsed: Duration,
    pub folder: Option<PathBuf>,
    /// The command that replays the reproducer.
    pub replay: Option<String>,
    /// The file of events that show the failure.
    pub events: Option<PathBuf>,
}

impl Measures {
    /// Over the time spent on releases and claims.
    pub fn grants_per_second(&self) -> f64 {
        self.grants as f64 * 1e9 / self.claim_ns.max(1) as f64
    }
}

impl StressRun {
    pub fn grants(&self) -> u64 {
        self.measures.map_or(0, |measures| measures.grants)
    }

    pub fn verdict(&self) -> ShardVerdict {
        match self.failure {
            Some(_) => ShardVerdict::Failed,
            None if self.grants() == 0 || self.audit == AuditLevel::Off => {
                ShardVerdict::Inconclusive
            }
            None => ShardVerdict::Passed,
        }
    }

    /// The word in the `outcome` column.
    pub fn outcome(&self) -> &'static str {
        match (&self.failure, self.verdict()) {
            (Some(failure), _) => failure.kind(),
            (None, ShardVerdict::Passed) => "pass",
            (None, _) => "inconclusive",
        }
    }
}

impl StressSummary {
    pub fn verdict(&self) -> ShardVerdict {
        let least = match self.interrupted || !self.untried.is_empty() {
            true => ShardVerdict::Inconclusive,
            false => ShardVerdict::Passed,
        };
        self.runs.iter().map(StressRun::verdict).fold(least, Ord::max)
    }
}

impl Failure {
    pub fn tick(&self) -> u32 {
        match *self {
            Self::Violation { ref first, .. } => first.tick,
            Self::BadGrant { tick, .. } | Self::Panic { tick, .. } | Self::Hang { tick, .. } => {
                tick
            }
        }
    }

    /// The rule that was broken, or else the [kind](Self::kind).
    pub fn name(&self) -> &'static str {
        match self {
            Self::Violation { first, .. } => first.rule.name(),
            Self::BadGrant { .. } => "bad-grant",
            Self::Panic { .. } => "panic",
            Self::Hang { .. } => "hang",
        }
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Violation { first, .. } if first.rule.is_liveness() => "liveness",
            Self::Violation { .. } | Self::BadGrant { .. } => "safety",
            Self::Panic { .. } | Self::Hang { .. } => self.name(),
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
            Self::BadGrant { message, .. } | Self::Panic { message, .. } => {
                write!(f, ": {message}")
            }
            Self::Hang { timeout, .. } => {
                write!(f, ": the strategy did not return in {} s", timeout.as_secs_f64())
            }
        }
    }
}
