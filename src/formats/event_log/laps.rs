//! The cells of a race row that speak of laps.

use crate::formats::{Column, Field, Quantity, Row, Table};
use crate::model::{LapCells, Logged, Milestone};

pub(super) const LAP: Column =
    Column::optional("lap").or(&["lap_number", "lap_num", "lap_no", "lap_nr", "current_lap"]);
pub(super) const LAP_TIME: Column =
    Column::optional("lap_time").or(&["last_lap_time", "lap_duration"]).measuring(Quantity::Time);
pub(super) const BEST_LAP: Column =
    Column::optional("best_lap").or(&["best_lap_time", "fastest_lap"]).measuring(Quantity::Time);

/// Reads those cells, and counts them, so that any that are not judged can be named.
pub(super) struct LapColumns {
    /// `lap`, `lap_time`, `best_lap`, `detail` and `target`.
    fields: [Field; 5],
    filled: [u64; 5],
}

impl LapColumns {
    pub fn new(fields: [Field; 5]) -> Self {
        Self { fields, filled: [0; 5] }
    }

    /// A cell that holds no number is left out, since games write all sorts for "none yet".
    pub fn read(&mut self, row: Row<'_>, event: Option<Logged>) -> LapCells {
        let [lap, lap_time, best_lap, detail, target] = self.fields;
        let mut filled = [lap, lap_time, best_lap, detail, target].map(|it| !row.is_blank(it));
        let mut cells = LapCells::default();
        if let Some(Logged::Passed(milestone)) = event {
            // A finish's detail may well be a position.
            let noted = lap_number(row.text(detail)).filter(|_| milestone != Milestone::Finish);
            let listed = lap_number(row.text(lap).split('/').next().unwrap_or_default());
            let number =
                listed.or_else(|| filled[0].then(|| row.count(lap).ok()?.try_into().ok())?);
            let [lap_time, best_lap] =
                [lap_time, best_lap].map(|field| row.optional_number(field).ok()?);
            cells = LapCells { lap: number.or(noted), lap_time, best_lap };
            filled[0] |= noted.is_some();
            filled[3] &= noted.is_none() || noted != cells.lap;
            // This one could be a lap, or the line's own number.
            filled[4] = milestone == Milestone::Lap
                && cells.lap.is_none()
                && lap_number(row.text(target)).is_some();
        } else {
            filled[3..].fill(false);
        }
        self.filled.iter_mut().zip(filled).for_each(|(count, is)| *count += u64::from(is));
        cells
    }

    /// The name of each column, and how many of its cells were filled.
    pub fn counts(&self, table: &Table) -> Vec<(String, u64)> {
        let [lap, others @ ..] = self.fields;
        let numbers = if lap.is_present() { lap } else { others[2] };
        let names = [numbers].into_iter().chain(others).map(|field| table.name_of(field).into());
        names.zip(self.filled).collect()
    }
}

/// `2` or `lap 2`. A column with gaps comes back from pandas as `2.0`.
fn lap_number(text: &str) -> Option<u32> {
    let digits = match text.split_at_checked(3) {
        Some((word, rest)) if word.eq_ignore_ascii_case("lap") => {
            rest.trim_start_matches([' ', ':', '=', '#', '_'])
        }
        _ => text.trim_end(),
    };
    digits.trim_end_matches(".0").trim_end_matches(",0").parse().ok()
}
