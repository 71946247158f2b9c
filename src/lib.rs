//! A headless, deterministic benchmark harness for route claiming and checkpoint detection.
//!
//! | To | Start at |
//! |---|---|
//! | load a scenario, or build one in code | [`Scenario::load`], [`Blueprint`] |
//! | step it, and read its events and state | [`Simulation`] |
//! | step it under the audit | [`AuditedSimulation`] |
//! | run it to its end, audited, with CSV files | [`Run`] |
//! | try your own claim algorithm, checkpoint detector or path search | [`ClaimStrategy`], [`Detector`], [`Pathfinder`] |
//!
//! Ids belong to the scenario and simulation that created them. A method may panic if it is given an
//! id from another one.
//!
//! | Feature | Adds |
//! |---|---|
//! | `cli`, a default | `Cli`, the whole command line, and its dependencies |
//! | `criterion` | `bench_claims`, `bench_detection` and `bench_pathfinding` |
//!
//! The serde and clap traits that some types implement serve this crate's own files and options.
//! They are no part of its interface.

mod audit;
mod claim;
#[cfg(feature = "cli")]
mod cli;
mod formats;
mod harness;
mod model;
mod path;
mod plugin;
mod race;
#[cfg(feature = "cli")]
mod report;
mod results;
mod scenario;
mod sim;

pub use audit::AuditLevel;
pub use claim::{ClaimStrategy, Grant, Grants, Holder, Release, Round, Waiter};
#[cfg(feature = "cli")]
pub use cli::Cli;
/// The version of criterion that [`bench_claims`] and its like take.
#[cfg(feature = "criterion")]
pub use criterion;
/// The vector types of the plug-in traits.
#[doc(no_inline)]
pub use glam::{Quat, Vec3};
pub use harness::{
    AuditedSimulation, AuditedTick, Run, assert_sound_claims, assert_sound_detection,
    assert_sound_pathfinding, stress_scenarios,
};
#[cfg(feature = "criterion")]
pub use harness::{bench_claims, bench_detection, bench_pathfinding};
pub use model::{
    AgentRules, BranchId, Cell, Checkpoint, CheckpointId, Coverage, EntityId, Error, Event,
    EventKind, Features, InputError, Limits, Pose, Promise, ReleaseReason, RouteId, Routes, Rule,
    Simd, Status, Tags, TickStats, Violation, Walls, WaypointId, Workers,
};
pub use path::{Pathfinder, Paths};
pub use plugin::{Claims, Detection, Pathfinding};
pub use race::{Approach, Detector, Marker, Sweep, Sweeps, Target, VehicleProgress};
pub use results::{Output, Placing, Summary, machine};
pub use scenario::{
    AgentGroup, Amount, Blueprint, EntityKind, Place, RouteGroup, Scenario, VehicleGroup, Waypoint,
    WaypointSource, Waypoints,
};
pub use sim::{Digest, Engine, EntityState, Options, Simulation, Standing};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/library.md")]
struct ManualExamples;
