//! The violations that a report lists, and that its replay therefore shows.

use std::collections::HashMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::rows::{self, Name};
use crate::model::InputError;
use crate::results::run_files::VIOLATION_ROWS;

const FIRST: u64 = 1000;
/// Listed even past `FIRST`, so that a flood of one rule does not hide another.
const FIRST_OF_EACH_RULE: u64 = 20;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Listed {
    /// From 0.
    #[serde(skip_deserializing)]
    row: u64,
    tick: u32,
    rule: String,
    entity: Name,
    target: Name,
    detail: Name,
}

/// Decides which rows of `violations.csv` are listed.
#[derive(Default)]
pub(crate) struct ViolationFilter {
    rows: u64,
    by_rule: HashMap<String, u64>,
}

impl ViolationFilter {
    /// Takes the next violation's rule, and returns its row if it is listed.
    pub fn next(&mut self, rule: &str) -> Option<u64> {
        let (row, seen) = (self.rows, self.by_rule.entry(rule.into()).or_default());
        let is_listed = row < FIRST || *seen < FIRST_OF_EACH_RULE && row < VIOLATION_ROWS as u64;
        (self.rows, *seen) = (row + 1, *seen + 1);
        is_listed.then_some(row)
    }
}

/// The listed violations, and the number of rows in `violations.csv`.
pub(super) fn listed_violations(folder: &Path) -> Result<(Vec<Listed>, u64), InputError> {
    let (mut listed, mut listing) = (Vec::new(), ViolationFilter::default());
    let rows = rows::each(&folder.join("violations.csv"), |violation: Listed| {
        listed.extend(listing.next(&violation.rule).map(|row| Listed { row, ..violation }));
    })?;
    Ok((listed, rows))
}
