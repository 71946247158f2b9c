//! A log's race rows. They are kept until it ends, since they may come in any order.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};

use super::RaceRules;
use crate::formats::check_memory;
use crate::model::{CheckpointId, InputError, LapCells, LogRow, Logged, Milestone, Moment};
use crate::scenario::Scenario;

#[derive(Clone, Copy)]
pub(super) struct RaceRow {
    pub line: usize,
    pub at: Moment,
    /// The scenario times that it may mean.
    pub span: [f64; 2],
    pub event: Logged,
    /// The one that `target` names.
    pub checkpoint: Option<CheckpointId>,
    target: usize,
    pub cells: LapCells,
}

impl RaceRow {
    pub fn milestone(&self) -> Option<Milestone> {
        if let Logged::Passed(milestone) = self.event { Some(milestone) } else { None }
    }

    pub fn word(&self) -> &'static str {
        let other = if self.event == Logged::Restart { "restart" } else { "reset" };
        self.milestone().map_or(other, Milestone::name)
    }

    pub fn lacks_checkpoint(&self) -> bool {
        self.milestone() == Some(Milestone::Checkpoint) && self.checkpoint.is_none()
    }

    /// In seconds after `time`; negative if it is early.
    pub fn lateness(&self, time: f64) -> f64 {
        time.clamp(self.span[0], self.span[1]) - time
    }
}

pub(crate) struct RaceLog<'a> {
    pub(super) scenario: &'a Scenario,
    pub(super) rules: RaceRules,
    checkpoints: HashMap<&'a str, CheckpointId>,
    targets: IndexSet<String>,
    /// A restart of every vehicle is under the empty name.
    pub(super) vehicles: IndexMap<String, Vec<RaceRow>>,
    rows: u64,
}

impl<'a> RaceLog<'a> {
    pub fn new(scenario: &'a Scenario, rules: RaceRules) -> Self {
        let names = scenario.checkpoints.iter().map(|checkpoint| checkpoint.name.as_str());
        let checkpoints = by_name(names.zip((0..).map(CheckpointId)));
        let (targets, vehicles, rows) = Default::default();
        Self { scenario, rules, checkpoints, targets, vehicles, rows }
    }

    pub fn add(&mut self, row: LogRow<'_>) -> Result<(), InputError> {
        self.rows += 1;
        if self.rows.is_power_of_two() {
            let bytes = 3 * self.rows * size_of::<RaceRow>() as u64;
            check_memory("keeping this log's race rows", bytes, 0)?;
        }
        let LogRow { line, at, event, cells, .. } = row;
        let (span, checkpoint) = (self.span(at), self.checkpoints.get(row.target).copied());
        let target = self.targets.insert_full(row.target.into()).0;
        let rows = self.vehicles.entry(row.entity.into()).or_default();
        rows.push(RaceRow { line, at, span, event, checkpoint, target, cells });
        Ok(())
    }

    /// Each restart's time in the scenario, and its vehicle unless it is of all. The earliest is first.
    pub fn restarts(&self) -> Vec<(f64, Option<&str>)> {
        let mut restarts = Vec::new();
        for (name, rows) in &self.vehicles {
            let rows = rows.iter().filter(|row| row.event == Logged::Restart);
            restarts
                .extend(rows.map(|row| (row.span[0], Some(&**name).filter(|it| !it.is_empty()))));
        }
        restarts.sort_by(|one, other| one.0.total_cmp(&other.0));
        restarts
    }

    pub(super) fn target(&self, row: &RaceRow) -> &str {
        &self.targets[row.target]
    }

    /// The tolerance at a time of the scenario, with the rounding of the log's clock.
    pub(super) fn tolerance(&self, time: f64) -> f64 {
        self.rules.tolerance + crate::audit::log::rounding(time + self.rules.origin)
    }

    /// The range of scenario times that a row may mean: its time, or else its whole tick.
    pub(super) fn span(&self, at: Moment) -> [f64; 2] {
        let tick = |ticks| (at.tick.unwrap_or(0) as f64 + ticks) / self.scenario.tick_rate();
        at.time.map_or([tick(0.0), tick(1.0)], |time| [time; 2]).map(|it| it - self.rules.origin)
    }
}

/// A game's log loses the spaces round a name, so each is found without them too.
pub(super) fn by_name<'a, T>(
    named: impl Iterator<Item = (&'a str, T)> + Clone,
) -> HashMap<&'a str, T> {
    named.clone().map(|(name, value)| (name.trim(), value)).chain(named).collect()
}
