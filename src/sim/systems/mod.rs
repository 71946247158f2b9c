//! The parts of a tick that exist once, whichever engine runs. Each works on the few entities that
//! something has happened to, in id order.

mod actions;
mod claiming;
mod queue;
mod racing;
mod scripting;
mod status;
mod triggers;

pub(super) use claiming::Claiming;
pub(super) use racing::Racing;
pub(super) use scripting::Scripting;
pub(super) use triggers::Triggers;
