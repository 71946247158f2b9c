//! A headless, deterministic benchmark harness for route claiming and checkpoint detection.

mod claim;
mod formats;
mod model;

pub use claim::{ClaimStrategy, Grant, Grants, Promise, Round, Waiter};
pub use model::{EntityId, InputError, Routes, Simd, Workers};
