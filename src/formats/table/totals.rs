//! The totals and averages that a spreadsheet puts under a table.

use csv::StringRecord;

use super::number::is_number;
use super::records::unpad;

const LABELS: [&str; 9] =
    ["total", "totals", "grand total", "sum", "average", "mean", "summe", "gesamt", "totale"];

/// Watches a table's rows for those whose first cell is such a label.
#[derive(Default)]
pub(super) struct Totals {
    /// Whether the first column holds numbers, as the first row shows.
    numeric: Option<bool>,
    /// The labels that have turned up where a name belongs.
    named: [bool; LABELS.len()],
    /// The last row's line and label, if no row before it had that label.
    doubtful: Option<(usize, &'static str)>,
}

impl Totals {
    /// Whether the row on `line` is surely a total: it has a label where a number belongs.
    pub fn skips(&mut self, record: &StringRecord, line: usize) -> bool {
        let first = record.get(0).map_or("", unpad);
        let numeric = *self.numeric.get_or_insert_with(|| is_number(first));
        let word = first.trim_end_matches(':');
        let label = LABELS.iter().position(|label| label.eq_ignore_ascii_case(word));
        let is_new = |&at: &usize| !numeric && !std::mem::replace(&mut self.named[at], true);
        self.doubtful = label.filter(is_new).map(|at| (line, LABELS[at]));
        numeric && label.is_some()
    }

    /// Once all rows are read: the line and label of a last row that may be data or a total.
    pub fn doubtful(&self) -> Option<(usize, &'static str)> {
        self.doubtful
    }
}
