//! Decides which entities are active, from observers' ranges, hiding, existence flags and removal.

use hecs::Entity;

use super::{Claiming, Triggers};
use crate::model::{
    Agent, Area, Controller, EntityId, EventKind, Presence, ReleaseReason, Status, Volume,
};
use crate::race::RaceState;
use crate::scenario::Scenario;
use crate::sim::columns::{Due, InRange};
use crate::sim::context::TickContext;
use crate::sim::engine::Pass;
use crate::sim::entities::{Entities, id_of};
use crate::sim::events::Outbox;

pub(in crate::sim) struct Statuses {
    /// The observers' areas in this tick.
    ranges: Vec<Area>,
    active: u64,
}

impl Statuses {
    pub fn new(scenario: &Scenario) -> Self {
        Self { ranges: Vec::with_capacity(scenario.observers.len()), active: 0 }
    }

    /// How many entities are active.
    pub fn active(&self) -> u64 {
        self.active
    }

    pub fn on_added(
        &mut self,
        cx: &TickContext,
        out: &mut Outbox,
        id: EntityId,
        presence: Presence,
    ) {
        out.dirty.extend(cx.absence(presence).map(|_| id));
        self.active += u64::from(presence.status == Status::Active);
    }

    /// Recomputes the status of each dirty entity.
    pub fn update(
        &mut self,
        cx: &TickContext,
        entities: &mut Entities,
        out: &mut Outbox,
        claiming: &mut Claiming,
        triggers: &mut Triggers,
    ) {
        if !cx.scenario.observers.is_empty() {
            triggers.move_followers(cx, entities);
            self.test_ranges(cx, entities, out);
        }
        out.dirty.sort_unstable();
        out.dirty.dedup();
        for id in out.dirty.drain(..) {
            let (presence, in_range, agent, volume) =
                entities.get::<(&mut Presence, &InRange, Option<&Agent>, Option<&Volume>)>(id);
            let (before, is_agent) = (*presence, agent.is_some());
            let absence = cx.absence(before);
            let ignores_ranges =
                cx.scenario.observers.is_empty() || cx.scenario.group(before.group).always_active;
            presence.status = match absence {
                Some(ReleaseReason::Removed) => Status::Removed,
                None if ignores_ranges || in_range.0 == 1 => Status::Active,
                _ => Status::Inactive,
            };
            if let (Some(reason), true) = (absence, is_agent) {
                claiming.on_absent(id, reason);
            }
            if presence.status == before.status {
                continue;
            }
            out.events.push(cx.event(id, EventKind::Status(presence.status)));
            if volume.is_some() {
                triggers.on_changed(id);
            }
            if before.status == Status::Active {
                presence.inactive_since = cx.tick;
                self.active -= 1;
                entities.set_active(id, false);
                if is_agent {
                    claiming.leave_queue(cx, entities.get::<&mut Agent>(id), id);
                }
            } else if presence.status == Status::Active {
                self.active += 1;
                entities.set_active(id, true);
                delay(entities, id, cx.tick - before.inactive_since);
                if is_agent {
                    claiming.on_ready(id);
                }
            }
        }
    }

    /// Marks as dirty whatever has entered or left the observers' ranges.
    fn test_ranges(&mut self, cx: &TickContext, entities: &mut Entities, out: &mut Outbox) {
        self.ranges.clear();
        self.ranges.extend(cx.scenario.observers.iter().filter_map(|observer| {
            let Some(member) = observer.follow else { return Some(observer.area) };
            Some(observer.area.shifted(entities.position(cx.roster.id(member)?)))
        }));
        cx.passes.test_ranges(Pass::new(cx, entities, out), &self.ranges);

        // A trigger is in range if any part of it is, or a large one could be inactive when entered.
        for (entity, volume, in_range) in
            entities.world.query_mut::<(Entity, &Volume, &mut InRange)>()
        {
            let area = volume.area.shifted(volume.origin);
            let seen = (self.ranges.iter())
                .any(|range| area.max.cmpge(range.min).all() && area.min.cmple(range.max).all());
            if std::mem::replace(&mut in_range.0, seen.into()) != u32::from(seen) {
                out.dirty.push(id_of(entity));
            }
        }
    }
}

/// Delays an entity's movement by the ticks for which it was inactive: there is no catching up.
fn delay(entities: &mut Entities, id: EntityId, ticks: u32) {
    let Some((due, vehicle)) =
        entities.try_get::<(&mut Due, Option<(&mut Controller, &mut RaceState)>)>(id)
    else {
        return;
    };
    due.0 = due.0.saturating_add(ticks);
    if let Some((controller, RaceState { progress, .. })) = vehicle {
        progress.uncredited_since = progress.uncredited_since.saturating_add(ticks);
        if let Controller::Recording { start, .. } = controller {
            *start += ticks;
        }
    }
}
