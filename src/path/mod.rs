//! How agents get round walls: the pathfinder trait, the built-in `searches`, a tick's `batch` of
//! questions, and the `corners` in which the answers are kept.

mod batch;
mod corners;
mod pathfinder;
mod paths;
mod searches;

pub(crate) use batch::{Batch, Question, Searchers};
pub(crate) use corners::Corners;
pub(crate) use pathfinder::BoxedPathfinder;
pub use pathfinder::Pathfinder;
pub use paths::Paths;
pub(crate) use searches::{PLANTED, SOUND};
