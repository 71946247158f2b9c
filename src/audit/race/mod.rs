//! Checks a race: what the wheels hit, the order of credits, and the times that follow.

mod crossings;
mod laps;
mod outline;
mod standings;
mod wheels;

pub(super) use crossings::check_crossings;
pub(super) use laps::{check_laps, note_flag, race_end, reset};
pub(super) use standings::check_standings;
