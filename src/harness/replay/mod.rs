//! Recording a run for the report's replay.
//!
//! Which entities to record depends on the violations, which are known only at the end, and reading
//! thousands of poses between ticks would disturb the timings. So the timed run only notes its
//! plug-ins' answers, and a second, untimed pass plays them back.

mod buffer;
mod encode;
mod poses;
mod selection;
mod track;

#[cfg(test)]
mod tests;

use std::mem::take;
use std::path::Path;
use std::sync::{Arc, Mutex};

use self::buffer::ReplayBuffer;
use self::selection::ReplaySelection;
use super::playback::{Answers, CallObserver, Playback, UNPOISONED, waits_ended};
use super::run::Observed;
use crate::claim::{Grant, Promise, Round};
use crate::model::{Error, InputError, Limits, Terms, Violation};
use crate::results::{Replay, Summary, ViolationFilter, WaitCounts};
use crate::scenario::{Member, Roster, Scenario};
use crate::sim::{Options, Simulation};

/// This many grants, credits and cells take a gigabyte.
const MAX_ANSWERS: usize = 1 << 26;

pub(crate) struct Recorder {
    scenario: Arc<Scenario>,
    options: Options,
    y_down: bool,
    playback: Playback,
    waits: Arc<Mutex<Waits>>,
    /// Loaded before the run, which may save over the snapshot.
    resumed: Option<Simulation>,
    notes: RunNotes,
    /// Every entity that existed at any time in the run.
    roster: Roster,
}

/// What is collected during the timed run.
#[derive(Default)]
struct RunNotes {
    /// Those that the user asked for.
    followed: Vec<Member>,
    answers: Answers,
    listing: ViolationFilter,
    /// The violations that the report lists, each with its row in `violations.csv`.
    violations: Vec<(u64, Violation)>,
}

#[derive(Default)]
struct Waits {
    /// The tick after the run's last.
    end: u32,
    counts: WaitCounts,
}

impl CallObserver for Waits {
    fn on_round(&mut self, tick: u32, round: &Round<'_>, grants: &[Grant]) {
        for (ticks, served) in waits_ended(tick, tick + 1 == self.end, round, grants) {
            if served { self.counts.add(ticks, 1) } else { self.counts.add_unended(ticks, 1) }
        }
    }
}

/// Why a run has no replay.
#[derive(Debug, PartialEq, thiserror::Error)]
pub(crate) enum Unrecorded {
    #[error("the run made too many grants, credits and paths to keep; lower --ticks")]
    TooLong,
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
        let waits = Arc::new(Mutex::new(Waits::default()));
        let playback = Playback::new(
            Arc::clone(&scenario),
            Terms { promise: Promise::Racing, limits: Limits::NONE, path_factor: 1.0 },
            Some(waits.clone()),
        );
        let options = playback.replace_plug_ins(options);
        let resumed = snapshot.map(|it| Simulation::resume(Arc::clone(&scenario), &options, it));
        let resumed = resumed.transpose()?;
        let roster = resumed.as_ref().map_or_else(|| scenario.roster(), |it| it.roster().clone());
        let notes = RunNotes::default();
        Ok(Self { scenario, options, y_down, playback, waits, resumed, notes, roster })
    }

    /// Puts the entities of these names first in the sample.
    pub fn following(mut self, names: &[String]) -> Result<Self, Error> {
        for name in names {
            let member = self.scenario.member_named(name).filter(|&member| {
                let mut spawns = self.scenario.scripts.spawns();
                self.roster.id(member).is_some() || spawns.any(|(group, ..)| group == member.group)
            });
            self.notes.followed.push(member.ok_or_else(|| {
                InputError::new(format!("there is no entity `{name}` to follow"))
                    .with_help("name one entity, such as `car#12`; a group's are numbered from 0")
            })?);
        }
        Ok(self)
    }

    pub fn note(&mut self, observed: &Observed<'_>) {
        let RunNotes { answers, listing, violations, .. } = &mut self.notes;
        match *observed {
            Observed::Tick(simulation, _) if answers.len() < MAX_ANSWERS => {
                answers.note(simulation);
                if simulation.is_over() {
                    self.roster = simulation.roster().clone();
                }
            }
            Observed::Tick(..) => {}
            Observed::Violations(found) => {
                let listed = |it: &Violation| Some((listing.next(it.rule.name())?, it.clone()));
                violations.extend(found.iter().filter_map(listed));
            }
        }
    }

    /// Runs the second pass. Calls `keep_going` after each tick, and stops if it returns false.
    pub fn record(
        self,
        summary: &Summary,
        mut keep_going: impl FnMut(u32) -> bool + Send,
    ) -> Result<Result<Replay, Unrecorded>, Error> {
        let Self { scenario, options, y_down, playback, waits, resumed, notes, roster } = self;
        if notes.answers.len() >= MAX_ANSWERS {
            return Ok(Err(Unrecorded::TooLong));
        }
        let start = || Simulation::new(Arc::clone(&scenario), &options);
        let mut simulation = resumed.map_or_else(start, Ok)?;
        let frames = [summary.first_tick, summary.ticks];
        let selection = ReplaySelection::new(&scenario, &roster, summary, &notes);
        let mut buffer = ReplayBuffer::new(&simulation, &selection, frames);

        waits.lock().expect(UNPOISONED).end = summary.ticks;
        simulation.workers().clone().install(|| {
            for tick in frames[0]..frames[1] {
                playback.set_tick(tick, &notes.answers);
                simulation.step()?;
                buffer.add_tick(&simulation);
                if !keep_going(tick) {
                    return Ok(Err(Unrecorded::Stopped));
                }
            }
            assert_eq!(simulation.digest(), summary.digest, "the second pass repeats the run");
            let waits = take(&mut waits.lock().expect(UNPOISONED).counts);
            Ok(Ok(encode::replay(&simulation, buffer, selection, y_down, waits.distribution())))
        })
    }
}
