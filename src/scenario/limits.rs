//! Limits on a job's size, far above real use. Larger input is refused rather than left to hang.

/// A scenario file can take over a hundred times its size to parse.
pub(crate) const FILE_BYTES: u64 = 64 << 20;
pub(crate) const ENTITIES: u64 = 50_000_000;
pub(crate) const ROUTES: u64 = 50_000_000;
pub(crate) const NODES: u64 = 200_000_000;
/// Maps that scripts change to. Each stores a position for every waypoint name in use.
pub(crate) const MAPS: usize = 1000;
pub(crate) const TICKS: u64 = 100_000_000;
pub(crate) const TICK_RATE: f64 = 100_000.0;
pub(crate) const THREADS: usize = 1024;
/// Any coordinate, size or speed. Its square still fits an f32.
pub(crate) const MAGNITUDE: f64 = 1e15;
/// A checkpoint's radius or side. Its square is not yet 0 in an f32.
pub(crate) const LEAST_SIZE: f64 = 1e-15;

/// Checkpoints in a course once every use of every branch is written out.
pub(crate) const COURSE_NODES: usize = 50_000;
/// Links between those checkpoints.
pub(crate) const LINKS: usize = 1_000_000;
pub(crate) const BRANCH_DEPTH: usize = 64;

/// Nodes, track points or checkpoints that one mover passes in a tick.
pub(crate) const POINTS_EACH: f64 = 10_000.0;
/// The same for all agents together, or all vehicles.
pub(crate) const POINTS_IN_ALL: f64 = 50_000_000.0;
/// Triggers that movers could enter in one tick, beyond sixteen for each mover.
pub(crate) const TRIGGER_ENTRIES: f64 = 5_000_000.0;
/// Observers times entities: each pair is tested in every tick.
pub(crate) const RANGE_TESTS: u64 = 1_000_000_000;

/// Entities that scripts make in one run.
pub(crate) const SPAWNED: u64 = 2_000_000;
/// Scripts running at once, beyond four for each entity.
pub(crate) const SCRIPT_RUNS: usize = 100_000;
/// Entities that scripts act on or look at in one tick, beyond sixteen for each entity.
pub(crate) const SCRIPT_WORK: u64 = 10_000_000;

/// Ticks in a run with no `ticks` and no race that can end.
pub(crate) const DEFAULT_TICKS: u32 = 600;
/// Simulated seconds in a race with no `ticks`.
pub(crate) const RACE_SECONDS: f64 = 3600.0;
