//! Tests of the audit. Each plants one rule's fault in an otherwise clean run, and expects that
//! rule, and no other, to be reported.

mod claim_rules;
mod paths;
mod patrols;
mod poses;
mod races;
mod sampling;
mod ties;
mod worlds;

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{Quat, Vec3};

use crate::audit::{Audit, AuditLevel};
use crate::model::{
    Coverage, EntityId, EntityRecord, Event, EventKind, LapTimes, Now, PathView, Pose, PoseColumns,
    Rule, TickView, Turn,
};
use crate::scenario::Blueprint;
use crate::sim::{Options, Simulation};

/// A view of a tick that a test can alter before the audit reads it.
struct TamperedTick<'a> {
    simulation: &'a Simulation,
    now: Now,
    /// Whether this is the view after the tick's movement.
    moved: bool,
    events: Vec<Event>,
    turns: Vec<Turn>,
    shifted: Option<(EntityId, Vec3)>,
    turned: Option<(EntityId, Quat)>,
    change_lap_times: fn(&mut LapTimes),
    change_ranking: fn(&mut [EntityId]),
}

impl<'a> TamperedTick<'a> {
    fn new(simulation: &'a Simulation, now: Now, moved: bool, tamper: impl Fn(&mut Self)) -> Self {
        let events = simulation.events().to_vec();
        let mut tick = Self {
            simulation,
            now,
            moved,
            events,
            turns: simulation.turns().to_vec(),
            shifted: None,
            turned: None,
            change_lap_times: |_| {},
            change_ranking: |_| {},
        };
        tamper(&mut tick);
        tick
    }

    fn add(&mut self, fraction: f64, entity: u32, kind: EventKind) {
        self.events.push(self.now.event(fraction, EntityId(entity), kind));
    }

    fn omit(&mut self, name: &str) {
        self.events.retain(|event| event.kind.name() != name);
    }

    fn alter(&mut self, name: &str, change: impl FnMut(&mut Event)) {
        self.events.iter_mut().filter(|event| event.kind.name() == name).for_each(change);
    }

    /// Offsets an entity's position at the end of the tick.
    fn shift(&mut self, entity: u32, by: Vec3) {
        self.shifted = self.moved.then_some((EntityId(entity), by));
    }
}

impl TickView for TamperedTick<'_> {
    fn events(&self) -> &[Event] {
        &self.events
    }

    fn pose(&self, mover: EntityId) -> Pose {
        let mut pose = self.simulation.pose(mover);
        if let Some((_, by)) = self.shifted.filter(|&(id, _)| id == mover) {
            pose.position += by;
        }
        if let Some((_, by)) = self.turned.filter(|&(id, _)| id == mover) {
            pose.rotation = by * pose.rotation;
        }
        pose
    }

    fn with_columns(&self, read: &mut dyn FnMut(&dyn PoseColumns)) {
        self.simulation.with_columns(&mut |columns| {
            read(&TamperedColumns { columns, shifted: self.shifted, turned: self.turned });
        });
    }

    fn record(&self, entity: EntityId) -> EntityRecord {
        self.simulation.record(entity)
    }

    fn granted(&self, holder: EntityId) -> u32 {
        self.simulation.granted(holder)
    }

    fn lap_times(&self, vehicle: EntityId) -> LapTimes {
        let mut times = TickView::lap_times(self.simulation, vehicle);
        (self.change_lap_times)(&mut times);
        times
    }

    fn ranking(&self) -> Vec<EntityId> {
        let mut ranking = self.simulation.ranking();
        (self.change_ranking)(&mut ranking);
        ranking
    }

    fn paths(&self) -> &dyn PathView {
        self.simulation.paths()
    }

    fn turns(&self) -> &[Turn] {
        &self.turns
    }
}

struct TamperedColumns<'a> {
    columns: &'a dyn PoseColumns,
    shifted: Option<(EntityId, Vec3)>,
    turned: Option<(EntityId, Quat)>,
}

impl PoseColumns for TamperedColumns<'_> {
    fn positions(&self, ids: &[EntityId], out: &mut [Vec3]) {
        self.columns.positions(ids, out);
        let Some((id, by)) = self.shifted else { return };
        ids.iter().zip(out).filter(|&(&it, _)| it == id).for_each(|(_, at)| *at += by);
    }

    fn rotations(&self, ids: &[EntityId], out: &mut [Quat]) {
        self.columns.rotations(ids, out);
        let Some((id, by)) = self.turned else { return };
        ids.iter().zip(out).filter(|&(&it, _)| it == id).for_each(|(_, it)| *it = by * *it);
    }
}

/// The audit's result for the first tick with a violation, or else for the last tick.
struct Outcome {
    tick: u32,
    rules: Vec<Rule>,
    coverage: Coverage,
}

/// Runs a scenario at one tick a second, for `ticks` at most.
fn judge(
    scenario: &str,
    options: &Options,
    level: AuditLevel,
    ticks: u32,
    tamper: impl Fn(&mut TamperedTick<'_>),
) -> Outcome {
    let scenario = Blueprint::from_toml(scenario).unwrap().tick_rate(1.0).build().unwrap();
    let scenario = Arc::new(scenario);
    let options = Options { notes_turns: true, ..options.clone() };
    let mut simulation = Simulation::new(Arc::clone(&scenario), &options).unwrap();
    let mut audit =
        Audit::new(scenario, simulation.workers().clone(), level, simulation.terms(), None);
    loop {
        let now = Now { tick: simulation.tick(), rate: 1.0 };
        simulation.begin_tick().unwrap();
        audit.before_movement(&TamperedTick::new(&simulation, now, false, &tamper));
        simulation.end_tick().unwrap();
        audit.after_movement(
            &TamperedTick::new(&simulation, now, true, &tamper),
            simulation.is_over(),
        );
        let rules: BTreeSet<Rule> =
            audit.take_findings().1.iter().map(|found| found.rule).collect();
        if !rules.is_empty() || simulation.tick() == ticks {
            let rules = rules.into_iter().collect();
            return Outcome { tick: now.tick, rules, coverage: audit.coverage() };
        }
    }
}

/// The rules that are reported when one tick of a clean run is tampered with.
#[track_caller]
fn planted(scenario: &str, tick: u32, tamper: impl Fn(&mut TamperedTick<'_>)) -> Vec<Rule> {
    assert_eq!(reported(scenario, &Options::default()), [], "the untampered run");
    let outcome = judge(scenario, &Options::default(), AuditLevel::Full, tick + 1, |tampered| {
        if tampered.now.tick == tick {
            tamper(tampered);
        }
    });
    assert_eq!(outcome.tick, tick);
    outcome.rules
}

/// The rules that are reported first, with no tampering.
fn reported(scenario: &str, options: &Options) -> Vec<Rule> {
    judge(scenario, options, AuditLevel::Full, 12, |_| {}).rules
}
