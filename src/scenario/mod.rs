//! Turns files and generators into one validated [`Scenario`]. No later stage sees bad input.
//!
//! `blueprint` holds what the user wrote, `compile` checks and resolves it, and the files here are
//! the result.

mod blueprint;
mod compile;
mod course;
mod group;
pub(crate) mod limits;
mod map;
mod random;
mod recording;
mod resolved;
mod roster;
mod script;
mod segment_tree;
mod space;
mod walls;
mod waypoints;

pub(crate) use blueprint::{ActionSpec, Ends, EntitySpec, ScriptSpec, StartSpec};
pub use blueprint::{AgentGroup, Amount, Blueprint, Place, RouteGroup, VehicleGroup};
pub(crate) use course::{Course, FORK, START};
pub use group::EntityKind;
pub(crate) use group::{AgentParams, Control, Group, Member, Placement, Selector};
pub(crate) use map::Map;
pub(crate) use random::RandomStream;
pub(crate) use recording::Recording;
pub use resolved::Scenario;
pub(crate) use roster::Roster;
pub(crate) use script::{Action, Cue, EntityAction};
pub use waypoints::{Waypoint, WaypointSource, Waypoints};
#[cfg(feature = "cli")]
pub(crate) use {
    blueprint::{BUILT_IN, SCHEMA},
    group::GroupKind,
    walls::MapWalls,
};
