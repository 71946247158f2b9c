//! The result of auditing an event log.

use std::ops::Range;
use std::path::Path;

use super::csv_file::{Decimal, FORMAT, Maybe, Text};
use super::folder::Folder;
use crate::audit::{ClaimTally, LogFindings, RaceTally};
use crate::formats::{Column, LogOutline, Source, Table};
use crate::model::{Error, InputError};
use crate::scenario::limits;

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
            return Some("some vehicles are not in the scenario");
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

/// If a run wrote `log`, its ticks, from the `summary.csv` beside it. That has the log's `format` too,
/// since games write logs in the same columns.
pub(crate) fn ticks_of_run(log: &Path) -> Result<Option<Range<u32>>, InputError> {
    let summary = log.with_file_name("summary.csv");
    if !log.ends_with("events.csv") || !summary.is_file() {
        return Ok(None);
    }
    // A game may have a summary.csv of its own.
    let ([format, digest], [first, end]) =
        (["format", "digest"].map(Column::required), ["first_tick", "ticks"].map(Column::optional));
    let Ok((mut table, [format, _, first, end])) =
        Table::open(&Source::disk(summary), [format, digest, first, end])
    else {
        return Ok(None);
    };
    let Ok(Some(row)) = table.next_row() else { return Ok(None) };
    if row.count(format).is_ok_and(|found| found != u64::from(FORMAT)) {
        let complaint = format!("is not {FORMAT}, the format that this waybench reads");
        return Err(row.bad_cell(
            format,
            &complaint,
            "audit the log with the release that wrote it",
        ));
    }
    let [first, end] = [first, end].map(|field| u32::try_from(row.count(field).ok()?).ok());
    Ok(first.zip(end).map(|(first, end)| first..end.min(limits::TICKS as u32)))
}
