//! The violations that a report lists, and that its replay therefore shows.

use std::collections::HashMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::rows::{self, Name};
use crate::model::InputError;

const FIRST: u64 = 1000;
/// So that a flood of one rule does not hide another.
const FIRST_OF_EACH_RULE: u64 = 20;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Listed {
    /// From 0.
    #[serde(skip_deserializing)]
    pub row: u64,
    pub tick: u32,
    pub rule: String,
    pub entity: Name,
    pub target: Name,
    pub detail: Name,
}

/// Also says how many rows `violations.csv` has.
pub(crate) fn listed_violations(folder: &Path) -> Result<(Vec<Listed>, u64), InputError> {
    let (mut listed, mut by_rule, mut row) = (Vec::new(), HashMap::new(), 0);
    let rows = rows::each(&folder.join("violations.csv"), |violation: Listed| {
        let seen: &mut u64 = by_rule.entry(violation.rule.clone()).or_default();
        if row < FIRST || *seen < FIRST_OF_EACH_RULE {
            listed.push(Listed { row, ..violation });
        }
        (row, *seen) = (row + 1, *seen + 1);
    })?;
    Ok((listed, rows))
}
