//! The cells that a Tiled map's chosen layers, tiles and shapes block.

mod figure;
mod placement;
mod raster;
mod tilesets;

use std::collections::BTreeSet;

use glam::DVec2;
use indexmap::IndexSet;

use self::placement::{Filter, Placement, truth};
use self::raster::{Raster, Work};
use self::tilesets::Tilesets;
use super::document::{MapDocument, Scope, folded};
use super::layers::{FlatLayer, flatten, looks_like_walls};
use super::{parse_map, skipped_warning};
use crate::formats::source::Source;
use crate::formats::walls::{WallMap, WallSelection, grid_size};
use crate::model::{InputError, suggest};

pub(in crate::formats) fn read_walls(
    source: &Source,
    text: &str,
    selection: &WallSelection,
) -> Result<WallMap, InputError> {
    let map = parse_map(text, Scope::Everything)?;
    let mut placement = Placement::new(source, text, &map)?;
    let layers = flatten(&map.layers);
    check_layers(&layers, selection, &mut placement.tilesets)?;
    let mut raster = empty_grid(&map, &layers, selection, &mut placement)?;

    // Gives whether anything fell on the grid.
    let mut draw = |layer: &FlatLayer, filter: Filter| {
        let before = raster.fills;
        placement.draw(layer, filter, &mut raster).map(|()| raster.fills > before)
    };
    let mut idle_layers = IndexSet::<_>::from_iter(&selection.layers);
    for layer in layers.iter().filter(|layer| is_chosen(layer, selection)) {
        if draw(layer, Filter::Everything)? {
            idle_layers.retain(|name| !layer.is_within(name));
        }
    }
    let mut idle = Vec::from_iter(idle_layers.iter().map(|name| format!("the layer `{name}`")));
    let property = selection.property.as_deref().map(|name| (name, folded(name)));
    let filters = [
        property
            .as_ref()
            .map(|(name, key)| (Filter::Property(key), format!("the property `{name}`"))),
        selection.tile_shapes.then(|| (Filter::TileShapes, "`tile_shapes`".into())),
    ];
    for (filter, name) in filters.into_iter().flatten() {
        if !layers.iter().try_fold(false, |any, layer| draw(layer, filter).map(|it| any || it))? {
            idle.push(name);
        }
    }

    let mut warnings = Vec::from_iter(idle.iter().map(|name| format!("{name} blocks no cell")));
    if let Some(name) = &selection.property {
        warnings.extend(check_property(name, &mut placement.tilesets)?);
    }
    warnings.extend(skipped_warning(&placement.skipped, "only areas and polylines are walls"));
    Ok(WallMap {
        width: raster.width,
        height: raster.height,
        blocked: raster.blocked,
        first_tile: raster.origin.to_array().map(|tile| tile as i32),
        tile_size: placement.cell_size.to_array(),
        warnings: warnings.iter().map(|it| format!("{}: {it}", source.name())).collect(),
    })
}

fn is_chosen(layer: &FlatLayer, selection: &WallSelection) -> bool {
    selection.layers.iter().any(|name| layer.is_within(name))
}

/// An infinite map's grid is the box round its chunks and the shapes on the chosen layers.
fn empty_grid(
    map: &MapDocument,
    layers: &[FlatLayer],
    selection: &WallSelection,
    placement: &mut Placement,
) -> Result<Raster, InputError> {
    let (mut min, mut max, mut work) = (DVec2::INFINITY, DVec2::NEG_INFINITY, Work::default());
    if !map.is_infinite || layers.iter().all(|layer| layer.chunks().is_empty()) {
        grid_size("the map", map.size)?;
        (min, max) = (DVec2::ZERO, map.size);
    }
    for layer in layers.iter().filter(|_| map.is_infinite) {
        let include = |at| (min, max) = (min.min(at), max.max(at));
        placement.outline(layer, is_chosen(layer, selection), &mut work, include)?;
    }
    Raster::covering(min, max, work)
}

/// Refuses a layer that does not exist, and a selection of nothing.
fn check_layers(
    layers: &[FlatLayer],
    selection: &WallSelection,
    tilesets: &mut Tilesets,
) -> Result<(), InputError> {
    let mut names = IndexSet::<_>::from_iter(layers.iter().flat_map(FlatLayer::names));
    names.sort_by_cached_key(|name| !looks_like_walls(name));
    let is_missing = |name: &&String| !layers.iter().any(|layer| layer.is_within(name));
    if let Some(name) = selection.layers.iter().find(is_missing) {
        let cause = format!("no tile layer, object layer or group is named `{name}`");
        return Err(InputError::new(cause).with_help(suggest(name, names)));
    }
    if *selection != WallSelection::default() {
        return Ok(());
    }
    let tilesets = tilesets.readable();
    let tiles = tilesets.iter().flat_map(|tileset| tileset.written.tiles.values());
    let properties = tiles.flat_map(|tile| &tile.properties);
    let properties = properties.filter(|(_, value)| truth(value) == Some(true));
    let properties = BTreeSet::from_iter(properties.map(|(name, _)| name.as_str()));
    let has_shapes = tilesets.iter().any(|tileset| !tileset.figures.is_empty());
    let ways = [
        listed(names).map(|names| format!("`layers` from {names}")),
        listed(properties).map(|names| format!("a `property` from {names}")),
        has_shapes.then(|| "`tile_shapes = true`".into()),
    ];
    let help = match Vec::from_iter(ways.into_iter().flatten()).join("; or ") {
        ways if ways.is_empty() => "draw them on a layer in Tiled, and name it in `layers`".into(),
        ways => format!("choose {ways}"),
    };
    Err(InputError::new("nothing says which parts of this Tiled map are walls").with_help(help))
}

fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let mut names = names.into_iter().map(|name| format!("`{name}`"));
    let first = Vec::from_iter(names.by_ref().take(16)).join(", ");
    let more = if names.next().is_some() { " and more" } else { "" };
    (!first.is_empty()).then(|| first + more)
}

/// Refuses a property that no tile has, and warns of a value that is neither true nor false.
fn check_property(name: &str, tilesets: &mut Tilesets) -> Result<Option<String>, InputError> {
    let (tilesets, key) = (tilesets.readable(), folded(name));
    let tiles = || tilesets.iter().flat_map(|tileset| tileset.written.tiles.values());
    let values = BTreeSet::from_iter(tiles().filter_map(|tile| tile.properties.get(&key)));
    if values.is_empty() {
        let known = BTreeSet::from_iter(tiles().flat_map(|tile| tile.properties.keys()));
        let help = match known.is_empty() {
            true => "set it on the tiles themselves: a class's defaults are not read".into(),
            false => suggest(name, known.into_iter().map(String::as_str)),
        };
        return Err(InputError::new(format!("no tile has the property `{name}`")).with_help(help));
    }
    Ok(values.into_iter().find(|value| truth(value).is_none()).map(|value| {
        let shown = &value[..value.floor_char_boundary(40)];
        format!("a tile whose `{name}` is `{shown}` does not block; only `true` does")
    }))
}
