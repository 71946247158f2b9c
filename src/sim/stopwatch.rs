//! The clocks that time a tick.

use std::time::Instant;

use crate::model::{Phase, TickStats};

/// Times phases back to back, so that they add up to the whole.
pub(super) struct Stopwatch {
    last: Instant,
    /// Reading it is a system call, so it is read on request, and outside the phases.
    cpu_ns: Option<u64>,
}

impl Stopwatch {
    #[inline]
    pub fn start(reads_cpu_clock: bool) -> Self {
        let cpu_ns = reads_cpu_clock.then(thread_cpu_ns);
        Self { last: Instant::now(), cpu_ns }
    }

    #[inline]
    pub fn lap(&mut self, stats: &mut TickStats, phase: Phase) {
        let before = std::mem::replace(&mut self.last, Instant::now());
        *stats.time(phase) += (self.last - before).as_nanos() as u64;
    }

    #[inline]
    pub fn stop(self, stats: &mut TickStats) {
        stats.cpu_ns += self.cpu_ns.map_or(0, |start| thread_cpu_ns().saturating_sub(start));
    }
}

#[cfg(unix)]
fn thread_cpu_ns() -> u64 {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime);
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

/// Windows counts a thread's time in steps as long as a whole frame.
#[cfg(not(unix))]
fn thread_cpu_ns() -> u64 {
    0
}
