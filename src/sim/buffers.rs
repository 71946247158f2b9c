//! The memory that a tick works in: set aside beforehand, so that a tick allocates nothing.
//!
//! Memory that is never written to costs nothing but addresses, so the room is generous.

use std::mem::MaybeUninit;

use super::simulation::Simulation;

impl Simulation {
    /// Sets aside what a tick without spawns can need.
    pub(super) fn reserve(&mut self) {
        let entities = self.entities.len();
        self.out.reserve(entities, self.racing.vehicles.len());
        self.sorter.reserve(entities);
        self.chunks.reserve(entities);
        self.claiming.reserve();
        self.triggers.reserve();
    }

    /// Everyone claims in tick 0. Its timing should be of claims, not of the system finding pages.
    pub(super) fn prepare_mass_claim(&mut self) {
        let grants = self.claiming.prefault(self.scenario.maps[0].routes.len());
        touch(&mut self.out.events, grants);
    }

    /// Gives those pages back, since few later ticks need so many.
    pub(super) fn end_mass_claim(&mut self) {
        self.out.events = Vec::new();
        self.claiming.shrink();
        self.reserve();
    }
}

/// Writes to the room for the next `items`.
pub(super) fn touch<T>(list: &mut Vec<T>, items: usize) {
    list.spare_capacity_mut().iter_mut().take(items).for_each(|item| *item = MaybeUninit::zeroed());
}
