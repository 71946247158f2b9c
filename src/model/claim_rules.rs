//! Who may claim what.

use std::cmp::Reverse;

use super::id::EntityId;

/// A set of tags. Only those that some agent needs are kept, and each of them is one bit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tags(pub(crate) u64);

impl Tags {
    /// Whether every tag of `other` is among these.
    #[inline]
    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// The tags as bits. Within a scenario, a tag always has the same one.
    #[inline]
    pub fn bits(self) -> u64 {
        self.0
    }
}

/// What an agent may claim, and before whom.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AgentRules {
    /// A route must have all of these.
    pub needs: Tags,
    /// A route must have a node within this distance, which may be infinite.
    pub search_radius: f32,
    /// The higher is served first.
    pub priority: i32,
    /// Whether it takes a route from a holder of lower priority when no free one is open to it.
    pub preempts: bool,
}

impl AgentRules {
    pub(crate) const PLAIN: Self =
        Self { needs: Tags(0), search_radius: f32::INFINITY, priority: 0, preempts: false };

    /// Whether a node at this squared distance is within the search radius, rounding included.
    #[inline]
    pub fn reaches(&self, distance_squared: f32) -> bool {
        distance_squared <= self.search_radius * self.search_radius
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct RouteRules {
    pub capacity: u32,
    pub tags: Tags,
    pub is_back_and_forth: bool,
}

impl RouteRules {
    pub const PLAIN: Self = Self { capacity: 1, tags: Tags(0), is_back_and_forth: false };
}

/// Sorts waiters as the queue does: by priority, the tick of joining, and id.
pub(crate) type QueuePlace = (Reverse<i32>, u32, EntityId);
