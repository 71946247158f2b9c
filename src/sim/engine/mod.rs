//! The passes over every entity, which are all that the two engines differ in.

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
pub(super) use plug_in::detect_with;
pub(super) use segments::SegmentTable;

use super::log::Outbox;
use super::motion::{MoveContext, TriggerIndex};
use super::options::Engine;
use crate::model::Area;

/// What a pass works on, and with.
pub(super) struct Pass<'a> {
    pub world: &'a mut World,
    pub context: MoveContext<'a>,
    pub segments: &'a SegmentTable,
    pub chunks: &'a Chunks,
    pub out: &'a mut Outbox,
}

pub(super) trait Passes: Sync {
    /// Notes each agent or vehicle, active or not, that has come into or gone out of all `ranges`.
    fn look(&self, pass: Pass<'_>, ranges: &[Area]);

    /// Moves every active agent.
    fn patrol(&self, pass: Pass<'_>);

    /// Moves every active vehicle, and keeps its chassis up to date for a plug-in to read.
    fn drive(&self, pass: Pass<'_>);

    /// Moves every active vehicle, and credits it with what it has hit. Returns the part of the
    /// time, from 0 to 1, that went on detection.
    fn race(&self, pass: Pass<'_>) -> f64;

    /// Logs every entry of an active agent or vehicle into one of `index`.
    fn enter(&self, pass: Pass<'_>, index: &TriggerIndex);
}

impl Engine {
    pub(super) fn passes(self) -> &'static dyn Passes {
        match self {
            Self::Batch => &batch::Batch,
            Self::Reference => &reference::Reference,
        }
    }
}
