//! The built-in pathfinders.

mod astar;
mod faulty;
mod jps;
#[cfg(test)]
mod tests;

use super::BoxedPathfinder;

type Make = fn() -> Box<dyn BoxedPathfinder>;

/// The correct built-in pathfinders, by name. The first is the default.
pub(crate) const SOUND: &[(&str, Make)] =
    &[("jps", || Box::new(jps::Jps::default())), ("astar", || Box::new(astar::AStar))];

/// The planted faults: pathfinders that are wrong on purpose.
pub(crate) const PLANTED: &[(&str, Make)] = &[
    ("faulty-through-wall", || Box::new(faulty::ThroughWall)),
    ("faulty-cut-corner", || Box::new(faulty::CutCorner)),
    ("faulty-not-shortest", || Box::new(faulty::NotShortest)),
    ("faulty-unreachable", || Box::new(faulty::Unreachable)),
];
