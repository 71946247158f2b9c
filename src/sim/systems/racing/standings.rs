//! The vehicles in race order, with the checkpoints that each unfinished one must hit next.

use super::{Racing, has_given_up};
use crate::model::{CheckpointId, Controller, EntityId, MoveOrder};
use crate::race::{Approach, VehicleProgress, closest_approach};
use crate::sim::context::TickContext;
use crate::sim::entities::Entities;

/// One vehicle's place in the race.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Standing {
    /// From 1.
    pub rank: usize,
    /// The vehicle that has this place.
    pub vehicle: EntityId,
    /// Its laps and times.
    pub progress: VehicleProgress,
    /// The checkpoints of which it must hit one next. Empty once it has finished.
    pub owes: Vec<CheckpointId>,
    /// Whether its built-in driver has gone past its next checkpoint without hitting it.
    pub missed: bool,
    /// How near a recorded vehicle has come to a checkpoint in `owes`, since its last credit.
    pub approach: Option<Approach>,
}

impl Racing {
    pub fn ranking(&self, cx: &TickContext, entities: &Entities) -> Vec<EntityId> {
        let mut order = self.vehicles.clone();
        order.sort_by_cached_key(|&id| entities.progress(id).rank_key(cx.scenario.race()));
        order
    }

    pub fn standings(
        &self,
        cx: &TickContext,
        entities: &Entities,
    ) -> impl ExactSizeIterator<Item = Standing> {
        self.ranking(cx, entities).into_iter().enumerate().map(move |(index, vehicle)| {
            let (course, progress) = (cx.scenario.race(), entities.progress(vehicle));
            let owed =
                progress.targets(course).iter().map(|&target| course.node(target).checkpoint.id);
            Standing {
                rank: index + 1,
                vehicle,
                progress: progress.describe(course, self.closed),
                owes: owed.collect(),
                missed: !progress.finished && self.has_missed(cx, entities, vehicle),
                approach: approach(cx, entities, vehicle),
            }
        })
    }

    fn has_missed(&self, cx: &TickContext, entities: &Entities, id: EntityId) -> bool {
        let Controller::Driver(driver) = entities.read(id) else { return false };
        if driver.locomotion.speed == 0.0 || driver.locomotion.order != MoveOrder::None {
            return false;
        }
        let (course, progress) = (cx.scenario.race(), entities.progress(id));
        let target = self.move_context(cx, cx.now()).next_node(id, progress.laps, progress.node);
        let gone_past =
            !course.is_track() && (driver.laps, driver.next_point) > (progress.laps, target);
        // Within `reach` of the checkpoint, the rear wheels may not have crossed it yet.
        let away = course.line[target as usize].at(driver.side).distance(entities.position(id));
        gone_past && cx.group(id).reach() < away || !self.closed && has_given_up(cx, entities, id)
    }
}

fn approach(cx: &TickContext, entities: &Entities, id: EntityId) -> Option<Approach> {
    let Controller::Recording { index, start } = entities.read(id) else { return None };
    let (course, group, progress) = (cx.scenario.race(), cx.group(id), entities.progress(id));
    let recording = group.recording(index)?;
    let played = (entities.local_tick(id, cx.tick) - start).min(recording.ticks().max(1));
    let approaches = progress.targets(course).iter().filter_map(|&target| {
        let (checkpoint, ticks) =
            (&course.node(target).checkpoint, progress.uncredited_since - start..played);
        closest_approach(&cx.scenario, recording, group.wheels(), checkpoint, ticks)
    });
    approaches.min_by(|one, other| one.distance.total_cmp(&other.distance))
}
