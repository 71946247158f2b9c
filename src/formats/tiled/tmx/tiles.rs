//! Tile layers and tilesets in Tiled's XML.

use glam::DVec2;
use roxmltree::Node;

use super::{children, number, objects, pair, parse, properties};
use crate::formats::tiled::document::{CORRECT_IT, folded, tile_size};
use crate::formats::tiled::tile_data::Chunk;
use crate::formats::tiled::tileset::{Tile, Tileset, TilesetContent, TilesetEntry};
use crate::model::InputError;

/// Those of a tile layer that hold any data.
pub(super) fn chunks(layer: Node) -> Result<Vec<Chunk>, InputError> {
    let Some(data) = children(layer, "data").next() else { return Ok(Vec::new()) };
    let chunk = |outer: Node, inner: Node| {
        let gids =
            Vec::from_iter(children(inner, "tile").map(|it| it.attribute("gid").unwrap_or("0")));
        let text = match gids.is_empty() {
            true => inner.children().filter(Node::is_text).filter_map(|it| it.text()).collect(),
            false => gids.join(","),
        };
        Ok(Chunk {
            origin: pair(outer, "x", "y")?,
            size: pair(outer, "width", "height")?,
            encoding: data.attribute("encoding").unwrap_or("csv").into(),
            compression: data.attribute("compression").unwrap_or_default().into(),
            data: text,
            span: inner.range(),
        })
    };
    let parts = children(data, "chunk").map(|part| chunk(part, part));
    let mut all = parts.chain([chunk(layer, data)]).collect::<Result<Vec<_>, InputError>>()?;
    all.retain(|chunk| !chunk.data.trim().is_empty());
    Ok(all)
}

pub(super) fn tileset_entry(node: Node) -> Result<TilesetEntry, InputError> {
    let content = match node.attribute("source") {
        Some(path) => TilesetContent::File(path.into()),
        None => TilesetContent::Embedded(tileset(node)?.into()),
    };
    Ok(TilesetEntry { first_gid: whole(node, "firstgid")?.unwrap_or(1), content })
}

pub(in crate::formats::tiled) fn parse_tileset(text: &str) -> Result<Tileset, InputError> {
    tileset(parse(text, "tileset")?.root_element())
}

fn tileset(node: Node) -> Result<Tileset, InputError> {
    let grid = children(node, "grid").find(|it| it.attribute("orientation") == Some("isometric"));
    let offset = children(node, "tileoffset").next().map(|offset| pair(offset, "x", "y"));
    let tiles = children(node, "tile").map(|it| Ok((whole(it, "id")?.unwrap_or(0), tile(it)?)));
    Ok(Tileset {
        tile_size: tile_size(number(node, "tilewidth")?, number(node, "tileheight")?),
        offset: offset.transpose()?.unwrap_or_default(),
        alignment: node.attribute("objectalignment").unwrap_or_default().into(),
        fits_grid: node.attribute("tilerendersize") == Some("grid"),
        keeps_aspect: node.attribute("fillmode") == Some("preserve-aspect-fit"),
        isometric_grid: size(grid)?,
        tiles: tiles.collect::<Result<_, InputError>>()?,
    })
}

fn tile(node: Node) -> Result<Tile, InputError> {
    let shapes = children(node, "objectgroup").next().map(objects);
    Ok(Tile {
        size: size(Some(node))?.or(size(children(node, "image").next())?),
        properties: properties(node).map(|(name, value)| (folded(name), value.into())).collect(),
        shapes: shapes.transpose()?.unwrap_or_default(),
    })
}

fn size(node: Option<Node>) -> Result<Option<DVec2>, InputError> {
    let Some(node) = node else { return Ok(None) };
    Ok(tile_size(number(node, "width")?, number(node, "height")?))
}

fn whole(node: Node, key: &str) -> Result<Option<u32>, InputError> {
    let bad = || {
        InputError::new(format!("a {}'s `{key}` is not a whole number", node.tag_name().name()))
            .with_help(CORRECT_IT)
            .at(node.document().input_text(), node.range())
    };
    node.attribute(key).map(|value| value.trim().parse().map_err(|_| bad())).transpose()
}
