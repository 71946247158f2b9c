//! Which cells of a map are blocked, from a file of either kind.

use glam::DVec2;

use super::source::Source;
use super::{moving_ai, tiled};
use crate::model::InputError;

/// The most cells that a grid may have.
pub(crate) const MAX_CELLS: usize = 4096 * 4096;

/// What blocks on a Tiled map: all that any of these names.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct WallSelection {
    /// Every tile and shape on these layers, or in these groups.
    pub layers: Vec<String>,
    /// Every tile for which its tileset makes this property true.
    pub property: Option<String>,
    /// The collision shapes that tilesets give their tiles.
    pub tile_shapes: bool,
}

/// A grid in which cell (x, y) begins at `(first_tile + (x, y)) * tile_size`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct WallMap {
    pub width: usize,
    pub height: usize,
    /// Row after row.
    pub blocked: Vec<bool>,
    /// The tile number of cell (0, 0). Only an infinite map's can be other than 0.
    pub first_tile: [i32; 2],
    /// In the coordinates of the map's objects.
    pub tile_size: [f64; 2],
    pub warnings: Vec<String>,
}

/// Reads a Moving AI map, or what `selection` names on a Tiled map.
pub(crate) fn read_walls(
    source: &Source,
    selection: &WallSelection,
) -> Result<WallMap, InputError> {
    let text = source.text()?;
    let map = match text.trim_start().starts_with(['<', '{']) {
        true => tiled::read_walls(source, &text, selection),
        false => moving_ai::read_map(source, &text, selection),
    };
    map.map_err(|error| error.in_file(source.name()))
}

/// The width and height of `what`, if a grid may have that size.
pub(super) fn grid_size(what: &str, size: DVec2) -> Result<[usize; 2], InputError> {
    let refuse = |why: &str, help: &str| {
        let [width, height] = size.to_array().map(|side| match side.abs() < 1e15 {
            true => side.to_string(),
            false => format!("{side:e}"),
        });
        Err(InputError::new(format!("{what} is {width} by {height} cells{why}")).with_help(help))
    };
    if size.min_element() < 1.0 || size != size.floor() {
        refuse("", "give it a `width` and a `height` that are whole numbers above 0")
    } else if size.element_product() > MAX_CELLS as f64 {
        let side = MAX_CELLS.isqrt();
        let why = format!(", past the limit of {MAX_CELLS} in all ({side} by {side})");
        refuse(&why, "crop the map, or split it into several")
    } else {
        Ok([size.x as usize, size.y as usize])
    }
}
