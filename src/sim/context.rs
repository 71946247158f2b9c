//! What every system may read in a tick.

use std::sync::Arc;

use super::engine::{Chunks, Passes};
use crate::model::{EntityId, Event, EventKind, Now, Presence, ReleaseReason, Workers};
use crate::scenario::{EntityKind, Group, Map, Roster, Scenario};

/// Only scripts and the schedule write to these fields.
pub(super) struct TickContext {
    pub scenario: Arc<Scenario>,
    pub passes: &'static dyn Passes,
    pub chunks: Chunks,
    /// The next tick in which anything will move.
    pub tick: u32,
    pub map: u32,
    pub flags: Vec<bool>,
    pub roster: Roster,
}

impl TickContext {
    #[inline]
    pub fn now(&self) -> Now {
        Now { tick: self.tick, rate: self.scenario.tick_rate }
    }

    /// An event at the start of the tick.
    #[inline]
    pub fn event(&self, entity: EntityId, kind: EventKind) -> Event {
        self.now().event(0.0, entity, kind)
    }

    #[inline]
    pub fn map(&self) -> &Map {
        &self.scenario.maps[self.map as usize]
    }

    pub fn workers(&self) -> &Workers {
        &self.chunks.workers
    }

    pub fn group(&self, id: EntityId) -> &Group {
        self.scenario.group(self.roster.member(id).group)
    }

    pub fn kind(&self, id: EntityId) -> EntityKind {
        self.group(id).kind()
    }

    pub fn name(&self, id: EntityId) -> String {
        self.roster.name(&self.scenario.groups, id)
    }

    /// Why an entity is absent: removed, hidden, or by its `existence_flag`. Range does not count.
    pub fn absence(&self, presence: Presence) -> Option<ReleaseReason> {
        let flag = self.scenario.group(presence.group).existence_flag;
        match presence {
            Presence { removed: true, .. } => Some(ReleaseReason::Removed),
            Presence { hidden: true, .. } => Some(ReleaseReason::Hidden),
            _ => flag.filter(|&flag| self.flags[flag as usize]).map(|_| ReleaseReason::Flag),
        }
    }
}
