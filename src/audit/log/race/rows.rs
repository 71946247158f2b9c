//! A log's race rows. They are kept until it ends, since they may come in any order.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};

use super::RaceRules;
use crate::formats::check_memory;
use crate::model::{
    CheckpointId, InputError, LapCells, LogRow, Logged, Milestone, Moment, lookalikes,
};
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

    /// An error for the first restart across which a vehicle's times go back.
    pub fn clock_reset(&self) -> Option<InputError> {
        let for_all = self.vehicles.get("").map_or(&[][..], Vec::as_slice);
        // Rows of one frame may be out of order. The tolerance of a sparse drive is far more than a frame.
        let slack = self.rules.tolerance.min(0.1);
        let goes_back = |from: &RaceRow, to: &RaceRow| to.span[1] < from.span[0] - slack;
        let lines = self.vehicles.values().filter_map(|rows| {
            let own = Vec::from_iter(rows.iter().copied().filter(|it| it.event == Logged::Restart));
            let passed = rows.iter().filter(|row| row.milestone().is_some());
            passed.clone().zip(passed.skip(1)).find_map(|(above, below)| {
                let restart = [&own, for_all].into_iter().find_map(|restarts| {
                    let next = restarts.partition_point(|it| it.line < above.line);
                    restarts.get(next).filter(|it| it.line < below.line)
                })?;
                (goes_back(above, restart) || goes_back(restart, below)).then_some(restart.line)
            })
        });
        let help = "log a clock that runs on through a restart, or give each race a file of its own; \
                    if the rows are only out of order, sort them by time";
        let error = InputError::new("the time goes back after this restart").with_help(help);
        Some(error.on_line(lines.min()?))
    }

    /// Warnings about names that print alike, in the log or between it and the scenario.
    pub(super) fn lookalikes<'n>(
        &'n self,
        known: impl Iterator<Item = &'n str> + Clone,
    ) -> Vec<String> {
        let vehicles = known.chain(self.vehicles.keys().map(String::as_str));
        let checkpoints = self.scenario.checkpoints.iter().map(|it| it.name.as_str());
        let unknown =
            self.targets.iter().map(String::as_str).filter(|it| !self.checkpoints.contains_key(it));
        let checkpoints = lookalikes("checkpoints", checkpoints.chain(unknown).map(str::trim));
        lookalikes("vehicles", vehicles.map(str::trim)).into_iter().chain(checkpoints).collect()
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
