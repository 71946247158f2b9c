//! Checks a run. The audit sees the scenario, the events and the poses, keeps its own copy of the
//! state, and shares no claim or geometry code with what it checks.
//!
//! Bookkeeping is checked on every event. The costly rules (nearest choice, shortest path, movement,
//! crossings) are checked on everything or on a sample, by [`AuditLevel`]. Each file here checks one property.

mod claims;
mod findings;
mod interaction;
mod judge;
#[cfg(feature = "cli")]
mod log;
mod movement;
mod order;
mod paths;
mod race;
mod sample;
mod scripts;
mod shadow;
mod status;
mod triggers;

pub(crate) use judge::Audit;
pub use judge::AuditLevel;
pub(crate) use scripts::LibraryCall;
#[cfg(feature = "cli")]
pub(crate) use {
    findings::DESCRIBED_EACH_TICK,
    log::{
        ClaimJudge, ClaimRules, ClaimTally, Crossing, Lengths, LogFinding, LogFindings, RaceLog,
        RaceRules, RaceTally, Truth,
    },
};
