//! `splits.csv`: each credit on its vehicle's own clock, with the gap to the best time there.
//!
//! With a rolling start the best time may be set last, so credits are spooled to disk and the file
//! is written at the end.

use std::collections::HashMap;
use std::io::{self, BufReader, Read, Write};

use bytemuck::{Pod, Zeroable, bytes_of, bytes_of_mut};

use super::csv_file::{Decimal, Maybe, Text};
use super::folder::Folder;
use crate::formats::AtomicFile;
use crate::model::{CheckpointId, EntityId, Error, EventKind};
use crate::sim::Simulation;

pub(super) struct Splits {
    /// Never committed, so it deletes itself.
    spool: AtomicFile,
    count: u64,
    /// The best time by lap and place. Empty on a branching course, where times are not comparable.
    best: HashMap<(u32, u32), f64>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Split {
    time: f64,
    vehicle: u32,
    checkpoint: u32,
    lap: u32,
    place: u32,
}

impl Splits {
    pub fn new(folder: &Folder) -> Result<Self, Error> {
        let spool = AtomicFile::create(&folder.path().join("splits"))?;
        Ok(Self { spool, count: 0, best: HashMap::new() })
    }

    pub fn add_tick(&mut self, simulation: &Simulation) -> Result<(), Error> {
        for event in simulation.events() {
            let EventKind::Checkpoint { checkpoint, lap, place } = event.kind else { continue };
            let (time, place) = (event.time - simulation.clock_start(event.entity), place.into());
            if !simulation.scenario().race().branching {
                let best = self.best.entry((lap, place)).or_insert(time);
                *best = best.min(time);
            }
            let split =
                Split { time, vehicle: event.entity.0, checkpoint: checkpoint.0, lap, place };
            self.spool.write_all(bytes_of(&split)).map_err(|error| self.failed(error))?;
            self.count += 1;
        }
        Ok(())
    }

    pub fn close(mut self, simulation: &Simulation, folder: &Folder) -> Result<AtomicFile, Error> {
        let mut file = folder.csv("splits.csv", "vehicle,lap,cur,checkpoint,time,gap")?;
        let mut spool = BufReader::new(self.spool.handle()?);
        let mut split = Split::zeroed();
        for _ in 0..self.count {
            spool.read_exact(bytes_of_mut(&mut split)).map_err(|error| self.failed(error))?;
            let best = self.best.get(&(split.lap, split.place));
            file.row(&[
                &Text(simulation.name(EntityId(split.vehicle))),
                &split.lap,
                &split.place,
                &Text(simulation.scenario().checkpoint_name(CheckpointId(split.checkpoint))),
                &Decimal::seconds(split.time),
                &Maybe(best.map(|best| Decimal::seconds(split.time - best))),
            ])?;
        }
        file.close()
    }

    fn failed(&self, error: io::Error) -> Error {
        Error::writing(self.spool.path())(error)
    }
}
