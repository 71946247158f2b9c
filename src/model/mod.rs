//! The shared words. Every other module may use these, and they use no other module.

mod error;
mod id;
mod routes;
mod workers;

pub use error::InputError;
pub(crate) use error::{Excerpt, suggest};
pub use id::{BranchId, CheckpointId, EntityId, RouteId, WaypointId};
pub use routes::Routes;
pub use workers::{Simd, Workers};
