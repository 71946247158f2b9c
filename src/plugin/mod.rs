//! Claim strategies, detectors and pathfinders by name, whether built in or the user's own.

mod named;
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command line starts one"))]
mod process;
#[cfg(feature = "cli")]
mod registry;

pub use named::{Claims, Detection, Pathfinding};
pub(crate) use process::Program;
#[cfg(feature = "cli")]
pub(crate) use {process::Launch, registry::Registry};
