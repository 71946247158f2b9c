//! The files of a stress campaign. Each row is on the disk as soon as its run ends, so that even a
//! strategy that aborts the process loses none.

use std::fmt::Display;
use std::fs::File;
use std::path::PathBuf;

use super::campaign::{StressRun, StressSummary};
use super::csv_file::{Decimal, FORMAT, Maybe, Text, append_row, one_line};
use super::folder::{Folder, Output};
use super::machine::machine;
use super::report_file::discard_report;
use super::run_files::{event_columns, write_events};
use super::shard::{Manifest, Reproducer};
use super::stress::{Failure, PlugInKind, Repro};
use crate::audit::AuditLevel;
use crate::formats::AtomicFile;
use crate::model::{Error, Event, starvation_warning};
use crate::sim::Simulation;

const ROWS: &str = "stress.csv";
const REPRO: &str = "repro.toml";
const EVENTS: &str = "repro-events.csv";
const HEADER: &str = "claims,pattern,threads,seed,agents,routes,grants,conflicts,grants_per_s,\
    tick_p99_ns,tick_max_ns,ticks_over_budget,wait_p99_ticks,wait_max_ticks,fairness,mean_distance,\
    violations,outcome,rule,ticks,audit,grants_checked,version,machine,format,\
    detector,vehicles,credits,detour,passed_over_ticks,pathfinder,searches,detail,stderr,advice,\
    warning,has_rules,reached";

pub(crate) struct StressFiles {
    rows: File,
    manifest: Manifest,
    machine: String,
    program: String,
    replay: Option<String>,
    events: Option<PathBuf>,
    folder: Folder,
}

impl StressFiles {
    /// `program` begins the command that replays a reproducer.
    pub fn create(output: &Output, program: &str, manifest: Manifest) -> Result<Self, Error> {
        let mut folder = Folder::open(output, "stress", &[ROWS, Manifest::FILE, REPRO, EVENTS])?;
        let path = folder.path().join(ROWS);
        let mut rows = if folder.has_results() {
            folder.begin_replacing(ROWS)?
        } else {
            discard_report(folder.path())?;
            File::create(&path).map_err(Error::writing(&path))?
        };
        folder.add(manifest.file(folder.path())?)?;
        append_row(&mut rows, &path, HEADER.split(','))?;
        let (machine, program) = (machine(), program.into());
        Ok(Self { rows, manifest, machine, program, replay: None, events: None, folder })
    }

    pub fn add(&mut self, run: &StressRun) -> Result<(), Error> {
        let (measures, failure) = (run.measures, run.failure.as_ref());
        let violations = match run.failure {
            Some(Failure::Violation { count, .. }) => Some(count),
            Some(_) => Some(1),
            None => (run.audit != AuditLevel::Off).then_some(0),
        };
        let cells: &[&dyn Display] = &[
            &Text(run.plug_in.name_if(PlugInKind::Claims)),
            &run.pattern,
            &run.threads,
            &run.seed,
            &run.agents,
            &run.routes,
            &Maybe(measures.map(|it| it.grants)),
            &Maybe(measures.map(|it| it.conflicts)),
            &Maybe(measures.map(|it| Decimal(it.grants_per_s, 0))),
            &Maybe(measures.map(|it| it.tick_p99_ns)),
            &Maybe(measures.map(|it| it.tick_max_ns)),
            &Maybe(measures.map(|it| it.ticks_over_budget)),
            &Maybe(measures.map(|it| it.wait_p99_ticks)),
            &Maybe(measures.map(|it| it.wait_max_ticks)),
            &Maybe(measures.and_then(|it| Some(Decimal(it.fairness?, 6)))),
            &Maybe(measures.and_then(|it| Some(Decimal(it.mean_distance?, 6)))),
            &Maybe(violations),
            &run.outcome(),
            &Maybe(failure.map(Failure::name)),
            &Maybe(measures.map(|it| it.ticks)),
            &run.audit.name(),
            &Maybe(measures.map(|it| it.grants_checked)),
            &env!("CARGO_PKG_VERSION"),
            &Text(&self.machine),
            &FORMAT,
            &Text(run.plug_in.name_if(PlugInKind::Detector)),
            &run.vehicles,
            &Maybe(measures.map(|it| it.credits)),
            &Maybe(measures.and_then(|it| Some(Decimal(it.detour?, 6)))),
            &Maybe(measures.and_then(|it| it.passed_over_ticks)),
            &Text(run.plug_in.name_if(PlugInKind::Pathfinder)),
            &Maybe(measures.map(|it| it.searches)),
            &Maybe(failure.map(|it| one_line(it.to_string().lines()))),
            &Maybe(failure.map(|it| one_line(it.stderr()))),
            &Maybe(failure.and_then(Failure::advice).map(Text)),
            &Maybe(starvation_warning(&run.plug_in.name, run.unlimited_wait()).map(Text)),
            &run.has_rules,
            &one_line(run.reached.names(run.plug_in.kind)),
        ];
        append_row(&mut self.rows, &self.folder.path().join(ROWS), cells)
    }

    pub fn add_repro(
        &mut self,
        repro: &Repro,
        events: Option<(&Simulation, &[Event])>,
    ) -> Result<(), Error> {
        let path = self.folder.path().join(REPRO);
        let replay = |file: &str| repro.command(&self.program, file);
        let [failure, command] = [repro.failure.to_string(), replay(REPRO)]
            .map(|comment| comment.replace(char::is_control, " "));
        let text = format!("# {failure}\n# {command}\n\n{}", repro.scenario);
        self.folder.add(AtomicFile::with_text(&path, &text)?)?;
        let command = replay(&path.to_string_lossy());
        self.events = events.map(|_| self.folder.path().join(EVENTS));
        let reproducer =
            Reproducer::of(repro, self.manifest.shard, &command, self.events.as_deref());
        self.manifest.reproducers.push(reproducer);
        self.replay = Some(command);

        let Some((simulation, events)) = events else { return Ok(()) };
        let mut file = self.folder.csv(EVENTS, event_columns(simulation.scenario()))?;
        write_events(&mut file, simulation, events)?;
        self.folder.add(file.close()?)
    }

    /// Marks the shard as finished, and puts the files' paths in `summary`.
    pub fn finish(mut self, summary: &mut StressSummary) -> Result<(), Error> {
        // On Windows a lock would keep the manifest from reading the file.
        drop(self.rows);
        self.folder.end()?;
        summary.folder = Some(self.folder.path().into());
        (summary.replay, summary.events) = (self.replay, self.events);
        match summary.interrupted {
            // The manifest stays marked as unfinished, and may have gained a reproducer.
            true => self.manifest.file(self.folder.path())?.commit(),
            false => self.manifest.finish(self.folder.path(), summary.verdict()),
        }
    }
}
