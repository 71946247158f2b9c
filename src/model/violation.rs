//! What the audit finds, and how much it looked at.

use std::fmt;

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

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
    pub(crate) exhibits: Vec<Exhibit>,
}

/// A place or a distance that a violation's detail speaks of, for the replay to draw.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(crate) enum Exhibit {
    /// From an agent to the node that it got.
    Granted { from: Vec3, to: Vec3 },
    /// From an agent to a node that it should have got instead.
    Due { from: Vec3, to: Vec3 },
    /// An agent's search radius.
    Radius { at: Vec3, radius: f32 },
    /// The corners of a path, or its two ends if none was found.
    Path { points: Vec<Vec2>, is_found: bool },
    /// The step at which a path goes wrong.
    Step { from: Vec2, to: Vec2 },
    /// A blocked cell, by its opposite corners.
    Wall { corners: [Vec2; 2] },
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { tick, rule, entity, target, detail, .. } = self;
        let comma = if target.is_empty() { "" } else { ", " };
        write!(f, "tick {tick} {} {entity}{comma}{target}: {detail}", rule.name())
    }
}

/// Defines [`Rule`] from one list. A rule's doc comment is also the sentence that reports give for it.
macro_rules! rules {
    ($($(#[doc = $meaning:literal])+ $rule:ident $name:literal,)*) => {
        /// The ways in which a run can be wrong.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Rule { $($(#[doc = $meaning])+ $rule),* }

        impl Rule {
            /// The word in the `rule` column of `violations.csv`.
            pub fn name(self) -> &'static str {
                match self { $(Self::$rule => $name),* }
            }

            /// Each rule's name and sentence.
            #[cfg(feature = "cli")]
            pub(crate) fn meanings() -> impl Iterator<Item = (&'static str, &'static str)> {
                [$(($name, concat!($($meaning),+).trim_start())),*].into_iter()
            }
        }
    };
}

rules! {
    /// A route was granted while it had all the holders that it has room for.
    DoubleClaim "double-claim",
    /// An agent was granted a route while it held another.
    TwoRoutes "two-routes",
    /// An agent that was not waiting was granted a route.
    NotWaiting "not-waiting",
    /// A route was released by an agent that did not hold it, or without cause.
    WrongRelease "wrong-release",
    /// An agent kept a route after its hold ran out, or after it was hidden or removed.
    Leak "leak",
    /// An agent was left waiting, though there was a route that it could have had.
    IdleRoute "idle-route",
    /// An agent was passed over for one that was behind it in the queue.
    QueueOrder "queue-order",
    /// An agent was granted a route, though a node that is nearer, or wins the tie, was on offer to it.
    NotNearest "not-nearest",
    /// An agent reached a node or waypoint out of turn.
    NodeOrder "node-order",
    /// An entity moved faster than its speed, or moved when it should have stood still.
    TooFast "too-fast",
    /// An entity is not where its start, its way, its recording or a script should have brought it.
    OffPath "off-path",
    /// A wheel hit the vehicle's target, and nothing was credited.
    MissedCheckpoint "missed-checkpoint",
    /// A checkpoint that no wheel hit was credited.
    PhantomCheckpoint "phantom-checkpoint",
    /// A checkpoint that was not a target, or not the first one hit, was credited.
    CheckpointOrder "checkpoint-order",
    /// A checkpoint was credited at another instant than that at which a wheel first hit it.
    MistimedCheckpoint "mistimed-checkpoint",
    /// A start, branch, lap or finish does not follow from the checkpoints credited.
    LapCount "lap-count",
    /// An entity is active, inactive or removed when its flags and the observers say otherwise.
    WrongStatus "wrong-status",
    /// An entity entered a trigger that did not fire.
    MissedTrigger "missed-trigger",
    /// A trigger fired at an instant at which nothing entered it.
    PhantomTrigger "phantom-trigger",
    /// A script's action was left out, or done when it should not have been.
    Script "script",
    /// A vehicle is not turned as its driver, its recording or the caller would have it.
    WrongRotation "wrong-rotation",
    /// A vehicle's laps, total time or best lap do not follow from its credits.
    LapTime "lap-time",
    /// The standings are not in the order of the vehicles' times and progress.
    Standings "standings",
    /// An agent was granted a route that lacks a tag, is out of its search radius, is walled off, or
    /// has been removed.
    NotOpen "not-open",
    /// A holder lost its route to an agent that had no right to it, or in place of another holder.
    WrongPreemption "wrong-preemption",
    /// An agent was passed over for longer than was promised.
    Starvation "starvation",
    /// Agents wait on each other, so that none can ever be served.
    Deadlock "deadlock",
    /// An agent used a target that it does not hold.
    UseWithoutClaim "use-without-claim",
    /// A path enters a blocked cell, or is not made of steps from cell to cell.
    ThroughWall "through-wall",
    /// A path steps diagonally past a blocked cell, or on a map that allows no diagonal step.
    CutCorner "cut-corner",
    /// A path is longer than the shortest, by more than was promised.
    NotShortest "not-shortest",
    /// The pathfinder found no path, and there is one.
    FalseUnreachable "false-unreachable",
    /// A path's length is not the one that was logged, or that a `.scen` file gives.
    PathLength "path-length",
}

impl Rule {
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
