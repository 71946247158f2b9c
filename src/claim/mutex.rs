//! `mutex`: threads race for one lock, and search and claim while they hold it.
//!
//! Only as many waiters race as there are free routes, so a long queue costs nothing. Finding the
//! lock held counts as a conflict.

use std::sync::Mutex;

use super::cursor::WorkCursor;
use super::indexed::Indexed;
use super::nodes::choose_nodes;
use super::{ClaimStrategy, Grant, Grants, Promise, Round};
use crate::model::{Limits, Routes, Workers};

#[derive(Default)]
pub(super) struct Locked {
    indexed: Indexed,
}

impl ClaimStrategy for Locked {
    fn promise(&self) -> Promise {
        Promise::Racing
    }

    fn limits(&self) -> Limits {
        Limits::NONE.within_ticks(0)
    }

    fn load(&mut self, routes: &Routes, free: &[bool], workers: &Workers) {
        self.indexed.load(routes, free, workers);
    }

    fn release(&mut self, routes: &Routes, route: usize) {
        self.indexed.release(routes, route);
    }

    fn claim(&mut self, round: &Round<'_>, grants: &mut Grants) {
        let first = grants.list.len();
        let cursor = WorkCursor::new(0..self.indexed.begin(round));
        let shared = Mutex::new((&mut self.indexed, &mut *grants));

        // The threads have no state of their own, and a vector of `()` allocates nothing.
        cursor.run(round.workers, &mut vec![(); round.workers.threads()], |()| {
            for waiter in std::iter::from_fn(|| cursor.next_chunk()).flatten() {
                let from = round.queue[waiter].position;
                let (indexed, grants) = &mut *shared.try_lock().unwrap_or_else(|_| {
                    let mut guard = shared.lock().unwrap();
                    guard.1.add_conflicts(1);
                    guard
                });
                let route = indexed.take_nearest(round, from);
                grants.extend(route.map(|route| Grant::new(waiter, route, 0)));
            }
        });

        self.indexed.index.flush(round.routes);
        choose_nodes(round, &mut grants.list[first..], 1);
    }
}
