//! Fast access to the active agents by id.

use glam::Vec3;
use hecs::ArchetypeColumnMut;

use super::columns::{Due, POSITION};
use super::entities::Entities;
use super::rows::{Vectors, active, column_mut, load};
use crate::model::{Agent, EntityId};

/// Borrows the columns once. hecs would look up each component again for each entity.
pub(super) struct ActiveAgents<'a> {
    rows: &'a [u32],
    ids: &'a [u32],
    agents: ArchetypeColumnMut<'a, Agent>,
    due: ArchetypeColumnMut<'a, Due>,
    position: Vectors<'a, POSITION>,
}

impl<'a> ActiveAgents<'a> {
    /// `None` if there are none.
    pub fn of(entities: &'a mut Entities) -> Option<Self> {
        let mut archetypes = active::<Agent>(&entities.world);
        let (archetype, _) = archetypes.next()?;
        assert!(
            archetypes.next().is_none(),
            "a scenario's agents must all have the same components"
        );
        Some(Self {
            rows: &entities.rows,
            ids: archetype.ids(),
            agents: column_mut(archetype),
            due: column_mut(archetype),
            position: Vectors::of(archetype),
        })
    }

    /// `None` if it is not an active agent.
    #[inline(always)]
    pub fn get(&mut self, id: EntityId) -> Option<(&mut Agent, &mut Due, Vec3)> {
        let row = self.rows[id.index()] as usize;
        (self.ids.get(row) == Some(&id.0))
            .then(|| (&mut self.agents[row], &mut self.due[row], load(&self.position.lanes(), row)))
    }
}
