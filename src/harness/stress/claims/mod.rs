//! The scenarios that claim strategies are stressed on.

pub(super) mod contention;
pub(super) mod groups;
pub(super) mod mixed;
pub(super) mod route_set;
pub(super) mod rules;
pub(super) mod sizes;
