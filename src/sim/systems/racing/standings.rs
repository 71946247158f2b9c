//! The vehicles in race order, with the checkpoints that each unfinished one must hit next.

use std::collections::HashMap;

use prefetch_index::prefetch_index;
use rayon::prelude::*;

use super::{Racing, has_given_up};
use crate::model::{
    CheckpointId, Controller, EntityId, EntityRecord, MoveOrder, Presence, Progress, Role, Vehicle,
};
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
    /// Markers take longer than all the rest, so they are left empty unless `with_markers`.
    pub fn standings(
        &self,
        cx: &TickContext,
        entities: &Entities,
        with_markers: bool,
    ) -> impl ExactSizeIterator<Item = Standing> {
        // The world is read in id order, which is far quicker than in race order.
        let (records, mut approaches) = (entities.records(), HashMap::new());
        let read = |&id: &EntityId| {
            let EntityRecord { presence, role: Role::Vehicle(vehicle) } = records.get(id) else {
                unreachable!("it is a vehicle")
            };
            approaches.extend(approach(cx, id, presence, &vehicle).map(|found| (id, found)));
            (vehicle.progress, self.has_missed(cx, id, presence, &vehicle))
        };
        let read: Vec<(Progress, bool)> = self.vehicles.iter().map(read).collect();
        let key = |((progress, _), at): (&(Progress, _), u32)| {
            (progress.rank_key(cx.scenario.race()), at)
        };
        let mut order: Vec<_> = read.iter().zip(0..).map(key).collect();
        cx.workers().install(|| order.par_sort_unstable());

        (0..order.len()).map(move |place| {
            if let Some(&(_, later)) = order.get(place + 8) {
                prefetch_index(&read, later as usize);
                prefetch_index(&self.vehicles, later as usize);
            }
            let (course, index) = (cx.scenario.race(), order[place].1 as usize);
            let (vehicle, (progress, missed)) = (self.vehicles[index], read[index]);
            let owed =
                progress.targets(course).iter().map(|&target| course.node(target).checkpoint.id);
            Standing {
                rank: place + 1,
                vehicle,
                progress: progress.describe(course, with_markers && !self.closed, self.is_flag_out),
                owes: owed.collect(),
                missed,
                approach: approaches.get(&vehicle).copied(),
            }
        })
    }

    fn has_missed(
        &self,
        cx: &TickContext,
        id: EntityId,
        presence: Presence,
        &Vehicle { controller, progress, position, .. }: &Vehicle,
    ) -> bool {
        let Controller::Driver(driver) = controller else { return false };
        let is_driving =
            driver.locomotion.speed != 0.0 && driver.locomotion.order == MoveOrder::None;
        if progress.finished || !is_driving {
            return false;
        }
        let course = cx.scenario.race();
        let target = self.move_context(cx, cx.now()).next_node(id, progress.laps, progress.node);
        let gone_past =
            !course.is_track() && (driver.laps, driver.next_point) > (progress.laps, target);
        // Within `reach` of the checkpoint, the rear wheels may not have crossed it yet.
        let away = course.line[target as usize].at(driver.side).distance(position);
        gone_past && cx.group(id).reach() < away
            || !self.closed && has_given_up(cx, presence, controller, progress)
    }
}

fn approach(
    cx: &TickContext,
    id: EntityId,
    presence: Presence,
    Vehicle { controller, progress, .. }: &Vehicle,
) -> Option<Approach> {
    let &Controller::Recording { index, start } = controller else { return None };
    let (course, group) = (cx.scenario.race(), cx.group(id));
    let recording = group.recording(index)?;
    let played = (presence.local_tick(cx.tick) - start).min(recording.ticks().max(1));
    let approaches = progress.targets(course).iter().filter_map(|&target| {
        let (checkpoint, ticks) =
            (&course.node(target).checkpoint, progress.uncredited_since - start..played);
        closest_approach(&cx.scenario, recording, group.wheels(), checkpoint, ticks)
    });
    approaches.min_by(|one, other| one.distance.total_cmp(&other.distance))
}
