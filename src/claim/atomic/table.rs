//! The claim table that racing threads share: a flag for each route.
//!
//! `tests/loom.rs` model-checks this very file, so it takes its atomics from the module that includes
//! it. Relaxed ordering is enough: a flag guards no other data, and the race ends with a join.

use std::sync::atomic::Ordering::Relaxed;

use super::AtomicBool;

#[derive(Default)]
pub(super) struct ClaimTable {
    free: Vec<AtomicBool>,
}

impl ClaimTable {
    pub fn new(free: &[bool]) -> Self {
        Self { free: free.iter().map(|&free| AtomicBool::new(free)).collect() }
    }

    /// A hint while threads race: the route may be gone by the time the caller acts.
    pub fn is_free(&self, route: usize) -> bool {
        self.free[route].load(Relaxed)
    }

    /// Takes the route that `choose` picks, and asks again whenever another thread takes it first.
    pub fn claim(
        &self,
        conflicts: &mut u64,
        mut choose: impl FnMut() -> Option<usize>,
    ) -> Option<usize> {
        loop {
            let route = choose()?;
            if self.free[route].compare_exchange(true, false, Relaxed, Relaxed).is_ok() {
                return Some(route);
            }
            *conflicts += 1;
        }
    }

    /// Frees `route`, and says whether it was held.
    pub fn release(&self, route: usize) -> bool {
        !self.free[route].swap(true, Relaxed)
    }
}
