//! The courses and drives that detectors are stressed on.

mod drive;
pub(super) mod edges;
pub(super) mod forks;
pub(super) mod grazes;
pub(super) mod laps;
