//! What `compare` wrote, read back.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::rows::{self, Name};
use crate::model::InputError;

#[derive(Serialize, Deserialize)]
pub(crate) struct CompareRow {
    scenario: Name,
    phase: Name,
    verdict: String,
    change_percent: Option<f64>,
    low_percent: Option<f64>,
    high_percent: Option<f64>,
    limit_percent: Option<f64>,
    old_ns: Option<f64>,
    new_ns: Option<f64>,
    ticks: Option<u64>,
    pairs: u64,
    scenario_verdict: String,
    proof: Name,
    threads: u64,
    old_claims: Name,
    new_claims: Name,
    old_detector: Name,
    new_detector: Name,
    threshold_percent: f64,
    handicap_percent: f64,
    handicap_kind: Option<Name>,
    interrupted: bool,
    debug_build: Option<bool>,
    version: String,
    machine: Name,
    /// Older files have none of these.
    old_build: Option<Name>,
    new_build: Option<Name>,
    reason: Option<Name>,
    warnings: Option<Name>,
    old_pathfinder: Option<Name>,
    new_pathfinder: Option<Name>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct CalibrationRow {
    handicap_percent: f64,
    handicap_kind: Option<Name>,
    trials: u64,
    pass: u64,
    regression: u64,
    inconclusive: u64,
    mismatch: u64,
    mean_seconds: f64,
    threshold_percent: f64,
    interrupted: bool,
    debug_build: Option<bool>,
    version: String,
    machine: Name,
}

/// Reads every row, and checks their number against the `rows` column if there is one.
pub(super) fn counted_rows<Row: DeserializeOwned>(path: &Path) -> Result<Vec<Row>, InputError> {
    #[derive(Deserialize)]
    struct Count {
        rows: Option<u64>,
    }
    let counts: Vec<Count> = rows::all(path)?;
    let found = counts.len() as u64;
    rows::check_count(path, found, counts.first().map_or(1, |first| first.rows.unwrap_or(found)))?;
    rows::all(path)
}
