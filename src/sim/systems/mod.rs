//! The parts of a tick that both engines share. Each system handles only the few entities that have
//! changed, in id order. A system's fields are private: other systems call its methods.

mod claiming;
mod pathing;
mod racing;
mod scripting;
mod status;
mod triggers;

pub(super) use claiming::Claiming;
pub(super) use pathing::Pathing;
pub(super) use racing::Racing;
pub use racing::Standing;
pub(super) use scripting::Scripting;
pub(super) use status::Statuses;
pub(super) use triggers::Triggers;
