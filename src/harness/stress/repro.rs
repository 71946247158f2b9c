//! From a failed case to a small scenario that fails the same way.

use std::sync::Arc;
use std::time::{Duration, Instant};

use toml::Value;

use super::shrink::shrink;
use super::trial::{Evidence, FailedCase, PlugIn, Process, Trial};
use super::workload::Case;
use super::{expand, program};
use crate::audit::AuditLevel;
use crate::harness::interrupt::Interrupt;
use crate::model::PlugInFault;
use crate::results::{Failure, PlugInKind, Repro};
use crate::scenario::{Blueprint, EntityKind, Scenario};

/// After this long, each stage of shrinking stops at the smallest case so far.
const SHRINK_TIME: Duration = Duration::from_secs(5);
const REPLAY_TIME: Duration = Duration::from_secs(3);
const MAX_REPLAYS: u32 = 20;
/// A smaller case of a thread race must fail this many times, in about as many tries as the original
/// needed. If once were enough, the search would drift to cases that hardly ever fail.
const RACE_HITS: usize = 4;
const MAX_RACE_TRIES: usize = 64;
/// If a failure needs more agents or routes than this, they stay a group with a `count`.
const MAX_LISTED: usize = 32;
/// No scenario has this key. It lets the shrinker treat a case's resume like the rest.
const RESUME_AT: &str = "resume_at";

type Rewrite = fn(&mut Value, &Scenario);

/// How smaller cases are tried. The replays that follow are always as `run` would do them.
#[derive(Clone, Copy)]
pub(super) struct Tries {
    /// For each stage.
    pub time: Duration,
    pub process: Process,
    /// A program's call is taken for hung after this long, and three times its slowest one.
    pub least_timeout: Duration,
}

impl Tries {
    pub const PLAIN: Self =
        Self { time: SHRINK_TIME, process: Process::Exits, least_timeout: Duration::MAX };
}

/// The evidence is that of the latest replay that failed, or else that of `failed` itself.
pub(crate) fn reproduce(
    trial: &Trial,
    cases: &[Case],
    failed: FailedCase,
) -> (Repro, Option<Evidence>) {
    match trial.plug_in.program() {
        Some(_) => program::reproduce(trial, cases, failed),
        None => reproduce_with(trial, cases, failed, Tries::PLAIN),
    }
}

pub(super) fn reproduce_with(
    trial: &Trial,
    cases: &[Case],
    failed: FailedCase,
    tries: Tries,
) -> (Repro, Option<Evidence>) {
    let FailedCase { index, failure, evidence } = failed;
    let Case { blueprint, scenario, resume_at, .. } = &cases[index];
    let mut toml = blueprint.clone().ticks(u64::from(failure.tick()) + 1).to_table();
    toml.extend(resume_at.map(|tick| (RESUME_AT.into(), tick.into())));
    let mut toml = Value::Table(toml);
    let mut reproducer = Reproducer {
        // A try that an interrupt cut short would count as a pass.
        trial: Trial { audit: AuditLevel::Full, interrupt: Interrupt::default(), ..trial.clone() },
        interrupt: &trial.interrupt,
        tries,
        quota: (1, 1),
        was_cut_short: false,
        failure,
        evidence,
    };
    let (mut hits, mut replays) = (0, 0);
    // Each further hang would cost a timeout and a thread.
    if !reproducer.failure.is_hang() {
        reproducer.trial.threads = 1;
        if reproducer.fails(&toml, 1, 1).is_none() {
            reproducer.trial.threads = trial.threads;
            reproducer.measure_race(&toml);
        }
        if !tries.time.is_zero() {
            toml = reproducer.minimise(toml, scenario);
        }
        (reproducer.tries, reproducer.trial.timeout) = (Tries::PLAIN, trial.timeout);
        trial.plug_in.program().map(|program| program.finish());
        let started = Instant::now();
        while replays == 0 || replays < MAX_REPLAYS && reproducer.has_time(REPLAY_TIME, started) {
            hits += u32::from(reproducer.fails(&toml, 1, 1).is_some());
            replays += 1;
        }
    }
    let Case { blueprint, scenario, resume_at, .. } = case_of(&toml).expect("it has been run");
    let plug_in = trial.plug_in.name();
    let count = |kind| scenario.count(kind) as u64;
    let repro = Repro {
        size: match plug_in.kind {
            PlugInKind::Claims => [
                (count(EntityKind::Agent), "agent"),
                (scenario.maps.iter().map(|map| map.routes.len() as u64).sum(), "route"),
            ],
            PlugInKind::Detector => [
                (count(EntityKind::Vehicle), "vehicle"),
                (scenario.checkpoints.len() as u64, "checkpoint"),
            ],
            PlugInKind::Pathfinder => {
                let grids = scenario.maps.iter().flat_map(|map| &map.grid);
                let cells = grids.map(|grid| grid.walls.open_cells().len() as u64).sum();
                [(count(EntityKind::Agent), "agent"), (cells, "cell")]
            }
        },
        plug_in,
        program: trial.plug_in.program().map(|program| program.command().into()),
        timeout: trial.timeout,
        threads: reproducer.trial.threads,
        ticks: scenario.ticks.unwrap_or_default(),
        resume_at: resume_at.filter(|&tick| Some(tick) < scenario.ticks),
        failure: reproducer.failure,
        was_cut_short: reproducer.was_cut_short,
        hits,
        replays,
        scenario: blueprint.to_toml(),
    };
    (repro, reproducer.evidence)
}

fn case_of(toml: &Value) -> Option<Case> {
    let mut toml = toml.clone();
    expand::prune(&mut toml);
    let keys = toml.as_table_mut()?;
    let resume_at = keys.remove(RESUME_AT).and_then(|tick| tick.try_into().ok());
    // A run of no ticks cannot be saved from the command line.
    Case::new(Blueprint::from_toml(&keys.to_string()).ok()?, resume_at.filter(|&tick| tick > 0))
        .ok()
}

/// Runs cases again, and keeps the most recent failure of the original kind.
struct Reproducer<'a> {
    trial: Trial,
    interrupt: &'a Interrupt,
    tries: Tries,
    /// A smaller case is kept if it fails the first number of times in the second number of tries.
    quota: (usize, usize),
    was_cut_short: bool,
    failure: Failure,
    evidence: Option<Evidence>,
}

impl Reproducer<'_> {
    /// Shrinks the groups' counts first. Then it writes out their members, to pick among those.
    fn minimise(&mut self, toml: Value, scenario: &Scenario) -> Value {
        // Most wrong paths need nothing but the walls and the question.
        let searches =
            self.evidence.as_ref().filter(|_| matches!(self.trial.plug_in, PlugIn::Pathfinder(_)));
        let searches = searches.and_then(|evidence| expand::searches(&evidence.simulation));
        if let Some(searches) = searches.filter(|it| self.fails_reliably(it).is_some()) {
            return self.shrink(searches);
        }
        // Walls are to shrink too, so their world cannot keep its centre.
        let framed = (!scenario.has_walls())
            .then(|| self.rewrite_and_shrink(&toml, scenario, expand::add_frame));
        let mut toml = framed.flatten().unwrap_or_else(|| self.shrink(toml));
        let expansions: [(_, Rewrite); 2] =
            [("agents", expand::agents), ("routes", expand::routes)];
        for (kind, expansion) in expansions.repeat(2) {
            let is_group = |it: &Value| it.get("count").and_then(Value::as_integer) > Some(0);
            if expand::list(&mut toml, kind).iter().any(is_group)
                && let Some(case) = case_of(&toml)
                && let Some(mut listed) = self.rewrite_and_shrink(&toml, &case.scenario, expansion)
                && expand::list(&mut listed, kind).len() <= MAX_LISTED
            {
                toml = listed;
            }
        }
        toml
    }

    fn rewrite_and_shrink(
        &mut self,
        toml: &Value,
        scenario: &Scenario,
        rewrite: Rewrite,
    ) -> Option<Value> {
        let mut toml = toml.clone();
        rewrite(&mut toml, scenario);
        self.fails_reliably(&toml).map(|_| self.shrink(toml))
    }

    fn shrink(&mut self, toml: Value) -> Value {
        let (started, time, interrupt) = (Instant::now(), self.tries.time, self.interrupt);
        let keep_going = || started.elapsed() < time && !interrupt.is_raised();
        let shrunk = shrink(toml, &mut |toml| self.fails_reliably(toml), &keep_going);
        self.was_cut_short = !keep_going();
        shrunk
    }

    fn has_time(&self, time: Duration, since: Instant) -> bool {
        since.elapsed() < time && !self.interrupt.is_raised()
    }

    fn measure_race(&mut self, toml: &Value) {
        let (started, mut hits, mut tries) = (Instant::now(), 0, 0);
        while hits < RACE_HITS && tries < MAX_RACE_TRIES && self.has_time(REPLAY_TIME, started) {
            hits += usize::from(self.fails(toml, 1, 1).is_some());
            tries += 1;
        }
        self.quota = (RACE_HITS, tries.max(2 * RACE_HITS));
    }

    fn fails_reliably(&mut self, toml: &Value) -> Option<u32> {
        let (needed, tries) = self.quota;
        self.fails(toml, needed, tries)
    }

    /// The latest tick in which the scenario failed, if it did so `needed` times in `tries`.
    fn fails(&mut self, toml: &Value, needed: usize, tries: usize) -> Option<u32> {
        let cases: Arc<[Case]> = Arc::new([case_of(toml)?]);
        if let Some(&PlugInFault::Killed { slowest_call, .. }) = self.failure.fault()
            && self.tries.least_timeout < Duration::MAX
        {
            self.trial.timeout = Some(self.tries.least_timeout + 3 * slowest_call);
        }
        let hits =
            (0..tries).filter_map(|_| self.trial.run_with(&cases, self.tries.process).ok()?.failed);
        let hits: Vec<_> =
            hits.filter(|it| it.failure.name() == self.failure.name()).take(needed).collect();
        let enough = hits.len() == needed;
        let latest = hits.into_iter().max_by_key(|it| it.failure.tick()).filter(|_| enough)?;
        (self.failure, self.evidence) = (latest.failure, latest.evidence);
        Some(self.failure.tick())
    }
}
