//! Stable ids. Each counts from 0 in file order; the scenario has their names.

use serde::{Deserialize, Serialize};

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub(crate) u32);

        impl $name {
            /// The id as a number, counting from 0.
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

id! {
    /// An agent, vehicle or trigger: agents first, then vehicles, triggers and whatever is spawned.
    EntityId
}
id! {
    /// A route. The routes of a later map follow those of the maps before it.
    RouteId
}
id! {
    /// A checkpoint.
    CheckpointId
}
id! {
    /// A named branch of a course.
    BranchId
}
id! {
    /// A waypoint's name, whichever map defines it.
    WaypointId
}

/// What an event or a violation is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Subject {
    Nothing,
    Entity(EntityId),
    Route(RouteId),
    Checkpoint(CheckpointId),
    /// A vehicle's starting place, which has no name.
    Start,
    Branch(BranchId),
    Waypoint(WaypointId),
}

impl Subject {
    /// Its number in the digest.
    #[inline(always)]
    pub fn code(self) -> u32 {
        match self {
            Self::Nothing => 0,
            Self::Start => u32::MAX,
            Self::Entity(EntityId(id))
            | Self::Route(RouteId(id))
            | Self::Checkpoint(CheckpointId(id))
            | Self::Branch(BranchId(id))
            | Self::Waypoint(WaypointId(id)) => id,
        }
    }
}
