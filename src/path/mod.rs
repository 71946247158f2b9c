//! How agents get round walls: the pathfinder trait, the paths it gives, and the built-in `searches`.

mod pathfinder;
mod paths;
mod searches;

pub(crate) use pathfinder::BoxedPathfinder;
pub use pathfinder::Pathfinder;
pub use paths::Paths;
