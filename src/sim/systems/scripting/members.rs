//! Each group's members that have not been removed, so that an action never reads the others.

use crate::model::{EntityId, Presence};
use crate::scenario::{Member, Scenario, Selector};
use crate::sim::context::TickContext;
use crate::sim::entities::Entities;

/// By group.
pub(super) struct Members(Vec<Listed>);

struct Listed {
    /// Later members have yet to be listed.
    count: u32,
    left: Vec<EntityId>,
}

impl Members {
    pub fn new(scenario: &Scenario) -> Self {
        let listed = |count| Listed { count: 0, left: Vec::with_capacity(count as usize) };
        Self(scenario.groups.iter().map(|group| listed(group.count)).collect())
    }

    /// Appends to `ids`, in id order, the entities that `selector` names and that are not removed.
    pub fn list(
        &mut self,
        (cx, entities): (&TickContext, &Entities),
        selector: Selector,
        ids: &mut Vec<EntityId>,
    ) {
        let is_left = |id: &EntityId| !entities.read::<Presence>(*id).removed;
        match selector {
            Selector::One(member) => ids.extend(cx.roster.id(member).filter(is_left)),
            Selector::Group(group) => {
                let Listed { count, left } = &mut self.0[group as usize];
                let new = std::mem::replace(count, cx.roster.size_of(group))..*count;
                left.extend(new.filter_map(|index| cx.roster.id(Member { group, index })));
                left.retain(is_left);
                ids.extend_from_slice(left);
            }
        }
    }
}
