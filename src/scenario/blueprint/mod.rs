//! A scenario as the user wrote it, in a file or in code, before it is checked.

mod builder;
mod input;
mod origin;
#[cfg(feature = "cli")]
mod schema;
mod script_spec;
mod spec;
mod values;

pub use builder::Blueprint;
pub(super) use builder::Preset;
pub(super) use origin::Key;
pub(crate) use script_spec::{ActionSpec, EntitySpec, ScriptSpec, StartSpec};
pub(super) use script_spec::{ChangeMapSpec, SpawnSpec, Which};
pub(crate) use spec::Ends;
pub use spec::{AgentGroup, RouteGroup, VehicleGroup};
pub(super) use spec::{
    CheckpointSpec, MapSpec, ObserverSpec, PoseSpec, RaceSpec, Spec, StatusSpec, TriggerSpec, Walk,
    WallsSpec,
};
pub use values::{Amount, Place};
pub(super) use values::{Corners, LapItem, TickRate, is_empty};
#[cfg(feature = "cli")]
pub(crate) use {input::BUILT_IN, schema::SCHEMA};
