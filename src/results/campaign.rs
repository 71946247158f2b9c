//! What a stress campaign found, as plain values.

use std::path::PathBuf;
use std::time::Duration;

use super::shard::ShardVerdict;
use super::situation::Situations;
use super::stress::{Failure, Measures, PlugInKind, PlugInName, Repro};
use crate::audit::AuditLevel;

/// One row of `stress.csv`.
#[derive(Clone, Debug)]
pub(crate) struct StressRun {
    pub plug_in: PlugInName,
    pub pattern: &'static str,
    /// Whether the pattern has claim rules.
    pub has_rules: bool,
    pub threads: usize,
    pub seed: u64,
    /// These three are the most that any of its cases starts with.
    pub agents: u64,
    pub routes: u64,
    pub vehicles: u64,
    pub audit: AuditLevel,
    /// `None` if the plug-in panicked or hung.
    pub measures: Option<Measures>,
    pub reached: Situations,
    pub failure: Option<Failure>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct StressSummary {
    pub runs: Vec<StressRun>,
    /// Plug-ins that were never run.
    pub untried: Vec<String>,
    pub interrupted: bool,
    /// The reproducer of the first failure.
    pub repro: Option<Repro>,
    pub budget: Duration,
    pub elapsed: Duration,
    pub folder: Option<PathBuf>,
    /// The command that replays the reproducer.
    pub replay: Option<String>,
    /// The file of events that show the failure.
    pub events: Option<PathBuf>,
}

impl StressRun {
    /// The grants, credits or searches that the plug-in made.
    pub fn work(&self) -> u64 {
        self.measures.map_or(0, |measures| match self.plug_in.kind {
            PlugInKind::Claims => measures.grants,
            PlugInKind::Detector => measures.credits,
            PlugInKind::Pathfinder => measures.searches,
        })
    }

    /// For how many ticks it passed an agent over, if its strategy promises no longest wait.
    pub fn unlimited_wait(&self) -> u32 {
        let measures = self.measures.filter(|measures| measures.promises_no_wait);
        measures.and_then(|it| it.passed_over_ticks).unwrap_or(0)
    }

    /// Whether the plug-in did no work, so that a pass would mean nothing.
    pub fn is_idle(&self) -> bool {
        self.work() == 0
    }

    pub fn verdict(&self) -> ShardVerdict {
        match self.failure {
            Some(_) => ShardVerdict::Failed,
            None if self.is_idle() || self.audit == AuditLevel::Off => ShardVerdict::Inconclusive,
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
