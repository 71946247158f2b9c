//! The head of the standings with its lap times, and the best laps of the whole field.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::rows::{self, Name};
use crate::model::InputError;

const LEADERS: usize = 200;
/// Of each leader, from the first.
const MOST_LAPS: u32 = 200;
const BINS: usize = 40;

#[derive(Serialize)]
pub(super) struct StoredRace {
    leaders: Vec<Placed>,
    best_laps: Option<BestLaps>,
}

#[derive(Serialize, Deserialize)]
struct Placed {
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
        rows::exactly(&folder.join("standings.csv"), vehicles, |placed: Placed| {
            best_laps.extend(placed.best_lap.filter(|time| time.is_finite()));
            leaders.extend((leaders.len() < LEADERS).then_some(placed));
        })?;
        let splits = folder.join("splits.csv");
        if splits.exists() {
            time_laps(&mut leaders, &splits, checkpoints)?;
        }
        Ok(Self { leaders, best_laps: BestLaps::of(&best_laps) })
    }
}

/// A lap ends with its last credit. One that began before a resumed run did has no time.
fn time_laps(leaders: &mut [Placed], splits: &Path, credits: u64) -> Result<(), InputError> {
    let names = leaders.iter().map(|placed| (placed.vehicle.clone(), BTreeMap::from([(0, 0.0)])));
    let mut ends: HashMap<Name, BTreeMap<u32, f64>> = names.collect();
    rows::exactly(splits, credits, |SplitRow { vehicle, lap, time }| {
        if let Some(ends) = ends.get_mut(&vehicle).filter(|_| lap <= MOST_LAPS) {
            ends.insert(lap, time);
        }
    })?;
    for placed in leaders {
        let ends = &ends[&placed.vehicle];
        let laps = 1..=placed.laps.min(MOST_LAPS);
        placed.lap_times =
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
