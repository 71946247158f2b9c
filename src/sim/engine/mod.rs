//! The passes over every entity, which are all that the two engines differ in.

mod batch;
mod chunks;
mod kernels;
mod reference;
mod rows;
mod turns;

use hecs::World;

pub(super) use batch::detect_with;
pub(super) use chunks::Chunks;

use super::log::Outbox;
use super::motion::{Scene, Zones};
use super::options::Engine;
use crate::model::Area;

/// What a pass works on, and with.
pub(super) struct Pass<'a> {
    pub world: &'a mut World,
    pub scene: Scene<'a>,
    pub chunks: &'a Chunks,
    pub out: &'a mut Outbox,
}

pub(super) trait Passes: Sync {
    /// Notes each agent or vehicle, active or not, that has come into or gone out of all `ranges`.
    fn look(&self, pass: Pass<'_>, ranges: &[Area]);

    /// Moves every active agent. With `remember`, its last position is kept.
    fn patrol(&self, pass: Pass<'_>, remember: bool);

    /// Moves every active vehicle.
    fn drive(&self, pass: Pass<'_>);

    /// Credits every active vehicle with what it has hit.
    fn detect(&self, pass: Pass<'_>);

    /// Logs every entry of an active agent or vehicle into one of `zones`.
    fn enter(&self, pass: Pass<'_>, zones: &Zones);
}

impl Engine {
    pub(super) fn passes(self) -> &'static dyn Passes {
        match self {
            Self::Batch => &batch::Batch,
            Self::Reference => &reference::Reference,
        }
    }
}
