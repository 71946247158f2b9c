//! What the clocks that time a tick need beyond `Instant`.

use std::cell::Cell;
use std::time::{Duration, Instant};

thread_local! {
    /// What to add to the time, and to the processor time, that has passed on this thread.
    static WALL_CORRECTION_NS: Cell<i64> = const { Cell::new(0) };
    static CPU_CORRECTION_NS: Cell<i64> = const { Cell::new(0) };
}

/// Runs a `call` that says how long its real work took, and has that count in place of the call's own
/// time. It must run on the thread that runs the tick.
pub(crate) fn self_timed<R>(call: impl FnOnce() -> (R, Duration)) -> R {
    let started = Instant::now();
    // Read first, so that a call inside this one is not corrected twice.
    let (wall, cpu, cpu_started) =
        (WALL_CORRECTION_NS.get(), CPU_CORRECTION_NS.get(), thread_cpu_ns());
    let (result, spent) = call();
    let spent = spent.as_nanos() as i64;
    if cfg!(unix) {
        CPU_CORRECTION_NS.set(cpu + spent - (thread_cpu_ns() - cpu_started) as i64);
    }
    WALL_CORRECTION_NS.set(wall + spent - started.elapsed().as_nanos() as i64);
    result
}

/// `passed_ns`, corrected for each [`self_timed`] call since this was last asked.
#[inline]
pub(crate) fn corrected_wall_ns(passed_ns: u64) -> u64 {
    passed_ns.saturating_add_signed(WALL_CORRECTION_NS.take())
}

/// The same for the thread's processor time.
#[inline]
pub(crate) fn corrected_cpu_ns(passed_ns: u64) -> u64 {
    passed_ns.saturating_add_signed(CPU_CORRECTION_NS.take())
}

#[cfg(unix)]
pub(crate) fn thread_cpu_ns() -> u64 {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime);
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

/// Windows counts a thread's time in steps as long as a whole frame.
#[cfg(not(unix))]
pub(crate) fn thread_cpu_ns() -> u64 {
    0
}
