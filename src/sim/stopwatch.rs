//! The clocks that time a tick.

use std::time::Instant;

use crate::model::{Phase, TickStats, corrected_cpu_ns, corrected_wall_ns, thread_cpu_ns};

/// Times phases back to back, so that they add up to the whole.
pub(super) struct Stopwatch {
    last: Instant,
    /// Reading it is a system call, so it is read on request, and outside the phases.
    cpu_ns: Option<u64>,
}

impl Stopwatch {
    #[inline]
    pub fn start(reads_cpu_clock: bool) -> Self {
        // Forget the calls that were made between ticks.
        let _ = (corrected_wall_ns(0), corrected_cpu_ns(0));
        let cpu_ns = reads_cpu_clock.then(thread_cpu_ns);
        Self { last: Instant::now(), cpu_ns }
    }

    #[inline]
    pub fn lap(&mut self, stats: &mut TickStats, phase: Phase) {
        let before = std::mem::replace(&mut self.last, Instant::now());
        *stats.time(phase) += corrected_wall_ns((self.last - before).as_nanos() as u64);
    }

    #[inline]
    pub fn stop(self, stats: &mut TickStats) {
        stats.cpu_ns +=
            self.cpu_ns.map_or(0, |start| corrected_cpu_ns(thread_cpu_ns().saturating_sub(start)));
    }
}
