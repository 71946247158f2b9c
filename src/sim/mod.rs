//! The hecs world and what happens to it in a tick.
//!
//! `schedule` lists the phases, and `systems` has a file for each. The two engines in `engine`
//! differ only in how they pass over every entity; the rules that they apply are in `motion`.

mod agents;
mod buffers;
mod columns;
mod control;
mod engine;
mod entities;
mod inspect;
mod log;
mod motion;
mod options;
mod rows;
mod schedule;
mod simulation;
mod snapshot;
mod standings;
mod systems;
mod vetting;

pub use inspect::EntityState;
pub(crate) use options::find;
pub use options::{Claims, Detection, Engine, Options};
pub use simulation::Simulation;
pub use snapshot::Digest;
pub(crate) use snapshot::create_snapshot_file;
pub use standings::Standing;
