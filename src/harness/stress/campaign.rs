//! Many runs in a fixed order: by seed, then pattern, thread count and strategy.
//!
//! Strategies are the innermost loop, so that machine noise affects all of them alike.

use std::time::{Duration, Instant};

use indexmap::IndexSet;

use super::pattern::Pattern;
use super::repro::reproduce;
use super::trial::{Trial, TrialResult};
use super::workload::WorkloadOptions;
use crate::audit::AuditLevel;
use crate::harness::grid::{axis_indices, axis_text};
use crate::harness::interrupt::Interrupt;
use crate::model::Error;
use crate::plugin::Claims;
use crate::results::{Manifest, Output, Shard, StressFiles, StressRun, StressSummary};
use crate::scenario::EntityKind;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Length {
    Seeds(u64),
    /// No run is begun after this long.
    Time(Duration),
}

#[derive(Clone, Debug)]
pub(crate) struct Campaign {
    pub claims: Vec<Claims>,
    pub patterns: Vec<Pattern>,
    pub threads: Vec<usize>,
    pub first_seed: u64,
    pub length: Length,
    pub workloads: WorkloadOptions,
    pub audit: AuditLevel,
    /// The time budget for one tick.
    pub budget: Duration,
    /// The time limit for one call of a strategy.
    pub timeout: Duration,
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
    claims: &'a Claims,
}

impl Campaign {
    /// How many runs this shard has. `None` if the campaign is limited by time.
    pub fn runs(&self) -> Option<u64> {
        let Shard { index, count } = self.shard;
        Some(self.all_runs()?.saturating_sub((index - 1).into()).div_ceil(count.into()))
    }

    fn all_runs(&self) -> Option<u64> {
        let Length::Seeds(seeds) = self.length else { return None };
        let each = self.patterns.len() * self.threads.len() * self.claims.len();
        Some(seeds.saturating_mul(each as u64))
    }

    /// A strategy that fails runs no more, and the first failure gets a reproducer. A run that is
    /// interrupted gets no row.
    pub fn execute(&self, mut on_run: impl FnMut()) -> Result<StressSummary, Error> {
        let started = Instant::now();
        let mut summary = StressSummary { budget: self.budget, ..StressSummary::default() };
        let mut remaining: Vec<&str> = self.claims.iter().map(Claims::name).collect();
        // Build a workload before opening the folder, so that bad input destroys no earlier result.
        let mut built = (self.patterns[0], self.first_seed);
        let mut workload = self.workloads.workload(built.0, built.1)?;
        let mut files = StressFiles::create(&self.output, &self.program, self.manifest())?;

        for job in self.jobs() {
            let late = matches!(self.length, Length::Time(time) if started.elapsed() >= time);
            // Finish a pattern and seed once begun, or strategies would be ranked on unequal work.
            let case = (job.pattern.name(), job.seed);
            let begun = summary.runs.last().is_some_and(|run| (run.pattern, run.seed) == case);
            if late && !begun || remaining.is_empty() {
                break;
            } else if !remaining.contains(&job.claims.name()) {
                continue;
            } else if built != (job.pattern, job.seed) {
                built = (job.pattern, job.seed);
                workload = self.workloads.workload(job.pattern, job.seed)?;
            }
            let trial = self.trial(job);
            let TrialResult { measures, failure, evidence } = trial.run(&workload.scenario)?;
            if failure.is_none() && self.interrupt.is_raised() {
                break;
            }
            let run = StressRun {
                claims: job.claims.name().into(),
                pattern: job.pattern.name(),
                threads: job.threads,
                seed: job.seed,
                agents: workload.scenario.count(EntityKind::Agent) as u64,
                routes: workload.scenario.maps[0].routes.len() as u64,
                audit: self.audit,
                measures,
                failure,
            };
            files.add(&run)?;
            if let (Some(failure), None) = (&run.failure, &summary.repro) {
                let (repro, evidence) = reproduce(&trial, &workload, failure, evidence);
                let events = evidence.as_ref().map(|found| (&found.simulation, &found.events[..]));
                files.add_repro(&repro, events)?;
                summary.repro = Some(repro);
            }
            match &run.failure {
                // The hung thread may still be spinning, and would spoil every later timing.
                Some(failure) if failure.is_hang() => remaining.clear(),
                Some(_) => remaining.retain(|&name| name != run.claims),
                None => {}
            }
            on_run();
            summary.runs.push(run);
        }

        // Every strategy that this shard would ever run is among its first `claims.len()` jobs.
        let due = self.jobs().take(self.claims.len()).map(|job| job.claims.name());
        let untried = due.filter(|name| summary.runs.iter().all(|run| run.claims != *name));
        summary.untried = untried.collect::<IndexSet<_>>().into_iter().map(String::from).collect();
        summary.interrupted = self.interrupt.is_raised();
        summary.elapsed = started.elapsed();
        files.finish(&mut summary)?;
        Ok(summary)
    }

    /// This shard's jobs.
    fn jobs(&self) -> impl Iterator<Item = Job<'_>> {
        let axes = [self.claims.len(), self.threads.len(), self.patterns.len()].map(|n| n as u64);
        self.shard.jobs(self.all_runs().unwrap_or(u64::MAX)).map(move |job| {
            let ([claims, threads, pattern], seed) = axis_indices(job, axes);
            Job {
                seed: self.first_seed.wrapping_add(seed),
                pattern: self.patterns[pattern],
                threads: self.threads[threads],
                claims: &self.claims[claims],
            }
        })
    }

    fn trial(&self, Job { threads, claims, .. }: Job<'_>) -> Trial {
        let Self { audit, budget, timeout, .. } = *self;
        let (claims, interrupt) = (claims.clone(), self.interrupt.clone());
        Trial { claims, threads, audit, budget, timeout, interrupt }
    }

    fn manifest(&self) -> Manifest {
        let WorkloadOptions { map, agents, routes, ticks, hold, rest, spawn } = &self.workloads;
        let length = match self.length {
            Length::Seeds(seeds) => ("seeds", Some(seeds.to_string())),
            Length::Time(time) => ("seconds", Some(time.as_secs_f64().to_string())),
        };
        let optional = [
            length,
            ("input", map.as_ref().map(|map| format!("{:016x}", map.fingerprint))),
            ("agents", agents.map(|agents| agents.to_string())),
            ("routes", routes.map(|routes| routes.to_string())),
            ("ticks", ticks.map(|ticks| ticks.to_string())),
            ("hold", hold.map(|hold| format!("{hold:?}"))),
            ("rest", rest.map(|rest| format!("{rest:?}"))),
            ("spawn", spawn.map(|spawn| spawn.to_string())),
        ];
        let manifest = Manifest::new("stress", self.shard)
            .with("claims", axis_text(self.claims.iter().map(Claims::name)))
            .with("pattern", axis_text(self.patterns.iter().map(|pattern| pattern.name())))
            .with("threads", axis_text(&self.threads))
            .with("seed", self.first_seed)
            .with("audit", self.audit.name())
            .with("budget-ms", self.budget.as_secs_f64() * 1000.0);
        let given = optional.into_iter().filter_map(|(name, value)| Some((name, value?)));
        given.fold(manifest, |manifest, (name, value)| manifest.with(name, value))
    }
}
