//! Deals a stretch of the queue out to racing threads, a few waiters at a time.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use crate::model::Workers;

/// Enough waiters to make dealing cheap, and few enough to keep close to queue order.
const HAND: usize = 16;

pub(super) struct WorkCursor {
    next: AtomicUsize,
    waiters: Range<usize>,
}

impl WorkCursor {
    pub fn new(waiters: Range<usize>) -> Self {
        Self { next: AtomicUsize::new(waiters.start), waiters }
    }

    /// Waiters that no other thread gets.
    pub fn deal(&self) -> Option<Range<usize>> {
        let start = self.next.fetch_add(HAND, Relaxed);
        (start < self.waiters.end).then(|| start..self.waiters.end.min(start + HAND))
    }

    /// The waiters dealt so far.
    pub fn dealt(&self) -> Range<usize> {
        self.waiters.start..self.waiters.end.min(self.next.load(Relaxed))
    }

    /// Runs `race` at once for as many of `racers` as could be dealt a hand.
    pub fn race<R: Send>(&self, workers: &Workers, racers: &mut [R], race: impl Fn(&mut R) + Sync) {
        let useful = racers.len().min(self.waiters.len().div_ceil(HAND));
        match &mut racers[..useful] {
            [] => {}
            [alone] => race(alone),
            racers => workers.install(|| racers.par_iter_mut().with_max_len(1).for_each(&race)),
        }
    }
}
