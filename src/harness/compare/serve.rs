//! A build's end of the protocol: it runs ticks when it is told to, and is idle in between.

use std::hint::black_box;
use std::io::{BufRead, Write};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{io, process, thread};

use strum::VariantArray;

use super::busy_work::BusyWork;
use super::protocol::{MARK, Proof, Ran, Ready, Reply, Request, Start, VERSION};
use crate::audit::AuditLevel;
use crate::claim::Promise;
use crate::harness::audited::AuditedSimulation;
use crate::model::{Error, InputError, TickError, TickStats, quoted_lines};
use crate::plugin::Program;
use crate::results::HandicapKind;
use crate::scenario::Scenario;
use crate::sim::Options;

/// Idle rayon workers spin for less than this before they sleep.
const WORKER_SPIN: Duration = Duration::from_micros(100);
const MAX_PADDING: usize = 1 << 20;

/// Turns a `start` request's arguments into a scenario and its options.
type Load<'a> = &'a dyn Fn(&[String]) -> Result<(Scenario, Options), Error>;

/// Answers requests from standard input, and ends the process when that is closed.
pub(crate) fn serve(load: Load<'_>) -> Result<(), Error> {
    let handicap_kinds = HandicapKind::VARIANTS.iter().map(ToString::to_string).collect();
    send(&Reply::Hello { protocols: vec![VERSION], handicap_kinds })?;
    let handled = Program::catch(|| Ok(handle_requests(read_requests(), load)?));
    handled
        .map_err(|error| match error {
            TickError::PlugIn(fault) => {
                Error::PlugIn(format!("a plug-in crashed: {fault}{}", quoted_lines(fault.stderr())))
            }
            TickError::Other(error) => error,
        })
        .or_else(|error| send(&Reply::Failed { error: error.to_string() }).and(Err(error)))
}

/// Reads on a separate thread, so that even a build stuck in a tick exits when `compare` does.
fn read_requests() -> Receiver<String> {
    let (sender, requests) = mpsc::channel();
    thread::spawn(move || {
        io::stdin().lock().lines().map_while(Result::ok).for_each(|line| drop(sender.send(line)));
        process::exit(0);
    });
    requests
}

fn next(requests: &Receiver<String>) -> Result<Request, InputError> {
    serde_json::from_str(&requests.recv().unwrap_or_default())
        .map_err(|error| InputError::new(format!("cannot read a request: {error}")))
}

fn send(reply: &Reply) -> Result<(), Error> {
    let json = serde_json::to_string(reply).expect("a reply is plain data");
    io::stdout()
        .write_all(format!("{MARK}{json}\n").as_bytes())
        .map_err(Error::writing("standard output"))
}

fn handle_requests(requests: Receiver<String>, load: Load<'_>) -> Result<(), Error> {
    let unexpected = || InputError::new(format!("expected one `start`, in protocol {VERSION}"));
    let Request::Start(start @ Start { protocol: VERSION, .. }) = next(&requests)? else {
        return Err(unexpected().into());
    };
    let _padding = black_box(Vec::<u8>::with_capacity(start.padding.min(MAX_PADDING)));
    let (scenario, mut options) = load(&start.arguments)?;
    let cores = start.core.map(|first| chosen_cores(first, &options)).unwrap_or_default();
    // A process inherits the cores of the thread that starts it.
    if !cores.is_empty() && options.programs().next().is_some() {
        options.finish_programs().ok();
        options.threads = options.thread_count();
        pin(&cores);
    }
    let audit = if start.audit { AuditLevel::Full } else { AuditLevel::Off };
    let mut server = Server {
        run: AuditedSimulation::new(scenario, &options, audit)?,
        violations: start.audit.then_some(0),
        busy_work: BusyWork::new(&start),
    };
    server.run.simulation.workers().clone().install(move || {
        pin_workers(&cores);
        send(&Reply::Ready(server.ready()))?;
        loop {
            send(&match next(&requests)? {
                Request::Run { ticks } => Reply::Ran(server.run_ticks(ticks)?),
                Request::Prove {} => Reply::Proof(server.proof()),
                Request::Start(_) => return Err(unexpected().into()),
            })?;
        }
    })
}

struct Server {
    run: AuditedSimulation,
    violations: Option<u64>,
    busy_work: BusyWork,
}

impl Server {
    fn ready(&self) -> Ready {
        let simulation = &self.run.simulation;
        let (scenario, options) = (simulation.scenario(), simulation.options());
        let mut warnings = scenario.warnings().to_vec();
        if cfg!(debug_assertions) {
            warnings.push("a debug build's timings mean little; build with --release".into());
        }
        Ready {
            scenario: scenario.name().into(),
            fingerprint: format!("{:016x}", scenario.fingerprint.v1),
            claims: options.claims.name().into(),
            detector: options.detection.name().into(),
            threads: simulation.workers().threads(),
            exact: simulation.terms().promise == Promise::Exact,
            phases: TickStats::default().phases().map(|(name, _)| name.into()).collect(),
            warnings,
            debug_build: cfg!(debug_assertions),
            pathfinder: scenario.has_walls().then(|| options.pathfinding.name().into()),
        }
    }

    fn run_ticks(&mut self, count: usize) -> Result<Ran, Error> {
        let mut ticks = Vec::new();
        while ticks.len() < count && !self.run.simulation.is_over() {
            let tick = self.run.step()?;
            self.violations = self.violations.zip(tick.violations).map(|(sum, more)| sum + more);
            let mut times: Vec<u64> = tick.stats.phases().map(|(_, time)| time).collect();
            self.busy_work.add_to_tick(&mut times);
            ticks.push(times);
        }
        if self.run.simulation.workers().threads() > 1 {
            thread::sleep(WORKER_SPIN);
        }
        Ok(Ran { ticks, over: self.run.simulation.is_over() })
    }

    fn proof(&self) -> Proof {
        Proof { digest: self.run.simulation.digest().to_string(), violations: self.violations }
    }
}

/// A core for each thread: the allowed core `first`, and those after it. Cores differ in speed from
/// moment to moment, so both builds have to use the same ones.
#[cfg(target_os = "linux")]
fn chosen_cores(first: usize, options: &Options) -> Vec<usize> {
    use rustix::thread::{CpuSet, sched_getaffinity};

    let Ok(allowed) = sched_getaffinity(None) else { return Vec::new() };
    let cores: Vec<usize> = (0..CpuSet::MAX_CPU).filter(|&core| allowed.is_set(core)).collect();
    let threads = options.thread_count().min(crate::scenario::limits::THREADS);
    cores.iter().copied().cycle().skip(first % cores.len()).take(threads).collect()
}

/// The calling worker gets the first core.
fn pin_workers(cores: &[usize]) {
    let caller = rayon::current_thread_index().unwrap_or(0);
    rayon::broadcast(|worker| {
        let offset = (worker.index() + worker.num_threads() - caller) % worker.num_threads();
        cores.get(offset..=offset).map(pin)
    });
}

/// Keeps the calling thread to `cores`.
#[cfg(target_os = "linux")]
fn pin(cores: &[usize]) {
    let mut only = rustix::thread::CpuSet::new();
    cores.iter().for_each(|&core| only.set(core));
    // If pinning is forbidden, the comparison still works but is noisier.
    rustix::thread::sched_setaffinity(None, &only).ok();
}

#[cfg(not(target_os = "linux"))]
fn chosen_cores(_first: usize, _options: &Options) -> Vec<usize> {
    Vec::new()
}

#[cfg(not(target_os = "linux"))]
fn pin(_cores: &[usize]) {}
