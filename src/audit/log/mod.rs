//! Checks an event log from any engine, a row at a time. Names, open claims and race rows are kept in
//! memory.

mod claims;
mod findings;
mod race;

pub(crate) use claims::{ClaimJudge, ClaimRules, ClaimTally, Lengths};
pub(crate) use findings::{LogFinding, LogFindings};
pub(crate) use race::{Crossing, RaceLog, RaceRules, RaceTally, Truth};

/// The seconds by which a log's `time` may be off. It is given to the nanosecond at best, and a date
/// leaves an f64 fewer digits than that.
fn rounding(time: f64) -> f64 {
    2e-9 + 2.0 * f64::EPSILON * time.abs()
}
