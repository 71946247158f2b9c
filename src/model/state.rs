//! The logical state of a run: what the digest covers and a snapshot stores.
//!
//! `sim/snapshot/v1.rs` fixes the bytes of each type here. A new field goes in a snapshot section.

use glam::{Quat, Vec3};

use super::event::{Event, Status};
use super::id::{BranchId, EntityId, WaypointId};
use super::shapes::{Area, Pose};

/// A tick that no run reaches.
pub(crate) const NEVER: u32 = u32::MAX;

/// The state that belongs to no single entity.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct WorldRecord {
    /// The next tick to run.
    pub tick: u32,
    pub map: u32,
    pub flags: Vec<bool>,
    pub ranges: Vec<IdRange>,
    pub runs: Vec<ScriptRun>,
    /// The scripts that start in the next tick, each with the entity that cued it.
    pub cued: Vec<(u32, Option<EntityId>)>,
    /// Whether a finish has ended the race for all.
    pub race_closed: bool,
    /// A hash of the events of every tick so far.
    pub events_hash: u64,
    /// The events of library calls since the last tick.
    pub pending: Vec<Event>,
}

/// Entities with consecutive ids that are consecutive members of one group.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct IdRange {
    pub first_id: u32,
    pub group: u32,
    pub first_index: u32,
    pub count: u32,
}

/// A script part of the way through its actions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ScriptRun {
    pub script: u32,
    /// The next action.
    pub step: u32,
    /// The entity that cued the script.
    pub subject: Option<EntityId>,
    /// The tick in which the script's current wait ends.
    pub wakes: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct EntityRecord {
    pub presence: Presence,
    pub role: Role,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Role {
    Agent { position: Vec3, leg: Leg, agent: Agent },
    Vehicle(Vehicle),
    Trigger(Volume),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Presence {
    pub group: u32,
    pub status: Status,
    pub hidden: bool,
    pub uncollidable: bool,
    /// Set by a script at once; `status` follows in the next status phase.
    pub removed: bool,
    /// The tick in which it last stopped being active.
    pub inactive_since: u32,
}

impl Presence {
    /// The entity's own clock: the world's `tick` while it is active, else the tick in which it
    /// stopped being active.
    #[inline]
    pub fn local_tick(self, tick: u32) -> u32 {
        if self.status == Status::Active { tick } else { self.inactive_since }
    }
}

/// Straight motion at a constant speed. Positions are computed from it afresh in each tick, so
/// rounding errors do not add up as they would if steps were summed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Leg {
    /// The position at the start of tick `due`.
    pub anchor: Vec3,
    /// The movement in one tick.
    pub step: Vec3,
    /// The tick in which the leg ends.
    pub due: u32,
}

/// How a mover goes from one point to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Locomotion {
    /// Units per second.
    pub speed: f32,
    /// How far through tick `due` the leg ends.
    pub fraction: f64,
    /// At `due` the mover sets off from where it stands, rather than arriving somewhere.
    pub starting: bool,
    pub order: MoveOrder,
}

/// The state of a scripted `move_to`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum MoveOrder {
    None,
    Going(WaypointId),
    Staying,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Agent {
    pub locomotion: Locomotion,
    pub task: Task,
    /// The tick in which its hold ends, if it has a route; else the one in which its rest ends.
    pub until: u32,
    /// In ticks.
    pub hold: u32,
    /// In ticks.
    pub rest: u32,
}

/// Routes are numbered within the current map. On the way back along a route of `n` nodes, `node`
/// counts on from `n`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Task {
    Idle,
    Waiting { since: u32 },
    Patrolling { route: u32, node: u32 },
    Posted { route: u32 },
}

impl Task {
    #[inline]
    pub fn route(self) -> Option<u32> {
        match self {
            Self::Patrolling { route, .. } | Self::Posted { route } => Some(route),
            Self::Idle | Self::Waiting { .. } => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Vehicle {
    pub position: Vec3,
    pub rotation: Quat,
    /// Where a reset puts it before it has been credited anything.
    pub home: Vec3,
    pub leg: Leg,
    pub controller: Controller,
    pub progress: Progress,
    /// Only on a course with branches.
    pub choices: Option<Choices>,
}

/// What moves a vehicle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Controller {
    Driver(Driver),
    /// The recording's time 0 is at tick `start`. Each pause makes `start` later.
    Recording {
        index: u32,
        start: u32,
    },
    /// The pose that the caller has supplied for the next tick, and whether it is a jump.
    Caller(Option<(Pose, bool)>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Driver {
    pub locomotion: Locomotion,
    /// The index of the point on the course's line that the driver is heading for.
    pub next_point: u32,
    /// The laps that it has driven, credited or not.
    pub laps: u32,
    /// How far its line lies off the centre: -1 is the right edge and 1 the left.
    pub side: f32,
}

/// How far a vehicle has got. Times are seconds from the start of the run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Progress {
    /// The course node last credited.
    pub node: u32,
    /// Laps ended.
    pub laps: u32,
    /// Checkpoints credited in this lap.
    pub cur: u16,
    pub finished: bool,
    /// The tick in which it last ended a lap.
    pub lap_tick: u32,
    /// The tick from which time without a credit is counted. Pauses, and the time that a driver
    /// needs to reach its first point, make it later.
    pub uncredited_since: u32,
    pub clock_start: f64,
    pub lap_start: f64,
    pub best_lap: f64,
    pub last_credit: f64,
}

/// A vehicle's choices at forks.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Choices {
    /// The course node credited at each fork so far, in lap `laps + 1`.
    pub taken: Vec<u32>,
    pub laps: u32,
    /// The branches that the caller has chosen for the driver, in place of the scenario's `branches`.
    pub preferred: Option<Vec<BranchId>>,
}

/// A trigger's area.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Volume {
    /// Relative to `origin`.
    pub area: Area,
    /// The position of the entity that it follows; zero for a fixed trigger.
    pub origin: Vec3,
}
