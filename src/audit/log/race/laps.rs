//! What a row says of laps: their number, their times, and the best of them.

use super::Judge;
use super::rows::RaceRow;
use crate::model::{Milestone, Rule};

/// In seconds, for the sums of a log that rounds its times to milliseconds.
const PRINTING: f64 = 1.5e-3;

/// How long a lap took, and the least and the most that a log may say.
#[derive(Clone, Copy)]
pub(super) struct LapLength {
    exact: f64,
    least: f64,
    most: f64,
}

impl LapLength {
    pub const UNKNOWN: Self = Self { exact: f64::INFINITY, least: 0.0, most: f64::INFINITY };

    pub fn new(exact: f64, tolerance: f64) -> Self {
        Self { exact, least: exact - tolerance, most: exact + tolerance }
    }

    /// Allows the `error` that the rows at its two ends have between them. Those are judged on their own.
    pub fn or_off_by(self, error: f64) -> Self {
        let (logged, slack) = (self.exact + error, PRINTING.min(self.most - self.exact));
        Self { least: self.least.min(logged - slack), most: self.most.max(logged + slack), ..self }
    }

    fn min(self, other: Self) -> Self {
        let (least, most) = (self.least.min(other.least), self.most.min(other.most));
        Self { exact: self.exact.min(other.exact), least, most }
    }

    fn allows(self, seconds: f64) -> bool {
        (self.least..=self.most).contains(&seconds)
    }
}

/// One vehicle's laps so far. An error in a count or a best lap persists, and is reported only once.
#[derive(Default)]
pub(super) struct LapBook {
    /// By how much the log's last lap number was too high.
    slip: i64,
    /// Since the last restart, and of all: a game may keep either.
    best: [Option<LapLength>; 2],
    wrong_best: Option<f64>,
}

impl LapBook {
    pub fn restart(&mut self) {
        self.best[0] = None;
    }

    pub fn add(&mut self, lap: LapLength) {
        self.best = self.best.map(|best| Some(best.map_or(lap, |best| best.min(lap))));
    }

    /// The row is in a lap from `least` to `most`. Returns which, if it says so.
    pub fn check_number(
        &mut self,
        judge: &mut Judge<'_>,
        row: &RaceRow,
        [least, most]: [u32; 2],
    ) -> Option<u32> {
        let logged = i64::from(row.cells.lap?);
        judge.tally.cells[0] += 1;
        // A game may count on before it logs the finish.
        let most = most.saturating_add((row.milestone() == Some(Milestone::Finish)).into());
        let nearest = |lap: i64| lap.clamp(least.into(), most.into());
        if nearest(logged) == logged {
            self.slip = 0;
        } else if nearest(logged - self.slip) != logged - self.slip {
            let lap = if row.milestone() == Some(Milestone::Finish) {
                least.into()
            } else {
                nearest(logged)
            };
            let hint = if logged == 0 { "; laps count from 1" } else { "" };
            judge.report(Rule::LapCount, row, format!("it is lap {lap}, not {logged}{hint}"));
            self.slip = logged - nearest(logged);
        }
        u32::try_from(logged - self.slip).ok()
    }

    /// For a row that ends `lap`. Its lap time may be any of `lengths`, and is not judged if there is none.
    pub fn check_times(
        &mut self,
        judge: &mut Judge<'_>,
        row: &RaceRow,
        lap: u32,
        lengths: &[LapLength],
    ) {
        let mut faults = Vec::new();
        if let Some((logged, first)) = row.cells.lap_time.zip(lengths.first()) {
            judge.tally.cells[1] += 1;
            if !lengths.iter().any(|length| length.allows(logged.nearest(length.exact))) {
                faults.push(format!(
                    "lap {lap} took {} s, not {}",
                    shown(first.exact),
                    shown(logged.nearest(first.exact))
                ));
            }
        }
        if let Some((logged, best)) =
            row.cells.best_lap.zip(self.best[0]).filter(|it| it.1.exact.is_finite())
        {
            judge.tally.cells[2] += 1;
            let logged = logged.nearest(best.exact);
            let is_right = self.best.iter().flatten().any(|best| best.allows(logged));
            if !is_right && self.wrong_best.replace(logged) != Some(logged) {
                faults.push(format!(
                    "the best lap is {} s, not {}",
                    shown(best.exact),
                    shown(logged)
                ));
            }
        }
        if !faults.is_empty() {
            judge.report(Rule::LapTime, row, faults.join(", and "));
        }
    }
}

fn shown(seconds: f64) -> f64 {
    (seconds * 1e4).round() / 1e4
}
