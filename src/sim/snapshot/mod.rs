//! The logical state as a digest, and as a file from which a run can be resumed.
//!
//! Both are postcard bytes: a `WorldRecord` and each `EntityRecord` in id order, as [`v1`] lays them
//! out, then the [`sections`] that the scenario uses. A snapshot also has a [`Provenance`] at the
//! start, and each entity's name before its record.

mod file;
mod sections;
mod v1;
mod validate;

use std::fmt;
use std::io::{self, Seek, Write};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

pub(crate) use self::file::create_snapshot_file;
use self::file::damaged;
use self::validate::{entity_fits, world_fits};
use super::options::Options;
use super::simulation::Simulation;
use super::state::{SPAWNED_TOGETHER, SimState};
use crate::formats::AtomicFile;
use crate::model::{EntityId, Error, InputError, WorldRecord};
use crate::scenario::{Roster, Scenario};

/// Must never change: `check` and `compare` cannot compare digests of different versions.
const DIGEST_VERSION: u64 = 1;

/// The entities that a thread encodes at a time.
const ENCODED_TOGETHER: usize = 2048;

/// A hash of every event so far and of the logical state. Equal runs have equal digests, on either
/// engine, at any thread count and SIMD level, and with any exact claim strategy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Digest(u64);

impl Digest {
    /// The prefix of every digest. It also stops a spreadsheet from reading a digest as a number.
    pub(crate) fn version() -> String {
        format!("v{DIGEST_VERSION}")
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{:016x}", Self::version(), self.0)
    }
}

#[derive(Serialize, Deserialize)]
struct Provenance {
    scenario: String,
    seed: u64,
    fingerprint: u64,
}

impl Simulation {
    /// The digest of the run so far. It reads every entity, so it is not for every tick of a large run.
    pub fn digest(&self) -> Digest {
        let (mut hash, mut bytes) = (Xxh3::with_seed(DIGEST_VERSION), Vec::new());
        hash.update(encode(&self.world_record(), &mut bytes));
        let (record, ids) = (self.state.records(), Vec::from_iter(self.entities()));
        let encode_all = |ids: &[EntityId]| {
            let mut bytes = Vec::new();
            let end = ids.iter().fold(0, |end, &id| encode_at(end, &record(id), &mut bytes));
            bytes.truncate(end);
            bytes
        };
        for ids in ids.chunks(8 * ENCODED_TOGETHER * self.workers().threads()) {
            let parts = || ids.par_chunks(ENCODED_TOGETHER).map(encode_all).collect();
            let is_small = ids.len() <= ENCODED_TOGETHER;
            let parts =
                if is_small { vec![encode_all(ids)] } else { self.workers().install(parts) };
            parts.iter().for_each(|bytes| hash.update(bytes));
        }
        sections::save(self).for_each(|section| hash.update(encode(&section, &mut bytes)));
        Digest(hash.digest())
    }

    /// Writes a snapshot. The file is replaced whole or not at all, and only if it is a snapshot.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.save_to(create_snapshot_file(path.as_ref())?)?.commit()
    }

    /// Returns the file, which is still to be committed.
    pub(crate) fn save_to(&self, mut file: AtomicFile) -> Result<AtomicFile, Error> {
        self.write_snapshot(&mut file).map_err(Error::writing(file.path()))?;
        file.sync().map(|()| file)
    }

    fn write_snapshot(&self, file: &mut (impl Write + Seek)) -> io::Result<()> {
        file.write_all(&file::header(false, 0, 0))?;
        let (mut hash, mut length, mut bytes) = (Xxh3::new(), 0, Vec::new());
        let mut write = |bytes: &[u8]| {
            hash.update(bytes);
            length += bytes.len() as u64;
            file.write_all(bytes)
        };
        let Scenario { name, seed, fingerprint, .. } = self.scenario();
        let provenance =
            Provenance { scenario: name.clone(), seed: *seed, fingerprint: fingerprint.whole };
        write(encode(&(provenance, self.world_record()), &mut bytes))?;
        let record = self.state.records();
        for id in self.entities() {
            write(encode(&(self.name(id), record(id)), &mut bytes))?;
        }
        let sections: Vec<_> = sections::save(self).collect();
        for section in &sections {
            write(encode(section, &mut bytes))?;
        }
        file.rewind()?;
        file.write_all(&file::header(!sections.is_empty(), length, hash.digest()))
    }

    /// Continues from a snapshot of this same scenario, as if the run had never stopped. The
    /// options, and the number of ticks, may differ from those that it was saved with.
    pub fn resume(
        scenario: impl Into<Arc<Scenario>>,
        options: &Options,
        snapshot: impl AsRef<Path>,
    ) -> Result<Self, Error> {
        Self::load(scenario.into(), options, snapshot.as_ref())
    }

    pub(super) fn load(
        scenario: Arc<Scenario>,
        options: &Options,
        path: &Path,
    ) -> Result<Self, Error> {
        let in_file = |error: InputError| error.in_file(path.display().to_string());
        Self::decode(scenario, options, &file::read(path).map_err(in_file)?, &in_file)
    }

    /// What saving and resuming would give, on the same threads.
    pub(crate) fn reloaded(&self) -> Result<Self, Error> {
        let mut bytes = io::Cursor::new(Vec::new());
        self.write_snapshot(&mut bytes).expect("memory can be written");
        let options = Options { workers: Some(self.workers().clone()), ..self.options.clone() };
        Self::decode(Arc::clone(&self.state.cx.scenario), &options, bytes.get_ref(), &|error| error)
    }

    fn decode(
        scenario: Arc<Scenario>,
        options: &Options,
        bytes: &[u8],
        in_file: &dyn Fn(InputError) -> InputError,
    ) -> Result<Self, Error> {
        let mut body = file::body(bytes).map_err(in_file)?;
        let (provenance, world): (Provenance, WorldRecord) = decode(&mut body).map_err(in_file)?;
        provenance.check(&scenario).map_err(in_file)?;
        if !world_fits(&world, &scenario, body.len()) {
            return Err(in_file(mismatch("its world")).into());
        }
        let roster = Roster::of(&scenario.groups, &world.ranges);
        let mut simulation = Self::empty(scenario, roster, options)?;
        simulation.restore(world, body).map_err(in_file)?;
        simulation.build_caches();
        Ok(simulation)
    }

    fn restore(&mut self, world: WorldRecord, mut body: &[u8]) -> Result<(), InputError> {
        let SimState { cx, racing, .. } = &mut self.state;
        (cx.tick, cx.map, cx.flags) = (world.tick, world.map, world.flags);
        (self.events_hash, self.pending) = (world.events_hash, world.pending);
        self.scripting.restore(world.runs, world.cued, world.tick);
        racing.restore(world.race_closed);
        let mut records = Vec::new();
        for id in self.entities() {
            let ((name, record), cx) = (decode::<(&str, _)>(&mut body)?, &self.state.cx);
            if self.entity(name) != Some(id) {
                return Err(damaged(&format!("it has `{name}` in place of `{}`", cx.name(id))));
            }
            if !entity_fits(cx, &record, cx.roster.member(id).group) {
                return Err(mismatch(&format!("`{name}`")));
            }
            records.push(record);
            if records.len() == SPAWNED_TOGETHER {
                self.state.add(&mut records);
            }
        }
        self.state.add(&mut records);
        sections::restore(self, body)
    }

    pub(crate) fn world_record(&self) -> WorldRecord {
        let (cx, (runs, cued)) = (&self.state.cx, self.scripting.record());
        WorldRecord {
            tick: cx.tick,
            map: cx.map,
            flags: cx.flags.clone(),
            ranges: cx.roster.ranges().into(),
            runs,
            cued,
            race_closed: self.state.racing.is_closed(),
            events_hash: self.events_hash,
            pending: self.pending.clone(),
        }
    }
}

impl Provenance {
    fn check(&self, scenario: &Scenario) -> Result<(), InputError> {
        let Self { scenario: name, seed, fingerprint } = self;
        let cause = if scenario.fingerprint.matches(*fingerprint) {
            return Ok(());
        } else if *name != scenario.name {
            format!("another scenario: `{name}`, not `{}`", scenario.name)
        } else if *seed != scenario.seed {
            format!("another seed: {seed}, not {}", scenario.seed)
        } else {
            format!("another scenario: `{name}` has changed since, in its files or its options")
        };
        let help =
            "resume with the input and options that it was saved with; only the ticks may differ";
        Err(InputError::new(format!("the snapshot is from {cause}")).with_help(help))
    }
}

fn mismatch(what: &str) -> InputError {
    damaged(&format!("{what} does not fit the scenario"))
}

fn encode<'a>(value: &impl Serialize, buffer: &'a mut Vec<u8>) -> &'a [u8] {
    let end = encode_at(0, value, buffer);
    &buffer[..end]
}

/// Returns where the value ends. Writing into a slice is several times as fast as appending.
#[inline]
fn encode_at(start: usize, value: &impl Serialize, buffer: &mut Vec<u8>) -> usize {
    loop {
        match postcard::to_slice(value, &mut buffer[start..]) {
            Ok(written) => return start + written.len(),
            Err(postcard::Error::SerializeBufferFull) => buffer.resize(2 * buffer.len() + 256, 0),
            Err(error) => unreachable!("the records are plain data: {error}"),
        }
    }
}

fn decode<'a, T: Deserialize<'a>>(bytes: &mut &'a [u8]) -> Result<T, InputError> {
    let (value, rest) =
        postcard::take_from_bytes(bytes).map_err(|error| damaged(&error.to_string()))?;
    *bytes = rest;
    Ok(value)
}
