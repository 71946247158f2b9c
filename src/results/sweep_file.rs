//! `sweep.csv`, which grows a row at a time so that a sweep can be killed and resumed.
//!
//! The file itself records progress: a job is done when its row is complete. A kill can leave only
//! the last row partial; on resuming, that row is removed and its job is run again.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::fs::{self, File, TryLockError};
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};

use csv::ByteRecord;
use serde::{Deserialize, Serialize, Serializer};
use sysinfo::System;

use super::csv_file::{FORMAT, Maybe, Text, append_row};
use super::folder::{Folder, Output};
use super::machine::machine;
use super::report_file::discard_report;
use super::shard::{Manifest, ShardVerdict};
use super::stored::Name;
use super::summary::Summary;
use crate::model::{Error, InputError, TickStats};

/// The columns whose order is fixed. Any other phase or count of a tick gets a column after them.
const COLUMNS: &str = "job,scenario,seed,engine,claims,detector,threads,simd,agents,vehicles,routes,\
    ticks,total_ns,tick_p50_ns,tick_p99_ns,tick_max_ns,claim_ns,patrol_ns,drive_ns,detect_ns,\
    entity_ticks_per_s,grants,conflicts,checkpoints,laps,finished,audit,violations,digest,version,\
    machine,host,format,pathfinder";
const AFRESH: &str = "choose another folder with --out, or start afresh with --force";

fn header() -> impl Iterator<Item = &'static str> {
    COLUMNS.split(',').chain(other_totals(&TickStats::default()).map(|(name, _)| name))
}

fn other_totals(totals: &TickStats) -> impl Iterator<Item = (&'static str, u64)> + use<> {
    // The first two are no sums, and the third is in `entity_ticks_per_s`.
    let is_listed = |name| {
        ["tick", "waiting", "active"].into_iter().chain(COLUMNS.split(',')).any(|it| it == name)
    };
    totals.fields().into_iter().filter(move |&(name, _)| !is_listed(name))
}

/// A row of `sweep.csv`, read back to resume the sweep or to report on it.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SweepRow {
    pub job: u64,
    pub scenario: Name,
    #[serde(serialize_with = "as_text")]
    pub seed: u64,
    pub engine: String,
    pub claims: Name,
    pub detector: Name,
    /// Empty with no walls. Older files lack it.
    #[serde(default)]
    pub pathfinder: Name,
    pub threads: u64,
    pub simd: String,
    pub agents: u64,
    pub vehicles: u64,
    pub routes: u64,
    pub ticks: u64,
    pub total_ns: u64,
    pub tick_p50_ns: u64,
    tick_p99_ns: u64,
    pub tick_max_ns: u64,
    pub entity_ticks_per_s: f64,
    pub violations: Option<u64>,
    machine: Name,
}

/// For the report page: JavaScript numbers have only 53 bits.
fn as_text<S: Serializer>(number: &u64, to: S) -> Result<S::Ok, S::Error> {
    to.collect_str(number)
}

pub(crate) struct SweepFile {
    /// Locked while it is open.
    file: File,
    /// The file that it will replace, kept for its lock.
    earlier: Option<File>,
    path: PathBuf,
    manifest: Manifest,
    done: BTreeSet<u64>,
    machine: String,
    /// The network name, which tells identical machines apart. Empty if there is none.
    host: String,
    folder: Folder,
}

impl SweepFile {
    /// Starts or resumes the sweep that `manifest` describes. `is_in_shard` knows its jobs.
    pub fn open(
        output: &Output,
        manifest: Manifest,
        is_in_shard: impl Fn(u64) -> bool,
    ) -> Result<Self, Error> {
        let to_resume = Output { force: true, ..output.clone() };
        let mut folder = Folder::open(&to_resume, "sweep", &["sweep.csv", Manifest::FILE])?;
        let is_replacing = output.force && folder.has_results();
        let path = folder.path().join(manifest.csv_name());
        if !output.force {
            take_over_partials(&manifest, folder.path())?;
        }
        let is_resumed = !output.force && folder.path().join(Manifest::FILE).exists();
        if is_resumed {
            check_same(&manifest, folder.path())?;
        } else if !output.force && path.metadata().is_ok_and(|file| file.len() > 0) {
            let cause = format!("{} holds earlier results", path.display());
            return Err(InputError::new(cause).with_help(AFRESH).into());
        }
        let earlier = (is_replacing && path.exists()).then(|| open_locked(&path)).transpose()?;
        let file = match is_replacing {
            true => folder.begin_replacing(&manifest.csv_name())?,
            false => open_locked(&path)?,
        };
        let (machine, host) = (machine(), System::host_name().unwrap_or_default());
        let done = BTreeSet::new();
        let mut sweep = Self { file, earlier, path, manifest, done, machine, host, folder };
        let (rows, length) = if is_resumed { sweep.read()? } else { (Vec::new(), 0) };
        for SweepRow { job, .. } in rows {
            if !is_in_shard(job) || !sweep.done.insert(job) {
                return Err(sweep.damaged(format!("job {job} has a row too many")).into());
            }
        }
        if !is_replacing {
            discard_report(sweep.folder.path())?;
            sweep.file.set_len(length).map_err(Error::writing(&sweep.path))?;
        }
        sweep.folder.add(sweep.manifest.file(sweep.folder.path())?)?;
        if length == 0 {
            append_row(&mut sweep.file, &sweep.path, header())?;
        }
        Ok(sweep)
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn done(&self) -> &BTreeSet<u64> {
        &self.done
    }

    pub fn add(&mut self, job: u64, summary: &Summary, routes: usize) -> Result<(), Error> {
        let totals = &summary.totals;
        let cells: &[&dyn Display] = &[
            &job,
            &Text(&summary.scenario),
            &summary.seed,
            &summary.engine.name(),
            &Text(&summary.claims),
            &Text(&summary.detector),
            &summary.threads,
            &summary.simd,
            &summary.agents,
            &summary.vehicles,
            &routes,
            &summary.ticks,
            &totals.total_ns,
            &summary.tick_p50_ns,
            &summary.tick_p99_ns,
            &summary.tick_max_ns,
            &totals.claim_ns,
            &totals.patrol_ns,
            &totals.drive_ns,
            &totals.detect_ns,
            &summary.entity_ticks_per_second().round(),
            &totals.grants,
            &totals.conflicts,
            &totals.checkpoints,
            &totals.laps,
            &summary.finished,
            &summary.audit.name(),
            &Maybe(summary.violations),
            &summary.digest,
            &env!("CARGO_PKG_VERSION"),
            &Text(&self.machine),
            &Text(&self.host),
            &FORMAT,
            &Maybe(summary.pathfinder.as_ref().map(Text)),
        ];
        let others = other_totals(totals).map(|(_, total)| total.to_string());
        append_row(
            &mut self.file,
            &self.path,
            cells.iter().map(|it| it.to_string()).chain(others),
        )?;
        self.done.insert(job);
        Ok(())
    }

    /// Every row, those of earlier attempts too.
    pub fn rows(&mut self) -> Result<Vec<SweepRow>, Error> {
        self.read().map(|(rows, _)| rows)
    }

    /// If `rows` are all that it should have, marks the shard as finished, and returns its verdict.
    pub fn finish(mut self, rows: &[SweepRow], all: u64) -> Result<Option<ShardVerdict>, Error> {
        // On Windows the lock would keep the manifest from reading the file.
        drop((self.file, self.earlier));
        self.folder.end()?;
        if (rows.len() as u64) < all {
            return Ok(None);
        }
        let has_violations = rows.iter().any(|row| row.violations > Some(0));
        let verdict = if has_violations { ShardVerdict::Failed } else { ShardVerdict::Passed };
        self.manifest.finish(self.folder.path(), verdict).map(|()| Some(verdict))
    }

    /// The complete rows, and the length in bytes of the file up to their end.
    fn read(&mut self) -> Result<(Vec<SweepRow>, u64), Error> {
        let mut bytes = Vec::new();
        let read = self.file.rewind().and_then(|()| self.file.read_to_end(&mut bytes));
        read.map_err(|error| self.damaged(error.to_string()))?;
        let reader =
            csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(&*bytes);
        let mut records: Vec<ByteRecord> = reader.into_byte_records().flatten().collect();
        let header: ByteRecord = header().collect();
        let partial = records.pop_if(|last| !bytes.ends_with(b"\n") || last.len() < header.len());
        let length = partial.and_then(|row| Some(row.position()?.byte()));
        if records.first().is_some_and(|first| *first != header) {
            return Err(self.damaged("its columns are not this build's".into()).into());
        }
        let rows = records.iter().skip(1).map(|record| {
            let row =
                record.deserialize(Some(&header)).ok().filter(|_| record.len() == header.len());
            let line = record.position().map_or(0, |position| position.line() as usize);
            row.ok_or_else(|| self.damaged("a row is damaged".into()).on_line(line))
        });
        Ok((rows.collect::<Result<_, _>>()?, length.unwrap_or(bytes.len() as u64)))
    }

    fn damaged(&self, cause: String) -> InputError {
        let error = InputError::new(format!("the sweep cannot go on: {cause}"));
        error.in_file(self.path.display().to_string()).with_help(AFRESH)
    }
}

fn open_locked(path: &Path) -> Result<File, Error> {
    let file = File::options().read(true).write(true).create(true).truncate(false).open(path);
    let file = file.map_err(Error::writing(path))?;
    // Some network file systems have no locks, and a sweep must run there too.
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        let error = InputError::new(format!("another sweep is writing {}", path.display()));
        return Err(error.with_help("give each shard its own folder with --out").into());
    }
    Ok(file)
}

/// If this sweep was killed while it replaced another, puts its rows in place to be resumed.
fn take_over_partials(manifest: &Manifest, folder: &Path) -> Result<(), Error> {
    let paths = [&*manifest.csv_name(), Manifest::FILE].map(|name| folder.join(name));
    let partials = paths.each_ref().map(|path| path.with_added_extension("partial"));
    let is_ours = fs::read_to_string(&partials[1]).is_ok_and(|text| text == manifest.text());
    if !(is_ours && partials[0].exists()) {
        return Ok(());
    }
    open_locked(&partials[0])?;
    let mut moves = partials.iter().zip(&paths);
    moves.try_for_each(|(partial, path)| fs::rename(partial, path).map_err(Error::writing(path)))
}

fn check_same(manifest: &Manifest, folder: &Path) -> Result<(), InputError> {
    let earlier = Manifest::read(folder)?;
    let other_shard = (earlier.shard != manifest.shard)
        .then(|| format!("it is shard {}, not {}", earlier.shard, manifest.shard));
    manifest.difference(&earlier).or(other_shard).map_or(Ok(()), |difference| {
        let cause = format!("{} holds another campaign: {difference}", folder.display());
        Err(InputError::new(cause).with_help(format!("repeat its options to resume it, {AFRESH}")))
    })
}
