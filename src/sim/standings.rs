//! The vehicles in order, and what each unfinished one still owes.

use super::simulation::Simulation;
use crate::model::{CheckpointId, Controller, EntityId, MoveOrder, Presence, Progress};
use crate::race::{Approach, VehicleProgress, closest_approach};

/// One vehicle's place in the race.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Standing {
    /// From 1.
    pub rank: usize,
    /// Whose it is.
    pub vehicle: EntityId,
    /// Its laps and times.
    pub progress: VehicleProgress,
    /// The checkpoints of which it must hit one next. Empty once it has finished.
    pub owes: Vec<CheckpointId>,
    /// Whether its built-in driver has gone past what it owes without hitting it.
    pub missed: bool,
    /// How near a recorded vehicle has come to what it owes, since its last credit.
    pub approach: Option<Approach>,
}

impl Simulation {
    /// Finishers by total time, then the others by laps, `cur` and the earlier last credit.
    pub fn standings(&self) -> impl ExactSizeIterator<Item = Standing> {
        let mut order = self.racing.vehicles.clone();
        order.sort_by_cached_key(|&id| self.entities.progress(id).rank_key(self.scenario.race()));
        order.into_iter().enumerate().map(|(place, vehicle)| {
            let (course, progress) = (self.scenario.race(), self.entities.progress(vehicle));
            let owed =
                progress.targets(course).iter().map(|&target| course.node(target).checkpoint.id);
            Standing {
                rank: place + 1,
                vehicle,
                progress: progress.describe(course, self.racing.closed),
                owes: owed.collect(),
                missed: !progress.finished && self.has_missed(vehicle, progress),
                approach: self.approach(vehicle, progress),
            }
        })
    }

    fn has_missed(&self, id: EntityId, progress: Progress) -> bool {
        let (Controller::Driver(driver), course) = (self.entities.read(id), self.scenario.race())
        else {
            return false;
        };
        if driver.locomotion.speed == 0.0 || driver.locomotion.order != MoveOrder::None {
            return false;
        }
        let target = self.context().pick(id, progress.laps, progress.node);
        let gone_past = !course.is_track() && (driver.laps, driver.aim) > (progress.laps, target);
        // Its rear wheels may be still to cross.
        let wheels = self.scenario.group(self.entities.read::<Presence>(id).group).wheels();
        let away =
            course.line[target as usize].at(driver.side).distance(self.entities.position(id));
        gone_past && wheels.iter().all(|wheel| wheel.length() < away)
            || !self.racing.closed && self.has_given_up(id)
    }

    fn approach(&self, id: EntityId, progress: Progress) -> Option<Approach> {
        let Controller::Recording { index, start } = self.entities.read(id) else { return None };
        let (course, group) =
            (self.scenario.race(), self.scenario.group(self.entities.read::<Presence>(id).group));
        let recording = group.recording(index)?;
        let ticks = progress.uncredited_since - start
            ..(self.own_tick(id) - start).min(recording.ticks().max(1));
        let approaches = progress.targets(course).iter().filter_map(|&target| {
            let checkpoint = &course.node(target).checkpoint;
            closest_approach(&self.scenario, recording, group.wheels(), checkpoint, ticks.clone())
        });
        approaches.min_by(|one, other| one.distance.total_cmp(&other.distance))
    }
}
