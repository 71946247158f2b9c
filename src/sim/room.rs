//! The memory that a tick works in: set aside beforehand, so that a tick allocates nothing.
//!
//! Memory that is never written to costs nothing but addresses, so the room is generous.

use std::mem::MaybeUninit;

use super::simulation::Simulation;

impl Simulation {
    /// Sets aside what a tick without spawns can need.
    pub(super) fn make_room(&mut self) {
        let entities = self.entities.len();
        self.out.make_room(entities, self.racing.vehicles.len());
        self.sorter.make_room(entities);
        self.chunks.make_room(entities);
        self.claiming.make_room();
        self.triggers.make_room();
    }

    /// Everyone claims in tick 0. Its timing should be of claims, not of the system finding pages.
    pub(super) fn prepare_mass_claim(&mut self) {
        let grants = self.claiming.touch_room(self.scenario.maps[0].routes.len());
        touch(&mut self.out.events, grants);
    }

    /// Gives those pages back, since few later ticks need so many.
    pub(super) fn end_mass_claim(&mut self) {
        self.out.events = Vec::new();
        self.claiming.release_room();
        self.make_room();
    }
}

/// Writes to the room for the next `items`.
pub(super) fn touch<T>(list: &mut Vec<T>, items: usize) {
    list.spare_capacity_mut().iter_mut().take(items).for_each(|item| *item = MaybeUninit::zeroed());
}
