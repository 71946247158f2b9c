//! What follows from credits and resets: forks, finishes, and the end of the race.

use std::collections::HashMap;
use std::mem::take;

use glam::Vec3;

use crate::model::{
    CheckpointId, Choices, Controller, Driver, EntityId, EventKind, Locomotion, MoveOrder, Presence,
};
use crate::race::{Credit, Orientation, RaceState};
use crate::scenario::{START, limits};
use crate::sim::columns::{Due, Home, NextTestTick};
use crate::sim::engine::SegmentTable;
use crate::sim::simulation::Simulation;

#[derive(Default)]
pub(in crate::sim) struct Racing {
    /// In id order.
    pub vehicles: Vec<EntityId>,
    /// Only on a course with branches.
    pub choices: HashMap<EntityId, Choices>,
    pub segments: SegmentTable,
    /// Whether a finish has ended the race for all.
    pub closed: bool,
    /// The place in `vehicles` of one that was still racing when last asked.
    still_racing: usize,
    /// Room for a lap's stations, so that a reset does not allocate.
    scratch: Vec<u32>,
}

impl Simulation {
    pub(in crate::sim) fn admit_vehicle(&mut self, id: EntityId, choices: Option<Choices>) {
        if self.racing.vehicles.is_empty() {
            self.racing.scratch.reserve(self.scenario.race().nodes.len());
            self.racing.segments = SegmentTable::of(self.scenario.race());
        }
        self.racing.vehicles.push(id);
        if let Some(mut choices) = choices {
            choices.taken.reserve(self.scenario.race().forks);
            self.racing.choices.insert(id, choices);
        }
        if self.racing.closed {
            self.entities.stand(id, None);
        }
    }

    /// Each vehicle's credits are in order, and no vehicle's bear on another's except by closing.
    pub(in crate::sim) fn settle_credits(&mut self) {
        let mut credits = take(&mut self.out.credits);
        let first_finish = credits
            .iter()
            .filter(|credit| credit.finishes)
            .map(|credit| credit.time)
            .reduce(f64::min);
        if let Some(end) = first_finish.filter(|_| self.scenario.race().ends_first) {
            self.close_race(end, &mut credits);
        }
        for credit in credits.drain(..) {
            if !self.scenario.race().node(credit.node).enters.is_empty() {
                self.take_fork(&credit);
            }
            if credit.finishes {
                self.entities.stand(credit.vehicle, None);
            }
        }
        self.out.credits = credits;
    }

    /// Voids every crossing after `end`, and stops everyone.
    fn close_race(&mut self, end: f64, credits: &mut Vec<Credit>) {
        for credit in credits.iter().rev().filter(|credit| credit.time > end) {
            self.entities.get::<&mut RaceState>(credit.vehicle).progress = credit.before;
        }
        credits.retain(|credit| credit.time <= end);
        self.out.events.retain(|event| event.time <= end || !event.kind.is_crossing());
        self.racing.closed = true;
        self.racing.vehicles.iter().for_each(|&vehicle| self.entities.stand(vehicle, None));
    }

    fn take_fork(&mut self, &Credit { vehicle, node, before, .. }: &Credit) {
        let choices = self.racing.choices.get_mut(&vehicle).expect("the course has branches");
        if choices.laps != before.laps {
            choices.laps = before.laps;
            choices.taken.clear();
        }
        choices.taken.push(node);
        if node != self.context().pick(vehicle, before.laps, before.node) {
            self.redirect(vehicle, None);
        }
    }

    /// Whether a vehicle has finished, or the race has ended without it.
    pub(in crate::sim) fn is_out_of_race(&self, vehicle: EntityId) -> bool {
        self.racing.closed || self.entities.progress(vehicle).finished
    }

    /// Sends a vehicle's driver, if it has one, to its errand or else to its current target. Given
    /// somewhere to go `from`, the vehicle is first put there, facing that way, and nothing is swept.
    pub(in crate::sim) fn redirect(&mut self, id: EntityId, from: Option<Vec3>) {
        let (controller, mut progress) =
            (self.entities.read::<Controller>(id), self.entities.progress(id));
        // Even one that stays put sets off from a rounded position, and those errors add up.
        self.entities.get::<&mut NextTestTick>(id).0 = 0;
        if from.is_some() {
            self.entities.stand(id, from);
        }
        if let Controller::Caller(_) = controller
            && from.is_some()
        {
            *self.entities.get::<&mut Controller>(id) = Controller::Caller(None);
        }
        let Controller::Driver(driver) = controller else { return };
        self.entities.stand(id, None);
        if driver.locomotion.order == MoveOrder::Staying || self.is_out_of_race(id) {
            return;
        }
        let (context, at, tick) = (self.context(), self.entities.position(id), self.own_tick(id));
        let aim = context.pick(id, progress.laps, progress.node);
        let driver = Driver {
            locomotion: Locomotion { starting: true, ..driver.locomotion },
            aim,
            laps: progress.laps,
            ..driver
        };
        let rotation = from.and_then(|at| context.first_facing(id, driver, at));
        progress.uncredited_since = context.arrival(&driver, at, tick);

        let row =
            self.entities.get::<(&mut Controller, &mut RaceState, &mut Due, &mut Orientation)>(id);
        (*row.0, row.1.progress, row.2.0) = (Controller::Driver(driver), progress, tick);
        row.3.rotation = rotation.unwrap_or(row.3.rotation);
    }

    /// Puts a vehicle that is still racing at `checkpoint`, or else at the last one credited.
    pub(in crate::sim) fn reset(&mut self, id: EntityId, checkpoint: Option<CheckpointId>) {
        let (course, time) = (self.scenario.race(), self.now().time(0.0));
        let (RaceState { progress, .. }, home) = self.entities.get::<(&mut RaceState, &Home)>(id);
        if let Some(checkpoint) = checkpoint {
            let mut no_forks = Choices::default();
            progress.reset(
                course,
                checkpoint,
                self.racing.choices.get_mut(&id).unwrap_or(&mut no_forks),
                time,
                &mut self.racing.scratch,
            );
        }
        let reached = (progress.node != START).then(|| course.node(progress.node).checkpoint);
        let at = reached.map_or(home.0, |checkpoint| checkpoint.centre);
        self.redirect(id, Some(at));
        self.log(id, EventKind::Reset(reached.map(|checkpoint| checkpoint.id)));
    }

    pub(in crate::sim) fn race_is_over(&mut self) -> bool {
        let Racing { vehicles, still_racing, closed, .. } = &self.racing;
        if *closed || self.vehicles_are_to_come() {
            return *closed;
        }
        if vehicles.is_empty() {
            return self.tick >= limits::DEFAULT_TICKS;
        }
        let mut places = (*still_racing..vehicles.len()).chain(0..*still_racing);
        let racing = places.find(|&place| {
            let id = vehicles[place];
            !(self.is_out_of_race(id)
                || self.entities.read::<Presence>(id).removed
                || self.has_given_up(id))
        });
        self.racing.still_racing = racing.unwrap_or(0);
        racing.is_none()
    }

    /// Whether a vehicle has used up its recording, or gone two laps' length uncredited.
    pub(in crate::sim) fn has_given_up(&self, id: EntityId) -> bool {
        let tick = self.own_tick(id);
        match self.entities.read::<Controller>(id) {
            Controller::Driver(Driver { locomotion, .. }) => {
                let ticks =
                    tick.checked_sub(self.entities.progress(id).uncredited_since.saturating_add(1));
                let gone = ticks.map(|ticks| {
                    f64::from(ticks) * f64::from(locomotion.speed) / self.scenario.tick_rate
                });
                let lost = gone.is_some_and(|gone| gone >= 2.0 * self.scenario.race().lap_length);
                locomotion.order == MoveOrder::None && (lost || locomotion.speed == 0.0)
            }
            Controller::Recording { index, start } => {
                let group = self.scenario.group(self.entities.read::<Presence>(id).group);
                group.recording(index).is_some_and(|recording| tick - start >= recording.ticks())
            }
            Controller::Caller(_) => false,
        }
    }
}
