//! Shares a pass among the threads, a chunk of rows at a time.
//!
//! Chunks finish in any order. Their output is sorted afterwards, by keys that do not depend on
//! rows or threads.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::broad_phase::BroadPhase;
use super::segment_batch::SegmentBatch;
use crate::model::Workers;
use crate::sim::events::Outbox;
use crate::sim::rows::Rows;

/// Waking another thread takes about as long as this many chunks.
const CHUNKS_WORTH_SHARING: usize = 4;

pub(in crate::sim) struct Chunks {
    pub workers: Workers,
    rows: usize,
    /// One for each thread.
    scratch_pool: Mutex<Vec<Scratch>>,
}

/// A thread's own buffers.
#[derive(Default)]
pub(super) struct Scratch {
    /// The rows of this chunk that a kernel has picked for the full rules.
    pub picked: Vec<u32>,
    /// The output of `kernels::list_due`, long enough for every row.
    pub due_rows: Vec<u32>,
    pub batch: Box<SegmentBatch>,
    pub broad_phase: BroadPhase,
    pub out: Outbox,
}

impl Chunks {
    pub fn new(workers: Workers, rows: usize) -> Self {
        Self { workers, rows: rows.max(1), scratch_pool: Mutex::default() }
    }

    pub fn reserve(&mut self, entities: usize) {
        let rows = entities.min(self.rows);
        let mut scratch_pool = lock(&self.scratch_pool);
        scratch_pool.resize_with(self.workers.threads(), Scratch::default);
        for scratch in scratch_pool.iter_mut() {
            scratch.picked.reserve(rows);
            scratch.broad_phase.reserve(rows);
            scratch.due_rows.resize(rows.max(scratch.due_rows.len()), 0);
            scratch.out.reserve(rows, rows);
        }
    }

    /// Whether a pass over this many rows uses more than the calling thread.
    pub fn is_parallel(&self, rows: usize) -> bool {
        self.workers.threads() > 1 && rows > CHUNKS_WORTH_SHARING.saturating_mul(self.rows)
    }

    /// Calls `work` on each chunk of the `len` `rows`, and collects its output in `out`.
    pub(super) fn each<R: Rows>(
        &self,
        rows: R,
        len: usize,
        out: &mut Outbox,
        work: impl Fn(R, &mut Scratch) + Sync,
    ) {
        let out = Mutex::new(out);
        let chunk = |rows: R| {
            let mut scratch = lock(&self.scratch_pool).pop().unwrap_or_default();
            scratch.picked.clear();
            work(rows, &mut scratch);
            lock(&out).append(&mut scratch.out);
            lock(&self.scratch_pool).push(scratch);
        };
        match self.is_parallel(len) {
            true => self.workers.install(|| self.split(rows, len, true, &chunk)),
            false => self.split(rows, len, false, &chunk),
        }
    }

    fn split<R: Rows>(&self, mut rows: R, len: usize, parallel: bool, chunk: &(impl Fn(R) + Sync)) {
        if len <= self.rows {
            return chunk(rows);
        }
        let half = len.div_ceil(self.rows) / 2 * self.rows;
        let front = rows.take_front(half);
        let front = || self.split(front, half, parallel, chunk);
        let back = || self.split(rows, len - half, parallel, chunk);
        if parallel {
            rayon::join(front, back);
        } else {
            front();
            back();
        }
    }
}

/// Ignores poisoning: a plug-in's panic is reported where it happens, and the buffers stay valid.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
