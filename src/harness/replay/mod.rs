//! Recording a run for the report's replay.
//!
//! Whom to record is known only at the end, when the violations are, and reading thousands of poses
//! between ticks would disturb the timings. So the run itself only has its grants noted. It is then
//! simulated again, untimed, with those grants in place of its strategy, which makes even a racing
//! one repeat. The digest proves that the second pass was the same run.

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
use self::playback::{Granted, Playback};
use self::selection::ReplaySelection;
use crate::model::{Error, Violation};
use crate::results::{Backdrop, Listing, Replay, Summary};
use crate::scenario::{Roster, Scenario};
use crate::sim::{Options, Simulation};

/// A gigabyte of notes.
const MOST_GRANTS: usize = 1 << 26;

pub(crate) struct Recorder {
    scenario: Arc<Scenario>,
    options: Options,
    y_down: bool,
    playback: Playback,
    /// Loaded before the run, which may save over the snapshot.
    resumed: Option<Simulation>,
    grants: Vec<Granted>,
    /// Everyone who has existed by the end.
    roster: Roster,
    listing: Listing,
    /// Those that the report lists, each with its row of `violations.csv`.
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
        let (grants, listing, violations) = Default::default();
        Ok(Self {
            scenario,
            options,
            y_down,
            playback,
            resumed,
            grants,
            roster,
            listing,
            violations,
        })
    }

    /// Call it after each tick of the run.
    pub fn note(&mut self, simulation: &Simulation, violations: &[Violation]) {
        let space = MOST_GRANTS - self.grants.len();
        self.grants.extend(simulation.events().iter().filter_map(Granted::of).take(space));
        let listed =
            |found: &Violation| Some((self.listing.next(found.rule.name())?, found.clone()));
        self.violations.extend(violations.iter().filter_map(listed));
        if simulation.is_over() {
            self.roster = simulation.roster().clone();
        }
    }

    /// Makes the second pass, for as long as `go_on`, which hears of each tick, says so.
    pub fn record(
        mut self,
        summary: &Summary,
        mut go_on: impl FnMut(u32) -> bool + Send,
    ) -> Result<Result<Replay, Unrecorded>, Error> {
        let resumed = self.resumed.take();
        let Self { scenario, options, playback, grants, roster, violations, .. } = &self;
        if grants.len() == MOST_GRANTS {
            return Ok(Err(Unrecorded::TooManyGrants));
        }
        let start = || Simulation::new(Arc::clone(scenario), options);
        let mut simulation = resumed.map_or_else(start, Ok)?;
        let frames = [summary.first_tick, summary.ticks];
        let selection = ReplaySelection::choose(scenario, roster, summary, violations, grants);
        let mut buffer = ReplayBuffer::new(&simulation, &selection, frames);

        let mut grants = &grants[..];
        let whole = simulation.workers().clone().install(|| {
            for tick in frames[0]..frames[1] {
                let (due, later) = grants.split_at(grants.partition_point(|it| it.tick == tick));
                playback.cue(tick, due, tick + 1 == frames[1]);
                grants = later;
                simulation.step()?;
                buffer.add_tick(&simulation);
                if !go_on(tick) {
                    return Ok(false);
                }
            }
            Ok::<bool, Error>(true)
        })?;
        Ok(match whole {
            false => Err(Unrecorded::Stopped),
            true if simulation.digest() != summary.digest => Err(Unrecorded::Diverged),
            true => {
                let backdrop = Backdrop::of(scenario, self.y_down);
                Ok(encode::replay(
                    &simulation,
                    roster,
                    buffer,
                    selection,
                    backdrop,
                    playback.waits(),
                ))
            }
        })
    }
}
