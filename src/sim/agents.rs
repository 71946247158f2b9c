//! Fast access to agents by id.

use prefetch_index::prefetch_index;

use super::columns::Inactive;
use super::entities::Entities;
use super::rows::{Motion, MotionColumns, column_mut, having};
use crate::model::{Agent, EntityId};

/// A loop prefetches for the agent that is this many further on.
const AHEAD: usize = 8;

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
        let [(active, ..), (inactive, ..)] = &self.archetypes;
        inactive.is_empty() || active.get(self.rows[id.index()] as usize) == Some(&id.0)
    }

    /// For a loop over agents, where `coming(n)` is the one that is `n` further on. It prefetches the
    /// row of a far one, and the `Agent` of a nearer one, whose id and row it returns.
    #[inline(always)]
    pub fn prefetch(
        &self,
        coming: impl Fn(usize) -> Option<EntityId>,
    ) -> Option<(EntityId, usize)> {
        coming(2 * AHEAD).inspect(|id| prefetch_index(self.rows, id.index()));
        let (id, (ids, agents, _)) = (coming(AHEAD)?, &self.archetypes[0]);
        let row = self.rows[id.index()] as usize;
        if !self.archetypes[1].0.is_empty() {
            prefetch_index(*ids, row);
        }
        prefetch_index(&**agents, row);
        prefetch_index(&**agents, row + 1);
        Some((id, row))
    }

    /// Before such a loop, for the agents at its start, which [`Self::prefetch`] never reaches.
    #[inline(always)]
    pub fn prefetch_first(&self, coming: impl Fn(usize) -> Option<EntityId>) {
        (0..2 * AHEAD).map_while(&coming).for_each(|id| prefetch_index(self.rows, id.index()));
        for id in (0..AHEAD).map_while(coming) {
            let row = self.rows[id.index()] as usize;
            prefetch_index(&*self.archetypes[0].1, row);
            prefetch_index(&*self.archetypes[0].1, row + 1);
        }
    }

    /// The active agents' columns.
    #[inline(always)]
    pub fn motion(&self) -> &Motion<'a> {
        &self.archetypes[0].2
    }

    /// The agent, and its row of the motion columns.
    #[inline(always)]
    pub fn get(&mut self, id: EntityId) -> (&mut Agent, &mut Motion<'a>, usize) {
        let (row, is_active) = (self.rows[id.index()] as usize, self.is_active(id));
        let (_, agents, motion) = &mut self.archetypes[usize::from(!is_active)];
        (&mut agents[row], motion, row)
    }
}
