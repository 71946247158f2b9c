//! Takes each tick through the checkers, in the order in which its phases ran.

use std::sync::Arc;

use super::claims::ClaimBook;
use super::findings::Findings;
use super::picture::Picture;
use super::sample::Sample;
use super::scripts::Understudy;
use super::triggers::TriggerCheck;
use super::{crossings, laps, movement, status};
use crate::model::{Coverage, EntityId, EntityRecord, TickView, Violation, WorldRecord};
use crate::scenario::Scenario;

/// How much of a run is checked. None of it is ever timed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum AuditLevel {
    /// Every rule, on every entity and grant in every tick.
    Full,
    /// Bookkeeping on every event; the costly rules on a seeded sample, under a fixed budget a tick.
    #[default]
    Sampled,
    /// Nothing: the run has no verdict.
    Off,
}

impl AuditLevel {
    /// The word that `--audit` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Full => "full",
            Self::Sampled => "sampled",
            Self::Off => "off",
        }
    }
}

pub(crate) struct Audit {
    picture: Picture,
    claims: ClaimBook,
    understudy: Understudy,
    sample: Sample,
    triggers: TriggerCheck,
    findings: Findings,
    coverage: Coverage,
}

impl Audit {
    /// For a run from tick 0. `exact` is what the claim strategy promises. `None` if `level` is off.
    pub fn new(scenario: Arc<Scenario>, level: AuditLevel, exact: bool) -> Option<Self> {
        (level != AuditLevel::Off)
            .then(|| Self::of(Picture::new(scenario), Understudy::default(), level, exact))
    }

    /// For a run that goes on from a snapshot, which is taken on trust.
    pub fn resumed(
        scenario: Arc<Scenario>,
        level: AuditLevel,
        exact: bool,
        world: WorldRecord,
        record: impl Fn(EntityId) -> EntityRecord,
    ) -> Option<Self> {
        (level != AuditLevel::Off).then(|| {
            Self::of(
                Picture::resumed(scenario, &world, record),
                Understudy::resumed(world),
                level,
                exact,
            )
        })
    }

    fn of(picture: Picture, understudy: Understudy, level: AuditLevel, exact: bool) -> Self {
        Self {
            claims: ClaimBook::new(&picture, exact),
            sample: Sample::new(picture.scenario.seed, level == AuditLevel::Full),
            picture,
            understudy,
            triggers: TriggerCheck::default(),
            findings: Findings::default(),
            coverage: Coverage::default(),
        }
    }

    /// Judges a tick's scripts, status changes, releases and claims, before anything has moved.
    pub fn before_movement(&mut self, view: &dyn TickView) {
        let Self { picture, claims, understudy, sample, triggers, findings, coverage } = self;
        let changes = understudy.rehearse(picture, claims, view, findings);
        sample.choose(picture, view);
        movement::check_placements(picture, sample, &changes.placed, view, findings);
        status::check(picture, claims, sample, &changes.touched, view, findings);
        claims.check_releases(picture, &changes.touched, view, findings);
        claims.check_grants(picture, sample, view, findings, coverage);
        triggers.note_origins(picture, view);
    }

    /// Judges the rest of the tick.
    pub fn after_movement(&mut self, view: &dyn TickView) {
        let Self { picture, understudy, sample, triggers, findings, coverage, .. } = self;
        sample.follow(picture, view);
        let end = laps::race_end(picture, view.events());
        crossings::check(picture, sample, end, findings);
        movement::check_arrivals(picture, view.events(), findings);
        movement::check_paths(picture, sample, findings);
        triggers.check(picture, sample, view, findings);
        laps::check(picture, view.events(), end, findings);
        understudy.take_cues(picture, view.events());

        coverage.events += view.events().len() as u64;
        coverage.moves += (picture.walkers.len() + picture.racers.len()) as u64;
        coverage.moves_checked += sample.movers().count() as u64;
        picture.tick += 1;
    }

    /// How many violations there have been since the last call, and the first of them.
    pub fn take_findings(&mut self) -> (u64, Vec<Violation>) {
        self.findings.take()
    }

    pub fn coverage(&self) -> Coverage {
        self.coverage
    }
}
