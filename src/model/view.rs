//! All that the audit sees of a simulation.

use glam::{Quat, Vec3};

use super::corner::{Corner, CornerId, Turn};
use super::event::Event;
use super::id::EntityId;
use super::shapes::Pose;
use super::state::EntityRecord;

/// A tick, either half way (before anything moves) or at its end.
pub(crate) trait TickView {
    /// The tick's events so far, in order.
    fn events(&self) -> &[Event];

    /// Where an agent or vehicle is now. An agent's rotation is always the identity.
    fn pose(&self, mover: EntityId) -> Pose;

    /// Lends every pose at once, in a form that threads can share.
    fn with_columns(&self, read: &mut dyn FnMut(&dyn PoseColumns));

    /// For state that the audit has not followed, and so must take on trust.
    fn record(&self, id: EntityId) -> EntityRecord;

    /// The tick in which a holder got its route, also on trust. 0 without claim rules.
    fn granted(&self, holder: EntityId) -> u32;

    /// A vehicle's times, as the user is told them.
    fn lap_times(&self, vehicle: EntityId) -> LapTimes;

    /// The vehicles in the order of the standings.
    fn ranking(&self) -> Vec<EntityId>;

    /// The paths that have been found. Only for a map that has walls.
    fn paths(&self) -> &dyn PathView;

    /// This tick's turns, at least if the scenario has walls. An agent's are together, and in order.
    fn turns(&self) -> &[Turn];
}

/// A corner keeps its id for as long as a path leads to it.
pub(crate) trait PathView {
    fn corners(&self) -> &[Corner];

    /// The corner that an agent heads for, if it has a goal.
    fn ahead_of(&self, agent: EntityId) -> CornerId;

    /// The first corner of each leg of each route, by [`Routes::leg`](super::Routes::leg).
    fn legs(&self) -> &[CornerId];
}

/// Each method fills `out` with a value for each id.
pub(crate) trait PoseColumns: Sync {
    fn positions(&self, movers: &[EntityId], out: &mut [Vec3]);
    fn rotations(&self, vehicles: &[EntityId], out: &mut [Quat]);
}

/// The fields of the same names in `VehicleProgress`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LapTimes {
    pub laps: u32,
    pub cur: i32,
    pub clock_start: Option<f64>,
    pub total_time: Option<f64>,
    pub best_lap: Option<f64>,
}
