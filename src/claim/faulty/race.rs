//! `faulty-race`: threads check that a route is free, then mark it taken, as two steps.
//!
//! The gap between the steps is a few nanoseconds, as in a real bug of this kind.
//! On one thread there is no race, and the result is right.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use rayon::prelude::*;

use crate::claim::index::Index;
use crate::claim::nodes::choose_nodes;
use crate::claim::{ClaimStrategy, Grant, Grants, Promise, Round};
use crate::model::{Routes, Workers};

/// How many waiters race before their routes are hidden.
const BATCH: usize = 256;

#[derive(Default)]
pub(in crate::claim) struct CheckThenSet {
    index: Index,
    free: Vec<AtomicBool>,
    taken: Vec<u32>,
}

impl CheckThenSet {
    fn run_batch(&self, round: &Round<'_>, waiters: Range<usize>, grants: &mut Grants) {
        let threads = round.workers.threads().min(waiters.len());
        let next = AtomicUsize::new(waiters.start);
        let grants = Mutex::new(grants);
        let race = |_| {
            while let waiter = next.fetch_add(1, Relaxed)
                && waiter < waiters.end
                && let Some(route) = self.nearest_free(round, waiter)
            {
                self.free[route].store(false, Relaxed);
                grants.lock().unwrap().push(Grant::new(waiter, route, 0));
            }
        };
        round.workers.install(|| (0..threads).into_par_iter().with_max_len(1).for_each(race));
    }

    fn nearest_free(&self, round: &Round<'_>, waiter: usize) -> Option<usize> {
        self.index.nearest(round.queue[waiter].position, |route| self.free[route].load(Relaxed))
    }
}

impl ClaimStrategy for CheckThenSet {
    fn promise(&self) -> Promise {
        Promise::Racing
    }

    fn load(&mut self, routes: &Routes, free: &[bool], workers: &Workers) {
        self.index = Index::new(routes, free, workers);
        self.free = free.iter().map(|&free| AtomicBool::new(free)).collect();
    }

    fn release(&mut self, routes: &Routes, route: usize) {
        self.free[route].store(true, Relaxed);
        self.index.show(routes, &[route as u32]);
    }

    fn claim(&mut self, round: &Round<'_>, grants: &mut Grants) {
        for start in (0..round.queue.len()).step_by(BATCH) {
            if self.nearest_free(round, start).is_none() {
                return;
            }
            let first = grants.list.len();
            self.run_batch(round, start..round.queue.len().min(start + BATCH), grants);
            self.taken.clear();
            self.taken.extend(grants.list[first..].iter().map(|grant| grant.route));
            self.index.hide(round.routes, &self.taken);
            choose_nodes(round, &mut grants.list[first..], 1);
        }
    }
}
