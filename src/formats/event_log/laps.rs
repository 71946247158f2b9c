//! The cells of a race row that speak of laps.

use crate::formats::units::Unit;
use crate::formats::{Column, Field, Quantity, Row, Table, WrittenTime};
use crate::model::{LapCells, LapSeconds, Logged, Milestone};

pub(super) const LAP: Column =
    Column::if_clear("lap").or(&["lap_number", "lap_num", "lap_no", "lap_nr", "current_lap"]);
pub(super) const LAP_TIME: Column =
    Column::if_clear("lap_time").or(&["last_lap_time", "lap_duration"]).measuring(Quantity::Time);
pub(super) const BEST_LAP: Column =
    Column::if_clear("best_lap").or(&["best_lap_time"]).measuring(Quantity::Time);

/// Reads those cells, and counts them, so that any that are not judged can be named.
pub(super) struct LapColumns {
    /// `lap`, `lap_time`, `best_lap`, `detail` and `target`.
    fields: [Field; 5],
    filled: [u64; 5],
    /// The unit of `time`.
    unit: Unit,
    /// The scenario's.
    laps: Option<u32>,
    /// One for each of [`LapCells::noted`].
    notes: [Notes; 3],
}

/// The numbers in some cells that may hold anything.
#[derive(Clone, Copy, Default)]
struct Notes {
    count: u64,
    first: Option<u32>,
    varies: bool,
    has_fraction: bool,
}

impl LapColumns {
    pub fn new(fields: [Field; 5], time: Field, laps: Option<u32>) -> Self {
        let unit = time.unit.unwrap_or(Unit::BASE);
        Self { fields, filled: [0; 5], unit, laps, notes: Default::default() }
    }

    /// A cell that holds no number is left out, since games write all sorts for "none yet". So is a
    /// time of 0, and a finish's lap 0.
    pub fn read(&mut self, row: Row<'_>, event: Option<Logged>) -> LapCells {
        let [lap, lap_time, best_lap, detail, target] = self.fields;
        let mut filled = self.fields.map(|it| !row.is_blank(it));
        let mut cells = LapCells::default();
        if let Some(Logged::Passed(milestone)) = event {
            let listed = lap_number(row.text(lap), |_| true)
                .or_else(|| filled[0].then(|| row.count(lap).ok()?.try_into().ok())?);
            cells.lap = listed.filter(|&lap| lap > 0 || milestone != Milestone::Finish);
            [cells.lap_time, cells.best_lap] = [lap_time, best_lap].map(|it| self.seconds(row, it));
            // A finish's detail may well be a position.
            match milestone {
                Milestone::Checkpoint => self.note(0, row.text(detail), &mut cells),
                Milestone::Lap => {
                    self.note(1, row.text(detail), &mut cells);
                    self.note(2, row.text(target), &mut cells);
                }
                Milestone::Finish => {}
            }
            let [on_checkpoint, on_lap, in_target] = cells.noted;
            filled[3] &= cells.lap.is_none() || cells.lap != on_checkpoint.or(on_lap);
            filled[4] = cells.lap.is_none() && in_target.is_some();
        } else {
            filled[3..].fill(false);
        }
        self.filled.iter_mut().zip(filled).for_each(|(count, is)| *count += u64::from(is));
        cells
    }

    fn seconds(&self, row: Row<'_>, field: Field) -> Option<LapSeconds> {
        let readings = match WrittenTime::parse(row.text(field)) {
            Some(time) => [time.value(); 2],
            None => {
                let number = row.optional_number(field).ok()??;
                [number, if field.unit.is_some() { number } else { self.unit.convert(number) }]
            }
        };
        (readings[0] != 0.0).then_some(LapSeconds(readings))
    }

    fn note(&mut self, place: usize, text: &str, cells: &mut LapCells) {
        // Out of any other total, it may be a position or a count of checkpoints.
        let number = lap_number(text, |total| total.parse().ok() == self.laps);
        let notes = &mut self.notes[place];
        match number {
            Some(number) => notes.varies |= *notes.first.get_or_insert(number) != number,
            None => {
                let number = text.replace(',', ".").parse::<f64>();
                notes.has_fraction |= number.is_ok_and(|it| it.fract() > 0.0);
            }
        }
        notes.count += u64::from(number.is_some() && cells.lap.is_none());
        cells.noted[place] = number;
    }

    /// Which of [`LapCells::noted`] are lap numbers.
    pub fn noted_laps(&self) -> [bool; 3] {
        let [on_checkpoints, on_laps, in_target] =
            self.notes.map(|it| it.count > 0 && !it.has_fraction);
        // A target that never changes may be the line's own number.
        let counts_up = self.notes[2].first == Some(1) && self.notes[2].varies;
        [on_checkpoints, on_laps, in_target && counts_up && !on_laps]
    }

    /// The name of each column, and how many of its cells were filled.
    pub fn counts(&self, table: &Table) -> Vec<(String, u64)> {
        let (mut fields, mut filled) = (self.fields, self.filled);
        let places = self.notes.iter().zip([3, 3, 4]).zip(self.noted_laps());
        for ((notes, column), _) in places.filter(|it| it.1) {
            filled[0] += notes.count;
            filled[column] -= notes.count;
            fields[0] = if fields[0].is_present() { fields[0] } else { fields[column] };
        }
        fields.into_iter().map(|field| table.name_of(field).into()).zip(filled).collect()
    }
}

/// `2` or `lap 2`, perhaps with a total, as in `2/3` or `2 of 3`. Without the word `lap`, that must pass
/// `is_of_laps`. A column with gaps comes back from pandas as `2.0`.
fn lap_number(text: &str, is_of_laps: impl Fn(&str) -> bool) -> Option<u32> {
    let (text, total) =
        text.split_once('/').or_else(|| text.split_once(" of ")).unwrap_or((text, ""));
    let digits = match text.split_at_checked(3) {
        Some((word, rest)) if word.eq_ignore_ascii_case("lap") => {
            rest.trim_start_matches([' ', ':', '=', '#', '_'])
        }
        _ if total.is_empty() || is_of_laps(total.trim()) => text,
        _ => return None,
    };
    digits.trim_end().trim_end_matches(".0").trim_end_matches(",0").parse().ok()
}
