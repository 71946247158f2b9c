//! The passes over every entity. The two engines differ only in these.

mod batch;
mod broad_phase;
mod chunks;
mod kernels;
mod patrolling;
mod plug_in;
mod racing;
mod reference;
mod segment_batch;
mod segments;

use hecs::World;

pub(super) use chunks::Chunks;
pub(super) use kernels::reached;
pub(super) use plug_in::detect_with;
pub(super) use segments::SegmentTable;

use super::context::TickContext;
use super::entities::Entities;
use super::events::Outbox;
use super::motion::{MoveContext, TriggerIndex};
use super::options::Engine;
use crate::model::{Area, Now};

/// What every pass borrows.
pub(super) struct Pass<'a> {
    world: &'a mut World,
    chunks: &'a Chunks,
    out: &'a mut Outbox,
    is_flat: bool,
}

impl<'a> Pass<'a> {
    pub fn new(cx: &'a TickContext, entities: &'a mut Entities, out: &'a mut Outbox) -> Self {
        Self { world: &mut entities.world, chunks: &cx.chunks, out, is_flat: entities.is_flat }
    }
}

pub(super) trait Passes: Sync {
    /// Marks as dirty each agent or vehicle, active or not, that has entered or left the `ranges`.
    fn test_ranges(&self, pass: Pass<'_>, ranges: &[Area]);

    /// Moves every active agent.
    fn patrol(&self, pass: Pass<'_>, context: &MoveContext<'_>);

    /// Moves every active vehicle, and keeps its orientation up to date for a plug-in to read.
    fn drive(&self, pass: Pass<'_>, context: &MoveContext<'_>, segments: &SegmentTable);

    /// Moves active vehicles and credits their hits. Returns detection's fraction of the time.
    fn race(&self, pass: Pass<'_>, context: &MoveContext<'_>, segments: &SegmentTable) -> f64;

    /// Logs every entry of an active agent or vehicle into a trigger of `index`.
    fn test_triggers(&self, pass: Pass<'_>, index: &TriggerIndex, now: Now);
}

impl Engine {
    pub(super) fn passes(self) -> &'static dyn Passes {
        match self {
            Self::Batch => &batch::Batch,
            Self::Reference => &reference::Reference,
        }
    }
}
