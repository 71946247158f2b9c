//! Vehicles: their passes, and what follows from credits and resets.

mod flag;
#[cfg(feature = "cli")]
mod restart;
mod standings;

use std::collections::HashMap;

use glam::Vec3;

pub use self::standings::Standing;
use crate::model::{
    BranchId, CheckpointId, Choices, Controller, Driver, EntityId, EntityRecord, Event, EventKind,
    Locomotion, MoveOrder, Now, Presence, Progress, Role,
};
use crate::plugin::Detection;
use crate::race::{Credit, Orientation, RaceState, VehicleProgress};
use crate::scenario::{Course, Ends, START, Scenario, limits};
use crate::sim::columns::{Due, Home, NextTestTick};
use crate::sim::context::TickContext;
use crate::sim::engine::{Pass, SegmentTable, detect_with};
use crate::sim::entities::Entities;
use crate::sim::events::Outbox;
use crate::sim::motion::MoveContext;

#[derive(Default)]
pub(in crate::sim) struct Racing {
    /// In id order.
    vehicles: Vec<EntityId>,
    /// Only on a course with branches.
    choices: HashMap<EntityId, Choices>,
    segments: SegmentTable,
    closed: bool,
    /// Whether a vehicle has finished a race that ends with the flag.
    is_flag_out: bool,
    /// The index in `vehicles` at which `is_over` last found a vehicle still racing.
    still_racing: usize,
    /// Capacity for a lap's course nodes, so that a reset does not allocate.
    scratch: Vec<u32>,
}

impl Racing {
    pub fn new(scenario: &Scenario) -> Self {
        let Some(course) = &scenario.course else { return Self::default() };
        let scratch = Vec::with_capacity(course.nodes.len());
        Self { segments: SegmentTable::of(scenario), scratch, ..Self::default() }
    }

    pub fn vehicle_count(&self) -> usize {
        self.vehicles.len()
    }

    /// Adds to a vehicle's record its `choices`, which are not in the world.
    #[inline]
    pub fn with_choices(&self, id: EntityId, mut record: EntityRecord) -> EntityRecord {
        if let Role::Vehicle(vehicle) = &mut record.role {
            vehicle.choices = self.choices.get(&id).cloned();
        }
        record
    }

    /// Whether a finish has ended the race for all.
    pub fn is_closed(&self) -> bool {
        self.closed
    }

    pub fn describe(&self, course: &Course, progress: &Progress) -> VehicleProgress {
        progress.describe(course, !self.closed, self.is_flag_out)
    }

    pub fn restore(&mut self, closed: bool) {
        self.closed = closed;
    }

    #[inline]
    pub fn move_context<'a>(&'a self, cx: &'a TickContext, now: Now) -> MoveContext<'a> {
        let (scenario, roster) = (&*cx.scenario, &cx.roster);
        let (map, choices) = (cx.map(), &self.choices);
        MoveContext { scenario, map, roster, choices, now, paths: None, notes_turns: false }
    }

    pub fn on_added(
        &mut self,
        cx: &TickContext,
        entities: &mut Entities,
        id: EntityId,
        choices: Option<Choices>,
    ) {
        self.vehicles.push(id);
        self.is_flag_out |= cx.scenario.race().ends == Ends::Flag && entities.progress(id).finished;
        if let Some(mut choices) = choices {
            choices.taken.reserve(cx.scenario.race().forks);
            self.choices.insert(id, choices);
        }
        if self.closed {
            entities.stop(id, None);
        }
    }

    /// Moves the vehicles. With `detects`, the engine finds their hits in the same pass, and this
    /// returns the share of the time that detection took.
    pub fn drive(
        &self,
        cx: &TickContext,
        entities: &mut Entities,
        out: &mut Outbox,
        now: Now,
        detects: bool,
    ) -> f64 {
        let (pass, context) = (Pass::new(cx, entities, out), self.move_context(cx, now));
        if detects && !self.closed {
            return cx.passes.race(pass, &context, &self.segments);
        }
        cx.passes.drive(pass, &context, &self.segments);
        0.0
    }

    /// Runs the detector if it is a plug-in, then applies the tick's forks and finishes.
    pub fn detect(
        &mut self,
        cx: &TickContext,
        entities: &mut Entities,
        out: &mut Outbox,
        now: Now,
        detection: &Detection,
    ) {
        if !self.closed {
            detect_with(detection, Pass::new(cx, entities, out), &cx.scenario, now);
        }
        // Each vehicle's credits are in order, and affect another vehicle only by ending the race.
        let course = cx.scenario.race();
        let finishes = out.credits.iter().filter(|credit| credit.finishes);
        let first_finish = finishes.map(|credit| credit.time).reduce(f64::min);
        let end = first_finish.filter(|_| course.ends == Ends::First);
        if let Some(end) = end {
            self.close(entities, out, end);
        } else if course.ends == Ends::Flag
            && let Some(since) = self.is_flag_out.then_some(0.0).or(first_finish)
        {
            self.is_flag_out = true;
            flag::finish_laps(course, entities, out, now, since);
        }
        for credit in out.credits.iter().filter(|credit| end.is_none_or(|end| credit.time <= end)) {
            if !course.node(credit.node).enters.is_empty() {
                self.take_fork(cx, entities, credit);
            }
            if credit.finishes {
                entities.stop(credit.vehicle, None);
            }
        }
    }

    /// Ends the race: undoes every crossing after the time `end`, and stops every vehicle.
    fn close(&mut self, entities: &mut Entities, out: &mut Outbox, end: f64) {
        for credit in out.credits.iter().rev().filter(|credit| credit.time > end) {
            entities.get::<&mut RaceState>(credit.vehicle).progress = credit.before;
        }
        out.events.retain(|event| event.time <= end || !event.kind.is_crossing());
        self.closed = true;
        self.vehicles.iter().for_each(|&vehicle| entities.stop(vehicle, None));
    }

    fn take_fork(&mut self, cx: &TickContext, entities: &mut Entities, credit: &Credit) {
        let &Credit { vehicle, node, before, .. } = credit;
        let choices = self.choices.get_mut(&vehicle).expect("the course has branches");
        if choices.laps != before.laps {
            choices.laps = before.laps;
            choices.taken.clear();
        }
        choices.taken.push(node);
        if node != self.move_context(cx, cx.now()).next_node(vehicle, before.laps, before.node) {
            self.redirect(cx, entities, vehicle, None);
        }
    }

    /// Sets the branches that a driver prefers. Does nothing on a course that has none.
    pub fn prefer(
        &mut self,
        cx: &TickContext,
        entities: &mut Entities,
        id: EntityId,
        branches: Vec<BranchId>,
    ) {
        if let Some(choices) = self.choices.get_mut(&id) {
            choices.preferred = Some(branches);
            self.redirect(cx, entities, id, None);
        }
    }

    /// Whether a vehicle has finished, or the race has ended without it.
    pub fn is_out(&self, entities: &Entities, vehicle: EntityId) -> bool {
        self.closed || entities.progress(vehicle).finished
    }

    /// Whether a vehicle is neither out of the race nor removed.
    pub fn is_racing(&self, entities: &Entities, vehicle: EntityId) -> bool {
        !self.is_out(entities, vehicle) && !entities.read::<Presence>(vehicle).removed
    }

    /// Aims a vehicle's driver, if it has one, at its move order or else at its current target.
    /// Given `from`, the vehicle is first teleported there and turned to face that way.
    pub fn redirect(
        &self,
        cx: &TickContext,
        entities: &mut Entities,
        id: EntityId,
        from: Option<Vec3>,
    ) {
        let (controller, mut progress) = (entities.read::<Controller>(id), entities.progress(id));
        // Retest even without a teleport: each restart rounds the position, and the errors add up.
        entities.get::<&mut NextTestTick>(id).0 = 0;
        if from.is_some() {
            entities.stop(id, from);
            if let Controller::Caller(supplied) = entities.get::<&mut Controller>(id) {
                *supplied = None;
            }
        }
        let Controller::Driver(driver) = controller else { return };
        entities.stop(id, None);
        if driver.locomotion.order == MoveOrder::Staying || self.is_out(entities, id) {
            return;
        }
        let (context, tick) = (self.move_context(cx, cx.now()), entities.local_tick(id, cx.tick));
        let driver = Driver {
            locomotion: Locomotion { starting: true, ..driver.locomotion },
            next_point: context.next_node(id, progress.laps, progress.node),
            laps: progress.laps,
            ..driver
        };
        let rotation = from.and_then(|at| context.first_facing(id, driver, at));
        progress.uncredited_since = context.arrival_tick(&driver, entities.position(id), tick);

        let row = entities.get::<(&mut Controller, &mut RaceState, &mut Due, &mut Orientation)>(id);
        (*row.0, row.1.progress, row.2.0) = (Controller::Driver(driver), progress, tick);
        row.3.rotation = rotation.unwrap_or(row.3.rotation);
    }

    /// Puts a vehicle that is still racing at `checkpoint`, or else at the last one credited.
    pub fn reset(
        &mut self,
        cx: &TickContext,
        entities: &mut Entities,
        id: EntityId,
        checkpoint: Option<CheckpointId>,
    ) -> Event {
        let (course, time) = (cx.scenario.race(), cx.now().time(0.0));
        let (RaceState { progress, .. }, home) = entities.get::<(&mut RaceState, &Home)>(id);
        if let Some(checkpoint) = checkpoint {
            let mut no_forks = Choices::default();
            let choices = self.choices.get_mut(&id).unwrap_or(&mut no_forks);
            progress.reset(course, checkpoint, choices, time, &mut self.scratch);
        }
        let reached = (progress.node != START).then(|| course.node(progress.node).checkpoint);
        let at = reached.map_or(home.0, |checkpoint| checkpoint.centre);
        self.redirect(cx, entities, id, Some(at));
        cx.event(id, EventKind::Reset(reached.map(|checkpoint| checkpoint.id)))
    }

    /// Whether no vehicle is left to wait for.
    pub fn is_over(&mut self, cx: &TickContext, entities: &Entities) -> bool {
        if self.vehicles.is_empty() {
            return cx.tick >= limits::DEFAULT_TICKS;
        }
        let mut indexes = (self.still_racing..self.vehicles.len()).chain(0..self.still_racing);
        let racing = indexes.find(|&index| {
            let id = self.vehicles[index];
            self.is_racing(entities, id)
                && !has_given_up(cx, entities.read(id), entities.read(id), entities.progress(id))
        });
        self.still_racing = racing.unwrap_or(0);
        racing.is_none()
    }
}

/// Whether a vehicle's recording has ended, or its driver has speed 0 or has gone two laps' length
/// without a credit.
fn has_given_up(
    cx: &TickContext,
    presence: Presence,
    controller: Controller,
    progress: Progress,
) -> bool {
    let tick = presence.local_tick(cx.tick);
    match controller {
        Controller::Driver(Driver { locomotion: Locomotion { speed, order, .. }, .. }) => {
            let ticks = tick.checked_sub(progress.uncredited_since.saturating_add(1));
            let gone =
                ticks.map(|ticks| f64::from(ticks) * f64::from(speed) / cx.scenario.tick_rate);
            let lost = gone.is_some_and(|gone| gone >= 2.0 * cx.scenario.race().lap_length);
            order == MoveOrder::None && (lost || speed == 0.0)
        }
        Controller::Recording { index, start } => cx
            .scenario
            .group(presence.group)
            .recording(index)
            .is_some_and(|recording| tick - start >= recording.ticks()),
        Controller::Caller(_) => false,
    }
}
