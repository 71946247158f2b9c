//! A headless, deterministic benchmark harness for route claiming and checkpoint detection.
//!
//! | To | Start at |
//! |---|---|
//! | load a scenario, or build one in code | [`Scenario::load`], [`Blueprint`] |
//! | step it, and read its events and state | [`Simulation`] |
//! | run it to its end, audited, with CSV files | [`Run`] |
//! | try your own claim algorithm or checkpoint detector | [`ClaimStrategy`], [`Detector`] |
//!
//! Ids belong to the scenario and simulation that gave them out. A method that is handed one from
//! another may panic.

// Some of the core serves only the command line.
#![cfg_attr(not(feature = "cli"), allow(unused))]

mod audit;
mod claim;
#[cfg(feature = "cli")]
mod cli;
mod formats;
mod harness;
mod model;
mod race;
#[cfg(feature = "cli")]
mod report;
mod results;
mod scenario;
mod sim;

pub use audit::AuditLevel;
pub use claim::{ClaimStrategy, Grant, Grants, Promise, Round, Waiter};
#[cfg(feature = "cli")]
pub use cli::Cli;
/// The vector types of the plug-in traits.
pub use glam::{Quat, Vec3};
pub use harness::{Run, assert_sound_claims, assert_sound_detection};
#[cfg(feature = "criterion")]
pub use harness::{bench_claims, bench_detection};
pub use model::{
    BranchId, Checkpoint, CheckpointId, Coverage, EntityId, Error, Event, EventKind, InputError,
    Pose, ReleaseReason, RouteId, Routes, Rule, Simd, Status, TickStats, Violation, WaypointId,
    Workers,
};
pub use race::{Approach, Detector, Marker, Sweep, Sweeps, Target, VehicleProgress};
pub use results::{Output, Placing, Summary, machine};
pub use scenario::{
    AgentGroup, Amount, Blueprint, EntityKind, Place, RouteGroup, Scenario, VehicleGroup, Waypoint,
    WaypointSource, Waypoints,
};
pub use sim::{Claims, Detection, Digest, Engine, EntityState, Options, Simulation, Standing};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/library.md")]
struct ManualExamples;
