//! The types that every layer shares. They use no other module.

mod buckets;
mod claim_rules;
mod clock;
mod corner;
mod counters;
mod error;
mod event;
mod features;
mod grid;
mod id;
#[cfg(feature = "cli")]
mod log;
mod lookalikes;
mod promise;
mod quantile;
mod routes;
mod shapes;
mod state;
mod stats;
mod view;
mod violation;
mod walls;
mod workers;

pub(crate) use buckets::BucketSort;
pub use claim_rules::{AgentRules, Tags};
pub(crate) use claim_rules::{QueuePlace, RouteRules};
pub(crate) use clock::{corrected_cpu_ns, corrected_wall_ns, self_timed, thread_cpu_ns};
pub(crate) use corner::{Corner, CornerId, Turn};
pub(crate) use counters::Counters;
pub use error::{Error, InputError};
pub(crate) use error::{PlugInFault, QUOTE, TickError, quoted_lines, suggest};
pub(crate) use event::{Detail, EventInfo, Now};
pub use event::{Event, EventKind, ReleaseReason, Status};
pub use features::Features;
pub(crate) use grid::Grid;
pub(crate) use id::Subject;
pub use id::{BranchId, CheckpointId, EntityId, RouteId, WaypointId};
pub(crate) use lookalikes::lookalikes;
pub(crate) use promise::{Concessions, Terms, starvation_warning};
pub use promise::{Limits, Promise};
pub(crate) use quantile::{nearest_rank, percentile};
pub use routes::Routes;
pub(crate) use shapes::Area;
pub use shapes::{Checkpoint, Pose};
pub(crate) use state::{
    Agent, Choices, Controller, Driver, EntityRecord, IdRange, Leg, Locomotion, MoveOrder, NEVER,
    Presence, Progress, Role, ScriptRun, Task, Vehicle, Volume, WorldRecord,
};
pub(crate) use stats::Phase;
pub use stats::TickStats;
pub(crate) use view::{LapTimes, PathView, PoseColumns, TickView};
pub(crate) use violation::Exhibit;
pub use violation::{Coverage, Rule, Violation};
pub use walls::{Cell, Walls};
pub(crate) use workers::cores;
pub use workers::{Simd, Workers};
#[cfg(feature = "cli")]
pub(crate) use {
    log::{LapCells, LapSeconds, LogRow, Logged, Milestone, Moment},
    quantile::median,
};
