//! Checks paths: each one when it is `found`, and then that its agent `follows` it.

mod follows;
mod found;
mod terrain;

use std::sync::Mutex;

use glam::Vec3;

use self::found::Traced;
use self::terrain::Scratch;
pub(super) use self::terrain::Terrain;
use super::shadow::ShadowWorld;
use crate::model::{Cell, CornerId, PathView, TickView};

pub(super) struct PathChecker {
    /// How many times as long as the shortest a path may be.
    factor: f64,
    /// By corner. It spares following a part that many paths share more than once in a tick.
    traced: Vec<Traced>,
    scratch_pool: Mutex<Vec<Scratch>>,
}

impl PathChecker {
    pub fn new(factor: f64) -> Self {
        Self { factor, traced: Vec::new(), scratch_pool: Mutex::default() }
    }
}

/// The current map's walls, and the paths that have been checked on it.
pub(super) struct ShadowPaths {
    pub terrain: Terrain,
    /// Indexed like the world's agents.
    ahead: Vec<Ahead>,
    /// By [`Routes::leg`](crate::Routes::leg).
    legs: Vec<CornerId>,
}

/// The corner that an agent heads for, and its cell if it has one.
#[derive(Clone, Copy)]
struct Ahead(CornerId, Cell);

impl Ahead {
    fn new(corner: CornerId, paths: &dyn PathView) -> Self {
        Self(corner, corner.index().map_or(Cell::default(), |index| paths.corners()[index].cell))
    }
}

impl ShadowPaths {
    /// `None` for a map with no walls.
    pub fn of(shadow: &ShadowWorld) -> Option<Self> {
        let terrain = Terrain::new(shadow.map().grid.as_ref()?);
        let legs = vec![CornerId::UNKNOWN; shadow.map().routes.legs()];
        Some(Self { terrain, ahead: Vec::new(), legs })
    }

    /// Takes a resumed run's paths on trust.
    pub fn resumed(shadow: &ShadowWorld, view: &dyn TickView) -> Option<Self> {
        let (terrain, paths) = (Terrain::new(shadow.map().grid.as_ref()?), view.paths());
        let ahead = shadow.agents.iter().map(|agent| Ahead::new(paths.ahead_of(agent.id), paths));
        Some(Self { terrain, ahead: ahead.collect(), legs: paths.legs().into() })
    }

    /// The point that the agent in `slot` walks straight towards, on its way to `goal`.
    pub fn heading(&self, slot: usize, goal: Vec3) -> Option<Vec3> {
        match self.ahead[slot] {
            Ahead(CornerId::GOAL, _) => Some(goal),
            Ahead(corner, cell) => {
                corner.index().map(|_| self.terrain.grid.centre(cell).as_vec2().extend(goal.z))
            }
        }
    }
}
