//! Each group's members that have not been removed, so that an action never reads the others.

use crate::model::{EntityId, Presence};
use crate::scenario::{Member, Scenario, Selector};
use crate::sim::context::TickContext;
use crate::sim::entities::Entities;

/// For each group, how many of its members have been listed, and those of them that were left.
pub(super) struct Members(Vec<(u32, Vec<EntityId>)>);

impl Members {
    pub fn new(scenario: &Scenario) -> Self {
        Self(
            scenario
                .groups
                .iter()
                .map(|group| (0, Vec::with_capacity(group.count as usize)))
                .collect(),
        )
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
                let (listed, left) = &mut self.0[group as usize];
                let new = std::mem::replace(listed, cx.roster.size_of(group))..*listed;
                left.extend(new.filter_map(|index| cx.roster.id(Member { group, index })));
                left.retain(is_left);
                ids.extend_from_slice(left);
            }
        }
    }
}
