//! The rules of movement, for one entity at a time. Both engines call these.
//!
//! A mover goes along a [`Leg`](crate::model::Leg). In most ticks that is all there is to it; in
//! the tick in which the leg is due, [`walk`] or [`steer`] gives it the next.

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
pub(super) use patrol::walk;
pub(super) use trigger_index::{ArmedTrigger, TriggerIndex};

use crate::model::{Choices, EntityId, Now};
use crate::scenario::{Map, Roster, Scenario};

/// What a mover can see of the world. Nothing in it changes during a pass.
#[derive(Clone, Copy)]
pub(super) struct MoveContext<'a> {
    pub scenario: &'a Scenario,
    pub map: &'a Map,
    pub roster: &'a Roster,
    pub choices: &'a HashMap<EntityId, Choices>,
    pub now: Now,
}
