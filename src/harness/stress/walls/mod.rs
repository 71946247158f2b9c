//! The grids and walks that pathfinders, and strategies that know of walls, are stressed on.

mod layout;
pub(super) mod walks;
