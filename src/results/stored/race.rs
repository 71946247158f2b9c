//! The standings with lap times and splits, and a histogram of every vehicle's best lap.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::rows::{self, Name};
use crate::model::InputError;

/// Beyond this rank, only the vehicles in the replay are listed.
const RANKS: usize = 10_000;
/// The lap times that are kept of one vehicle, and of all; and likewise the splits.
const MAX_LAPS: [usize; 2] = [5000, 100_000];
const MAX_SPLITS: [usize; 2] = [5000, 210_000];
const BINS: usize = 40;

#[derive(Serialize)]
pub(super) struct StoredRace {
    standings: Vec<StandingRow>,
    /// The names that splits index.
    checkpoints: IndexSet<Name>,
    best_laps: Option<BestLaps>,
}

#[derive(Serialize, Deserialize)]
struct StandingRow {
    rank: u64,
    vehicle: Name,
    status: String,
    laps: u32,
    total_time: Option<f64>,
    best_lap: Option<f64>,
    owes: Name,
    /// `None` if there was no room for them, or no `splits.csv`.
    #[serde(skip_deserializing)]
    timed: Option<Vec<TimedLap>>,
}

/// A lap's number, from 1; its time, unless it has not ended or began before the run was resumed; and
/// its splits, if there was room. Times are in milliseconds.
#[derive(Serialize)]
struct TimedLap(u32, Option<i64>, Vec<Split>);

/// A checkpoint, the time since the split before, and the gap to the best time there.
#[derive(Serialize)]
struct Split(usize, i64, Option<i64>);

/// Equal bins from the quickest to the slowest.
#[derive(Serialize)]
struct BestLaps {
    range: [f64; 2],
    bins: Vec<u64>,
}

#[derive(Deserialize)]
struct SplitRow {
    vehicle: Name,
    lap: u32,
    checkpoint: Name,
    time: f64,
    gap: Option<f64>,
}

/// One vehicle's laps, as its splits are read.
#[derive(Default)]
struct LapSheet {
    laps: Vec<TimedLap>,
    /// How many its laps hold.
    splits: usize,
    /// When the latest lap began, if that is known, and the time of the latest split.
    lap_start: Option<f64>,
    latest: f64,
}

impl StoredRace {
    /// The vehicles that are `in_replay` are always listed, and are the last to lose their splits.
    pub fn read(
        folder: &Path,
        [vehicles, credits]: [u64; 2],
        in_replay: &HashSet<&str>,
    ) -> Result<Self, InputError> {
        let (mut standings, mut best_laps) = (Vec::new(), Vec::new());
        let is_in_replay = |row: &StandingRow| in_replay.contains(&*row.vehicle.0);
        let file = folder.join("standings.csv");
        let count = rows::each(&file, |row: StandingRow| {
            best_laps.extend(row.best_lap.filter(|time| time.is_finite()));
            standings.extend((standings.len() < RANKS || is_in_replay(&row)).then_some(row));
        })?;
        rows::check_count(&file, count, vehicles)?;

        let mut by_priority = Vec::from_iter(&mut standings);
        by_priority.sort_by_key(|row| !is_in_replay(row));
        let (file, mut checkpoints) = (folder.join("splits.csv"), IndexSet::new());
        if file.exists() {
            rows::check_count(&file, add_splits(by_priority, &file, &mut checkpoints)?, credits)?;
        }
        Ok(Self { standings, checkpoints, best_laps: BestLaps::of(&best_laps) })
    }
}

/// Times as many of the first `standings` as there is room for. Returns the file's number of rows.
fn add_splits(
    standings: Vec<&mut StandingRow>,
    file: &Path,
    checkpoints: &mut IndexSet<Name>,
) -> Result<u64, InputError> {
    let places: HashMap<_, _> = standings.iter().map(|row| &row.vehicle).zip(0..).collect();
    let mut sheets = Vec::from_iter(standings.iter().map(|_| LapSheet::default()));
    let (mut laps, mut splits, mut with_splits) = (0, 0, sheets.len());
    let count = rows::each(file, |row: SplitRow| {
        let place = places.get(&row.vehicle).copied().unwrap_or(usize::MAX);
        let Some(sheet) = sheets.get_mut(place) else { return };
        let before = (sheet.laps.len(), sheet.splits);
        sheet.add(row, standings[place].laps, place < with_splits, checkpoints);
        laps += sheet.laps.len() - before.0;
        splits += sheet.splits - before.1;
        while let Some(dropped) = sheets.pop_if(|_| laps > MAX_LAPS[1]) {
            laps -= dropped.laps.len();
            splits -= dropped.splits;
        }
        while splits > MAX_SPLITS[1] {
            with_splits = with_splits.min(sheets.len()) - 1;
            splits -= sheets[with_splits].drop_splits();
        }
    })?;
    standings.into_iter().zip(sheets).for_each(|(row, sheet)| row.timed = Some(sheet.laps));
    Ok(count)
}

impl LapSheet {
    /// `ended` is how many laps the vehicle ended. A lap has all its splits or none.
    fn add(&mut self, row: SplitRow, ended: u32, has_room: bool, checkpoints: &mut IndexSet<Name>) {
        let begins_lap = self.laps.last().is_none_or(|lap| lap.0 != row.lap);
        if begins_lap {
            if self.laps.len() >= MAX_LAPS[0] {
                return;
            }
            self.lap_start = (row.lap == 1 || !self.laps.is_empty()).then_some(self.latest);
            self.laps.push(TimedLap(row.lap, None, Vec::new()));
        }
        let TimedLap(_, time, splits) = self.laps.last_mut().expect("it has just been begun");
        // A lap ends at its last credit.
        *time = self.lap_start.filter(|_| row.lap <= ended).map(|it| milliseconds(row.time - it));
        if !splits.is_empty() || begins_lap && has_room && self.splits < MAX_SPLITS[0] {
            let since = milliseconds(row.time).saturating_sub(milliseconds(self.latest));
            let checkpoint = checkpoints.insert_full(row.checkpoint).0;
            splits.push(Split(checkpoint, since, row.gap.map(milliseconds)));
            self.splits += 1;
        }
        self.latest = row.time;
    }

    /// Returns how many there were.
    fn drop_splits(&mut self) -> usize {
        self.laps.iter_mut().for_each(|lap| lap.2 = Vec::new());
        std::mem::take(&mut self.splits)
    }
}

fn milliseconds(seconds: f64) -> i64 {
    (seconds * 1000.0).round() as i64
}

impl BestLaps {
    fn of(times: &[f64]) -> Option<Self> {
        let [least, most] = [f64::min, f64::max].map(|pick| times.iter().copied().reduce(pick));
        let (least, most) = least.zip(most)?;
        let mut bins = vec![0; if most > least { BINS } else { 1 }];
        for time in times {
            let bin = ((time - least) / (most - least) * BINS as f64) as usize;
            bins[bin.min(BINS - 1)] += 1;
        }
        Some(Self { range: [least, most], bins })
    }
}

#[cfg(test)]
mod tests {
    use std::fmt::Write;

    use super::*;

    #[test]
    fn a_race_with_too_many_splits_keeps_every_lap_time() {
        let mut standings = "rank,vehicle,status,laps,total_time,best_lap,owes\n".to_owned();
        let mut splits = "vehicle,lap,checkpoint,time,gap\n".to_owned();
        for car in 1..=43 {
            writeln!(standings, "{car},car{car},finished,51,5100,100,").unwrap();
            for at in 0..5100 {
                writeln!(splits, "car{car},{},gate,{},", at / 100 + 1, at + 1).unwrap();
            }
        }
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("standings.csv"), standings).unwrap();
        std::fs::write(folder.path().join("splits.csv"), splits).unwrap();
        let race = StoredRace::read(folder.path(), [43, 43 * 5100], &HashSet::new()).unwrap();
        for row in race.standings {
            let laps = row.timed.unwrap();
            assert_eq!(Vec::from_iter(laps.iter().map(|lap| lap.1)), [Some(100_000); 51]);
            let splits: usize = laps.iter().map(|lap| lap.2.len()).sum();
            assert_eq!(splits, if row.rank < 43 { 5000 } else { 0 });
        }
    }
}
