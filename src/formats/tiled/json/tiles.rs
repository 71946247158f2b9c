//! Tile layers and tilesets in Tiled's JSON.

use std::collections::BTreeMap;

use glam::DVec2;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{JsonLayer, number, object, parse, properties, read, span};
use crate::formats::tiled::document::{CORRECT_IT, folded, not_a, not_finite, tile_size};
use crate::formats::tiled::tile_data::Chunk;
use crate::formats::tiled::tileset::{Tile, Tileset, TilesetContent, TilesetEntry};
use crate::model::InputError;

#[derive(Deserialize)]
struct JsonChunk<'a> {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
    #[serde(borrow)]
    data: &'a RawValue,
}

#[derive(Deserialize)]
pub(super) struct JsonTilesetEntry {
    pub firstgid: Option<u32>,
    pub source: Option<String>,
}

#[derive(Deserialize)]
struct JsonTileset<'a> {
    tilewidth: Option<f64>,
    tileheight: Option<f64>,
    tileoffset: Option<JsonOffset>,
    objectalignment: Option<String>,
    tilerendersize: Option<String>,
    fillmode: Option<String>,
    grid: Option<JsonGrid>,
    /// A list, or before Tiled 1.2 an object with the ids as keys.
    #[serde(borrow)]
    tiles: Option<&'a RawValue>,
    /// Where the tiles' properties were before Tiled 1.2.
    tileproperties: Option<BTreeMap<u32, &'a RawValue>>,
    /// Only a map has these.
    layers: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct JsonOffset {
    x: f64,
    y: f64,
}

#[derive(Deserialize)]
struct JsonGrid {
    orientation: Option<String>,
    width: Option<f64>,
    height: Option<f64>,
}

#[derive(Deserialize)]
struct JsonTile<'a> {
    #[serde(default)]
    id: u32,
    width: Option<f64>,
    height: Option<f64>,
    imagewidth: Option<f64>,
    imageheight: Option<f64>,
    #[serde(borrow)]
    properties: Option<&'a RawValue>,
    objectgroup: Option<JsonLayer<'a>>,
}

/// Reads `raw`, which is the `what` of the file `text`.
fn part<'a, T: Deserialize<'a>>(
    what: &str,
    raw: &'a RawValue,
    text: &str,
) -> Result<T, InputError> {
    serde_json::from_str(raw.get()).map_err(|error| {
        let message = error.to_string();
        let message = message.split(" at line ").next().unwrap_or_default();
        let lines_before = text[..span(raw, text).start].matches('\n').count();
        InputError::new(format!("the {what} are not as Tiled writes them: {message}"))
            .with_help("correct them, or save the file again from Tiled")
            .on_line(lines_before + error.line())
    })
}

/// Two numbers of the map or a layer, each with its key. One that is missing is 0.
pub(super) fn pair(
    values: [(&str, Option<&RawValue>); 2],
    text: &str,
) -> Result<DVec2, InputError> {
    let [x, y] = values.map(|(key, raw)| {
        let Some(raw) = raw else { return Ok(0.0) };
        number(raw).ok_or_else(|| {
            InputError::new(format!("the map {}", not_finite(key, raw.get())))
                .with_help(CORRECT_IT)
                .at(text, span(raw, text))
        })
    });
    Ok(DVec2::new(x?, y?))
}

/// Those of a tile layer that hold any data.
pub(super) fn chunks(layer: &JsonLayer, text: &str) -> Result<Vec<Chunk>, InputError> {
    let chunk = |origin, size, data: &RawValue| {
        let list = data.get().strip_prefix('[').and_then(|it| it.strip_suffix(']'));
        let (encoding, content) = match list {
            Some(list) => ("csv".into(), list.split_ascii_whitespace().collect()),
            None => (
                layer.encoding.and_then(read).unwrap_or_else(|| "base64".into()),
                read(data).unwrap_or_else(|| data.get().into()),
            ),
        };
        let compression = layer.compression.and_then(read).unwrap_or_default();
        Chunk { origin, size, encoding, compression, data: content, span: span(data, text) }
    };
    let parts = layer.chunks.map(|raw| part::<Vec<JsonChunk>>("chunks", raw, text));
    let mut all = Vec::new();
    for JsonChunk { x, y, width, height, data } in parts.transpose()?.unwrap_or_default() {
        all.push(chunk(DVec2::new(x, y), DVec2::new(width, height), data));
    }
    if let Some(data) = layer.data {
        let origin = pair([("x", layer.x), ("y", layer.y)], text)?;
        let size = pair([("width", layer.width), ("height", layer.height)], text)?;
        all.push(chunk(origin, size, data));
    }
    all.retain(|chunk| !chunk.data.trim().is_empty());
    Ok(all)
}

pub(super) fn tileset_entries(raw: &RawValue, text: &str) -> Result<Vec<TilesetEntry>, InputError> {
    let entry = |raw| {
        let JsonTilesetEntry { firstgid, source } = part("tilesets", raw, text)?;
        let content = match source.filter(|path| !path.is_empty()) {
            Some(path) => TilesetContent::File(path),
            None => TilesetContent::Embedded(tileset(raw, text)?.into()),
        };
        Ok(TilesetEntry { first_gid: firstgid.unwrap_or(1), content })
    };
    part::<Vec<&RawValue>>("tilesets", raw, text)?.into_iter().map(entry).collect()
}

pub(in crate::formats::tiled) fn parse_tileset(text: &str) -> Result<Tileset, InputError> {
    tileset(parse(text)?, text)
}

fn tileset(raw: &RawValue, text: &str) -> Result<Tileset, InputError> {
    let written: JsonTileset = part("tileset's keys", raw, text)?;
    if written.layers.is_some() {
        return Err(not_a("tileset"));
    }
    let listed: BTreeMap<u32, JsonTile> = match written.tiles {
        Some(raw) if raw.get().starts_with('{') => part("tiles", raw, text)?,
        Some(raw) => {
            part::<Vec<JsonTile>>("tiles", raw, text)?.into_iter().map(|it| (it.id, it)).collect()
        }
        None => BTreeMap::new(),
    };
    let by_name = |raw| properties(raw).map(|(name, value)| (folded(&name), value));
    let mut tiles = BTreeMap::<u32, Tile>::new();
    for (id, tile) in listed {
        let shapes = tile.objectgroup.and_then(|group| group.objects).unwrap_or_default();
        let tile = Tile {
            size: tile_size(tile.width, tile.height)
                .or(tile_size(tile.imagewidth, tile.imageheight)),
            properties: tile.properties.into_iter().flat_map(by_name).collect(),
            shapes: shapes.iter().map(|raw| object(raw, text)).collect::<Result<_, _>>()?,
        };
        tiles.insert(id, tile);
    }
    for (id, raw) in written.tileproperties.unwrap_or_default() {
        tiles.entry(id).or_default().properties.extend(by_name(raw));
    }
    let grid = written.grid.filter(|grid| grid.orientation.as_deref() == Some("isometric"));
    let JsonOffset { x, y } = written.tileoffset.unwrap_or_default();
    Ok(Tileset {
        tile_size: tile_size(written.tilewidth, written.tileheight),
        offset: DVec2::new(x, y),
        alignment: written.objectalignment.unwrap_or_default(),
        fits_grid: written.tilerendersize.as_deref() == Some("grid"),
        keeps_aspect: written.fillmode.as_deref() == Some("preserve-aspect-fit"),
        isometric_grid: grid.and_then(|grid| tile_size(grid.width, grid.height)),
        tiles,
    })
}
