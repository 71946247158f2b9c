//! Who is active: observers' ranges, hiding, existence flags and removal.

use std::mem::take;

use hecs::Entity;

use crate::model::{
    Agent, Controller, EntityId, EventKind, Presence, ReleaseReason, Status, Volume,
};
use crate::race::RaceState;
use crate::sim::columns::{Due, InRange};
use crate::sim::entities::id_of;
use crate::sim::simulation::Simulation;

impl Simulation {
    /// Notes whatever has come into or gone out of the observers' ranges.
    pub(in crate::sim) fn look(&mut self) {
        if self.scenario.observers.is_empty() {
            return;
        }
        let mut ranges = take(&mut self.ranges);
        ranges.clear();
        ranges.extend(self.scenario.observers.iter().filter_map(
            |observer| match observer.follow {
                Some(member) => {
                    Some(observer.area.shifted(self.entities.position(self.roster.id(member)?)))
                }
                None => Some(observer.area),
            },
        ));
        self.options.engine.passes().look(self.pass(self.now()), &ranges);

        // A trigger is in range if any of it is: a large one must not sleep while it is entered.
        self.move_followers();
        for (entity, zone, in_range) in
            self.entities.world.query_mut::<(Entity, &Volume, &mut InRange)>()
        {
            let area = zone.area.shifted(zone.origin);
            let seen = ranges
                .iter()
                .any(|range| area.max.cmpge(range.min).all() && area.min.cmple(range.max).all());
            if std::mem::replace(&mut in_range.0, seen.into()) != u32::from(seen) {
                self.out.dirty.push(id_of(entity));
            }
        }
        self.ranges = ranges;
    }

    pub(in crate::sim) fn settle_status(&mut self) {
        let mut dirty = take(&mut self.out.dirty);
        dirty.sort_unstable();
        dirty.dedup();
        dirty.drain(..).for_each(|id| self.settle(id));
        self.out.dirty = dirty;
    }

    /// Why an entity is out of the world altogether, rather than merely out of range.
    pub(in crate::sim) fn absence(&self, presence: Presence) -> Option<ReleaseReason> {
        let flag = self.scenario.group(presence.group).existence_flag;
        match presence {
            Presence { removed: true, .. } => Some(ReleaseReason::Removed),
            Presence { hidden: true, .. } => Some(ReleaseReason::Hidden),
            _ => flag.filter(|&flag| self.flags[flag as usize]).map(|_| ReleaseReason::Flag),
        }
    }

    /// The tick to count an entity's next move from. Time stands still for an inactive one.
    pub(in crate::sim) fn own_tick(&self, id: EntityId) -> u32 {
        let presence: Presence = self.entities.read(id);
        if presence.status == Status::Active { self.tick } else { presence.inactive_since }
    }

    fn settle(&mut self, id: EntityId) {
        let (&before, &in_range, agent) =
            self.entities.get::<(&Presence, &InRange, Option<&Agent>)>(id);
        let is_agent = agent.is_some();
        let absence = self.absence(before);
        let watched =
            self.scenario.observers.is_empty() || self.scenario.group(before.group).always_active;
        let status = match absence {
            Some(ReleaseReason::Removed) => Status::Removed,
            None if watched || in_range.0 == 1 => Status::Active,
            _ => Status::Inactive,
        };
        if let (Some(reason), true) = (absence, is_agent) {
            self.claiming.releasing.push((id, reason));
        }
        if status == before.status {
            return;
        }
        self.log(id, EventKind::Status(status));
        let (presence, zone) = self.entities.get::<(&mut Presence, Option<&Volume>)>(id);
        self.triggers.stale |= zone.is_some();
        presence.status = status;
        if before.status == Status::Active {
            presence.inactive_since = self.tick;
            self.active -= 1;
            self.entities.set_active(id, false);
            if is_agent {
                self.leave_queue(id);
            }
        } else if status == Status::Active {
            self.active += 1;
            self.entities.set_active(id, true);
            self.put_off(id, self.tick - before.inactive_since);
            if is_agent {
                self.claiming.joining.push(id);
            }
        }
    }

    /// Puts an entity's movement off by the ticks that it slept through: there is no catching up.
    fn put_off(&mut self, id: EntityId, ticks: u32) {
        let Some((due, vehicle)) =
            self.entities.try_get::<(&mut Due, Option<(&mut Controller, &mut RaceState)>)>(id)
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
}
