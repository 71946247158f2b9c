//! Many runs in a fixed order: by seed, then pattern, thread count and plug-in.
//!
//! Plug-ins are the innermost loop, so that machine noise affects all of them alike.

use std::sync::Arc;
use std::time::{Duration, Instant};

use indexmap::IndexSet;

use super::pattern::Pattern;
use super::repro::reproduce;
use super::trial::{PlugIn, Trial, TrialResult};
use super::workload::{Case, WorkloadOptions};
use crate::audit::AuditLevel;
use crate::harness::grid::{axis_indices, axis_text};
use crate::harness::interrupt::Interrupt;
use crate::model::{Error, Features};
use crate::results::{
    Manifest, Output, PlugInKind, PlugInName, Shard, StressFiles, StressRun, StressSummary,
};
use crate::scenario::{EntityKind, Scenario};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Length {
    Seeds(u64),
    /// No run is begun after this long.
    Time(Duration),
}

#[derive(Clone, Debug)]
pub(crate) struct Campaign {
    /// Each runs on the patterns of its kind.
    pub plug_ins: Vec<PlugIn>,
    pub patterns: Vec<Pattern>,
    pub threads: Vec<usize>,
    pub first_seed: u64,
    pub length: Length,
    pub workloads: WorkloadOptions,
    pub audit: AuditLevel,
    /// The time budget for one tick.
    pub budget: Duration,
    /// The time limit for one call of a plug-in.
    pub timeout: Option<Duration>,
    pub shard: Shard,
    pub output: Output,
    /// The program name for the command that replays a reproducer.
    pub program: String,
    pub interrupt: Interrupt,
}

#[derive(Clone, Copy)]
struct Job<'a> {
    seed: u64,
    pattern: Pattern,
    threads: usize,
    plug_in: &'a PlugIn,
}

impl Campaign {
    /// How many runs this shard has. `None` if the campaign is limited by time.
    pub fn runs(&self) -> Option<u64> {
        let (patterns, all) = (self.jobs_of_first_seed(), self.all_workloads()?);
        let (period, Shard { index, count }) = (patterns.len() as u64, self.shard);
        let taken = all.saturating_sub((index - 1).into()).div_ceil(count.into());
        // The shard's patterns repeat after `period` workloads.
        let runs = self.shard.workloads(all).zip(0..period).map(|(workload, place)| {
            let jobs = patterns[(workload % period) as usize].len() as u64;
            jobs.saturating_mul((taken - place).div_ceil(period))
        });
        Some(runs.fold(0, u64::saturating_add))
    }

    /// A workload is a pattern at one seed.
    fn all_workloads(&self) -> Option<u64> {
        let Length::Seeds(seeds) = self.length else { return None };
        Some(seeds.saturating_mul(self.jobs_of_first_seed().len() as u64))
    }

    /// A plug-in that fails runs no more, and the first failure gets a reproducer. A run that is
    /// interrupted gets no row.
    pub fn execute(&self, mut on_run: impl FnMut()) -> Result<StressSummary, Error> {
        let started = Instant::now();
        let mut summary = StressSummary { budget: self.budget, ..StressSummary::default() };
        let mut remaining: Vec<PlugInName> = self.plug_ins.iter().map(PlugIn::name).collect();
        // Build some cases before opening the folder, so that bad input destroys no earlier result.
        let mut built = (self.patterns[0], self.first_seed, Features::NONE);
        let mut cases: Arc<[Case]> = self.workloads.cases(built.0, built.1, built.2)?.into();
        let mut files = StressFiles::create(&self.output, &self.program, self.manifest())?;

        for job in self.jobs().flatten() {
            let late = matches!(self.length, Length::Time(time) if started.elapsed() >= time);
            // Finish a pattern and seed once begun, or strategies would be ranked on unequal work.
            let next = (job.pattern.name(), job.seed);
            let begun = summary.runs.last().is_some_and(|run| (run.pattern, run.seed) == next);
            if late && !begun || remaining.is_empty() {
                break;
            } else if !remaining.contains(&job.plug_in.name()) {
                continue;
            }
            let wanted = (job.pattern, job.seed, job.plug_in.features_on(job.pattern));
            if std::mem::replace(&mut built, wanted) != wanted {
                cases = self.workloads.cases(built.0, built.1, built.2)?.into();
            }
            let trial = self.trial(job);
            let TrialResult { measures, reached, failed } = trial.run(&cases)?;
            if failed.is_none() && self.interrupt.is_raised() {
                break;
            }
            let most = |count: fn(&Scenario) -> usize| {
                cases.iter().map(|case| count(&case.scenario) as u64).max().unwrap_or(0)
            };
            let run = StressRun {
                plug_in: job.plug_in.name(),
                pattern: job.pattern.name(),
                has_rules: job.pattern.features() != Features::NONE,
                threads: job.threads,
                seed: job.seed,
                agents: most(|scenario| scenario.count(EntityKind::Agent)),
                routes: most(|scenario| scenario.maps[0].routes.len()),
                vehicles: most(|scenario| scenario.count(EntityKind::Vehicle)),
                audit: self.audit,
                measures,
                reached,
                failure: failed.as_ref().map(|failed| failed.failure.clone()),
            };
            files.add(&run)?;
            if let (Some(failed), None) = (failed, &summary.repro) {
                let (repro, evidence) = reproduce(&trial, &cases, failed);
                let events = evidence.as_ref().map(|found| (&found.simulation, &found.events[..]));
                files.add_repro(&repro, events)?;
                summary.repro = Some(repro);
            }
            match &run.failure {
                // The hung thread may still be spinning, and would spoil every later timing.
                Some(failure) if failure.is_hang() => remaining.clear(),
                Some(_) => remaining.retain(|name| *name != run.plug_in),
                None => {}
            }
            on_run();
            summary.runs.push(run);
        }

        // After this many workloads, the shard's patterns repeat.
        let due = self.jobs().take(self.patterns.len()).flatten().map(|job| job.plug_in.name());
        let untried = due.filter(|name| summary.runs.iter().all(|run| run.plug_in != *name));
        summary.untried = untried.map(|it| it.name).collect::<IndexSet<_>>().into_iter().collect();
        summary.interrupted = self.interrupt.is_raised();
        summary.elapsed = started.elapsed();
        files.finish(&mut summary)?;
        Ok(summary)
    }

    /// This shard's jobs, workload by workload.
    fn jobs(&self) -> impl Iterator<Item = Vec<Job<'_>>> {
        let patterns = self.jobs_of_first_seed();
        self.shard.workloads(self.all_workloads().unwrap_or(u64::MAX)).map(move |workload| {
            let ([pattern], seeds) = axis_indices(workload, [patterns.len() as u64]);
            let jobs = patterns[pattern].iter();
            jobs.map(|&job| Job { seed: job.seed.wrapping_add(seeds), ..job }).collect()
        })
    }

    /// The jobs on each pattern that has any.
    fn jobs_of_first_seed(&self) -> Vec<Vec<Job<'_>>> {
        let jobs_on = |&pattern: &Pattern| {
            let mut jobs = Vec::new();
            for &threads in &self.threads {
                let suited = self.plug_ins.iter().filter(|it| it.runs_on(pattern));
                let seed = self.first_seed;
                jobs.extend(suited.map(|plug_in| Job { seed, pattern, threads, plug_in }));
            }
            (!jobs.is_empty()).then_some(jobs)
        };
        self.patterns.iter().filter_map(jobs_on).collect()
    }

    fn trial(&self, Job { threads, plug_in, .. }: Job<'_>) -> Trial {
        let Self { audit, budget, timeout, .. } = *self;
        let (plug_in, interrupt) = (plug_in.clone(), self.interrupt.clone());
        Trial { plug_in, threads, audit, budget, timeout, interrupt }
    }

    fn manifest(&self) -> Manifest {
        let WorkloadOptions { map, agents, routes, ticks, hold, rest, spawn, .. } = &self.workloads;
        let names = |kind| {
            let names = self.plug_ins.iter().map(PlugIn::name).filter(|it| it.kind == kind);
            names.clone().next().map(|_| axis_text(names.map(|it| it.name)))
        };
        let length = match self.length {
            Length::Seeds(seeds) => ("seeds", Some(seeds.to_string())),
            Length::Time(time) => ("seconds", Some(time.as_secs_f64().to_string())),
        };
        let optional = [
            ("detector", names(PlugInKind::Detector)),
            ("pathfinder", names(PlugInKind::Pathfinder)),
            length,
            ("input", map.as_ref().map(|map| format!("{:016x}", map.fingerprint.whole))),
            ("agents", agents.map(|agents| agents.to_string())),
            ("routes", routes.map(|routes| routes.to_string())),
            ("ticks", ticks.map(|ticks| ticks.to_string())),
            ("hold", hold.map(|hold| format!("{hold:?}"))),
            ("rest", rest.map(|rest| format!("{rest:?}"))),
            ("spawn", spawn.map(|spawn| spawn.to_string())),
        ];
        let manifest = Manifest::new("stress", self.shard)
            .with("claims", names(PlugInKind::Claims).unwrap_or_default())
            .with("pattern", axis_text(self.patterns.iter().map(|pattern| pattern.name())))
            .with("threads", axis_text(&self.threads))
            .with("seed", self.first_seed)
            .with("audit", self.audit.name())
            .with("budget-ms", self.budget.as_secs_f64() * 1000.0);
        let given = optional.into_iter().filter_map(|(name, value)| Some((name, value?)));
        given.fold(manifest, |manifest, (name, value)| manifest.with(name, value))
    }
}
