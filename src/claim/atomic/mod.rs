//! `atomic`: threads search without a lock, then compare and swap on the route, and retry on a loss.
//!
//! The index is read-only while threads race, so a search steps over routes that the table says are
//! taken. That grows dear, above all in a crowd, so the race is run in heats: one ends when a thread
//! has stepped over too many, and its routes are hidden before the next. Only as many waiters race
//! as there are free routes, so each of them wins one. A lost swap counts as a conflict.

mod table;

use std::mem;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use super::cursor::WorkCursor;
use super::index::{CachedSearch, Index};
use super::nodes::choose_nodes;
use super::strategy::{ClaimStrategy, Grant, Grants, Promise, Round};
use crate::model::{Routes, Workers};
use table::ClaimTable;

const MAX_HEAT: usize = 4096;
/// Stepping over this many taken nodes costs about as much as starting another heat.
const MAX_STEPPED_OVER: usize = 4096;
/// Fewer grants than this are made before other threads would wake.
const MIN_GRANTS: usize = 32;

#[derive(Default)]
pub(super) struct Atomic {
    index: Index,
    table: ClaimTable,
    free: usize,
    racers: Vec<ThreadState>,
    /// The route that each waiter of the heat won.
    won: Vec<AtomicUsize>,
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
        self.racers[..threads].iter_mut().for_each(|racer| racer.search.forget());
        let (first, mut next) = (grants.list.len(), 0);
        while next < waiters {
            let served = self.run_heat(round, next..waiters.min(next + MAX_HEAT), threads);
            next = served.end;

            let heat = grants.list.len();
            let winners = served.zip(&self.won);
            grants.extend(winners.map(|(waiter, won)| Grant::new(waiter, won.load(Relaxed), 0)));
            self.index.hide_granted(round.routes, &grants.list[heat..], threads);
        }
        choose_nodes(round, &mut grants.list[first..], threads);
        self.free -= waiters;
        let racers = self.racers[..threads].iter_mut();
        grants.add_conflicts(racers.map(|racer| mem::take(&mut racer.conflicts)).sum());
    }

    /// Races the first of `waiters`, and returns those that ran.
    fn run_heat(
        &mut self,
        round: &Round<'_>,
        waiters: Range<usize>,
        threads: usize,
    ) -> Range<usize> {
        let Self { index, table, racers, won, .. } = self;
        let turns = WorkCursor::new(waiters.clone());
        let heat_over = AtomicBool::new(false);

        turns.race(round.workers, &mut racers[..threads], |ThreadState { search, conflicts }| {
            let mut stepped_over = 0;
            while !heat_over.load(Relaxed)
                && let Some(hand) = turns.deal()
            {
                index.warm(&round.queue[hand.clone()]);
                for waiter in hand {
                    let mut is_free = |route| {
                        let free = table.is_free(route);
                        stepped_over += usize::from(!free);
                        free
                    };
                    let from = round.queue[waiter].position;
                    let route =
                        table.claim(conflicts, || search.nearest(index, from, &mut is_free));
                    let route = route.expect("no more waiters race than there are free routes");
                    won[waiter - waiters.start].store(route, Relaxed);
                }
                if stepped_over > MAX_STEPPED_OVER {
                    heat_over.store(true, Relaxed);
                }
            }
        });
        turns.dealt()
    }
}

impl ClaimStrategy for Atomic {
    fn promise(&self) -> Promise {
        Promise::Racing
    }

    fn load(&mut self, routes: &Routes, free: &[bool], workers: &Workers) {
        // The old index goes first, so that two are never in memory together.
        *self = Self::default();
        self.index = Index::new(routes, free, workers);
        self.table = ClaimTable::new(free);
        self.free = free.iter().filter(|&&free| free).count();
        self.racers.resize_with(workers.threads(), ThreadState::default);
        self.won.resize_with(MAX_HEAT.min(routes.len()), AtomicUsize::default);
    }

    fn release(&mut self, routes: &Routes, route: usize) {
        self.free += usize::from(self.table.release(route));
        self.index.show(routes, route);
    }

    fn claim(&mut self, round: &Round<'_>, grants: &mut Grants) {
        let waiters = round.queue.len().min(self.free);
        let threads = self.racers.len();
        if threads == 1 || waiters < MIN_GRANTS {
            self.serve(round, waiters, 1, grants);
        } else {
            round.workers.install(|| self.serve(round, waiters, threads, grants));
        }
    }
}
