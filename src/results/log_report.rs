//! What the audit of an event log came to.

use super::csv_file::{Decimal, FORMAT, Maybe, Text};
use super::folder::Folder;
use crate::audit::{ClaimTally, LogFindings, RaceTally};
use crate::formats::LogOutline;
use crate::model::Error;

#[derive(Debug)]
pub(crate) struct LogReport {
    pub file: String,
    pub outline: LogOutline,
    pub claims: ClaimTally,
    /// `None` without a scenario.
    pub race: Option<RaceTally>,
    /// The race's rows that went unjudged for want of a scenario.
    pub unjudged: u64,
    pub mid_game: bool,
    pub findings: LogFindings,
}

impl LogReport {
    pub const FILES: &[&str] = &["violations.csv"];

    /// Why a log without a violation is still no pass.
    pub fn doubt(&self) -> Option<&'static str> {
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
