//! The shared words. Every other module may use these, and they use no other module.

mod buckets;
mod error;
mod event;
mod id;
mod log;
mod rank;
mod routes;
mod shapes;
mod state;
mod stats;
mod view;
mod violation;
mod workers;

pub(crate) use buckets::BucketSort;
pub(crate) use error::suggest;
pub use error::{Error, InputError};
pub(crate) use event::Now;
pub use event::{Event, EventKind, ReleaseReason, Status};
pub use id::{BranchId, CheckpointId, EntityId, RouteId, WaypointId};
pub(crate) use log::{LogRow, Logged, Milestone, Moment};
pub(crate) use rank::nearest_rank;
pub use routes::Routes;
pub(crate) use shapes::Area;
pub use shapes::{Checkpoint, Pose};
pub(crate) use state::{
    Agent, Choices, Controller, Driver, EntityRecord, IdRange, Leg, Locomotion, MoveOrder, NEVER,
    Presence, Progress, Role, ScriptRun, Task, Vehicle, Volume, WorldRecord,
};
pub use stats::TickStats;
pub(crate) use view::TickView;
pub use violation::{Coverage, Rule, Violation};
pub(crate) use workers::cores;
pub use workers::{Simd, Workers};
