//! One run from start to end: simulate, audit, write.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use super::audited::AuditedTick;
use super::interrupt::Interrupt;
use super::timed::{AuditMode, TimedSimulation};
use super::watchdog::Watchdog;
use crate::audit::AuditLevel;
use crate::formats::{AtomicFile, peak_memory};
use crate::model::{
    Coverage, Error, InputError, QUOTE, TickError, TickStats, Violation, percentile,
    starvation_warning,
};
use crate::race::VehicleProgress;
use crate::results::{Decimal, Output, Placing, RunFiles, Summary};
use crate::scenario::{EntityKind, Scenario};
use crate::sim::{Options, Simulation, Standing, create_snapshot_file};

/// The most violations that a summary describes, and the most vehicles that owe a checkpoint.
const MAX_DESCRIBED: usize = 5;
/// Enough rows of `standings.csv` to share among threads.
const STANDINGS_TOGETHER: usize = 1 << 14;
/// A larger world outgrows the caches in every tick, so an audit between its ticks moves no timing.
const MAX_ENTITIES_AUDITED_APART: u32 = 500_000;

/// What a command does about a plug-in that hangs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HangPolicy {
    /// For one call. `None` for a default that grows with the size of the round.
    pub timeout: Option<Duration>,
    /// The hung thread cannot be killed, so this must end the process.
    pub exit: fn(&Error) -> !,
}

/// What [`Run::observe`] reports. The violations of a tick may come many ticks later.
pub(crate) enum Observed<'a> {
    Tick(&'a Simulation, &'a TickStats),
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the replay reads them"))]
    Violations(&'a [Violation]),
}

/// What `waybench run` does: a scenario simulated to its end, audited, and perhaps written to CSV.
///
/// ```
/// use waybench::{Blueprint, Run};
///
/// let scenario = Blueprint::open("patrol")?.agent_count(200).ticks(60).build()?;
/// let summary = Run::new(scenario).execute()?;
/// assert_eq!(summary.violations, Some(0));
/// # Ok::<(), waybench::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Run {
    scenario: Arc<Scenario>,
    options: Options,
    audit: AuditLevel,
    output: Option<Output>,
    trace: bool,
    resume: Option<PathBuf>,
    save: Option<PathBuf>,
    interrupt: Interrupt,
    pub(super) is_timed: bool,
    pub(crate) on_hang: Option<HangPolicy>,
}

impl Run {
    /// With the default options and the full audit, writing nothing.
    pub fn new(scenario: impl Into<Arc<Scenario>>) -> Self {
        let (options, audit, output, trace, resume, save, interrupt, on_hang) = Default::default();
        let (scenario, is_timed) = (scenario.into(), true);
        Self { scenario, options, audit, output, trace, resume, save, interrupt, is_timed, on_hang }
    }

    /// Sets the engine, threads and plug-ins.
    pub fn options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// Sets how much is checked.
    pub fn audit(self, audit: AuditLevel) -> Self {
        Self { audit, ..self }
    }

    /// Writes the CSV files.
    pub fn output(self, output: Output) -> Self {
        Self { output: Some(output), ..self }
    }

    /// Sets whether the output includes every event, and each entity's final state.
    pub fn trace(self, trace: bool) -> Self {
        Self { trace, ..self }
    }

    /// Starts from a snapshot instead of tick 0.
    pub fn resume(self, snapshot: impl Into<PathBuf>) -> Self {
        Self { resume: Some(snapshot.into()), ..self }
    }

    /// Writes a snapshot at the end.
    pub fn save(self, snapshot: impl Into<PathBuf>) -> Self {
        Self { save: Some(snapshot.into()), ..self }
    }

    /// Ends the run with the tick in which `flag` becomes true, as `waybench run` does on Ctrl-C.
    /// The files are still written, and marked [interrupted](Summary::interrupted). An interrupted
    /// run overwrites an existing snapshot only if it resumed from that snapshot.
    pub fn stop_on(self, flag: Arc<AtomicBool>) -> Self {
        Self { interrupt: Interrupt(flag), ..self }
    }

    /// Runs the scenario. A violation is not an error: see [`Summary::violations`]. A plug-in's panic is
    /// an [`Error::PlugIn`].
    pub fn execute(&self) -> Result<Summary, Error> {
        self.watch(|_, _| {})
    }

    /// Like [`execute`](Self::execute), calling `on_tick` after each tick, outside the timings.
    pub fn watch(
        &self,
        mut on_tick: impl FnMut(&Simulation, &TickStats) + Send,
    ) -> Result<Summary, Error> {
        self.observe(&mut |observed| {
            if let Observed::Tick(simulation, stats) = observed {
                on_tick(simulation, stats);
            }
        })
    }

    /// As [`watch`](Self::watch), with the violations too.
    pub(crate) fn observe(
        &self,
        observer: &mut (dyn FnMut(Observed<'_>) + Send),
    ) -> Result<Summary, Error> {
        let watchdog = &Watchdog::new(&self.options, self.on_hang.and_then(|it| it.timeout));
        let (running, until_done) = mpsc::channel();
        thread::scope(|scope| {
            if let Some(HangPolicy { exit, .. }) = self.on_hang {
                scope.spawn(move || {
                    let hang = watchdog.wait(&until_done).map_err(TickError::PlugIn);
                    hang.unwrap_or_else(|hang| exit(&watchdog.explain(hang)));
                });
            }
            let _running = running;
            self.simulate(watchdog, observer).map_err(|error| watchdog.explain(error))
        })
    }

    fn simulate(
        &self,
        watchdog: &Arc<Watchdog>,
        observer: &mut (dyn FnMut(Observed<'_>) + Send),
    ) -> Result<Summary, TickError> {
        let mut run = self.start(watchdog)?;
        let create_files = |output| RunFiles::create(output, run.simulation(), self.trace);
        let mut files = self.output.as_ref().map(create_files).transpose()?;
        let snapshot = self.save.as_deref().map(create_snapshot_file).transpose()?;

        let mut tally = RunTotals { first_tick: run.simulation().tick(), ..RunTotals::default() };
        let ended = run.simulation().workers().clone().install(|| {
            loop {
                let has_ended = run.simulation().is_over() || self.interrupt.is_raised();
                if has_ended || run.is_audit_due() {
                    while let Some(tick) = run.judge_next()? {
                        let AuditedTick { stats, violations, first_violations: first } = &tick;
                        files
                            .iter_mut()
                            .try_for_each(|it| it.add_tick(stats, *violations, first))?;
                        observer(Observed::Violations(first));
                        tally.add(tick);
                    }
                }
                if has_ended {
                    return Ok::<(), TickError>(());
                }
                let Some(stats) = run.step() else { continue };
                files.iter_mut().try_for_each(|files| files.add_events(run.simulation()))?;
                observer(Observed::Tick(run.simulation(), &stats));
            }
        });
        ended.map_err(|error| match (watchdog.explain(error), tally.first_violations.first()) {
            (Error::PlugIn(fault), Some(first)) => {
                let (fault, quoted) = fault.split_at(fault.find(QUOTE).unwrap_or(fault.len()));
                Error::PlugIn(format!("{fault}; the first violation was in {first}{quoted}"))
            }
            (error, _) => error,
        })?;

        let concessions = run.audited().concessions();
        let (coverage, simulation) = (run.audited().coverage(), run.into_simulation());
        let mut summary = tally.finish(&simulation, self.audit, coverage);
        if let Some(given_up) = concessions.filter(|_| summary.agents > 0) {
            let ticks = given_up.passed_over;
            (summary.detour, summary.passed_over_ticks) = (given_up.detour(), Some(ticks));
            let warning = starvation_warning(&summary.claims, ticks);
            summary.warnings.extend(warning.filter(|_| given_up.is_unlimited));
        }
        summary.warnings.extend(self.options.claims.notice(&self.scenario));
        summary.folder = files.as_ref().map(|files| files.path().into());
        let (mut standings, mut owing) = (simulation.bare_standings(), 0);
        while standings.len() > 0 {
            let next: Vec<_> = standings.by_ref().take(STANDINGS_TOGETHER).collect();
            next.iter().for_each(|it| add_standing(&mut summary, &simulation, it, &mut owing));
            files = files.map(|files| files.with_standings(&simulation, &next)).transpose()?;
        }
        if owing > MAX_DESCRIBED {
            let more = owing - MAX_DESCRIBED;
            summary
                .warnings
                .push(format!("{more} more vehicles owe a checkpoint: see standings.csv"));
        }
        summary.peak_memory = peak_memory();
        let files = files.map(|files| files.close(&simulation, &summary)).transpose()?;
        let snapshot = match snapshot {
            Some(file) if summary.interrupted && self.is_other_snapshot(file.path()) => {
                let kept = file.path().display();
                summary.warnings.push(format!("{kept} is still the earlier snapshot"));
                None
            }
            file => file.map(|file| simulation.save_to(file)).transpose()?,
        };

        drop(standings);
        drop(simulation);
        // A violation says more, and fails the run too.
        if let (Err(fault), None | Some(0)) = (self.options.finish_programs(), summary.violations) {
            return Err(TickError::PlugIn(fault));
        }
        match files {
            Some((written, folder)) => folder.commit(snapshot.into_iter().chain(written))?,
            None => snapshot.map_or(Ok(()), AtomicFile::commit)?,
        }
        Ok(summary)
    }

    /// Whether `path` holds a snapshot other than the one that this run resumed from.
    fn is_other_snapshot(&self, path: &Path) -> bool {
        let resumed = self.resume.as_ref().and_then(|resumed| resumed.canonicalize().ok());
        path.canonicalize().is_ok_and(|earlier| Some(earlier) != resumed)
    }

    fn start(&self, watchdog: &Arc<Watchdog>) -> Result<TimedSimulation, TickError> {
        let (scenario, snapshot) = (Arc::clone(&self.scenario), self.resume.as_deref());
        let is_small = scenario.roster().len() <= MAX_ENTITIES_AUDITED_APART;
        let apart = self.is_timed && is_small && self.audit != AuditLevel::Off;
        let audited = if apart { AuditMode::Apart(None) } else { AuditMode::InLine };
        let run = TimedSimulation::start(
            scenario,
            &Options { reads_cpu_clock: self.is_timed, ..self.options.clone() },
            self.audit,
            snapshot,
            audited,
            watchdog,
        )?;
        let (tick, ticks) = (run.simulation().tick(), self.scenario.most_ticks());
        if let Some(snapshot) = snapshot.filter(|_| tick > ticks) {
            let cause = format!("the snapshot is at tick {tick}, and the run ends at tick {ticks}");
            let help = "raise --ticks, which counts from tick 0";
            return Err(InputError::about(snapshot, cause, help).into());
        }
        Ok(run)
    }
}

#[derive(Default)]
struct RunTotals {
    first_tick: u32,
    totals: TickStats,
    tick_times: Vec<u64>,
    slowest: TickStats,
    waiting: u64,
    violations: u64,
    first_violations: Vec<Violation>,
}

impl RunTotals {
    fn add(&mut self, AuditedTick { stats, violations, first_violations }: AuditedTick) {
        self.totals.add(&stats);
        self.tick_times.push(stats.total_ns);
        if stats.total_ns >= self.slowest.total_ns {
            self.slowest = stats;
        }
        self.waiting = stats.waiting;
        self.violations += violations.unwrap_or(0);
        self.first_violations.extend(first_violations);
        self.first_violations.truncate(MAX_DESCRIBED);
    }

    fn finish(mut self, simulation: &Simulation, audit: AuditLevel, coverage: Coverage) -> Summary {
        let (scenario, options) = (simulation.scenario(), simulation.options());
        self.tick_times.sort_unstable();
        Summary {
            scenario: scenario.name().into(),
            seed: scenario.seed(),
            tick_rate: scenario.tick_rate(),
            engine: options.engine,
            claims: options.claims.name().into(),
            detector: options.detection.name().into(),
            pathfinder: scenario.has_walls().then(|| options.pathfinding.name().into()),
            threads: simulation.workers().threads(),
            simd: simulation.workers().simd_name(),
            agents: simulation.count(EntityKind::Agent),
            vehicles: simulation.count(EntityKind::Vehicle),
            first_tick: self.first_tick,
            ticks: simulation.tick(),
            interrupted: !simulation.is_over(),
            totals: self.totals,
            tick_p50_ns: percentile(&self.tick_times, 50),
            tick_p99_ns: percentile(&self.tick_times, 99),
            tick_max_ns: percentile(&self.tick_times, 100),
            slowest_tick: self.slowest,
            peak_memory: None,
            waiting: self.waiting,
            detour: None,
            passed_over_ticks: None,
            finished: 0,
            podium: Vec::new(),
            audit,
            coverage,
            violations: (audit != AuditLevel::Off).then_some(self.violations),
            first_violations: self.first_violations,
            digest: simulation.digest(),
            warnings: simulation.warnings(),
            folder: None,
        }
    }
}

/// `owing` counts the vehicles that owe a checkpoint.
fn add_standing(
    summary: &mut Summary,
    simulation: &Simulation,
    standing: &Standing,
    owing: &mut usize,
) {
    let VehicleProgress { laps, total_time, best_lap, .. } = standing.progress;
    summary.finished += u64::from(total_time.is_some());
    if standing.rank <= 3 {
        let vehicle = simulation.name(standing.vehicle);
        summary.podium.push(Placing { vehicle, laps, total_time, best_lap });
    }
    if standing.missed || standing.approach.is_some() {
        *owing += 1;
        if *owing <= MAX_DESCRIBED {
            summary.warnings.push(owed_checkpoint_warning(simulation, standing));
        }
    }
}

fn owed_checkpoint_warning(simulation: &Simulation, standing: &Standing) -> String {
    let (scenario, vehicle) = (simulation.scenario(), simulation.name(standing.vehicle));
    let Some(approach) = standing.approach else {
        let quoted = |&owed| format!("`{}`", scenario.checkpoint_name(owed));
        let owes: Vec<_> = standing.owes.iter().map(quoted).collect();
        return format!(
            "`{vehicle}` missed {}, and still owes it: no wheel's path hit it; check its `normal` and \
             `radius`, or raise `tick_rate`",
            owes.join(" or ")
        );
    };
    let heading = match (approach.forward, approach.heading) {
        (Some(false), Some(heading)) => format!(", heading {heading:.0}°, against the gate"),
        (_, Some(heading)) => format!(", heading {heading:.0}°"),
        _ => String::new(),
    };
    let (checkpoint, distance) =
        (scenario.checkpoint_name(approach.checkpoint), Decimal(approach.distance, 3));
    format!(
        "`{vehicle}` still owes `{checkpoint}`: its closest approach was {distance}, at {:.3} s{heading}",
        approach.time
    )
}
