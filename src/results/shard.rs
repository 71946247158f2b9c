//! A shard is one machine's part of a campaign. Its manifest identifies it to `merge`.
//!
//! A campaign is a list of jobs that write rows to one CSV file. The jobs on one workload are
//! compared with each other, so a shard [takes](Shard::takes) whole workloads. It runs them in
//! order, and calls [`Manifest::finish`] once its CSV file is complete. A command that uses a
//! [`Folder`](super::Folder) lists [`Manifest::FILE`] among its files, so that `--force` clears it.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use csv::StringRecord;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::stress::Repro;
use crate::formats::{AtomicFile, Source};
use crate::model::{Error, InputError};

/// The manifest's version. Adding a key does not change it.
const FORMAT: u32 = 1;

/// `I/N`: the `I`th of `N` parts, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Shard {
    pub index: u32,
    pub count: u32,
}

impl Shard {
    /// A campaign that is not split.
    pub const WHOLE: Self = Self { index: 1, count: 1 };

    /// The workloads in `0..all` that this shard [takes](Self::takes), in order.
    pub fn workloads(self, all: u64) -> impl Iterator<Item = u64> {
        (u64::from(self.index) - 1..all).step_by(self.count as usize)
    }

    /// Workloads count from 0 and are dealt round-robin, so that each shard gets some long ones.
    pub fn takes(self, workload: u64) -> bool {
        workload % u64::from(self.count) + 1 == u64::from(self.index)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once('/').map(|(index, count)| (index.parse(), count.parse())) {
            Some((Ok(index @ 1..), Ok(count))) if index <= count => Ok(Self { index, count }),
            _ => Err("give I/N, with I from 1 to N, as in 2/8"),
        }
    }
}

impl TryFrom<String> for Shard {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

/// A shard's result, from best to worst. A campaign's is that of its worst shard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ShardVerdict {
    Passed,
    Inconclusive,
    Failed,
}

/// Says which campaign and shard the CSV file beside it belongs to, and whether it is complete.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Manifest {
    format: u32,
    /// The CSV file is `KIND.csv`.
    pub kind: String,
    pub shard: Shard,
    /// Everything that determines the jobs. It is the same in every shard, on any machine.
    pub settings: IndexMap<String, String>,
    pub finished: Option<Finished>,
    /// That of a stress shard's first failure. A merged campaign has those of all its shards.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reproducers: Vec<Reproducer>,
}

/// What the terminal says of a `repro.toml`, kept for the report.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Reproducer {
    shard: Shard,
    plug_in: String,
    /// Counts, each with its noun.
    size: Vec<(u64, String)>,
    was_cut_short: bool,
    failure: String,
    reliability: String,
    command: String,
    /// The file of events that show the failure.
    events: Option<String>,
}

impl Reproducer {
    pub fn of(repro: &Repro, shard: Shard, command: &str, events: Option<&Path>) -> Self {
        Self {
            shard,
            plug_in: repro.plug_in.name.clone(),
            size: repro.counts().map(|(count, noun)| (count, noun.into())).into(),
            was_cut_short: repro.was_cut_short,
            failure: repro.failure.to_string(),
            reliability: repro.reliability(),
            command: command.into(),
            events: events.map(|file| file.display().to_string()),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Finished {
    pub verdict: ShardVerdict,
    pub rows: u64,
    /// A hash of the cells, not the bytes, so that a copy with other line ends still matches.
    checksum: String,
}

/// The `format` key of a JSON file. It is read first, so that a file from another release is not
/// reported as damaged.
#[derive(Deserialize)]
pub(super) struct Version {
    pub format: u32,
}

/// What a merge wrote.
#[derive(Debug)]
pub(crate) struct Merged {
    pub file: PathBuf,
    pub rows: u64,
    pub shards: u64,
    pub verdict: ShardVerdict,
    pub is_audited: bool,
    /// The folders of the shards that have that verdict.
    pub worst: Vec<PathBuf>,
}

impl Manifest {
    pub const FILE: &str = "shard.json";

    /// `kind` is the command, such as `stress`.
    pub fn new(kind: &str, shard: Shard) -> Self {
        let (settings, reproducers) = Default::default();
        Self { format: FORMAT, kind: kind.into(), shard, settings, finished: None, reproducers }
            .with("version", env!("CARGO_PKG_VERSION"))
            .with("build", if cfg!(debug_assertions) { "debug" } else { "release" })
    }

    /// Adds a setting, under the name by which a user knows it.
    pub fn with(mut self, name: &str, value: impl Display) -> Self {
        self.settings.insert(name.into(), value.to_string());
        self
    }

    pub fn csv_name(&self) -> String {
        format!("{}.csv", self.kind)
    }

    /// Records that the CSV file in `folder` is complete.
    pub fn finish(mut self, folder: &Path, verdict: ShardVerdict) -> Result<(), Error> {
        let records = self.records(folder)?;
        let rows = records.len().saturating_sub(1) as u64;
        self.finished = Some(Finished { verdict, rows, checksum: checksum(&records) });
        self.file(folder)?.commit()
    }

    /// Its file, still to be committed.
    pub fn file(&self, folder: &Path) -> Result<AtomicFile, Error> {
        AtomicFile::with_text(&folder.join(Self::FILE), &self.text())
    }

    pub(super) fn text(&self) -> String {
        serde_json::to_string_pretty(self).expect("it is all text and numbers") + "\n"
    }

    pub fn read(folder: &Path) -> Result<Self, InputError> {
        let source = Source::disk(folder.join(Self::FILE));
        let refuse =
            |cause: String, help| InputError::new(cause).with_help(help).in_file(source.name());
        let damaged = |cause: &dyn Display| {
            refuse(format!("the manifest is damaged: {cause}"), "copy or run the shard again")
        };
        let text = source.text()?;
        let Version { format } = serde_json::from_str(&text).map_err(|error| damaged(&error))?;
        if format != FORMAT {
            let cause = format!("the manifest has format {format}, and this build reads {FORMAT}");
            return Err(refuse(cause, "use the release that wrote it"));
        }
        let manifest: Self = serde_json::from_str(&text).map_err(|error| damaged(&error))?;
        // `kind` becomes a file name, so it must not hold a path.
        match manifest.kind.bytes().all(|letter| letter.is_ascii_lowercase()) {
            true => Ok(manifest),
            false => Err(damaged(&"its `kind` is no command")),
        }
    }

    /// The first setting in which `other` differs, as in "its `seeds` is 3, not 5".
    pub fn difference(&self, other: &Self) -> Option<String> {
        if self.kind != other.kind {
            return Some(format!("it is from `{}`, not `{}`", other.kind, self.kind));
        }
        self.settings.keys().chain(other.settings.keys()).find_map(|name| {
            let [ours, theirs] =
                [self, other].map(|it| it.settings.get(name).map_or("unset", String::as_str));
            (ours != theirs).then(|| format!("its `{name}` is {theirs}, not {ours}"))
        })
    }

    /// The header and rows of the CSV file in `folder`. Fails if they changed after it finished.
    pub fn records(&self, folder: &Path) -> Result<Vec<StringRecord>, InputError> {
        let path = folder.join(self.csv_name());
        let refuse = |cause: String| {
            let error = InputError::new(cause).with_help("copy or run the shard again");
            error.in_file(path.display().to_string())
        };
        let reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_path(&path);
        let records: Vec<_> = reader
            .and_then(|reader| reader.into_records().collect())
            .map_err(|error| refuse(format!("cannot read the file: {error}")))?;
        match &self.finished {
            Some(finished) if finished.checksum != checksum(&records) => Err(refuse(format!(
                "the file has changed since its shard finished: it had {} rows, and has {}",
                finished.rows,
                records.len().saturating_sub(1)
            ))),
            _ => Ok(records),
        }
    }
}

fn checksum(records: &[StringRecord]) -> String {
    let mut hash = Xxh3::new();
    for record in records {
        // Neither byte can occur in UTF-8.
        record.iter().for_each(|cell| hash.update(&[cell.as_bytes(), &[0xfe]].concat()));
        hash.update(&[0xff]);
    }
    format!("{:016x}", hash.digest())
}

#[cfg(test)]
mod tests {
    use super::Shard;

    #[test]
    fn every_workload_goes_to_exactly_one_shard() {
        let shards = ["1/3", "2/3", "3/3"].map(|text| text.parse::<Shard>().unwrap());
        for job in 0..10 {
            assert_eq!(shards.iter().filter(|shard| shard.takes(job)).count(), 1);
            assert_eq!(shards[1].takes(job), shards[1].workloads(10).any(|taken| taken == job));
            assert!(Shard::WHOLE.takes(job));
        }
        for bad in ["0/3", "4/3", "1/0", "1", "-1/2", "1/2/3", ""] {
            assert!(bad.parse::<Shard>().is_err(), "{bad}");
        }
    }
}
