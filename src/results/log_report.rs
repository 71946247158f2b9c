//! The result of auditing an event log.

use std::path::Path;

use super::csv_file::{Decimal, FORMAT, Maybe, Text};
use super::folder::Folder;
use crate::audit::{ClaimTally, LogFindings, RaceTally};
use crate::formats::{Column, LogOutline, Source, Table};
use crate::model::{Error, InputError};

#[derive(Debug)]
pub(crate) struct LogReport {
    pub file: String,
    pub outline: LogOutline,
    pub claims: ClaimTally,
    /// `None` without a scenario.
    pub race: Option<RaceTally>,
    /// How many race rows were not audited because no scenario was given.
    pub unjudged: u64,
    pub mid_game: bool,
    pub findings: LogFindings,
}

impl LogReport {
    pub const FILES: &[&str] = &["violations.csv"];

    /// Why the audit is inconclusive even if it found no violation.
    pub fn why_inconclusive(&self) -> Option<&'static str> {
        let race = self.race.as_ref();
        if race.is_some_and(|race| race.unknown_vehicles.is_some()) {
            return Some("some vehicles have no drive to be held against");
        }
        let judged = self.claims.claims + race.map_or(0, |race| race.rows.iter().sum());
        (judged == 0).then_some("nothing in the log could be judged")
    }

    pub fn write(&self, folder: &Folder) -> Result<(), Error> {
        let mut file =
            folder.csv(Self::FILES[0], "line,tick,time,rule,entity,target,detail,format")?;
        for finding in &self.findings.described {
            file.row(&[
                &Maybe(finding.line),
                &Maybe(finding.at.tick),
                &Maybe(finding.at.time.map(Decimal::seconds)),
                &finding.rule.name(),
                &Text(&finding.entity),
                &Text(&finding.target),
                &Text(&finding.detail),
                &FORMAT,
            ])?;
        }
        folder.commit([file.close()?])
    }
}

/// Refuses a run's event log if the `summary.csv` beside it has another format. The log itself has
/// no `format` column, since games write logs in the same columns.
pub(crate) fn check_log_format(log: &Path) -> Result<(), InputError> {
    let summary = log.with_file_name("summary.csv");
    if !log.ends_with("events.csv") || !summary.is_file() {
        return Ok(());
    }
    // A game may have a summary.csv of its own.
    let columns = ["format", "digest"].map(Column::required);
    let Ok((mut table, [format, _])) = Table::open(&Source::disk(summary), columns) else {
        return Ok(());
    };
    match table.next_row() {
        Ok(Some(row)) if row.count(format).is_ok_and(|found| found != u64::from(FORMAT)) => {
            let complaint = format!("is not {FORMAT}, the format that this waybench reads");
            Err(row.bad_cell(format, &complaint, "audit the log with the release that wrote it"))
        }
        _ => Ok(()),
    }
}
