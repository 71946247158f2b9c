//! What happens in a run, and when.

use serde::{Deserialize, Serialize};

use super::id::{BranchId, CheckpointId, EntityId, RouteId, Subject, WaypointId};
use super::stats::Phase;

/// One thing that happened to one entity.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// The tick in which it happened.
    pub tick: u32,
    /// The instant within that tick, in seconds from the start of the run.
    pub time: f64,
    /// The entity that it happened to.
    pub entity: EntityId,
    /// What happened.
    pub kind: EventKind,
    /// Scratch space that makes a sort stable without allocating. 0 outside that sort.
    pub(crate) order: u32,
}

/// What can happen to an entity.
// Snapshots store a variant by its position, so add new ones at the end.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum EventKind {
    /// An agent was granted a route.
    Claim {
        /// The route.
        route: RouteId,
        /// The node that it walks to first, from 0.
        node: u32,
    },
    /// An agent reached a node of its route.
    Node {
        /// The route.
        route: RouteId,
        /// The node, from 0.
        node: u32,
    },
    /// An agent gave up its route.
    Release {
        /// The route.
        route: RouteId,
        /// Why.
        reason: ReleaseReason,
    },
    /// A vehicle crossed the rolling start's line, and its clock started.
    Start(CheckpointId),
    /// A vehicle committed to a branch.
    Branch(BranchId),
    /// A vehicle was credited a checkpoint.
    Checkpoint {
        /// The checkpoint.
        checkpoint: CheckpointId,
        /// The lap, from 1.
        lap: u32,
        /// The checkpoint's position along this vehicle's lap, from 1.
        place: u16,
    },
    /// A vehicle ended a lap.
    Lap {
        /// The checkpoint that ended it.
        checkpoint: CheckpointId,
        /// The lap, from 1.
        lap: u32,
    },
    /// A vehicle ended its last lap.
    Finish(CheckpointId),
    /// An agent or vehicle entered this trigger.
    Trigger(EntityId),
    /// An entity set off this other entity's interact script.
    Interact(EntityId),
    /// An entity sent by `move_to` reached its waypoint.
    Arrive(WaypointId),
    /// An entity was put at a waypoint.
    Teleport(WaypointId),
    /// A vehicle was put back at a checkpoint, or at its start.
    Reset(Option<CheckpointId>),
    /// An entity's status changed to this.
    Status(Status),
    /// A script made the entity.
    Spawn,
    /// An agent sent by `move_to` was given its path round the walls.
    Path {
        /// Where it leads.
        waypoint: WaypointId,
        /// In cells, from the centre of the agent's to that of the waypoint's.
        length: f32,
    },
    /// An agent sent by `move_to` has no way to this waypoint, and stays where it is.
    Unreachable(WaypointId),
}

// A length is never NaN.
impl Eq for EventKind {}

/// All that the digest, the CSV files and the replay know of an event.
pub(crate) struct EventInfo {
    pub name: &'static str,
    /// Its number in the digest. It never changes.
    pub code: u32,
    /// Of events that have the same time, those of `Trigger` come last, and of `Detect` before them.
    pub phase: Phase,
    pub target: Subject,
    pub detail: Detail,
}

#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only reports read all of it"))]
pub(crate) enum Detail {
    None,
    /// A label for the report, and the number.
    Number(&'static str, u32),
    /// A word, and its number in the digest.
    Word(&'static str, u32),
    /// In cells.
    Length(f32),
}

impl EventKind {
    /// The one definition of each kind.
    #[inline(always)]
    pub(crate) fn describe(self) -> EventInfo {
        use Detail::{Length, None, Number, Word};
        use Phase::{Claim, Detect, Path, Patrol, Script};
        use Subject::{Branch, Checkpoint, Entity, Nothing, Route, Waypoint};
        let (name, code, phase, target, detail) = match self {
            Self::Claim { route, node } => ("claim", 0, Claim, Route(route), Number("node", node)),
            Self::Node { route, node } => ("node", 1, Patrol, Route(route), Number("node", node)),
            Self::Release { route, reason } => {
                ("release", 2, Claim, Route(route), Word(reason.name(), reason as u32))
            }
            Self::Start(line) => ("start", 3, Detect, Checkpoint(line), None),
            Self::Branch(branch) => ("branch", 4, Detect, Branch(branch), None),
            Self::Checkpoint { checkpoint, lap, place } => {
                let code = 5 | u32::from(place) << 16;
                ("checkpoint", code, Detect, Checkpoint(checkpoint), Number("lap", lap))
            }
            Self::Lap { checkpoint, lap } => {
                ("lap", 6, Detect, Checkpoint(checkpoint), Number("lap", lap))
            }
            Self::Finish(line) => ("finish", 7, Detect, Checkpoint(line), None),
            Self::Trigger(trigger) => ("trigger", 8, Phase::Trigger, Entity(trigger), None),
            Self::Interact(other) => ("interact", 9, Script, Entity(other), None),
            Self::Arrive(waypoint) => ("arrive", 10, Patrol, Waypoint(waypoint), None),
            Self::Teleport(waypoint) => ("teleport", 11, Script, Waypoint(waypoint), None),
            Self::Reset(at) => ("reset", 12, Script, at.map_or(Subject::Start, Checkpoint), None),
            Self::Status(to) => ("status", 13, Phase::Status, Nothing, Word(to.name(), to as u32)),
            Self::Spawn => ("spawn", 14, Script, Nothing, None),
            Self::Path { waypoint, length } => {
                ("path", 15, Path, Waypoint(waypoint), Length(length))
            }
            Self::Unreachable(waypoint) => ("unreachable", 16, Path, Waypoint(waypoint), None),
        };
        EventInfo { name, code, phase, target, detail }
    }

    /// The word in the `event` column of `events.csv`.
    pub fn name(self) -> &'static str {
        self.describe().name
    }

    /// Whether it results from crossing a checkpoint.
    #[inline]
    pub(crate) fn is_crossing(self) -> bool {
        self.describe().phase == Phase::Detect
    }
}

/// Why an agent gave up its route. `Hold` is given only if no other reason applies.
// A variant's position is its number in the digest, so add new ones at the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ReleaseReason {
    /// A script sent it elsewhere.
    Script,
    /// The map changed.
    Map,
    /// It was removed.
    Removed,
    /// It was hidden.
    Hidden,
    /// Its existence flag was set.
    Flag,
    /// Its `hold` ran out.
    Hold,
    /// An agent of a higher priority took its place.
    Preempted,
}

impl ReleaseReason {
    /// Where several apply at once, the lowest is given. A new reason may rank anywhere.
    pub(crate) fn precedence(self) -> u8 {
        match self {
            Self::Script | Self::Map => 0,
            Self::Removed => 1,
            Self::Hidden => 2,
            Self::Flag => 3,
            Self::Hold => 4,
            Self::Preempted => 5,
        }
    }

    /// The word in the `detail` column of `events.csv`.
    #[inline]
    pub fn name(self) -> &'static str {
        match self {
            Self::Script => "script",
            Self::Map => "map",
            Self::Removed => "removed",
            Self::Hidden => "hidden",
            Self::Flag => "flag",
            Self::Hold => "hold",
            Self::Preempted => "preempted",
        }
    }
}

/// Whether an entity takes part in a tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Status {
    /// It takes part.
    Active,
    /// It is hidden, has its existence flag set or is out of every observer's range. It may return.
    Inactive,
    /// It is gone for good.
    Removed,
}

impl Status {
    /// The word in the CSV files.
    #[inline]
    pub fn name(self) -> &'static str {
        match self {
            Self::Active => "active",
            Self::Inactive => "inactive",
            Self::Removed => "removed",
        }
    }
}

/// The tick being simulated.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Now {
    pub tick: u32,
    /// Ticks per second.
    pub rate: f64,
}

impl Now {
    /// Seconds from the start of the run, `fraction` of the way through this tick.
    #[inline]
    pub fn time(self, fraction: f64) -> f64 {
        (f64::from(self.tick) + fraction) / self.rate
    }

    #[inline]
    pub fn event(self, fraction: f64, entity: EntityId, kind: EventKind) -> Event {
        Event { tick: self.tick, time: self.time(fraction), entity, kind, order: 0 }
    }
}
