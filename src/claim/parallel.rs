//! `parallel`: the result of `indexed`, with the searches done on many threads.
//!
//! The waiters of a batch search the unchanged index in parallel, and each gets a guess. The guesses
//! are then settled in queue order. One that is still free is still the nearest, since no route is
//! freed during a round; a waiter whose guess was taken searches again. When it is time to hide the
//! taken routes, the threads do so together.
//!
//! In a crowd all guesses are the same. So batches grow while few guesses are lost, and shrink when
//! many are. When over a quarter are lost, one thread serves the queue for a while: twice as long
//! after each such failure. A lost guess counts as a conflict.

use std::ops::Range;

use rayon::prelude::*;

use super::index::Index;
use super::indexed::Indexed;
use super::nodes::choose_nodes;
use super::{ClaimStrategy, Grant, Grants, Promise, Round, Waiter};
use crate::model::{Routes, Workers};

/// With fewer grants than this, one thread finishes before the others would wake.
const MIN_GRANTS: usize = 512;
/// With fewer free routes than this, a batch large enough for threads loses too many guesses.
const MIN_FREE: usize = 2048;
const MIN_BATCH: usize = 256;
const MAX_BATCH: usize = 4096;
/// The waiters that a thread guesses for at a time.
const CHUNK: usize = 64;
/// Taken routes are hidden once the guesses skip this many of their nodes each.
const SKIPPED_EACH: usize = 4;
/// A batch ends early once its second searches have met this many nodes of taken routes.
const MAX_SKIPPED: usize = 4 * MAX_BATCH;
/// How many waiters are served on one thread after a first failure, and at most.
const MIN_PAUSE: usize = 1024;
const MAX_PAUSE: usize = 32 * 1024;

pub(super) struct Parallel {
    indexed: Indexed,
    guesses: Vec<Option<usize>>,
    backoff: Backoff,
    min_free: usize,
}

impl Default for Parallel {
    fn default() -> Self {
        Self::guessing_from(MIN_FREE)
    }
}

impl Parallel {
    /// A strategy that guesses only while at least `min_free` routes are free.
    pub fn guessing_from(min_free: usize) -> Self {
        Self {
            indexed: Indexed::default(),
            guesses: Vec::new(),
            backoff: Backoff::default(),
            min_free,
        }
    }

    fn serve(&mut self, round: &Round<'_>, servable: usize, grants: &mut Grants) {
        let mut next = 0;
        while next < servable {
            next = match self.serial_prefix(&round.queue[next..servable]) {
                0 => self.serve_batch(round, next..servable.min(next + self.backoff.batch), grants),
                count => self.serve_serially(round, next..next + count, grants),
            };
        }
    }

    /// How many waiters at the front of `queue` are best served on one thread.
    fn serial_prefix(&self, queue: &[Waiter]) -> usize {
        if queue.len() < MIN_BATCH
            || self.indexed.is_listing
            || self.indexed.free.len() < self.min_free
        {
            return queue.len();
        }
        let together = queue.iter().take_while(|other| other.position == queue[0].position).count();
        if together >= MIN_BATCH { together } else { self.backoff.pause.min(queue.len()) }
    }

    /// Returns the next waiter to serve.
    fn serve_serially(
        &mut self,
        round: &Round<'_>,
        waiters: Range<usize>,
        grants: &mut Grants,
    ) -> usize {
        self.backoff.pause = self.backoff.pause.saturating_sub(waiters.len());
        self.indexed.serve(round, waiters.clone(), grants);
        waiters.end
    }

    /// Returns the next waiter to serve, which is inside `batch` if it ended early.
    fn serve_batch(
        &mut self,
        round: &Round<'_>,
        batch: Range<usize>,
        grants: &mut Grants,
    ) -> usize {
        let skipped = self.guess(round, batch.clone());
        let first = grants.list.len();
        let lost = self.settle(round, batch.clone(), grants);
        grants.add_conflicts(lost as u64);

        let settled = &grants.list[first..];
        self.backoff.learn(lost, settled.len());
        if self.indexed.is_eager || skipped > SKIPPED_EACH * batch.len() {
            let Indexed { index, free, .. } = &mut self.indexed;
            index.hide_all_but(free, round.routes, round.workers.threads());
        }
        batch.start + settled.len()
    }

    /// Returns how many nodes of taken routes the searches skipped.
    fn guess(&mut self, round: &Round<'_>, batch: Range<usize>) -> usize {
        let (queue, Indexed { index, free, .. }) = (&round.queue[batch], &self.indexed);
        let chunks = self.guesses.par_chunks_mut(CHUNK).zip(queue.par_chunks(CHUNK));
        let skipped = chunks.with_max_len(1).map(|(guesses, chunk)| {
            let (mut last, mut skipped) = (None, 0);
            for (offset, (guess, waiter)) in guesses.iter_mut().zip(chunk).enumerate() {
                if offset % Index::GROUP == 0 {
                    index.tree.warm(&chunk[offset..]);
                }
                // A waiter at the same position as the previous one is sure to lose its guess.
                let repeated = last.replace(waiter.position) == Some(waiter.position);
                let is_free = |route| {
                    skipped += usize::from(!free.contains(route));
                    free.contains(route)
                };
                *guess = if repeated { None } else { index.tree.nearest(waiter.position, is_free) };
            }
            skipped
        });
        skipped.sum()
    }

    /// Grants routes in queue order, without hiding them, and counts the guesses lost.
    fn settle(&mut self, round: &Round<'_>, batch: Range<usize>, grants: &mut Grants) -> usize {
        let (mut lost, mut skipped) = (0, 0);
        for (waiter, guess) in batch.clone().zip(&self.guesses) {
            let Indexed { index, free, .. } = &self.indexed;
            let route = guess.filter(|&route| free.contains(route)).or_else(|| {
                lost += 1;
                index.tree.nearest(round.queue[waiter].position, |route| {
                    skipped += usize::from(!free.contains(route));
                    free.contains(route)
                })
            });
            let route = route.expect("a batch is no larger than the number of free routes");
            self.indexed.take(round.routes, route);
            grants.push(Grant::new(waiter, route, 0));
            if Backoff::has_failed(lost, batch.len()) || skipped > MAX_SKIPPED {
                break;
            }
        }
        lost
    }
}

impl ClaimStrategy for Parallel {
    fn promise(&self) -> Promise {
        Promise::Exact
    }

    fn load(&mut self, routes: &Routes, free: &[bool], workers: &Workers) {
        self.indexed.load(routes, free, workers);
        self.guesses = vec![None; MAX_BATCH.min(routes.len())];
        self.backoff = Backoff::default();
    }

    fn release(&mut self, routes: &Routes, route: usize) {
        self.indexed.release(routes, route);
    }

    fn claim(&mut self, round: &Round<'_>, grants: &mut Grants) {
        let servable = self.indexed.begin(round);
        let (threads, first) = (round.workers.threads(), grants.list.len());
        if threads == 1 || servable < self.serial_prefix(&round.queue[..servable]) + MIN_GRANTS {
            self.serve_serially(round, 0..servable, grants);
            choose_nodes(round, &mut grants.list[first..], 1);
        } else {
            round.workers.install(|| {
                self.serve(round, servable, grants);
                choose_nodes(round, &mut grants.list[first..], threads);
            });
        }
    }
}

/// The batch size and the pause after a failure. Kept between ticks, since crowds usually persist.
struct Backoff {
    batch: usize,
    /// How many waiters to serve on one thread before guessing again.
    pause: usize,
    next_pause: usize,
}

impl Default for Backoff {
    fn default() -> Self {
        Self { batch: MIN_BATCH, pause: 0, next_pause: MIN_PAUSE }
    }
}

impl Backoff {
    /// Whether so many guesses were lost that one thread would have been quicker.
    fn has_failed(lost: usize, guesses: usize) -> bool {
        lost > guesses / 4
    }

    fn learn(&mut self, lost: usize, guesses: usize) {
        if Self::has_failed(lost, guesses) {
            self.batch = MIN_BATCH;
            self.pause = self.next_pause;
            self.next_pause = (2 * self.next_pause).min(MAX_PAUSE);
        } else if lost > guesses / 10 {
            self.batch = (self.batch / 2).max(MIN_BATCH);
        } else if lost < guesses / 24 {
            self.batch = (2 * self.batch).min(MAX_BATCH);
            self.next_pause = (self.next_pause / 2).max(MIN_PAUSE);
        }
    }
}
