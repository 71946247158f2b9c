//! The judges of an event log from any engine. They take a row at a time, and remember names and
//! open claims, never rows.

mod claims;
mod findings;
mod hold_times;
mod holds;
mod race;

pub(crate) use claims::{ClaimJudge, ClaimRules, ClaimTally};
pub(crate) use findings::{LogFinding, LogFindings};
pub(crate) use race::{RaceJudge, RaceRules, RaceTally};

/// Times are written to the nanosecond at best, so this much is never a difference.
const ROUNDING: f64 = 2e-9;
