//! All that the audit sees of a simulation.

use super::event::Event;
use super::id::EntityId;
use super::shapes::Pose;

/// A tick, either half way (before anything moves) or at its end.
pub(crate) trait TickView {
    /// The tick's events so far, in order.
    fn events(&self) -> &[Event];

    /// Where an agent or vehicle is now. An agent's rotation is always the identity.
    fn pose(&self, mover: EntityId) -> Pose;
}
