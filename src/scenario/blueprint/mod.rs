//! A scenario as the user wrote it, in a file or in code, before it is checked.

mod builder;
mod input;
mod origin;
mod schema;
mod script_spec;
mod spec;
mod values;

pub use builder::Blueprint;
pub(super) use builder::Preset;
pub(crate) use input::BUILT_IN;
pub(super) use origin::Key;
pub(crate) use schema::SCHEMA;
pub(super) use script_spec::{ActionSpec, EntitySpec, SpawnSpec, StartSpec, Which};
pub use spec::{AgentGroup, RouteGroup, VehicleGroup};
pub(super) use spec::{
    CheckpointSpec, Ends, MapSpec, ObserverSpec, RaceSpec, Spec, StatusSpec, TriggerSpec,
};
pub use values::{Amount, Place};
pub(super) use values::{Corners, LapItem, TickRate};
