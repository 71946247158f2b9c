//! `atomic`: threads search without a lock, then compare and swap on the route, and retry on a loss.
//!
//! The index is read-only while threads race, so a search skips routes that the table says are taken.
//! Skipping gets costly, above all in a crowd, so waiters are served in batches: a batch ends when a
//! thread has skipped too many, and its routes are hidden before the next. Only as many waiters race
//! as there are free routes, so each of them wins one. A failed swap counts as a conflict.

mod table;

use std::mem;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use super::cursor::WorkCursor;
use super::index::{CachedSearch, Index};
use super::nodes::choose_nodes;
use super::{ClaimStrategy, Grant, Grants, Promise, Round};
use crate::model::{Limits, Routes, Workers};
use table::ClaimTable;

const MAX_BATCH: usize = 4096;
/// Skipping this many taken nodes costs about as much as starting another batch.
const MAX_SKIPPED: usize = 4096;
/// With fewer grants than this, one thread finishes before the others would wake.
const MIN_GRANTS: usize = 32;

#[derive(Default)]
pub(super) struct Atomic {
    index: Index,
    table: ClaimTable,
    free: usize,
    states: Vec<ThreadState>,
    /// The route that each waiter of the batch won.
    won: Vec<AtomicUsize>,
    /// The same, once the batch is over.
    taken: Vec<u32>,
}

/// One thread's own state, on cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
struct ThreadState {
    search: CachedSearch,
    conflicts: u64,
}

impl Atomic {
    fn serve(&mut self, round: &Round<'_>, waiters: usize, threads: usize, grants: &mut Grants) {
        self.states[..threads].iter_mut().for_each(|state| state.search.invalidate());
        let (first, mut next) = (grants.list.len(), 0);
        while next < waiters {
            let served = self.run_batch(round, next..waiters.min(next + MAX_BATCH), threads);
            next = served.end;

            self.taken.clear();
            self.taken.extend(self.won[..served.len()].iter().map(|won| won.load(Relaxed) as u32));
            let winners = served.zip(&self.taken);
            grants.extend(winners.map(|(waiter, &route)| Grant::new(waiter, route as usize, 0)));
            self.index.hide_on(threads, round.routes, &self.taken);
        }
        choose_nodes(round, &mut grants.list[first..], threads);
        self.free -= waiters;
        let states = self.states[..threads].iter_mut();
        grants.add_conflicts(states.map(|state| mem::take(&mut state.conflicts)).sum());
    }

    /// Serves a prefix of `waiters` on racing threads, and returns that prefix.
    fn run_batch(
        &mut self,
        round: &Round<'_>,
        waiters: Range<usize>,
        threads: usize,
    ) -> Range<usize> {
        let Self { index, table, states, won, .. } = self;
        let cursor = WorkCursor::new(waiters.clone());
        let batch_over = AtomicBool::new(false);

        cursor.run(round.workers, &mut states[..threads], |ThreadState { search, conflicts }| {
            let mut skipped = 0;
            while !batch_over.load(Relaxed)
                && let Some(chunk) = cursor.next_chunk()
            {
                index.warm(&round.queue[chunk.clone()]);
                for waiter in chunk {
                    let mut is_free = |route| {
                        let free = table.is_free(route);
                        skipped += usize::from(!free);
                        free
                    };
                    let from = round.queue[waiter].position;
                    let route =
                        table.claim(conflicts, || search.nearest(index, from, &mut is_free));
                    let route = route.expect("no more waiters race than there are free routes");
                    won[waiter - waiters.start].store(route, Relaxed);
                }
                if skipped > MAX_SKIPPED {
                    batch_over.store(true, Relaxed);
                }
            }
        });
        cursor.taken()
    }
}

impl ClaimStrategy for Atomic {
    fn promise(&self) -> Promise {
        Promise::Racing
    }

    fn limits(&self) -> Limits {
        Limits::NONE.within_ticks(0)
    }

    fn load(&mut self, routes: &Routes, free: &[bool], workers: &Workers) {
        // Drop the old index first, so that two are never in memory together.
        *self = Self::default();
        self.index = Index::new(routes, free, workers);
        self.table = ClaimTable::new(free);
        self.free = free.iter().filter(|&&free| free).count();
        self.states.resize_with(workers.threads(), ThreadState::default);
        self.won.resize_with(MAX_BATCH.min(routes.len()), AtomicUsize::default);
        self.taken.reserve(self.won.len());
    }

    fn release(&mut self, routes: &Routes, route: usize) {
        self.free += usize::from(self.table.release(route));
        self.index.show(routes, &[route as u32]);
    }

    fn claim(&mut self, round: &Round<'_>, grants: &mut Grants) {
        let waiters = round.queue.len().min(self.free);
        let threads = self.states.len();
        if threads == 1 || waiters < MIN_GRANTS {
            self.serve(round, waiters, 1, grants);
        } else {
            round.workers.install(|| self.serve(round, waiters, threads, grants));
        }
    }
}
