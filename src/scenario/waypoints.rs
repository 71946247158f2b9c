//! Named positions, and where they come from.

use std::collections::HashMap;
use std::path::Path;

use glam::{DVec2, DVec3};

use super::limits;
use crate::formats::{LocalPlane, Source, read_tiled, read_waypoints};
use crate::model::{InputError, suggest};

pub(super) const DEFAULT_TILE_SIZE: f64 = 32.0;

/// A named position, in the user's coordinates.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Waypoint {
    /// Case-sensitive.
    pub name: String,
    /// x, y and z.
    pub position: [f64; 3],
    /// The tile that holds it, counted as the map's file counts, whatever `flip_y` says.
    pub tile: [i64; 2],
}

/// A store of waypoints: a level database, an editor's export, a generator.
///
/// A [`Path`] to a Tiled map or a waypoint CSV is one too.
pub trait WaypointSource {
    /// Every waypoint's name and position.
    fn waypoints(&self) -> Result<Vec<(String, [f64; 3])>, InputError>;

    /// The width and height of a tile, if the store has tiles. Without it they are 32.
    fn tile_size(&self) -> Option<[f64; 2]> {
        None
    }

    /// Each waypoint's tile, if the tiles are not rectangles. Without it, a tile is
    /// `floor(position / tile_size)`.
    fn tiles(&self) -> Option<Vec<[i64; 2]>> {
        None
    }
}

impl WaypointSource for Path {
    fn waypoints(&self) -> Result<Vec<(String, [f64; 3])>, InputError> {
        let source = Source::disk(self);
        let named = match is_tiled(&source) {
            true => read_tiled(&source, None)?.waypoints,
            false => read_waypoints(&source, &LocalPlane::default(), &mut Vec::new())?,
        };
        Ok(named.into_iter().map(|(name, at)| (name, at.to_array())).collect())
    }

    fn tile_size(&self) -> Option<[f64; 2]> {
        let source = Some(Source::disk(self)).filter(is_tiled)?;
        read_tiled(&source, None).ok()?.tile_size.map(|size| size.to_array())
    }

    fn tiles(&self) -> Option<Vec<[i64; 2]>> {
        let map = read_tiled(&Some(Source::disk(self)).filter(is_tiled)?, None).ok()?;
        let stagger = map.stagger?;
        let tiles = map.waypoints.iter().map(|(_, at)| stagger.tile_at(at.truncate()));
        Some(tiles.map(|tile| tile.to_array().map(|it| it as i64)).collect())
    }
}

pub(super) fn is_tiled(source: &Source) -> bool {
    ["tmx", "tmj", "json", "xml"].contains(&source.extension().as_str())
}

/// The waypoints of one map, in file order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Waypoints {
    list: Vec<Waypoint>,
    /// For each name, the index of its first waypoint and how many waypoints have it.
    by_name: HashMap<String, (usize, usize)>,
}

impl Waypoints {
    /// Replaces these waypoints with the source's. On an error they stay as they were.
    pub fn load(&mut self, source: &(impl WaypointSource + ?Sized)) -> Result<(), InputError> {
        let tile = source.tile_size().map_or(DVec2::splat(DEFAULT_TILE_SIZE), DVec2::from);
        if !(tile.is_finite() && tile.min_element() > 0.0) {
            return Err(InputError::new(format!("a tile size must be above 0, not {tile}")));
        }
        let (mut loaded, mut tiles) = (Self::default(), source.tiles().into_iter().flatten());
        for (name, position) in source.waypoints()? {
            if !position.iter().all(|value| value.abs() <= limits::MAGNITUDE) {
                let cause = format!("waypoint `{name}` is at {position:?}");
                return Err(InputError::new(cause).with_help("give finite numbers up to 1e15"));
            }
            let at = DVec3::from(position);
            let given = tiles.next().map(|tile| DVec2::from(tile.map(|it| it as f64)));
            loaded.push(name, at, given.unwrap_or(at.truncate() / tile));
        }
        *self = loaded;
        Ok(())
    }

    /// Forgets every waypoint.
    pub fn reset(&mut self) {
        *self = Self::default();
    }

    /// The one waypoint with this name. It is an error if there is none, or more than one.
    pub fn get(&self, name: &str) -> Result<&Waypoint, InputError> {
        match self.by_name.get(name) {
            Some(&(first, 1)) => Ok(&self.list[first]),
            Some((_, count)) => {
                Err(InputError::new(format!("{count} waypoints are named `{name}`"))
                    .with_help("rename all but one"))
            }
            None => Err(InputError::new(format!("there is no waypoint `{name}`"))
                .with_help(suggest(name, self.list.iter().map(|point| point.name.as_str())))),
        }
    }

    /// Every waypoint, repeated names included.
    pub fn all(&self) -> &[Waypoint] {
        &self.list
    }

    pub(super) fn push(&mut self, name: String, at: DVec3, in_tiles: DVec2) {
        self.by_name.entry(name.clone()).or_insert((self.list.len(), 0)).1 += 1;
        let tile = in_tiles.floor().to_array().map(|tile| tile as i64);
        self.list.push(Waypoint { name, position: at.to_array(), tile });
    }

    pub(super) fn count(&self, name: &str) -> usize {
        self.by_name.get(name).map_or(0, |&(_, count)| count)
    }

    /// Like `get`, but spares the cost of building an error.
    pub(super) fn position(&self, name: &str) -> Option<DVec3> {
        let &(first, count) = self.by_name.get(name)?;
        (count == 1).then(|| self.list[first].position.into())
    }

    /// The names that more than one waypoint has, in file order.
    pub(super) fn repeated(&self) -> impl Iterator<Item = &str> {
        let firsts = self.list.iter().enumerate().filter(|(index, point)| {
            let (first, count) = self.by_name[&point.name];
            first == *index && count > 1
        });
        firsts.map(|(_, point)| point.name.as_str())
    }
}
