//! The rules of movement, for one entity at a time. Both engines call these.
//!
//! A mover follows a [`Leg`](crate::model::Leg). In the tick in which the leg is due, [`walk`] or
//! [`steer`] gives it the next one.

mod drive;
mod grid;
mod leg;
mod patrol;
mod start;
mod trigger_index;

use std::collections::HashMap;

pub(super) use drive::steer;
pub(super) use grid::TriggerGrid;
pub(super) use leg::LONGEST_LEG;
pub(super) use patrol::{PathsInUse, goal, node_at, walk};
pub(super) use trigger_index::{ArmedTrigger, TriggerIndex};

use crate::model::{Choices, EntityId, Now};
use crate::scenario::{Map, Roster, Scenario};

/// The read-only inputs of a movement pass.
#[derive(Clone, Copy)]
pub(super) struct MoveContext<'a> {
    pub scenario: &'a Scenario,
    pub map: &'a Map,
    pub roster: &'a Roster,
    pub choices: &'a HashMap<EntityId, Choices>,
    pub now: Now,
    /// Only in the patrol pass, on a map that has walls.
    pub paths: Option<&'a PathsInUse<'a>>,
    /// Whether anything will read the agents' turns.
    pub notes_turns: bool,
}
