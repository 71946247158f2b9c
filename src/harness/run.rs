//! One run from start to end: simulate, audit, write.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::audited::{Audited, AuditedTick};
use super::interrupt::Interrupt;
use crate::audit::AuditLevel;
use crate::model::{Coverage, Error, InputError, TickStats, Violation, percentile};
use crate::race::VehicleProgress;
use crate::results::{Decimal, Output, Placing, RunFiles, Summary};
use crate::scenario::{EntityKind, Scenario};
use crate::sim::{Options, Simulation, Standing, create_snapshot_file};

/// The most violations that a summary describes, and the most vehicles that owe a checkpoint.
const MAX_DESCRIBED: usize = 5;

/// What `waybench run` does: a scenario simulated to its end, audited, and perhaps written to CSV.
///
/// ```
/// use waybench::{AuditLevel, Blueprint, Run};
///
/// let scenario = Blueprint::open("patrol")?.agent_count(200).ticks(60).build()?;
/// let summary = Run::new(scenario).audit(AuditLevel::Full).execute()?;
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
}

impl Run {
    /// With the default options and a sampled audit, writing nothing.
    pub fn new(scenario: impl Into<Arc<Scenario>>) -> Self {
        let (options, audit, output, trace, resume, save, interrupt) = Default::default();
        Self { scenario: scenario.into(), options, audit, output, trace, resume, save, interrupt }
    }

    /// Sets the engine, threads, strategy and detector.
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

    /// Runs the scenario. A violation is not an error: see [`Summary::violations`].
    pub fn execute(&self) -> Result<Summary, Error> {
        self.watch(|_, _| {})
    }

    /// Like [`execute`](Self::execute), calling `on_tick` after each tick, outside the timings.
    pub fn watch(
        &self,
        mut on_tick: impl FnMut(&Simulation, &TickStats) + Send,
    ) -> Result<Summary, Error> {
        self.observe(&mut |simulation, tick| on_tick(simulation, &tick.stats))
    }

    /// As [`watch`](Self::watch), with each tick's violations too.
    pub(crate) fn observe(
        &self,
        on_tick: &mut (dyn FnMut(&Simulation, &AuditedTick) + Send),
    ) -> Result<Summary, Error> {
        let mut run = self.start()?;
        let create_files = |output| RunFiles::create(output, &run.simulation, self.trace);
        let mut files = self.output.as_ref().map(create_files).transpose()?;
        let snapshot = self.save.as_deref().map(create_snapshot_file).transpose()?;

        let mut tally = RunTotals { first_tick: run.simulation.tick(), ..RunTotals::default() };
        run.simulation.workers().clone().install(|| {
            while !run.simulation.is_over() && !self.interrupt.is_raised() {
                let tick = run.step()?;
                let AuditedTick { stats, violations, described } = &tick;
                if let Some(files) = &mut files {
                    files.add_tick(&run.simulation, stats, *violations, described)?;
                }
                on_tick(&run.simulation, &tick);
                tally.add(tick);
            }
            Ok::<(), Error>(())
        })?;

        // Free the audit's memory before the standings are allocated.
        let (coverage, simulation) = (run.coverage(), run.into_simulation());
        let mut summary = tally.finish(&simulation, self.audit, coverage);
        summary.folder = files.as_ref().map(|files| files.path().into());
        files.map_or(Ok(()), |files| files.finish(&simulation, &summary))?;
        match snapshot {
            Some(file) if summary.interrupted && self.is_other_snapshot(file.path()) => {
                let kept = file.path().display();
                summary.warnings.push(format!("{kept} is still the earlier snapshot"));
            }
            Some(file) => simulation.save_to(file)?,
            None => {}
        }
        Ok(summary)
    }

    /// Whether `path` holds a snapshot other than the one that this run resumed from.
    fn is_other_snapshot(&self, path: &Path) -> bool {
        let resumed = self.resume.as_ref().and_then(|resumed| resumed.canonicalize().ok());
        path.canonicalize().is_ok_and(|earlier| Some(earlier) != resumed)
    }

    fn start(&self) -> Result<Audited, Error> {
        let (scenario, snapshot) = (Arc::clone(&self.scenario), self.resume.as_deref());
        let run = Audited::new(scenario, &self.options, self.audit, snapshot)?;
        let (tick, ticks) = (run.simulation.tick(), self.scenario.most_ticks());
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
    waiting: u64,
    violations: u64,
    first_violations: Vec<Violation>,
}

impl RunTotals {
    fn add(&mut self, AuditedTick { stats, violations, described }: AuditedTick) {
        self.totals.add(&stats);
        self.tick_times.push(stats.total_ns);
        self.waiting = stats.waiting;
        self.violations += violations.unwrap_or(0);
        self.first_violations.extend(described);
        self.first_violations.truncate(MAX_DESCRIBED);
    }

    fn finish(mut self, simulation: &Simulation, audit: AuditLevel, coverage: Coverage) -> Summary {
        let (scenario, options) = (simulation.scenario(), simulation.options());
        self.tick_times.sort_unstable();
        let mut summary = Summary {
            scenario: scenario.name().into(),
            seed: scenario.seed(),
            tick_rate: scenario.tick_rate(),
            engine: options.engine,
            claims: options.claims.name().into(),
            detector: options.detection.name().into(),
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
            waiting: self.waiting,
            finished: 0,
            podium: Vec::new(),
            audit,
            coverage,
            violations: (audit != AuditLevel::Off).then_some(self.violations),
            first_violations: self.first_violations,
            digest: simulation.digest(),
            warnings: simulation.warnings(),
            folder: None,
        };
        add_standings(&mut summary, simulation);
        summary
    }
}

fn add_standings(summary: &mut Summary, simulation: &Simulation) {
    let mut owing = 0;
    for standing in simulation.standings() {
        let VehicleProgress { laps, total_time, best_lap, .. } = standing.progress;
        summary.finished += u64::from(total_time.is_some());
        if standing.rank <= 3 {
            let vehicle = simulation.name(standing.vehicle);
            summary.podium.push(Placing { vehicle, laps, total_time, best_lap });
        }
        if standing.missed || standing.approach.is_some() {
            owing += 1;
            if owing <= MAX_DESCRIBED {
                summary.warnings.push(owed_checkpoint_warning(simulation, &standing));
            }
        }
    }
    if owing > MAX_DESCRIBED {
        let more = owing - MAX_DESCRIBED;
        summary.warnings.push(format!("{more} more vehicles owe a checkpoint: see standings.csv"));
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
