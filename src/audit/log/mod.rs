//! Checks an event log from any engine, a row at a time. Names and open claims are kept in memory,
//! but rows are not.

mod claims;
mod findings;
mod race;

pub(crate) use claims::{ClaimJudge, ClaimRules, ClaimTally, Lengths};
pub(crate) use findings::{LogFinding, LogFindings};
pub(crate) use race::{RaceJudge, RaceRules, RaceTally};

/// Logs give times to the nanosecond at best, so differences up to this many seconds are ignored.
const ROUNDING: f64 = 2e-9;
