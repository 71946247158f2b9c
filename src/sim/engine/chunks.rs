//! Shares a pass among the threads, a chunk of rows at a time.
//!
//! Chunks end in any order. What they hand on is sorted afterwards, by keys that do not depend on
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
    spare: Mutex<Vec<Scratch>>,
}

/// A thread's own buffers.
#[derive(Default)]
pub(super) struct Scratch {
    /// The rows of this chunk that a kernel has picked out for a closer look.
    pub picked: Vec<u32>,
    /// Room to list every row.
    pub list: Vec<u32>,
    pub batch: Box<SegmentBatch>,
    pub broad_phase: BroadPhase,
    pub out: Outbox,
}

impl Chunks {
    pub fn new(workers: Workers, rows: usize) -> Self {
        Self { workers, rows: rows.max(1), spare: Mutex::default() }
    }

    pub fn reserve(&mut self, entities: usize) {
        let rows = entities.min(self.rows);
        let mut spare = lock(&self.spare);
        spare.resize_with(self.workers.threads(), Scratch::default);
        for scratch in spare.iter_mut() {
            scratch.picked.reserve(rows);
            scratch.broad_phase.reserve(rows);
            scratch.list.resize(rows.max(scratch.list.len()), 0);
            scratch.out.reserve(rows, rows);
        }
    }

    /// Whether a pass over this many rows uses more than the calling thread.
    pub fn is_parallel(&self, rows: usize) -> bool {
        self.workers.threads() > 1 && rows > CHUNKS_WORTH_SHARING.saturating_mul(self.rows)
    }

    /// Calls `work` on each chunk of the `len` `rows`, and gathers what it hands on in `out`.
    pub(super) fn each<R: Rows>(
        &self,
        rows: R,
        len: usize,
        out: &mut Outbox,
        work: impl Fn(R, &mut Scratch) + Sync,
    ) {
        let out = Mutex::new(out);
        let chunk = |rows: R| {
            let mut scratch = lock(&self.spare).pop().unwrap_or_default();
            scratch.picked.clear();
            work(rows, &mut scratch);
            lock(&out).append(&mut scratch.out);
            lock(&self.spare).push(scratch);
        };
        match self.is_parallel(len) {
            true => self.workers.install(|| self.halve(rows, len, true, &chunk)),
            false => self.halve(rows, len, false, &chunk),
        }
    }

    fn halve<R: Rows>(&self, mut rows: R, len: usize, shared: bool, chunk: &(impl Fn(R) + Sync)) {
        if len <= self.rows {
            return chunk(rows);
        }
        let half = len.div_ceil(self.rows) / 2 * self.rows;
        let front = rows.take_front(half);
        let front = || self.halve(front, half, shared, chunk);
        let back = || self.halve(rows, len - half, shared, chunk);
        if shared {
            rayon::join(front, back);
        } else {
            front();
            back();
        }
    }
}

/// A plug-in's panic is reported where it happens; the buffers are none the worse for it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
