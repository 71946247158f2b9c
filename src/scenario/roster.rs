//! Which id is which member of which group. A name is a group and an index, never a stored string.

use std::ops::Range;

use super::group::{Group, Member, Selector};
use crate::model::{EntityId, IdRange};

/// Grows as scripts spawn entities.
#[derive(Clone, Debug)]
pub(crate) struct Roster {
    /// In id order.
    spans: Vec<IdRange>,
    /// The same spans, for each group.
    by_group: Vec<Vec<IdRange>>,
}

impl Roster {
    pub fn of(groups: &[Group], spans: &[IdRange]) -> Self {
        let mut roster = Self { spans: Vec::new(), by_group: vec![Vec::new(); groups.len()] };
        for span in spans {
            roster.add(span.group, span.count);
        }
        roster
    }

    /// Gives the next `count` ids to the group's next members.
    pub fn add(&mut self, group: u32, count: u32) -> IdRange {
        let span = IdRange { first_id: self.len(), group, first_index: self.size_of(group), count };
        if count > 0 {
            self.spans.push(span);
            self.by_group[group as usize].push(span);
        }
        span
    }

    pub fn len(&self) -> u32 {
        self.spans.last().map_or(0, |span| span.first_id + span.count)
    }

    pub fn size_of(&self, group: u32) -> u32 {
        self.by_group[group as usize].last().map_or(0, |span| span.first_index + span.count)
    }

    pub fn spans(&self) -> &[IdRange] {
        &self.spans
    }

    pub fn member(&self, id: EntityId) -> Member {
        let span = self.spans[self.spans.partition_point(|span| span.first_id <= id.0) - 1];
        Member { group: span.group, index: span.first_index + (id.0 - span.first_id) }
    }

    /// `None` until that member is spawned.
    pub fn id(&self, Member { group, index }: Member) -> Option<EntityId> {
        let spans = &self.by_group[group as usize];
        let span =
            spans.get(spans.partition_point(|span| span.first_index + span.count <= index))?;
        Some(EntityId(span.first_id + (index - span.first_index)))
    }

    /// In id order.
    pub fn ids(&self, who: Selector) -> impl Iterator<Item = EntityId> {
        let (spans, one) = match who {
            Selector::Group(group) => (&self.by_group[group as usize][..], None),
            Selector::One(member) => (&[][..], self.id(member)),
        };
        spans.iter().flat_map(IdRange::range).map(EntityId).chain(one)
    }

    pub fn name(&self, groups: &[Group], id: EntityId) -> String {
        let member = self.member(id);
        groups[member.group as usize].member_name(member.index)
    }
}

impl IdRange {
    fn range(&self) -> Range<u32> {
        self.first_id..self.first_id + self.count
    }

    /// Each id, with its index in the group.
    pub fn members(&self) -> impl Iterator<Item = (EntityId, u32)> + use<> {
        self.range().map(EntityId).zip(self.first_index..)
    }
}
