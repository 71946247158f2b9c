//! The baseline that `check` compares runs with: a row for each span of each input, sorted by
//! input.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::behaviour::{Behaviour, CheckResult, Counts, TickSpan};
use super::csv_file::{CsvFile, Maybe, Text};
use crate::formats::{Column, Field, Row, Source, Table};
use crate::model::{Error, InputError};

/// Raise it if a column's meaning changes, or the ticks at which spans end.
const FORMAT: u64 = 1;
const COLUMNS: [&str; 10] = [
    "format",
    "input",
    "fingerprint",
    "ticks",
    "claims",
    "detector",
    "from_tick",
    "to_tick",
    "digest",
    "events",
];
const REPAIR: &str = "restore the baseline, or delete it and bless every input again";

#[derive(Default)]
pub(crate) struct Baseline(BTreeMap<String, Behaviour>);

impl Baseline {
    /// `None` if there is no such file, or it is empty.
    pub fn read(path: &Path) -> Result<Option<Self>, InputError> {
        let is_blank = path.metadata().is_ok_and(|found| found.is_file() && found.len() == 0);
        if is_blank || path.try_exists().is_ok_and(|exists| !exists) {
            return Ok(None);
        }
        Self::parse(&Source::disk(path)).map(Some)
    }

    /// The baseline in the binary, for the built-in scenarios that `check` runs by default.
    pub fn shipped() -> Self {
        const FILES: &[(&str, &str)] = &[("baseline", include_str!("../../results/baseline.csv"))];
        Self::parse(&Source::embedded(FILES[0].0, FILES)).expect("`check` wrote it")
    }

    fn parse(source: &Source) -> Result<Self, InputError> {
        let (mut table, fields) = Table::open(source, COLUMNS.map(Column::required))
            .map_err(|error| error.with_help(format!("check --baseline; or {REPAIR}")))?;
        table.check_memory_for_rows(200)?;
        let mut baseline = Self::default();
        while let Some(row) = table.next_row()? {
            baseline.add(row, fields)?;
        }
        Ok(baseline)
    }

    pub fn get(&self, input: &str) -> Option<&Behaviour> {
        self.0.get(input)
    }

    /// Every input and its recorded behaviour.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Behaviour)> + Clone {
        self.0.iter().map(|(input, behaviour)| (input.as_str(), behaviour))
    }

    /// Replaces these inputs' rows in the file, and keeps the others.
    pub fn bless(path: &Path, runs: &[CheckResult]) -> Result<(), Error> {
        // Write to a symbolic link's target, rather than replace the link.
        let path = &fs::canonicalize(path).unwrap_or_else(|_| path.into());
        fs::create_dir_all(folder_of(path)).map_err(Error::writing(path))?;
        let _lock = Self::lock(path);

        let mut baseline = Self::read(path)?.unwrap_or_default();
        for CheckResult { input, now, .. } in runs {
            // A racing run has no digests, so it must not erase those of an unchanged scenario.
            let has_digests =
                |old: &Behaviour| old.is_of_same_scenario(now) && !old.spans.is_empty();
            if !(now.spans.is_empty() && baseline.get(input).is_some_and(has_digests)) {
                baseline.0.insert(input.clone(), now.clone());
            }
        }
        baseline.write(path)
    }

    /// Serialises concurrent `--bless` commands, where the file system has locks.
    pub fn lock(path: &Path) -> Option<File> {
        // Windows cannot lock a folder.
        let shared = if cfg!(windows) {
            let path = std::env::temp_dir().join("waybench-bless.lock");
            File::options().write(true).create(true).truncate(false).open(path)
        } else {
            File::open(folder_of(path))
        };
        shared.ok().filter(|shared| shared.lock().is_ok())
    }

    fn write(&self, path: &Path) -> Result<(), Error> {
        let mut file = CsvFile::create(path, &COLUMNS.join(","))?;
        for (input, Behaviour { fingerprint, ticks, claims, detector, spans }) in &self.0 {
            for span in spans.iter().map(Some).chain(spans.is_empty().then_some(None)) {
                let events = span.iter().flat_map(|span| &span.events);
                let events: Vec<_> =
                    events.map(|(kind, count)| format!("{kind}={count}")).collect();
                file.row(&[
                    &FORMAT,
                    &Text(input),
                    // The prefix stops a spreadsheet from reading the hash as a number.
                    &format!("s-{fingerprint:016x}"),
                    &Maybe(*ticks),
                    &Text(claims),
                    &Text(detector),
                    &Maybe(span.map(|span| span.ticks.start)),
                    &Maybe(span.map(|span| span.ticks.end)),
                    &Maybe(span.map(|span| &span.digest)),
                    &events.join(" "),
                ])?;
            }
        }
        file.close()?.commit()
    }

    fn add(&mut self, row: Row<'_>, fields: [Field; 10]) -> Result<(), InputError> {
        let [format, input, fingerprint, ticks, claims, detector, from, to, digest, events] =
            fields;
        if row.count(format).map_err(|error| error.with_help(REPAIR))? != FORMAT {
            let complaint = format!("is not {FORMAT}, the format that this waybench reads");
            return Err(row.bad_cell(format, &complaint, "use the release that blessed it"));
        }
        let hash = row.text(fingerprint).strip_prefix("s-").and_then(hash);
        let read = Behaviour {
            fingerprint: hash
                .ok_or_else(|| row.bad_cell(fingerprint, "is no fingerprint", REPAIR))?,
            ticks: (!row.is_blank(ticks)).then(|| row.count(ticks)).transpose()?,
            claims: row.text(claims).into(),
            detector: row.text(detector).into(),
            spans: Vec::new(),
        };
        let is_racing = [from, to, digest, events].iter().all(|&field| row.is_blank(field));
        let span = (!is_racing).then(|| span(row, [from, to, digest, events])).transpose()?;

        let is_first = self.get(row.text(input)).is_none();
        let known = self.0.entry(row.text(input).into()).or_insert_with(|| read.clone());
        let follows = match &span {
            Some(span) if is_first || !known.spans.is_empty() => {
                span.ticks.start == known.ticks_run()
            }
            _ => is_first,
        };
        if !follows || !known.is_of_same_scenario(&read) {
            let cause = format!("this row does not follow on from those of `{}`", row.text(input));
            return Err(row.error(cause, REPAIR));
        }
        known.spans.extend(span);
        Ok(())
    }
}

fn span(row: Row<'_>, [from, to, digest, events]: [Field; 4]) -> Result<TickSpan, InputError> {
    let ticks = row.count(from)?..row.count(to)?;
    if ticks.start > u32::MAX.into()
        || !(ticks.start..=TickSpan::end_after(ticks.start)).contains(&ticks.end)
    {
        return Err(row.bad_cell(to, "is not where this span can end", REPAIR));
    }
    let parts = row.text(digest).strip_prefix('v').and_then(|rest| rest.split_once('-'));
    if !parts.is_some_and(|(version, hex)| version.parse::<u32>().is_ok() && hash(hex).is_some()) {
        return Err(row.bad_cell(digest, "is no digest", REPAIR));
    }
    let count = |pair: &str| {
        let (kind, count) = pair.split_once('=')?;
        Some((kind.to_owned(), count.parse().ok()?))
    };
    let counts: Option<Counts> = row.text(events).split_whitespace().map(count).collect();
    let events =
        counts.ok_or_else(|| row.bad_cell(events, "is not like `claim=3 node=8`", REPAIR))?;
    Ok(TickSpan { ticks, digest: row.text(digest).into(), events })
}

fn hash(hex: &str) -> Option<u64> {
    u64::from_str_radix(hex, 16).ok().filter(|_| hex.len() == 16)
}

fn folder_of(path: &Path) -> PathBuf {
    Path::new(".").join(path.parent().unwrap_or(path))
}
