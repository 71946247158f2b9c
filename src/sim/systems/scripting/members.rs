//! Each group's members that have not been removed, so that an action never reads the others.

use crate::model::{EntityId, Presence};
use crate::scenario::{Member, Scenario, Selector};
use crate::sim::context::TickContext;
use crate::sim::entities::Entities;

pub(super) type World<'a> = (&'a TickContext, &'a Entities);

/// By group.
pub(super) struct Members(Vec<Listed>);

struct Listed {
    /// Later members have yet to be listed.
    count: u32,
    left: Vec<EntityId>,
    /// At most this many of `left` have been removed.
    stale: usize,
}

impl Members {
    pub fn new(scenario: &Scenario) -> Self {
        let listed =
            |count| Listed { count: 0, stale: 0, left: Vec::with_capacity(count as usize) };
        Self(scenario.groups.iter().map(|group| listed(group.count)).collect())
    }

    pub fn on_removed(&mut self, group: u32) {
        self.0[group as usize].stale += 1;
    }

    /// Appends to `ids`, in id order, the entities that `selector` names and that are not removed.
    pub fn list(&mut self, world: World<'_>, selector: Selector, ids: &mut Vec<EntityId>) {
        match selector {
            Selector::One(member) => {
                ids.extend(world.0.roster.id(member).filter(|&id| is_left(world, id)))
            }
            Selector::Group(group) => ids.extend_from_slice(self.of_group(world, group, 0)),
        }
    }

    /// A group's members, of which up to half may have been removed. That saves reading each.
    pub fn roughly(&mut self, world: World<'_>, group: u32) -> &[EntityId] {
        self.of_group(world, group, self.0[group as usize].left.len() / 2)
    }

    fn of_group(&mut self, world: World<'_>, group: u32, most_stale: usize) -> &[EntityId] {
        let (Listed { count, left, stale }, roster) =
            (&mut self.0[group as usize], &world.0.roster);
        if *stale > most_stale {
            left.retain(|&id| is_left(world, id));
            *stale = 0;
        }
        let new = std::mem::replace(count, roster.size_of(group))..*count;
        let new = new.filter_map(|index| roster.id(Member { group, index }));
        left.extend(new.filter(|&id| is_left(world, id)));
        left
    }
}

fn is_left((_, entities): World<'_>, id: EntityId) -> bool {
    !entities.read::<Presence>(id).removed
}
