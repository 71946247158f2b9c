//! Which way up a world is drawn.

use super::blueprint::Blueprint;
use super::waypoints::is_tiled;
use crate::formats::Source;

impl Blueprint {
    /// Whether y grows downwards, as on a Tiled map that has not been flipped.
    pub(crate) fn y_points_down(&self) -> bool {
        let map = self.spec.map.as_ref().filter(|map| map.flip_y != Some(true));
        map.and_then(|map| map.file.as_ref()).is_some_and(|file| is_tiled(&Source::disk(file)))
    }
}
