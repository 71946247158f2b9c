//! Tiled's JSON: `.tmj` maps, `.tj` templates and `.tsj` tilesets.

mod tiles;

use std::collections::BTreeMap;
use std::ops::Range;

use glam::DVec2;
use serde::Deserialize;
use serde_json::value::RawValue;

use self::tiles::JsonTilesetEntry;
pub(super) use self::tiles::parse_tileset;
use super::Stagger;
use super::document::{
    CORRECT_IT, Content, Layer, MapDocument, Object, Scope, Shape, Template, check_depth, finite,
    not_a, tile_size, too_deep,
};
use crate::formats::memory::check_memory_to_parse;
use crate::model::InputError;

/// A map or a template. What only walls need stays raw text, so that it cannot fail other uses.
#[derive(Default, Deserialize)]
#[serde(default)]
struct JsonFile<'a> {
    orientation: String,
    tilewidth: Option<f64>,
    tileheight: Option<f64>,
    skewx: f64,
    skewy: f64,
    staggeraxis: Option<String>,
    staggerindex: Option<String>,
    hexsidelength: Option<f64>,
    #[serde(borrow)]
    layers: Option<Vec<JsonLayer<'a>>>,
    object: Option<&'a RawValue>,
    width: Option<&'a RawValue>,
    height: Option<&'a RawValue>,
    infinite: Option<&'a RawValue>,
    tilesets: Option<&'a RawValue>,
    tileset: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct JsonLayer<'a> {
    name: String,
    offsetx: f64,
    offsety: f64,
    #[serde(borrow)]
    layers: Option<Vec<JsonLayer<'a>>>,
    /// Borrowed as raw text, which saves memory and lets an error name the object and its line.
    objects: Option<Vec<&'a RawValue>>,
    x: Option<&'a RawValue>,
    y: Option<&'a RawValue>,
    width: Option<&'a RawValue>,
    height: Option<&'a RawValue>,
    encoding: Option<&'a RawValue>,
    compression: Option<&'a RawValue>,
    data: Option<&'a RawValue>,
    chunks: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct JsonPoint<'a> {
    #[serde(borrow)]
    x: &'a RawValue,
    y: &'a RawValue,
}

#[derive(Deserialize)]
struct JsonProperty<'a> {
    name: String,
    #[serde(borrow)]
    value: &'a RawValue,
}

pub(super) fn parse_map(text: &str, scope: Scope) -> Result<MapDocument, InputError> {
    let file: JsonFile = parse(text)?;
    let mut found = MapDocument {
        orientation: file.orientation,
        tile_size: tile_size(file.tilewidth, file.tileheight),
        skew: DVec2::new(file.skewx, file.skewy),
        layers: layers(file.layers.ok_or_else(|| not_a("map"))?, text, scope, 0)?,
        ..MapDocument::default()
    };
    let layout = [&file.staggeraxis, &file.staggerindex].map(Option::as_deref);
    found.stagger = Stagger::new(&found.orientation, found.tile_size, layout, file.hexsidelength);
    if scope == Scope::Everything {
        found.size = tiles::pair([("width", file.width), ("height", file.height)], text)?;
        found.is_infinite = file.infinite.is_some_and(|it| ["true", "1"].contains(&it.get()));
        match file.tilesets.map(|raw| tiles::tileset_entries(raw, text)).transpose() {
            Ok(tilesets) => found.tilesets = tilesets.unwrap_or_default(),
            Err(error) => found.tileset_error = Some(error),
        }
    }
    Ok(found)
}

pub(super) fn parse_template(text: &str) -> Result<Template, InputError> {
    let file: JsonFile = parse(text)?;
    let tileset = file.tileset.and_then(read);
    let tileset = tileset.and_then(|JsonTilesetEntry { firstgid, source }| firstgid.zip(source));
    Ok(Template { object: object(file.object.ok_or_else(|| not_a("template"))?, text)?, tileset })
}

fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, InputError> {
    check_memory_to_parse(text, b"{", 150)?;
    serde_json::from_str(text).map_err(|error| {
        let message = error.to_string();
        let problem = if message.starts_with("recursion limit") {
            too_deep()
        } else {
            InputError::new(format!("the JSON is not as Tiled writes it: {message}"))
                .with_help("correct it, or save the file again from Tiled")
        };
        problem.on_line(error.line())
    })
}

fn layers(
    written: Vec<JsonLayer>,
    text: &str,
    scope: Scope,
    depth: usize,
) -> Result<Vec<Layer>, InputError> {
    check_depth(depth)?;
    let mut found = Vec::new();
    for mut layer in written {
        let content = match (layer.layers.take(), &layer.objects) {
            (Some(inner), _) => Content::Group(layers(inner, text, scope, depth + 1)?),
            (None, Some(objects)) => Content::Objects(
                objects.iter().map(|raw| object(raw, text)).collect::<Result<_, _>>()?,
            ),
            _ if layer.data.or(layer.chunks).is_none() => continue,
            _ if scope == Scope::Everything => Content::Tiles(tiles::chunks(&layer, text)?),
            _ => Content::Tiles(Vec::new()),
        };
        let offset = DVec2::new(layer.offsetx, layer.offsety);
        found.push(Layer { name: layer.name, offset, content });
    }
    Ok(found)
}

/// The bytes of `raw` in the whole file's `text`.
fn span(raw: &RawValue, text: &str) -> Range<usize> {
    let start = raw.get().as_ptr().addr() - text.as_ptr().addr();
    start..start + raw.get().len()
}

/// The name and value of each custom property.
fn properties(raw: &RawValue) -> impl Iterator<Item = (String, String)> {
    let listed = read(raw).map(|all: Vec<JsonProperty>| {
        all.into_iter().map(|JsonProperty { name, value }| (name, value)).collect()
    });
    // Before Tiled 1.2 they were an object.
    let all: BTreeMap<String, &RawValue> = listed.or_else(|| read(raw)).unwrap_or_default();
    all.into_iter().map(|(name, value)| (name, as_text(value)))
}

fn object(raw: &RawValue, text: &str) -> Result<Object, InputError> {
    let unnamed = Object { span: span(raw, text), ..Object::default() };
    let keys: BTreeMap<String, &RawValue> =
        read(raw).ok_or_else(|| unnamed.error(text, "is not in braces", CORRECT_IT))?;
    let get = |key: &str| keys.get(key).copied();
    // Other programs' exporters write every key, with null, false or 0 where it does not apply.
    let has = |key: &str| get(key).is_some_and(|it| !["null", "false", "0"].contains(&it.get()));
    let name = get("name").filter(|name| name.get() != "null");
    let mut named = Object {
        id: get("id").and_then(read),
        name: name.map(as_text).unwrap_or_default(),
        template: get("template").and_then(read),
        ..unnamed
    };
    for (name, value) in get("properties").into_iter().flat_map(properties) {
        named.properties.set(&name, &value);
    }
    let bad = |key: &str, value: &RawValue| named.bad_number(text, key, value.get());
    let line = |key| {
        let point = |raw| {
            let point = read(raw).and_then(|JsonPoint { x, y }| number(x).zip(number(y)));
            point.map(DVec2::from).ok_or_else(|| bad(key, raw))
        };
        let points: Vec<&RawValue> = read(keys[key]).ok_or_else(|| bad(key, keys[key]))?;
        points
            .into_iter()
            .map(point)
            .collect::<Result<_, _>>()
            .map(|nodes| Shape::Line { nodes, is_polygon: key == "polygon" })
    };

    let shape = if let Some(key) = ["polyline", "polygon"].into_iter().find(|key| has(key)) {
        Some(line(key)?)
    } else if has("point") {
        Some(Shape::Point)
    } else if has("gid") {
        Some(Shape::tile(&as_text(keys["gid"])))
    } else {
        let others =
            [("ellipse", Shape::Ellipse), ("capsule", Shape::Capsule), ("text", Shape::Text)];
        others.into_iter().find_map(|(key, shape)| has(key).then_some(shape))
    };
    named.completed(text, shape, |key| {
        get(key).map(|raw| number(raw).ok_or_else(|| bad(key, raw))).transpose()
    })
}

fn read<'a, T: Deserialize<'a>>(raw: &'a RawValue) -> Option<T> {
    serde_json::from_str(raw.get()).ok()
}

/// A string's content, or else the value as it is written.
fn as_text(raw: &RawValue) -> String {
    read(raw).unwrap_or_else(|| raw.get().into())
}

/// Accepts a number with or without quotes.
fn number(raw: &RawValue) -> Option<f64> {
    finite(raw.get().trim_matches('"'))
}
