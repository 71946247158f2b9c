//! The logical state as a digest, and as a file from which a run can go on.
//!
//! A snapshot is [`MAGIC`]; its version (u32), its body's length (u64) and the body's XXH3 hash
//! (u64), little-endian; then the body, in postcard's encoding: a [`Provenance`], a `WorldRecord`,
//! and each entity's name and `EntityRecord` in id order.

use std::fmt;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::options::Options;
use super::simulation::Simulation;
use super::vetting::{Validator, world_fits};
use crate::formats::AtomicFile;
use crate::model::{EntityId, EntityRecord, Error, InputError, Role, WorldRecord};
use crate::scenario::{Roster, Scenario};

const MAGIC: &[u8] = b"waybench snapshot\n";
/// Of the logical fields, and so of both the digest and the snapshot.
const VERSION: u32 = 1;

/// A hash of every event so far and of the logical state. Equal runs have equal digests, on either
/// engine, at any thread count and SIMD level, and with any exact claim strategy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Digest(u64);

impl Digest {
    /// What every digest of this build is shown to begin with.
    pub(crate) fn version() -> String {
        format!("v{VERSION}")
    }
}

impl fmt::Display for Digest {
    /// The prefix is the version, and keeps a spreadsheet from taking it for a number.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "v{VERSION}-{:016x}", self.0)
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
        let (mut hash, mut bytes) = (Xxh3::with_seed(VERSION.into()), Vec::new());
        hash.update(encode(&self.world_record(), &mut bytes));
        self.entities().for_each(|id| hash.update(encode(&self.record(id), &mut bytes)));
        Digest(hash.digest())
    }

    /// Writes a snapshot. The file is replaced whole or not at all, and only if it is a snapshot.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.save_to(create_snapshot_file(path.as_ref())?)
    }

    pub(crate) fn save_to(&self, mut file: AtomicFile) -> Result<(), Error> {
        self.write_snapshot(&mut file).map_err(Error::writing(file.path()))?;
        file.commit()
    }

    fn write_snapshot(&self, file: &mut (impl Write + Seek)) -> io::Result<()> {
        let header = |length: u64, hash: u64| {
            [MAGIC, &VERSION.to_le_bytes(), &length.to_le_bytes(), &hash.to_le_bytes()].concat()
        };
        file.write_all(&header(0, 0))?;
        let (mut hash, mut length, mut bytes) = (Xxh3::new(), 0, Vec::new());
        let mut write = |bytes: &[u8]| {
            hash.update(bytes);
            length += bytes.len() as u64;
            file.write_all(bytes)
        };
        let Scenario { name, seed, fingerprint, .. } = &*self.scenario;
        let provenance =
            Provenance { scenario: name.clone(), seed: *seed, fingerprint: *fingerprint };
        write(encode(&(provenance, self.world_record()), &mut bytes))?;
        for id in self.entities() {
            write(encode(&(self.name(id), self.record(id)), &mut bytes))?;
        }
        file.rewind()?;
        file.write_all(&header(length, hash.digest()))
    }

    /// Goes on from a snapshot of this same scenario, as if the run had never stopped. The options,
    /// and the number of ticks, may differ from those that it was saved with.
    pub fn resume(
        scenario: impl Into<Arc<Scenario>>,
        options: &Options,
        snapshot: impl AsRef<Path>,
    ) -> Result<Self, Error> {
        let (scenario, path) = (scenario.into(), snapshot.as_ref());
        let in_file = |error: InputError| error.in_file(path.display().to_string());
        let bytes = read(path).map_err(in_file)?;
        let mut body = body(&bytes).map_err(in_file)?;
        let (provenance, world): (Provenance, WorldRecord) = decode(&mut body).map_err(in_file)?;
        provenance.check(&scenario).map_err(in_file)?;
        let misfit =
            |what: &str| Err(in_file(damaged(&format!("{what} does not fit the scenario"))).into());
        if !world_fits(&world, &scenario, body.len()) {
            return misfit("its world");
        }

        let roster = Roster::of(&scenario.groups, &world.spans);
        let mut simulation = Self::empty(scenario, roster, options)?;
        simulation.restore(world);
        for id in simulation.entities() {
            let (name, record): (&str, EntityRecord) = decode(&mut body).map_err(in_file)?;
            if simulation.entity(name) != Some(id) {
                return Err(in_file(damaged(&format!(
                    "it has `{name}` in place of `{}`",
                    simulation.name(id)
                )))
                .into());
            }
            let validator = Validator {
                scenario: &simulation.scenario,
                map: simulation.map(),
                tick: simulation.tick,
            };
            if !validator.fits(&record, simulation.roster.member(id).group) {
                return misfit(&format!("`{name}`"));
            }
            simulation.admit(record);
        }
        simulation.make_ready();
        Ok(simulation)
    }

    pub(crate) fn world_record(&self) -> WorldRecord {
        let mut cued = self.scripting.cued.clone();
        cued.sort_unstable();
        WorldRecord {
            tick: self.tick,
            map: self.map,
            flags: self.flags.clone(),
            spans: self.roster.spans().into(),
            runs: self.scripting.runs.clone(),
            cued,
            race_closed: self.racing.closed,
            events_hash: self.events_hash,
            pending: self.pending.clone(),
        }
    }

    fn restore(&mut self, world: WorldRecord) {
        (self.tick, self.map, self.flags) = (world.tick, world.map, world.flags);
        self.scripting.runs.extend(world.runs);
        self.scripting.cued.extend(world.cued);
        (self.racing.closed, self.events_hash, self.pending) =
            (world.race_closed, world.events_hash, world.pending);
    }

    pub(crate) fn record(&self, id: EntityId) -> EntityRecord {
        let mut record = self.entities.record(id);
        if let Role::Vehicle(vehicle) = &mut record.role {
            vehicle.choices = self.racing.choices.get(&id).cloned();
        }
        record
    }
}

/// Opens the file that a snapshot will be written to, so that a bad path is found before the run.
pub(crate) fn create_snapshot_file(path: &Path) -> Result<AtomicFile, Error> {
    if path.metadata().is_ok_and(|file| !file.is_file() || file.len() > 0)
        && read_magic(path).is_none()
    {
        let error = InputError::new("this is there already, and is not a snapshot")
            .with_help("save under another name");
        return Err(error.in_file(path.display().to_string()).into());
    }
    AtomicFile::create(path)
}

/// The open file, just past its magic, if it begins as a snapshot does or is cut off within that.
fn read_magic(path: &Path) -> Option<(std::fs::File, Vec<u8>)> {
    let mut file = std::fs::File::open(Some(path).filter(|path| path.is_file())?).ok()?;
    let mut start = Vec::new();
    (&mut file).take(MAGIC.len() as u64).read_to_end(&mut start).ok()?;
    MAGIC.starts_with(&start).then_some((file, start))
}

fn read(path: &Path) -> Result<Vec<u8>, InputError> {
    let unreadable =
        |error: io::Error| InputError::new(format!("cannot read the snapshot: {error}"));
    path.metadata().map_err(|error| unreadable(error).with_help("check the path"))?;
    let (mut file, mut bytes) = read_magic(path).ok_or_else(|| {
        InputError::new("this is not a snapshot")
            .with_help("make one with `waybench run --save FILE`")
    })?;
    file.read_to_end(&mut bytes).map_err(unreadable)?;
    Ok(bytes)
}

fn body(bytes: &[u8]) -> Result<&[u8], InputError> {
    let cut_off = |of: String| {
        InputError::new(format!("the snapshot is cut off after {} bytes{of}", bytes.len()))
            .with_help("copy it again, or save a new one")
    };
    let header = || {
        let (version, rest) = bytes.get(MAGIC.len()..)?.split_first_chunk()?;
        let (length, rest) = rest.split_first_chunk()?;
        let (hash, body) = rest.split_first_chunk()?;
        Some((
            u32::from_le_bytes(*version),
            u64::from_le_bytes(*length),
            u64::from_le_bytes(*hash),
            body,
        ))
    };
    let (version, length, hash, body) = header().ok_or_else(|| cut_off(String::new()))?;
    if version != VERSION {
        let error = InputError::new(format!(
            "the snapshot says that it is format {version}, and waybench reads format {VERSION}"
        ));
        return Err(error.with_help("upgrade waybench; if it is the latest, the file is damaged"));
    }
    match (body.len() as u64, xxh3_64(body) == hash) {
        (found, true) if found == length => Ok(body),
        (found, false) if found < length => Err(cut_off(format!(", {} short", length - found))),
        _ => Err(damaged("its checksum is wrong")),
    }
}

impl Provenance {
    fn check(&self, scenario: &Scenario) -> Result<(), InputError> {
        let cause = match self {
            _ if self.fingerprint == scenario.fingerprint => return Ok(()),
            Self { scenario: name, .. } if *name != scenario.name => {
                format!("another scenario: `{name}`, not `{}`", scenario.name)
            }
            Self { seed, .. } if *seed != scenario.seed => {
                format!("another seed: {seed}, not {}", scenario.seed)
            }
            _ => format!(
                "another scenario: `{}` has changed since, in its files or its options",
                self.scenario
            ),
        };
        let help =
            "resume with the input and options that it was saved with; only the ticks may differ";
        Err(InputError::new(format!("the snapshot is from {cause}")).with_help(help))
    }
}

fn damaged(how: &str) -> InputError {
    InputError::new(format!("the snapshot is damaged: {how}"))
        .with_help("copy it again, or save a new one")
}

fn encode<'a>(value: &impl Serialize, buffer: &'a mut Vec<u8>) -> &'a [u8] {
    buffer.clear();
    *buffer =
        postcard::to_extend(value, std::mem::take(buffer)).expect("the records are plain data");
    buffer
}

fn decode<'a, T: Deserialize<'a>>(bytes: &mut &'a [u8]) -> Result<T, InputError> {
    let (value, rest) =
        postcard::take_from_bytes(bytes).map_err(|error| damaged(&error.to_string()))?;
    *bytes = rest;
    Ok(value)
}
