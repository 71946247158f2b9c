//! The top of the standings with lap times, and a histogram of every vehicle's best lap.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::rows::{self, Name};
use crate::model::InputError;

const LEADERS: usize = 200;
/// Only this many of each leader's first laps are timed.
const MAX_LAPS: u32 = 200;
const BINS: usize = 40;

#[derive(Serialize)]
pub(super) struct StoredRace {
    leaders: Vec<StandingRow>,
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
    /// By lap, from 1.
    #[serde(skip_deserializing)]
    lap_times: BTreeMap<u32, f64>,
}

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
    time: f64,
}

impl StoredRace {
    pub fn read(folder: &Path, vehicles: u64, checkpoints: u64) -> Result<Self, InputError> {
        let (mut leaders, mut best_laps) = (Vec::new(), Vec::new());
        let standings = folder.join("standings.csv");
        let count = rows::each(&standings, |row: StandingRow| {
            best_laps.extend(row.best_lap.filter(|time| time.is_finite()));
            leaders.extend((leaders.len() < LEADERS).then_some(row));
        })?;
        rows::check_count(&standings, count, vehicles)?;
        let splits = folder.join("splits.csv");
        if splits.exists() {
            add_lap_times(&mut leaders, &splits, checkpoints)?;
        }
        Ok(Self { leaders, best_laps: BestLaps::of(&best_laps) })
    }
}

/// A lap ends at its last credit. A lap that began before the run was resumed gets no time.
fn add_lap_times(
    leaders: &mut [StandingRow],
    splits: &Path,
    credits: u64,
) -> Result<(), InputError> {
    let names = leaders.iter().map(|row| (row.vehicle.clone(), BTreeMap::from([(0, 0.0)])));
    let mut ends: HashMap<Name, BTreeMap<u32, f64>> = names.collect();
    let count = rows::each(splits, |SplitRow { vehicle, lap, time }| {
        if let Some(ends) = ends.get_mut(&vehicle).filter(|_| lap <= MAX_LAPS) {
            ends.insert(lap, time);
        }
    })?;
    rows::check_count(splits, count, credits)?;
    for row in leaders {
        let ends = &ends[&row.vehicle];
        let laps = 1..=row.laps.min(MAX_LAPS);
        row.lap_times =
            laps.filter_map(|lap| Some((lap, ends.get(&lap)? - ends.get(&(lap - 1))?))).collect();
    }
    Ok(())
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
