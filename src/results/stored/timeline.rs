//! `ticks.csv`, downsampled for the report page without losing any spike.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::rows;
use crate::audit::DESCRIBED_EACH_TICK;
use crate::model::{InputError, TickStats};
use crate::results::waits::{WaitCounts, Waits};

const MAX_BUCKETS: u32 = 4096;
const SLOWEST_TICKS: usize = 10;
const BINS_A_DECADE: f64 = 16.0;
/// One frame at 60 Hz.
const BUDGET_NS: u64 = 16_666_667;

/// The one column of `ticks.csv` that is not in [`TickStats`].
#[derive(Deserialize)]
struct ViolationCount {
    violations: Option<u64>,
}

/// A range of ticks: the timings of the slowest, and the maximum of each count.
#[derive(Default, Serialize)]
struct Bucket {
    tick: u32,
    total_ns: u64,
    phase_ns: Vec<u64>,
    waiting: u64,
    grants: u64,
    conflicts: u64,
    checkpoints: u64,
    violations: u64,
}

/// One of the slowest ticks, and why it was.
#[derive(Serialize)]
struct SlowTick {
    tick: u32,
    total_ns: u64,
    paused_ns: Option<u64>,
    longest_phase: (&'static str, u64),
    active: u64,
    work: Vec<(&'static str, u64, &'static str)>,
}

impl SlowTick {
    fn of(row: &TickStats) -> Self {
        let TickStats { tick, total_ns, active, .. } = *row;
        let (paused_ns, longest_phase) = (row.paused_ns(), row.longest_phase());
        Self { tick, total_ns, paused_ns, longest_phase, active, work: row.work().collect() }
    }
}

#[derive(Default, Serialize)]
pub(super) struct Timeline {
    phases: Vec<&'static str>,
    /// Over the whole run.
    phase_ns: Vec<f64>,
    entity_ticks: u64,
    bucket_ticks: u32,
    buckets: Vec<Bucket>,
    /// The slowest first.
    slowest: Vec<SlowTick>,
    /// How many ticks took from 10 ^ (key / `bins_a_decade`) nanoseconds up to the next key's.
    histogram: BTreeMap<u32, u64>,
    bins_a_decade: f64,
    budget_ns: u64,
    over_budget: u64,
    /// Inferred from the queue's length: exact if it is served in order and nobody leaves it.
    /// `None` for a resumed run, whose files do not say when the agents already queued had joined.
    waits: Option<Waits>,
    /// The number of rows that `violations.csv` should have, before its overall limit.
    #[serde(skip)]
    pub described: u64,
}

impl Timeline {
    pub fn read(path: &Path, ticks: Range<u32>) -> Result<Self, InputError> {
        let (is_resumed, ticks) = (ticks.start > 0, ticks.end.saturating_sub(ticks.start));
        let mut timeline = Self {
            phases: TickStats::default().phases().map(|(name, _)| name).collect(),
            phase_ns: TickStats::default().phases().map(|_| 0.0).collect(),
            bucket_ticks: ticks.div_ceil(MAX_BUCKETS).max(1),
            bins_a_decade: BINS_A_DECADE,
            budget_ns: BUDGET_NS,
            ..Self::default()
        };
        let mut queue = InferredQueue::default();
        let rows = rows::each_record(path, |record, header| {
            let row = record.deserialize(header)?;
            let ViolationCount { violations } = record.deserialize(header)?;
            if queue.tick % timeline.bucket_ticks == 0 {
                timeline.buckets.push(Bucket::default());
            }
            timeline.add(&row, violations.unwrap_or(0));
            queue.add(&row);
            Ok(())
        })?;
        rows::check_count(path, rows, ticks.into())?;
        timeline.waits = queue.finish().filter(|_| !is_resumed);
        Ok(timeline)
    }

    fn add(&mut self, row: &TickStats, violations: u64) {
        let phase_ns = || row.phases().map(|(_, time)| time);
        let bucket = self.buckets.last_mut().expect("the first tick begins one");
        if row.total_ns >= bucket.total_ns {
            (bucket.tick, bucket.total_ns, bucket.phase_ns) =
                (row.tick, row.total_ns, phase_ns().collect());
        }
        bucket.waiting = bucket.waiting.max(row.waiting);
        bucket.grants = bucket.grants.max(row.grants);
        bucket.conflicts = bucket.conflicts.max(row.conflicts);
        bucket.checkpoints = bucket.checkpoints.max(row.checkpoints);
        bucket.violations = bucket.violations.max(violations);

        let place = self.slowest.partition_point(|slow| slow.total_ns >= row.total_ns);
        if place < SLOWEST_TICKS {
            self.slowest.insert(place, SlowTick::of(row));
            self.slowest.truncate(SLOWEST_TICKS);
        }
        self.phase_ns.iter_mut().zip(phase_ns()).for_each(|(sum, time)| *sum += time as f64);
        self.entity_ticks = self.entity_ticks.saturating_add(row.active);
        let bin = (row.total_ns.max(1) as f64).log10() * BINS_A_DECADE;
        *self.histogram.entry(bin as u32).or_default() += 1;
        self.over_budget += u64::from(row.total_ns > BUDGET_NS);
        self.described += violations.min(DESCRIBED_EACH_TICK as u64);
    }
}

/// A first-in, first-out model of the claim queue, built from its length in each tick.
#[derive(Default)]
struct InferredQueue {
    /// Counted from the first row.
    tick: u32,
    length: u64,
    /// When each batch joined, and how many of it are left.
    batches: VecDeque<(u32, u64)>,
    waits: WaitCounts,
}

impl InferredQueue {
    fn add(&mut self, row: &TickStats) {
        let (grants, waiting) = (row.grants.min(u32::MAX.into()), row.waiting.min(u32::MAX.into()));
        // Assume that the agents who left without a grant were the newest.
        let mut left = self.length.saturating_sub(waiting + grants);
        while let Some((_, count)) = self.batches.back_mut().filter(|_| left > 0) {
            let gone = left.min(*count);
            (*count, left) = (*count - gone, left - gone);
            self.batches.pop_back_if(|(_, count)| *count == 0);
        }
        let joined = (waiting + grants).saturating_sub(self.length);
        self.batches.extend((joined > 0).then_some((self.tick, joined)));

        let mut unserved = grants;
        while let Some((since, count)) = self.batches.front_mut().filter(|_| unserved > 0) {
            let served = unserved.min(*count);
            self.waits.add(self.tick - *since, served);
            (*count, unserved) = (*count - served, unserved - served);
            self.batches.pop_front_if(|(_, count)| *count == 0);
        }
        (self.tick, self.length) = (self.tick + 1, waiting);
    }

    fn finish(mut self) -> Option<Waits> {
        for (since, count) in self.batches {
            self.waits.add_unended(self.tick - since, count);
        }
        self.waits.distribution()
    }
}
