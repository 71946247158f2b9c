//! The totals and averages that a spreadsheet puts under a table.

use csv::StringRecord;

use super::is_value;
use super::records::unpad;

const LABELS: [&str; 9] =
    ["total", "totals", "grand total", "sum", "average", "mean", "summe", "gesamt", "totale"];

/// Detects rows whose first cell is one of [`LABELS`].
#[derive(Default)]
pub(super) struct Totals {
    /// Whether the first column holds numbers, as the first row shows.
    numeric: Option<bool>,
    /// Which labels have appeared in a first column of names.
    seen_as_name: [bool; LABELS.len()],
    /// The latest row's line and label, if that label is new. A last row like this may be a total.
    pub ambiguous: Option<(usize, &'static str)>,
}

impl Totals {
    /// Whether the row on `line` is certainly a total: it has a label in a column of numbers.
    pub fn skips(&mut self, record: &StringRecord, line: usize) -> bool {
        let first = record.get(0).map_or("", unpad);
        let numeric = *self.numeric.get_or_insert_with(|| is_value(first));
        let word = first.trim_end_matches(':');
        let label = LABELS.iter().position(|label| label.eq_ignore_ascii_case(word));
        let is_new = |&at: &usize| !numeric && !std::mem::replace(&mut self.seen_as_name[at], true);
        self.ambiguous = label.filter(is_new).map(|at| (line, LABELS[at]));
        numeric && label.is_some()
    }
}
