//! `ticks.csv` at a size that a page can hold, with every spike kept.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::rows;
use crate::audit::DESCRIBED_EACH_TICK;
use crate::model::{InputError, TickStats};
use crate::results::waits::{WaitCounts, Waits};

const MOST_BUCKETS: u32 = 4096;
const BINS_A_DECADE: f64 = 16.0;
/// One frame at 60 Hz.
const BUDGET_NS: u64 = 16_666_667;

#[derive(Deserialize)]
struct TickRow {
    tick: u32,
    total_ns: u64,
    script_ns: u64,
    status_ns: u64,
    claim_ns: u64,
    patrol_ns: u64,
    drive_ns: u64,
    detect_ns: u64,
    trigger_ns: u64,
    event_ns: u64,
    active: u32,
    waiting: u32,
    grants: u32,
    conflicts: u64,
    checkpoints: u64,
    violations: Option<u64>,
}

/// Consecutive ticks: the slowest of them, and the most that any had of each count.
#[derive(Default, Serialize)]
struct Bucket {
    tick: u32,
    total_ns: u64,
    phase_ns: [u64; 8],
    waiting: u32,
    grants: u32,
    conflicts: u64,
    checkpoints: u64,
    violations: u64,
}

#[derive(Default, Serialize)]
pub(super) struct Timeline {
    phases: Vec<&'static str>,
    /// Over the whole run.
    phase_ns: [f64; 8],
    entity_ticks: u64,
    bucket_ticks: u32,
    buckets: Vec<Bucket>,
    /// How many ticks took from 10 ^ (key / `bins_a_decade`) nanoseconds up to the next key's.
    histogram: BTreeMap<u32, u64>,
    bins_a_decade: f64,
    budget_ns: u64,
    over_budget: u64,
    /// Worked out from the queue's length. Exact if it is served in order and nobody leaves it.
    /// `None` for a resumed run: nothing says when those in its first queue had joined.
    waits: Option<Waits>,
    /// How many violations the ticks had for `violations.csv` to describe.
    #[serde(skip)]
    pub described: u64,
}

impl Timeline {
    pub fn read(path: &Path, ticks: Range<u32>) -> Result<Self, InputError> {
        let (is_resumed, ticks) = (ticks.start > 0, ticks.end.saturating_sub(ticks.start));
        let mut timeline = Self {
            phases: TickStats::default().phases().map(|(name, _)| name).collect(),
            bucket_ticks: ticks.div_ceil(MOST_BUCKETS).max(1),
            bins_a_decade: BINS_A_DECADE,
            budget_ns: BUDGET_NS,
            ..Self::default()
        };
        let mut queue = InferredQueue::default();
        rows::exactly(path, ticks.into(), |row: TickRow| {
            if queue.tick % timeline.bucket_ticks == 0 {
                timeline.buckets.push(Bucket::default());
            }
            timeline.add(&row);
            queue.add(&row);
        })?;
        timeline.waits = queue.finish().filter(|_| !is_resumed);
        Ok(timeline)
    }

    fn add(&mut self, row: &TickRow) {
        let TickRow { script_ns, status_ns, claim_ns, patrol_ns, .. } = *row;
        let TickRow { drive_ns, detect_ns, trigger_ns, event_ns, .. } = *row;
        let phase_ns =
            [script_ns, status_ns, claim_ns, patrol_ns, drive_ns, detect_ns, trigger_ns, event_ns];
        let violations = row.violations.unwrap_or(0);
        let bucket = self.buckets.last_mut().expect("the first tick begins one");
        if row.total_ns >= bucket.total_ns {
            (bucket.tick, bucket.total_ns, bucket.phase_ns) = (row.tick, row.total_ns, phase_ns);
        }
        bucket.waiting = bucket.waiting.max(row.waiting);
        bucket.grants = bucket.grants.max(row.grants);
        bucket.conflicts = bucket.conflicts.max(row.conflicts);
        bucket.checkpoints = bucket.checkpoints.max(row.checkpoints);
        bucket.violations = bucket.violations.max(violations);

        self.phase_ns.iter_mut().zip(phase_ns).for_each(|(sum, time)| *sum += time as f64);
        self.entity_ticks += u64::from(row.active);
        let bin = (row.total_ns.max(1) as f64).log10() * BINS_A_DECADE;
        *self.histogram.entry(bin as u32).or_default() += 1;
        self.over_budget += u64::from(row.total_ns > BUDGET_NS);
        self.described += violations.min(DESCRIBED_EACH_TICK as u64);
    }
}

/// The waiting agents as a first-come queue would hold them.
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
    fn add(&mut self, row: &TickRow) {
        let (grants, waiting) = (u64::from(row.grants), u64::from(row.waiting));
        // Those who left unserved are taken for the newest.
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
