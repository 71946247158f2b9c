//! Turns a plug-in's panic, crash or hang into a fault that names the plug-in and the tick.
//!
//! Only time spent inside a plug-in counts, so a slow audit is never taken for a hang.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use crate::claim::{ClaimStrategy, Grants, Holder, Promise, Release, Round};
use crate::model::{
    AgentRules, Cell, Error, Features, Limits, PlugInFault, Routes, TickError, Walls, Workers,
    quoted_lines,
};
use crate::path::{BoxedPathfinder, Pathfinder, Paths};
use crate::plugin::{Claims, Detection, Pathfinding, Program};
use crate::race::{Detector, Sweeps};
use crate::sim::Options;

/// With no timeout given, a call may take this long, and `NS_EACH_PAIR` for each waiter and node. So
/// even a slow scan of a large map is no hang.
pub(super) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
const NS_EACH_PAIR: u64 = 100;
/// A program may be interpreted.
const PROGRAM_NS_EACH_PAIR: u64 = 2_000;
/// Loading a map counts as a round of this many waiters. So does each call of a pathfinder, with a
/// node for each cell, and of a program's detector, with one for each vehicle.
const LOAD_AS_WAITERS: usize = 100;

pub(super) struct Watchdog {
    timeout: Option<Duration>,
    tick: AtomicU32,
    strategy: Heartbeat,
    detector: Heartbeat,
    pathfinder: Heartbeat,
}

/// Counts the calls of one plug-in. A panic or a hang leaves the counts unequal.
#[derive(Default)]
struct Heartbeat {
    name: String,
    program: Option<Arc<Program>>,
    entered: AtomicU64,
    left: AtomicU64,
    /// The waiters times the nodes of its latest round.
    pairs: AtomicU64,
}

impl Heartbeat {
    /// For a plug-in that one thread calls at a time. An atomic increment would add to its timings.
    #[inline]
    fn during<R>(&self, call: impl FnOnce() -> R) -> R {
        let calls = self.entered.load(Relaxed) + 1;
        self.entered.store(calls, Relaxed);
        let result = call();
        self.left.store(calls, Relaxed);
        result
    }

    /// For a plug-in that many threads call at once.
    #[inline]
    fn during_shared<R>(&self, call: impl FnOnce() -> R) -> R {
        self.entered.fetch_add(1, Relaxed);
        let result = call();
        self.left.fetch_add(1, Relaxed);
        result
    }

    /// How many calls have returned, if one is under way.
    fn in_call(&self) -> Option<u64> {
        let left = self.left.load(Relaxed);
        (self.entered.load(Relaxed) > left).then_some(left)
    }
}

impl Watchdog {
    /// `timeout` is for one call.
    pub fn new(options: &Options, timeout: Option<Duration>) -> Arc<Self> {
        let named = |name, program: Option<&_>| Heartbeat {
            name,
            program: program.cloned(),
            ..Heartbeat::default()
        };
        let strategy =
            named(format!("claim strategy `{}`", options.claims.name()), options.claims.program());
        let detector =
            named(format!("detector `{}`", options.detection.name()), options.detection.program());
        let pathfinder = named(
            format!("pathfinder `{}`", options.pathfinding.name()),
            options.pathfinding.program(),
        );
        Arc::new(Self { timeout, tick: 0.into(), strategy, detector, pathfinder })
    }

    /// The same options, with plug-ins that report their calls to this watchdog.
    pub fn guard(self: &Arc<Self>, options: &Options) -> Options {
        let (mut guarded, claims, watchdog) =
            (options.clone(), options.claims.clone(), Arc::clone(self));
        guarded.claims = Claims::new(options.claims.name(), move || {
            Guarded(watchdog.strategy.during(|| claims.make()), Arc::clone(&watchdog))
        })
        .served_by(options.claims.program());
        let (pathfinding, watchdog) = (options.pathfinding.clone(), Arc::clone(self));
        guarded.pathfinding = Pathfinding::new(options.pathfinding.name(), move || {
            Guarded(watchdog.pathfinder.during_shared(|| pathfinding.make()), Arc::clone(&watchdog))
        })
        .served_by(options.pathfinding.program());
        if options.detection.detector().is_some() {
            let detector = Guarded(options.detection.clone(), Arc::clone(self));
            guarded.detection = Detection::new(options.detection.name(), detector)
                .served_by(options.detection.program());
        }
        guarded
    }

    pub fn tick(&self) -> u32 {
        self.tick.load(Relaxed)
    }

    pub fn set_tick(&self, tick: u32) {
        self.tick.store(tick, Relaxed);
    }

    /// Runs `work`. A panic that does not come from a guarded plug-in goes on unwinding.
    pub fn catch<R>(&self, work: impl FnOnce() -> Result<R, TickError>) -> Result<R, TickError> {
        let work = || Program::catch(work);
        catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| match self.call() {
            Some(_) => Err(TickError::PlugIn(PlugInFault::Panic(message(&*panic)))),
            None => resume_unwind(panic),
        })
    }

    /// Waits until the sender of `running` is dropped, or a plug-in hangs. A hung thread cannot be
    /// killed, so the caller must leave it running or end the process. A hung program is killed, and
    /// its call fails.
    pub fn wait(&self, running: &Receiver<()>) -> Result<(), PlugInFault> {
        let poll = self.timeout.unwrap_or(DEFAULT_TIMEOUT).min(DEFAULT_TIMEOUT) / 20;
        let (mut last_call, mut stuck) = (None, Duration::ZERO);
        // Polls are counted, and not the clock, so that a process that was suspended has not hung.
        while running.recv_timeout(poll) == Err(RecvTimeoutError::Timeout) {
            let program = self.call().and_then(|(heartbeat, _)| heartbeat.program.as_ref());
            let call = self.call().map(|(heartbeat, left)| (&heartbeat.name, left));
            let call = call.filter(|_| program.is_none_or(|program| program.is_in_call()));
            stuck = if call.is_some() && call == last_call { stuck + poll } else { Duration::ZERO };
            last_call = call;
            let pairs = self.call().map_or(0, |(heartbeat, _)| heartbeat.pairs.load(Relaxed));
            let each = if program.is_some() { PROGRAM_NS_EACH_PAIR } else { NS_EACH_PAIR };
            let extra = Duration::from_secs(pairs.saturating_mul(each) / 1_000_000_000);
            let limit = self.timeout.unwrap_or(DEFAULT_TIMEOUT + extra);
            if stuck >= limit {
                if !program.is_some_and(|program| program.stop_hung(limit)) {
                    return Err(PlugInFault::Hang(limit));
                }
                stuck = Duration::ZERO;
            }
        }
        Ok(())
    }

    /// Names the plug-in and the tick of a fault.
    pub fn explain(&self, error: TickError) -> Error {
        let (tick, name) = (self.tick(), self.call().map_or("a plug-in", |(it, _)| &it.name));
        let TickError::PlugIn(fault) = &error else { return error.into_error() };
        let what = match fault {
            PlugInFault::BadAnswer(_) | PlugInFault::BadPath(_) => return error.into_error(),
            PlugInFault::Panic(_) => format!("panicked: {fault}"),
            PlugInFault::Crash { .. } => format!("crashed: {fault}"),
            PlugInFault::Hang(_) | PlugInFault::Killed { .. } => {
                format!("hung: {fault}; if it is only slow, raise --timeout")
            }
        };
        Error::PlugIn(format!("in tick {tick}, {name} {what}{}", quoted_lines(fault.stderr())))
    }

    /// The plug-in that is being called, and how many of its calls have returned.
    fn call(&self) -> Option<(&Heartbeat, u64)> {
        [&self.strategy, &self.detector, &self.pathfinder]
            .into_iter()
            .find_map(|it| Some((it, it.in_call()?)))
    }
}

struct Guarded<T>(T, Arc<Watchdog>);

impl ClaimStrategy for Guarded<Box<dyn ClaimStrategy>> {
    fn promise(&self) -> Promise {
        self.1.strategy.during(|| self.0.promise())
    }

    fn load(&mut self, routes: &Routes, free: &[bool], workers: &Workers) {
        self.1
            .strategy
            .pairs
            .store(routes.all_nodes().len() as u64 * LOAD_AS_WAITERS as u64, Relaxed);
        self.1.strategy.during(|| self.0.load(routes, free, workers));
    }

    fn release(&mut self, routes: &Routes, route: usize) {
        self.1.strategy.during(|| self.0.release(routes, route));
    }

    fn claim(&mut self, round: &Round<'_>, grants: &mut Grants) {
        self.1
            .strategy
            .pairs
            .store(round.routes.all_nodes().len() as u64 * round.queue.len() as u64, Relaxed);
        self.1.strategy.during(|| self.0.claim(round, grants));
    }

    fn counters(&self) -> Vec<String> {
        self.0.counters()
    }

    fn limits(&self) -> Limits {
        self.1.strategy.during(|| self.0.limits())
    }

    fn supports(&self) -> Features {
        self.1.strategy.during(|| self.0.supports())
    }

    fn configure(&mut self, features: Features, rules: &[AgentRules]) {
        self.1.strategy.during(|| self.0.configure(features, rules));
    }

    fn on_held(&mut self, routes: &Routes, holder: &Holder) {
        self.1.strategy.during(|| self.0.on_held(routes, holder));
    }

    fn on_release(&mut self, routes: &Routes, release: &Release) {
        self.1.strategy.during(|| self.0.on_release(routes, release));
    }

    fn flush(&mut self) {
        self.1.strategy.during(|| self.0.flush());
    }
}

impl Detector for Guarded<Detection> {
    fn supports(&self) -> Features {
        self.0.supports()
    }

    fn detect(&self, chunk: &mut Sweeps<'_>) {
        // Any other detector gets small chunks, on many threads, and a shared store would add to its timings.
        if self.1.detector.program.is_some() {
            self.1.detector.pairs.store((chunk.len() * LOAD_AS_WAITERS) as u64, Relaxed);
        }
        self.1
            .detector
            .during_shared(|| self.0.detector().into_iter().for_each(|it| it.detect(chunk)));
    }

    fn counters(&self) -> Vec<String> {
        self.0.detector().map_or(Vec::new(), Detector::counters)
    }
}

impl Clone for Guarded<Box<dyn BoxedPathfinder>> {
    fn clone(&self) -> Self {
        Self(self.1.pathfinder.during_shared(|| self.0.clone()), Arc::clone(&self.1))
    }
}

impl Pathfinder for Guarded<Box<dyn BoxedPathfinder>> {
    fn load(&mut self, walls: &Walls) {
        self.1.pathfinder.pairs.store((walls.open_cells().len() * LOAD_AS_WAITERS) as u64, Relaxed);
        self.1.pathfinder.during_shared(|| self.0.load(walls));
    }

    fn find(&mut self, walls: &Walls, start: Cell, goal: Cell, path: &mut Vec<Cell>) {
        self.1.pathfinder.during_shared(|| self.0.find(walls, start, goal, path));
    }

    fn find_many(&mut self, walls: &Walls, starts: &[Cell], goal: Cell, paths: &mut Paths) {
        self.1.pathfinder.during_shared(|| self.0.find_many(walls, starts, goal, paths));
    }

    fn factor(&self) -> f64 {
        self.1.pathfinder.during_shared(|| self.0.factor())
    }
}

fn message(panic: &(dyn Any + Send)) -> String {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("with no message").into()
}
