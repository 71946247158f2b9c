//! What happens in a run, and when.

use serde::{Deserialize, Serialize};

use super::id::{BranchId, CheckpointId, EntityId, RouteId, WaypointId};

/// One thing that happened to one entity.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Event {
    /// The tick in which it happened.
    pub tick: u32,
    /// The instant within that tick, in seconds from the start of the run.
    pub time: f64,
    /// To whom it happened.
    pub entity: EntityId,
    /// What happened.
    pub kind: EventKind,
    /// Scratch space that makes a sort stable without allocating. 0 outside that sort.
    #[serde(skip)]
    pub(crate) order: u32,
}

/// What can happen to an entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
}

impl EventKind {
    /// The word in the `event` column of `events.csv`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claim { .. } => "claim",
            Self::Node { .. } => "node",
            Self::Release { .. } => "release",
            Self::Start(_) => "start",
            Self::Branch(_) => "branch",
            Self::Checkpoint { .. } => "checkpoint",
            Self::Lap { .. } => "lap",
            Self::Finish(_) => "finish",
            Self::Trigger(_) => "trigger",
            Self::Interact(_) => "interact",
            Self::Arrive(_) => "arrive",
            Self::Teleport(_) => "teleport",
            Self::Reset(_) => "reset",
            Self::Status(_) => "status",
            Self::Spawn => "spawn",
        }
    }

    /// Whether this comes of crossing a checkpoint.
    pub(crate) fn is_crossing(self) -> bool {
        use EventKind::{Branch, Checkpoint, Finish, Lap, Start};
        matches!(self, Start(_) | Branch(_) | Checkpoint { .. } | Lap { .. } | Finish(_))
    }
}

/// Why an agent gave up its route. Where several apply at once, the first listed is given.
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
}

impl ReleaseReason {
    /// The word in the `detail` column of `events.csv`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Script => "script",
            Self::Map => "map",
            Self::Removed => "removed",
            Self::Hidden => "hidden",
            Self::Flag => "flag",
            Self::Hold => "hold",
        }
    }
}

/// Whether an entity takes part in a tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Status {
    /// It does.
    Active,
    /// It is hidden, flagged out of existence or out of every observer's range, and may come back.
    Inactive,
    /// It is gone for good.
    Removed,
}

impl Status {
    /// The word in the CSV files.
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
    /// Ticks a second.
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
