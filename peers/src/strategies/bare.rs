//! Times a strategy's own work, without the engine's round it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use waybench::{ClaimStrategy, Grants, Promise, Round, Routes, Workers};

use crate::sides::nanoseconds;

pub struct Bare<S> {
    strategy: S,
    /// Held back until the round, so that the clock is read only twice in a tick.
    released: Vec<usize>,
    clock: Arc<AtomicU64>,
}

impl<S> Bare<S> {
    pub fn new(strategy: S, clock: Arc<AtomicU64>) -> Self {
        Self { strategy, released: Vec::new(), clock }
    }
}

impl<S: ClaimStrategy> ClaimStrategy for Bare<S> {
    fn promise(&self) -> Promise {
        self.strategy.promise()
    }

    fn load(&mut self, routes: &Routes, free: &[bool], workers: &Workers) {
        self.released.clear();
        self.strategy.load(routes, free, workers);
    }

    fn release(&mut self, _: &Routes, route: usize) {
        self.released.push(route);
    }

    fn claim(&mut self, round: &Round<'_>, grants: &mut Grants) {
        let spent = nanoseconds(|| {
            self.released.drain(..).for_each(|route| self.strategy.release(round.routes, route));
            self.strategy.claim(round, grants);
        });
        self.clock.fetch_add(spent, Relaxed);
    }
}
