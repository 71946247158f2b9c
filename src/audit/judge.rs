//! Runs the checkers on each tick, in the order of the tick's phases.

use std::sync::Arc;

use super::claims::ClaimChecker;
use super::findings::Findings;
use super::sample::Sample;
use super::scripts::ScriptChecker;
use super::shadow::ShadowWorld;
use super::triggers::TriggerChecker;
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
    shadow: ShadowWorld,
    claims: ClaimChecker,
    scripts: ScriptChecker,
    sample: Sample,
    triggers: TriggerChecker,
    findings: Findings,
    coverage: Coverage,
}

impl Audit {
    /// For a run from tick 0. `exact` is what the claim strategy promises. `None` if `level` is off.
    pub fn new(scenario: Arc<Scenario>, level: AuditLevel, exact: bool) -> Option<Self> {
        (level != AuditLevel::Off)
            .then(|| Self::of(ShadowWorld::new(scenario), ScriptChecker::default(), level, exact))
    }

    /// For a run resumed from a snapshot. The snapshot's state is assumed to be right.
    pub fn resumed(
        scenario: Arc<Scenario>,
        level: AuditLevel,
        exact: bool,
        world: WorldRecord,
        record: impl Fn(EntityId) -> EntityRecord,
    ) -> Option<Self> {
        (level != AuditLevel::Off).then(|| {
            let shadow = ShadowWorld::resumed(scenario, &world, record);
            Self::of(shadow, ScriptChecker::resumed(world), level, exact)
        })
    }

    fn of(shadow: ShadowWorld, scripts: ScriptChecker, level: AuditLevel, exact: bool) -> Self {
        Self {
            claims: ClaimChecker::new(&shadow, exact),
            sample: Sample::new(shadow.scenario.seed, level == AuditLevel::Full),
            shadow,
            scripts,
            triggers: TriggerChecker::default(),
            findings: Findings::default(),
            coverage: Coverage::default(),
        }
    }

    /// Judges a tick's scripts, status changes, releases and claims, before anything has moved.
    pub fn before_movement(&mut self, view: &dyn TickView) {
        let Self { shadow, claims, scripts, sample, triggers, findings, coverage } = self;
        let changes = scripts.check(shadow, claims, view, findings);
        sample.choose(shadow, view);
        movement::check_placements(shadow, sample, &changes.placed, view, findings);
        status::check(shadow, claims, sample, &changes.touched, view, findings);
        claims.check_releases(shadow, &changes.touched, view, findings);
        claims.check_grants(shadow, sample, view, findings, coverage);
        triggers.note_origins(shadow, view);
    }

    /// Judges the rest of the tick.
    pub fn after_movement(&mut self, view: &dyn TickView) {
        let Self { shadow, scripts, sample, triggers, findings, coverage, .. } = self;
        sample.record_moves(shadow, view);
        let end = laps::race_end(shadow, view.events());
        crossings::check(shadow, sample, end, findings);
        movement::check_arrivals(shadow, view.events(), findings);
        movement::check_paths(shadow, sample, findings);
        triggers.check(shadow, sample, view, findings);
        laps::check(shadow, view.events(), end, findings);
        scripts.collect_cues(shadow, view.events());

        coverage.events += view.events().len() as u64;
        coverage.moves += (shadow.agents.len() + shadow.vehicles.len()) as u64;
        coverage.moves_checked += sample.movers().count() as u64;
        shadow.tick += 1;
    }

    /// The number of violations since the last call, and descriptions of the earliest ones.
    pub fn take_findings(&mut self) -> (u64, Vec<Violation>) {
        self.findings.take()
    }

    pub fn coverage(&self) -> Coverage {
        self.coverage
    }
}
