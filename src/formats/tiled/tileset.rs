//! The parts of a tileset that bear on walls, in one form for TSX and JSON.

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::DVec2;

use super::document::Object;
use crate::formats::source::Source;

/// A tileset as a map lists it.
pub(super) struct TilesetEntry {
    pub first_gid: u32,
    pub content: TilesetContent,
}

pub(super) enum TilesetContent {
    File(String),
    Embedded(Rc<Tileset>),
}

/// The tileset that a template's tile comes from.
pub(super) struct TemplateTileset {
    pub first_gid: u32,
    pub source: Source,
}

pub(super) struct Tileset {
    /// `None` is that of the map.
    pub tile_size: Option<DVec2>,
    /// How far every picture is shifted, in pixels.
    pub offset: DVec2,
    /// Which point of a tile object its position is, such as `topleft`.
    pub alignment: String,
    /// Whether a tile layer draws its tiles at the size of the map's.
    pub fits_grid: bool,
    /// Whether a resized picture keeps its proportions.
    pub keeps_aspect: bool,
    /// The size of the diamond along which collision shapes are measured, if there is one.
    pub isometric_grid: Option<DVec2>,
    /// Only those that the file says something about.
    pub tiles: BTreeMap<u32, Tile>,
}

#[derive(Default)]
pub(super) struct Tile {
    /// In a collection of images, each tile has its own.
    pub size: Option<DVec2>,
    /// By folded name.
    pub properties: BTreeMap<String, String>,
    pub shapes: Vec<Object>,
}

impl Tileset {
    /// A tile object's position, as a fraction of its size from its top left corner.
    pub fn anchor(&self, is_isometric: bool) -> DVec2 {
        let name = match self.alignment.as_str() {
            "" | "unspecified" if is_isometric => "bottom",
            "" | "unspecified" => "bottomleft",
            name => name,
        };
        let between = |low, high| match (name.contains(low), name.contains(high)) {
            (true, _) => 0.0,
            (_, true) => 1.0,
            _ => 0.5,
        };
        DVec2::new(between("left", "right"), between("top", "bottom"))
    }
}
