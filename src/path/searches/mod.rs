//! The built-in pathfinders.

use super::BoxedPathfinder;

type Make = fn() -> Box<dyn BoxedPathfinder>;

/// The correct built-in pathfinders, by name. The first is the default.
pub(crate) const SOUND: &[(&str, Make)] = &[];

/// The planted faults: pathfinders that are wrong on purpose.
pub(crate) const PLANTED: &[(&str, Make)] = &[];
