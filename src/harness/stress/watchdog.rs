//! Runs a strategy that may panic or hang, and reports either as a failure.
//!
//! Only time spent inside the strategy counts, so a slow audit is never taken for a hang.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use crate::claim::{ClaimStrategy, Grants, Promise, Round};
use crate::model::{PlugInFault, Routes, Workers};
use crate::plugin::Claims;
use crate::results::Failure;

/// How far a run has got.
#[derive(Default)]
pub(super) struct Heartbeat {
    pub tick: AtomicU32,
    /// Counts entries into the strategy and returns from it, so it is odd while inside.
    beats: AtomicU64,
}

impl Heartbeat {
    #[inline]
    fn during<R>(&self, call: impl FnOnce() -> R) -> R {
        // One thread calls at a time, so no atomic increment is needed, whose cost would be timed.
        let before = self.beats.load(Relaxed);
        self.beats.store(before + 1, Relaxed);
        let result = call();
        self.beats.store(before + 2, Relaxed);
        result
    }

    /// Which call is under way, if any.
    fn call(&self) -> Option<u64> {
        Some(self.beats.load(Relaxed)).filter(|beats| beats % 2 == 1)
    }
}

struct Monitored {
    strategy: Box<dyn ClaimStrategy>,
    heartbeat: Arc<Heartbeat>,
}

impl ClaimStrategy for Monitored {
    fn promise(&self) -> Promise {
        self.heartbeat.during(|| self.strategy.promise())
    }

    fn load(&mut self, routes: &Routes, free: &[bool], workers: &Workers) {
        self.heartbeat.during(|| self.strategy.load(routes, free, workers));
    }

    fn release(&mut self, routes: &Routes, route: usize) {
        self.heartbeat.during(|| self.strategy.release(routes, route));
    }

    fn claim(&mut self, round: &Round<'_>, grants: &mut Grants) {
        self.heartbeat.during(|| self.strategy.claim(round, grants));
    }
}

/// Calls `run` on a new thread with a monitored `claims`. A hung thread cannot be killed, so it
/// is left running.
pub(super) fn run_guarded<R: Send + 'static>(
    claims: &Claims,
    timeout: Duration,
    run: impl FnOnce(Claims, &Heartbeat) -> R + Send + 'static,
) -> Result<R, Failure> {
    const POLLS: u32 = 10;
    let heartbeat = Arc::new(Heartbeat::default());
    let (inner, shared) = (claims.clone(), Arc::clone(&heartbeat));
    let monitored = Claims::new(claims.name(), move || Monitored {
        strategy: shared.during(|| inner.make()),
        heartbeat: Arc::clone(&shared),
    });
    let ((sender, receiver), shared) = (mpsc::channel(), Arc::clone(&heartbeat));
    thread::spawn(move || {
        sender.send(catch_unwind(AssertUnwindSafe(|| run(monitored, &shared)))).ok();
    });

    let (mut last_call, mut stuck_polls) = (None, 0);
    loop {
        let ended = receiver.recv_timeout(timeout / POLLS);
        let (call, tick) = (heartbeat.call(), heartbeat.tick.load(Relaxed));
        match ended {
            Ok(Ok(result)) => return Ok(result),
            Ok(Err(panic)) if call.is_some() => {
                return Err(Failure::PlugIn { tick, fault: PlugInFault::Panic(message(&*panic)) });
            }
            Ok(Err(harness_panic)) => resume_unwind(harness_panic),
            Err(RecvTimeoutError::Disconnected) => unreachable!("the thread always answers"),
            Err(RecvTimeoutError::Timeout) => {}
        }
        stuck_polls = if call.is_some() && call == last_call { stuck_polls + 1 } else { 0 };
        last_call = call;
        if stuck_polls == POLLS {
            return Err(Failure::PlugIn { tick, fault: PlugInFault::Hang(timeout) });
        }
    }
}

fn message(panic: &(dyn Any + Send)) -> String {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("with no message").into()
}
