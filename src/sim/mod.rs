//! The hecs world, and what happens to it in a tick.
//!
//! [`Simulation`] is the public API and the `schedule`. Each of the `systems` keeps its own state
//! private. The two engines in `engine` differ only in how they pass over every entity; both apply
//! the rules in `motion`.

mod agents;
mod columns;
mod context;
mod control;
mod engine;
mod entities;
mod events;
mod inspect;
mod motion;
mod options;
mod records;
mod rows;
mod schedule;
mod simulation;
mod snapshot;
mod state;
mod stopwatch;
mod systems;
mod view;

pub use inspect::EntityState;
pub use options::{Engine, Options};
pub use simulation::Simulation;
pub use snapshot::Digest;
pub(crate) use snapshot::create_snapshot_file;
pub use systems::Standing;
