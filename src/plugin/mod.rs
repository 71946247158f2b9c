//! Claim strategies and detectors by name, whether built in or the user's own.

mod named;
#[cfg(feature = "cli")]
mod registry;

pub use named::{Claims, Detection};
#[cfg(feature = "cli")]
pub(crate) use registry::Registry;
