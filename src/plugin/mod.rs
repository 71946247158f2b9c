//! Claim strategies, detectors and pathfinders by name, whether built in or the user's own.

mod named;
#[cfg(feature = "cli")]
mod registry;

pub use named::{Claims, Detection, Pathfinding};
#[cfg(feature = "cli")]
pub(crate) use registry::Registry;
