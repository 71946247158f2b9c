//! Maps entity ids to group members and back. Names are derived from those, not stored.

use super::group::{EntityKind, Group, Member};
use crate::model::{EntityId, IdRange};

/// Grows as scripts spawn entities.
#[derive(Clone, Debug)]
pub(crate) struct Roster {
    /// In id order.
    ranges: Vec<IdRange>,
    /// The same ranges, by group.
    by_group: Vec<Vec<IdRange>>,
}

impl Roster {
    pub fn of(groups: &[Group], ranges: &[IdRange]) -> Self {
        let mut roster = Self { ranges: Vec::new(), by_group: vec![Vec::new(); groups.len()] };
        for ids in ranges {
            roster.add(ids.group, ids.count);
        }
        roster
    }

    /// Gives the next `count` ids to the group's next members.
    pub fn add(&mut self, group: u32, count: u32) -> IdRange {
        let ids = IdRange { first_id: self.len(), group, first_index: self.size_of(group), count };
        if count > 0 {
            self.ranges.push(ids);
            self.by_group[group as usize].push(ids);
        }
        ids
    }

    pub fn len(&self) -> u32 {
        self.ranges.last().map_or(0, |ids| ids.first_id + ids.count)
    }

    pub fn size_of(&self, group: u32) -> u32 {
        self.by_group[group as usize].last().map_or(0, |ids| ids.first_index + ids.count)
    }

    pub fn ranges(&self) -> &[IdRange] {
        &self.ranges
    }

    /// How many entities of a kind there are.
    pub fn count(&self, groups: &[Group], kind: EntityKind) -> u32 {
        let of_kind = self.ranges.iter().filter(|ids| groups[ids.group as usize].kind() == kind);
        of_kind.map(|ids| ids.count).sum()
    }

    #[inline]
    pub fn member(&self, id: EntityId) -> Member {
        let ids = self.ranges[self.ranges.partition_point(|ids| ids.first_id <= id.0) - 1];
        Member { group: ids.group, index: ids.first_index + (id.0 - ids.first_id) }
    }

    /// `None` until that member is spawned.
    pub fn id(&self, Member { group, index }: Member) -> Option<EntityId> {
        let ranges = &self.by_group[group as usize];
        let ids = ranges.get(ranges.partition_point(|ids| ids.first_index + ids.count <= index))?;
        Some(EntityId(ids.first_id + (index - ids.first_index)))
    }

    pub fn name(&self, groups: &[Group], id: EntityId) -> String {
        let member = self.member(id);
        groups[member.group as usize].member_name(member.index)
    }
}

impl IdRange {
    /// Each id, with its index in the group.
    pub fn members(&self) -> impl Iterator<Item = (EntityId, u32)> + use<> {
        (self.first_id..self.first_id + self.count).map(EntityId).zip(self.first_index..)
    }
}
