//! Recording a run for the report's replay.
//!
//! Which entities to record depends on the violations, which are known only at the end, and reading
//! thousands of poses between ticks would disturb the timings. So the timed run only notes its
//! grants. A second, untimed pass replays those grants in place of the strategy, so that even a
//! racing strategy repeats. The digest proves that both passes were the same run.

mod buffer;
mod encode;
mod playback;
mod poses;
mod selection;
mod track;

#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;

use self::buffer::ReplayBuffer;
use self::playback::{Playback, RecordedGrant};
use self::selection::ReplaySelection;
use crate::model::{Error, Violation};
use crate::results::{Replay, Summary, ViolationFilter};
use crate::scenario::{Roster, Scenario};
use crate::sim::{Options, Simulation};

/// This many grants take a gigabyte.
const MAX_GRANTS: usize = 1 << 26;

pub(crate) struct Recorder {
    scenario: Arc<Scenario>,
    options: Options,
    y_down: bool,
    playback: Playback,
    /// Loaded before the run, which may save over the snapshot.
    resumed: Option<Simulation>,
    notes: RunNotes,
    /// Every entity that existed at any time in the run.
    roster: Roster,
}

/// What is collected during the timed run.
#[derive(Default)]
struct RunNotes {
    grants: Vec<RecordedGrant>,
    listing: ViolationFilter,
    /// The violations that the report lists, each with its row in `violations.csv`.
    violations: Vec<(u64, Violation)>,
}

/// Why a run has no replay.
#[derive(Debug, PartialEq, thiserror::Error)]
pub(crate) enum Unrecorded {
    #[error("the run made too many grants to keep; lower --ticks")]
    TooManyGrants,
    #[error("the same ticks gave another digest the second time, so the detector does not repeat")]
    Diverged,
    #[error("its recording was stopped")]
    Stopped,
}

impl Recorder {
    pub fn new(
        scenario: Arc<Scenario>,
        options: &Options,
        snapshot: Option<&Path>,
        y_down: bool,
    ) -> Result<Self, Error> {
        let playback = Playback::new(Arc::clone(&scenario));
        let options = Options { claims: playback.claims(), ..options.clone() };
        let resumed = snapshot.map(|it| Simulation::resume(Arc::clone(&scenario), &options, it));
        let resumed = resumed.transpose()?;
        let roster = resumed.as_ref().map_or_else(|| scenario.roster(), |it| it.roster().clone());
        let notes = RunNotes::default();
        Ok(Self { scenario, options, y_down, playback, resumed, notes, roster })
    }

    /// Call it after each tick of the run.
    pub fn note(&mut self, simulation: &Simulation, found: &[Violation]) {
        let RunNotes { grants, listing, violations } = &mut self.notes;
        let space = MAX_GRANTS - grants.len();
        grants.extend(simulation.events().iter().filter_map(RecordedGrant::of).take(space));
        let listed = |found: &Violation| Some((listing.next(found.rule.name())?, found.clone()));
        violations.extend(found.iter().filter_map(listed));
        if simulation.is_over() {
            self.roster = simulation.roster().clone();
        }
    }

    /// Runs the second pass. Calls `keep_going` after each tick, and stops if it returns false.
    pub fn record(
        self,
        summary: &Summary,
        mut keep_going: impl FnMut(u32) -> bool + Send,
    ) -> Result<Result<Replay, Unrecorded>, Error> {
        let Self { scenario, options, y_down, playback, resumed, notes, roster } = self;
        if notes.grants.len() == MAX_GRANTS {
            return Ok(Err(Unrecorded::TooManyGrants));
        }
        let start = || Simulation::new(Arc::clone(&scenario), &options);
        let mut simulation = resumed.map_or_else(start, Ok)?;
        let frames = [summary.first_tick, summary.ticks];
        let selection = ReplaySelection::new(&scenario, &roster, summary, &notes);
        let mut buffer = ReplayBuffer::new(&simulation, &selection, frames);

        let mut grants = &notes.grants[..];
        simulation.workers().clone().install(|| {
            for tick in frames[0]..frames[1] {
                let (due, later) = grants.split_at(grants.partition_point(|it| it.tick == tick));
                playback.set_tick(tick, due, tick + 1 == frames[1]);
                grants = later;
                simulation.step()?;
                buffer.add_tick(&simulation);
                if !keep_going(tick) {
                    return Ok(Err(Unrecorded::Stopped));
                }
            }
            if simulation.digest() != summary.digest {
                return Ok(Err(Unrecorded::Diverged));
            }
            Ok(Ok(encode::replay(&simulation, buffer, selection, y_down, playback.waits())))
        })
    }
}
