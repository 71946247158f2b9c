//! A path as agents walk it: a linked list of the cells at which it turns.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::id::EntityId;
use super::walls::Cell;

/// The index of a stored [`Corner`], which stands for the rest of a path, or one of the constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct CornerId(pub u32);

impl CornerId {
    /// No corner is left: the agent walks straight to its goal.
    pub const GOAL: Self = Self(u32::MAX);
    /// There is no path: the agent stands.
    pub const NO_WAY: Self = Self(u32::MAX - 1);
    /// A leg of a route that nobody has claimed yet.
    pub const UNKNOWN: Self = Self(u32::MAX - 2);

    /// `None` for the constants.
    #[inline]
    pub fn index(self) -> Option<usize> {
        (self.0 < Self::UNKNOWN.0).then_some(self.0 as usize)
    }
}

/// A path's first cell, its last, or one at which it turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Corner {
    pub cell: Cell,
    pub next: CornerId,
}

/// An agent's reaching of a corner, a node or a waypoint. Between these it walks straight.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Turn {
    pub agent: EntityId,
    /// [`CornerId::GOAL`] at a node or waypoint.
    pub corner: CornerId,
    pub at: Vec3,
    /// How far through the tick.
    pub fraction: f64,
}
