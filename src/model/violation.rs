//! What the audit finds, and how much it looked at.

use std::fmt;

use super::id::Subject;

/// One breach of one rule.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Violation {
    /// The tick in which it was seen.
    pub tick: u32,
    /// The rule that was broken.
    pub rule: Rule,
    /// The name of the entity that broke the rule or was affected.
    pub entity: String,
    /// The name of the route, checkpoint or trigger concerned; empty if there is none.
    pub target: String,
    /// What was seen, and what should have been.
    pub detail: String,
    /// The entity, the target, and whatever else `detail` names.
    pub(crate) subjects: Vec<Subject>,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { tick, rule, entity, target, detail, .. } = self;
        let comma = if target.is_empty() { "" } else { ", " };
        write!(f, "tick {tick} {} {entity}{comma}{target}: {detail}", rule.name())
    }
}

/// The ways in which a run can be wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Rule {
    /// A route was granted while it had all the holders that it has room for.
    DoubleClaim,
    /// An agent was granted a route while it held another.
    TwoRoutes,
    /// An agent that was not waiting was granted a route.
    NotWaiting,
    /// A route was released by an agent that did not hold it, or without cause.
    WrongRelease,
    /// A claim outlived its hold or its holder.
    Leak,
    /// A route stayed free while an agent waited.
    IdleRoute,
    /// An agent was served before one ahead of it in the queue.
    QueueOrder,
    /// A nearer node was free.
    NotNearest,
    /// An agent reached a node or waypoint out of turn.
    NodeOrder,
    /// An entity moved faster than its speed, or moved when it should have stood still.
    TooFast,
    /// An entity is not where its start, its way, its recording or a script should have brought it.
    OffPath,
    /// A wheel hit a target and nothing was credited.
    MissedCheckpoint,
    /// A checkpoint that no wheel hit was credited.
    PhantomCheckpoint,
    /// A checkpoint that was not a target, or not the first one hit, was credited.
    CheckpointOrder,
    /// A checkpoint was credited at the wrong instant.
    MistimedCheckpoint,
    /// A start, branch, lap or finish does not follow from the checkpoints credited.
    LapCount,
    /// An entity has the wrong status.
    WrongStatus,
    /// An entity entered a trigger that did not fire.
    MissedTrigger,
    /// A trigger fired at an instant at which nothing entered it.
    PhantomTrigger,
    /// A script's action was left out, or done when it should not have been.
    Script,
    /// A vehicle is not turned as its driver, its recording or the caller would have it.
    WrongRotation,
    /// A vehicle's laps, total time or best lap do not follow from its credits.
    LapTime,
    /// The standings are out of order.
    Standings,
    /// A route was granted that lacks a tag, is out of the search radius, is walled off, or has been
    /// removed.
    NotOpen,
    /// A holder lost its route without cause, or in place of another.
    WrongPreemption,
    /// An agent waited for longer than was promised.
    Starvation,
    /// Agents wait on each other, so that none can ever be served.
    Deadlock,
    /// An agent used a target that it does not hold.
    UseWithoutClaim,
    /// A path enters a blocked cell, or is not made of steps.
    ThroughWall,
    /// A path steps diagonally past a blocked cell.
    CutCorner,
    /// A path is longer than the shortest, by more than was promised.
    NotShortest,
    /// No path was found, and there is one.
    FalseUnreachable,
    /// A path's length is not the one that was logged, or that a `.scen` file gives.
    PathLength,
}

impl Rule {
    /// The word in the `rule` column of `violations.csv`.
    pub fn name(self) -> &'static str {
        match self {
            Self::DoubleClaim => "double-claim",
            Self::TwoRoutes => "two-routes",
            Self::NotWaiting => "not-waiting",
            Self::WrongRelease => "wrong-release",
            Self::Leak => "leak",
            Self::IdleRoute => "idle-route",
            Self::QueueOrder => "queue-order",
            Self::NotNearest => "not-nearest",
            Self::NodeOrder => "node-order",
            Self::TooFast => "too-fast",
            Self::OffPath => "off-path",
            Self::MissedCheckpoint => "missed-checkpoint",
            Self::PhantomCheckpoint => "phantom-checkpoint",
            Self::CheckpointOrder => "checkpoint-order",
            Self::MistimedCheckpoint => "mistimed-checkpoint",
            Self::LapCount => "lap-count",
            Self::WrongStatus => "wrong-status",
            Self::MissedTrigger => "missed-trigger",
            Self::PhantomTrigger => "phantom-trigger",
            Self::Script => "script",
            Self::WrongRotation => "wrong-rotation",
            Self::LapTime => "lap-time",
            Self::Standings => "standings",
            Self::NotOpen => "not-open",
            Self::WrongPreemption => "wrong-preemption",
            Self::Starvation => "starvation",
            Self::Deadlock => "deadlock",
            Self::UseWithoutClaim => "use-without-claim",
            Self::ThroughWall => "through-wall",
            Self::CutCorner => "cut-corner",
            Self::NotShortest => "not-shortest",
            Self::FalseUnreachable => "false-unreachable",
            Self::PathLength => "path-length",
        }
    }

    /// Whether something good failed to happen (liveness), rather than something bad happening
    /// (safety).
    pub fn is_liveness(self) -> bool {
        use Rule::*;
        matches!(self, Leak | IdleRoute | QueueOrder | Starvation | Deadlock)
            || matches!(self, MissedCheckpoint | MissedTrigger | FalseUnreachable)
    }
}

/// How much of a run the audit checked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Coverage {
    /// Events checked against the bookkeeping rules: always all of them.
    pub events: u64,
    /// Grants made.
    pub grants: u64,
    /// Grants checked for a nearer free node.
    pub grants_checked: u64,
    /// Agents and vehicles, times ticks.
    pub moves: u64,
    /// Of those, the ones whose status, movement and crossings were recomputed.
    pub moves_checked: u64,
    /// Paths found, or not found. Every step of each is checked.
    pub paths: u64,
    /// Of those, the ones checked for a shorter path.
    pub paths_checked: u64,
}
