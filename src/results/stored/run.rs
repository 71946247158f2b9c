//! The files of one run, read back and checked against each other.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::race::StoredRace;
use super::rows::{self, Name};
use super::timeline::Timeline;
use super::violations::{Listed, listed_violations};
use crate::model::InputError;
use crate::results::replay::Replay;
use crate::results::run_files::VIOLATION_ROWS;

#[derive(Serialize)]
pub(crate) struct StoredRun {
    summary: SummaryRow,
    timeline: Timeline,
    race: StoredRace,
    violations: Vec<Listed>,
    replay: Option<Replay>,
}

#[derive(Serialize, Deserialize)]
struct SummaryRow {
    scenario: Name,
    /// As text, since JavaScript numbers have only 53 bits.
    seed: String,
    tick_rate: f64,
    engine: String,
    claims: Name,
    detector: Name,
    threads: u64,
    simd: String,
    agents: u64,
    vehicles: u64,
    ticks: u32,
    first_tick: u32,
    interrupted: bool,
    total_ns: u64,
    tick_p50_ns: u64,
    tick_p99_ns: u64,
    tick_max_ns: u64,
    grants: u64,
    conflicts: u64,
    checkpoints: u64,
    laps: u64,
    triggers: u64,
    finished: u64,
    audit: String,
    audited_events: u64,
    audited_grants: u64,
    audited_moves: u64,
    violations: Option<u64>,
    digest: String,
    /// Older files lack this column and the next.
    moves: Option<u64>,
    debug_build: Option<bool>,
    /// Empty with no walls. Older files lack it and the next two.
    pathfinder: Option<Name>,
    paths: Option<u64>,
    audited_paths: Option<u64>,
    /// Older files lack it.
    warnings: Option<Name>,
    version: String,
    machine: Name,
}

impl StoredRun {
    pub fn read(folder: &Path) -> Result<Self, InputError> {
        let summary = read_summary(&folder.join("summary.csv"))?;
        let timeline =
            Timeline::read(&folder.join("ticks.csv"), summary.first_tick..summary.ticks)?;
        let (violations, described) = listed_violations(folder)?;
        let expected = timeline.described.min(VIOLATION_ROWS as u64);
        rows::check_count(&folder.join("violations.csv"), described, expected)?;
        let replay = Replay::read(folder, &summary.digest)?;
        let in_replay = replay.iter().flat_map(|it| &it.entities).map(|it| &*it.name).collect();
        let race = StoredRace::read(folder, [summary.vehicles, summary.checkpoints], &in_replay)?;
        Ok(Self { summary, timeline, race, violations, replay })
    }
}

fn read_summary(path: &Path) -> Result<SummaryRow, InputError> {
    let mut summaries: Vec<SummaryRow> = rows::all(path)?;
    rows::check_count(path, summaries.len() as u64, 1)?;
    let summary = summaries.remove(0);
    match summary.tick_rate > 0.0 && summary.tick_rate.is_finite() {
        true => Ok(summary),
        false => Err(rows::damaged(path, "`tick_rate` is not a number above 0".into())),
    }
}
