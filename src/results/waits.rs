//! How long agents waited for a route.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::model::nearest_rank;

const MAX_BINS: u32 = 60;

/// A running count of waits, by their length in ticks.
#[derive(Debug, Default)]
pub(crate) struct WaitCounts {
    by_length: BTreeMap<u32, u64>,
    unended: u64,
}

/// The distribution of waits. One still going when the run ended counts with its length so far.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Waits {
    pub count: u64,
    pub unended: u64,
    pub p50: u32,
    pub p99: u32,
    pub max: u32,
    /// Bin `n` counts the waits from `n * bin_ticks` up to the next bin's.
    pub bin_ticks: u32,
    pub bins: Vec<u64>,
}

impl WaitCounts {
    pub fn add(&mut self, ticks: u32, count: u64) {
        *self.by_length.entry(ticks).or_default() += count;
    }

    pub fn add_unended(&mut self, ticks: u32, count: u64) {
        self.add(ticks, count);
        self.unended += count;
    }

    /// `None` if nobody queued.
    pub fn distribution(&self) -> Option<Waits> {
        let (&max, _) = self.by_length.last_key_value()?;
        let count: u64 = self.by_length.values().sum();
        let lengths = self.by_length.iter().map(|(&ticks, &waits)| (ticks, waits));
        let bin_ticks = max / MAX_BINS + 1;
        let mut bins = vec![0; (max / bin_ticks) as usize + 1];
        for (ticks, waits) in &self.by_length {
            bins[(ticks / bin_ticks) as usize] += waits;
        }
        let [p50, p99] = [50, 99].map(|percent| nearest_rank(lengths.clone(), percent));
        Some(Waits { count, unended: self.unended, p50, p99, max, bin_ticks, bins })
    }
}
