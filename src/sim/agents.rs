//! Fast access to agents by id.

use prefetch_index::prefetch_index;

use super::columns::Inactive;
use super::entities::Entities;
use super::rows::{Motion, MotionColumns, column_mut, having};
use crate::model::{Agent, EntityId};

/// Borrows the agent columns once, where hecs would look up each component for each entity.
pub(super) struct Agents<'a> {
    rows: &'a [u32],
    /// The active archetype's ids and columns, then the inactive one's.
    archetypes: [(&'a [u32], &'a mut [Agent], Motion<'a>); 2],
}

impl<'a> Agents<'a> {
    pub fn with<R>(entities: &mut Entities, work: impl FnOnce(&mut Agents<'_>) -> R) -> R {
        let mut guards = [None, None];
        for (archetype, _) in having::<Agent>(&entities.world) {
            let columns = (archetype.ids(), column_mut(archetype), MotionColumns::of(archetype));
            let other = guards[usize::from(archetype.has::<Inactive>())].replace(columns);
            assert!(other.is_none(), "all of a scenario's agents must have the same components");
        }
        let archetypes = guards.each_mut().map(|guards| match guards {
            Some((ids, agents, motion)) => (
                *ids,
                &mut agents[..],
                Motion { is_flat: entities.is_flat, ..motion.rows(ids.len()) },
            ),
            None => Default::default(),
        });
        work(&mut Agents { rows: &entities.rows, archetypes })
    }

    #[inline(always)]
    pub fn is_active(&self, id: EntityId) -> bool {
        self.archetypes[0].0.get(self.rows[id.index()] as usize) == Some(&id.0)
    }

    /// Call it for each `place` of `ids` in turn. It prefetches the rows of those a little further on.
    #[inline(always)]
    pub fn prefetch(&self, ids: &[EntityId], place: usize) {
        const AHEAD: usize = 8;
        if !place.is_multiple_of(AHEAD) {
            return;
        }
        let coming = |groups: usize| ids.iter().skip(place + groups * AHEAD).take(AHEAD);
        coming(2).for_each(|id| prefetch_index(self.rows, id.index()));
        let (ids, agents, motion) = &self.archetypes[0];
        for id in coming(0).take(if place == 0 { AHEAD } else { 0 }).chain(coming(1)) {
            let row = self.rows[id.index()] as usize;
            prefetch_index(*ids, row);
            prefetch_index(&**agents, row);
            prefetch_index(&**agents, row + 1);
            motion.prefetch(row);
        }
    }

    /// The agent, and its row of the motion columns.
    #[inline(always)]
    pub fn get(&mut self, id: EntityId) -> (&mut Agent, &mut Motion<'a>, usize) {
        let (row, is_active) = (self.rows[id.index()] as usize, self.is_active(id));
        let (_, agents, motion) = &mut self.archetypes[usize::from(!is_active)];
        (&mut agents[row], motion, row)
    }
}
