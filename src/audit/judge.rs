//! Runs the checkers on each tick, in the order of the tick's phases.

use std::sync::Arc;

use super::claims::ClaimChecker;
use super::findings::Findings;
use super::movement::{Doubt, Movers, check_arrivals};
use super::paths::{PathChecker, ShadowPaths};
use super::sample::Sample;
use super::scripts::{LibraryCall, ScriptChecker};
use super::shadow::ShadowWorld;
use super::triggers::TriggerChecker;
use super::{race, status};
use crate::model::{
    Concessions, Coverage, EntityId, EventKind, Terms, TickView, Violation, Workers, WorldRecord,
};
use crate::scenario::Scenario;

/// How much of a run is checked. None of it is ever timed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum AuditLevel {
    /// Every rule, on every entity and grant in every tick.
    #[default]
    Full,
    /// Bookkeeping on every event; the costly rules on a seeded sample, under a fixed budget a tick.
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
    paths: PathChecker,
    scripts: ScriptChecker,
    sample: Sample,
    movers: Movers,
    triggers: TriggerChecker,
    findings: Findings,
    coverage: Coverage,
}

impl Audit {
    /// `terms` are what the plug-ins promise. `resumed` is the state of a run that does not
    /// start from tick 0, which is assumed to be right.
    pub fn new(
        scenario: Arc<Scenario>,
        workers: Workers,
        level: AuditLevel,
        terms: Terms,
        resumed: Option<(WorldRecord, &dyn TickView)>,
    ) -> Self {
        let (mut shadow, mut scripts) =
            (ShadowWorld::new(scenario, workers), ScriptChecker::default());
        if let Some((world, view)) = resumed {
            shadow.resume(&world, view);
            scripts = ScriptChecker::resumed(world);
        }
        let (movers, triggers, findings, coverage) = Default::default();
        let claims = ClaimChecker::new(&shadow, terms);
        let sample = Sample::new(shadow.scenario.seed, level == AuditLevel::Full);
        let paths = PathChecker::new(terms.path_factor);
        Self { shadow, claims, paths, scripts, sample, movers, triggers, findings, coverage }
    }

    /// Notes a call that the simulation has accepted since the last tick.
    pub fn on_call(&mut self, vehicle: EntityId, call: LibraryCall) {
        self.scripts.calls.push((vehicle, call));
    }

    /// Judges a tick's scripts, status changes, releases, claims and paths, before anything has moved.
    pub fn before_movement(&mut self, view: &dyn TickView) {
        let Self { shadow, claims, paths, scripts, sample, movers, triggers, findings, coverage } =
            self;
        let touched = scripts.check(shadow, claims, view, findings);
        movers.open(shadow, sample, view, findings);
        status::check(shadow, claims, sample, movers, &touched, view, findings);
        claims.check_releases(shadow, &touched, view, findings);
        claims.check_grants(shadow, sample, view, findings, coverage);
        paths.check_found(shadow, sample, view, findings, coverage);

        let mut changed = touched;
        changed.extend(view.events().iter().map(|event| event.entity));
        triggers.note_origins(shadow, &changed, view);
        changed.into_iter().for_each(|id| movers.on_changed(shadow, id));
        // The events of scripts come first, in id order.
        let jumps = view
            .events()
            .iter()
            .filter(|it| matches!(it.kind, EventKind::Teleport(_) | EventKind::Reset(_)));
        let jumped: Vec<EntityId> = jumps.map(|event| event.entity).collect();
        let has_jumped = |id| jumped.binary_search(&id).is_ok();
        movers.drop_doubts(|mover, doubt| match doubt {
            Doubt::Trigger(trigger) => {
                has_jumped(mover)
                    || has_jumped(trigger)
                    || shadow.followed(trigger).is_some_and(has_jumped)
            }
            Doubt::Gate { .. } => has_jumped(mover),
        });
    }

    /// Judges the rest of the tick. In the run's last tick, it judges the standings too.
    pub fn after_movement(&mut self, view: &dyn TickView, is_last: bool) {
        let Self { shadow, scripts, movers, triggers, findings, coverage, .. } = self;
        let race_end = race::race_end(shadow, view.events());
        race::note_flag(shadow, view.events());
        ShadowPaths::check_turns(shadow, view, findings);
        check_arrivals(shadow, view.events(), findings);
        triggers.note_ends(shadow, view);
        if is_last {
            movers.include_removed();
        }
        movers.check(shadow, triggers, race_end, view, findings);
        race::check_laps(shadow, view, race_end, findings);
        if race_end.is_some() {
            movers.on_race_closed();
        }
        // After a wrong credit, the audit's times need not be the engine's.
        if is_last && findings.is_clean() {
            race::check_standings(shadow, view, findings);
        }
        scripts.collect_cues(shadow, view.events());

        coverage.events += view.events().len() as u64;
        coverage.moves += (shadow.agents.len() + shadow.vehicles.len()) as u64;
        coverage.moves_checked += movers.len() as u64;
        shadow.end_tick();
    }

    /// The number of violations since the last call, and descriptions of the earliest ones.
    pub fn take_findings(&mut self) -> (u64, Vec<Violation>) {
        self.findings.take()
    }

    /// `None` for an exact strategy.
    pub fn concessions(&self) -> Option<Concessions> {
        self.claims.concessions()
    }

    pub fn coverage(&self) -> Coverage {
        self.coverage
    }
}
