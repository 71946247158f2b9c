//! A shared cursor from which racing threads take a few waiters at a time.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use crate::model::Workers;

/// Enough waiters to make the atomic add cheap, and few enough to keep close to queue order.
const CHUNK: usize = 16;

pub(super) struct WorkCursor {
    next: AtomicUsize,
    waiters: Range<usize>,
}

impl WorkCursor {
    pub fn new(waiters: Range<usize>) -> Self {
        Self { next: AtomicUsize::new(waiters.start), waiters }
    }

    /// Takes the next waiters. No other thread gets them.
    pub fn next_chunk(&self) -> Option<Range<usize>> {
        let start = self.next.fetch_add(CHUNK, Relaxed);
        (start < self.waiters.end).then(|| start..self.waiters.end.min(start + CHUNK))
    }

    /// The waiters taken so far.
    pub fn taken(&self) -> Range<usize> {
        self.waiters.start..self.waiters.end.min(self.next.load(Relaxed))
    }

    /// Runs `work` in parallel, once for each of `states`, but for no more than there are chunks.
    pub fn run<S: Send>(&self, workers: &Workers, states: &mut [S], work: impl Fn(&mut S) + Sync) {
        let useful = states.len().min(self.waiters.len().div_ceil(CHUNK));
        match &mut states[..useful] {
            [] => {}
            [alone] => work(alone),
            states => workers.install(|| states.par_iter_mut().with_max_len(1).for_each(&work)),
        }
    }
}
