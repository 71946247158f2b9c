//! Tiled's JSON: `.tmj` maps and `.tj` templates.

use glam::DVec2;
use serde::Deserialize;
use serde_json::Value;

use super::document::{
    Content, Layer, Map, Object, Shape, check_depth, finite, not_a, tile_size, too_deep,
};
use crate::model::InputError;

/// A map or a template. Tile data is passed over without being stored.
#[derive(Default, Deserialize)]
#[serde(default)]
struct File {
    orientation: String,
    tilewidth: Option<f64>,
    tileheight: Option<f64>,
    skewx: f64,
    skewy: f64,
    layers: Option<Vec<JsonLayer>>,
    object: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct JsonLayer {
    name: String,
    offsetx: f64,
    offsety: f64,
    layers: Option<Vec<JsonLayer>>,
    /// Left loose, so that an error can name the object.
    objects: Option<Vec<Value>>,
}

pub(super) fn parse_map(text: &str) -> Result<Map, InputError> {
    let file = parse(text)?;
    Ok(Map {
        orientation: file.orientation,
        tile_size: tile_size(file.tilewidth, file.tileheight),
        skew: DVec2::new(file.skewx, file.skewy),
        layers: layers(file.layers.ok_or_else(|| not_a("map"))?, 0)?,
    })
}

pub(super) fn parse_template(text: &str) -> Result<Object, InputError> {
    object(&parse(text)?.object.ok_or_else(|| not_a("template"))?)
}

fn parse(text: &str) -> Result<File, InputError> {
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

fn layers(written: Vec<JsonLayer>, depth: usize) -> Result<Vec<Layer>, InputError> {
    check_depth(depth)?;
    let mut found = Vec::new();
    for layer in written {
        let content = match (layer.layers, layer.objects) {
            (Some(inner), _) => Content::Group(layers(inner, depth + 1)?),
            (None, Some(objects)) => {
                Content::Objects(objects.iter().map(object).collect::<Result<_, _>>()?)
            }
            (None, None) => continue,
        };
        let offset = DVec2::new(layer.offsetx, layer.offsety);
        found.push(Layer { name: layer.name, offset, content });
    }
    Ok(found)
}

fn object(json: &Value) -> Result<Object, InputError> {
    let named = Object {
        id: json["id"].as_u64(),
        name: match &json["name"] {
            Value::Number(number) => number.to_string(),
            name => name.as_str().unwrap_or_default().into(),
        },
        template: json["template"].as_str().map(String::from),
        ..Object::default()
    };
    let bad = |key: &str, value: &Value| named.bad_number("", key, &value.to_string());
    let as_number = |value: &Value| value.as_f64().or_else(|| finite(value.as_str()?));
    let number =
        |key| json.get(key).map(|it| as_number(it).ok_or_else(|| bad(key, it))).transpose();
    let line = |key| {
        let point = |it: &Value| {
            let point = as_number(&it["x"]).zip(as_number(&it["y"]));
            point.map(DVec2::from).ok_or_else(|| bad(key, it))
        };
        let points = json[key].as_array().ok_or_else(|| bad(key, &json[key]))?;
        points.iter().map(point).collect::<Result<_, _>>().map(Shape::Line)
    };

    // Other programs' exporters write every key, with null, false or 0 where it does not apply.
    let has = |key: &str| !json[key].is_null() && json[key] != false && json[key] != 0;
    let shape = if let Some(key) = ["polyline", "polygon"].into_iter().find(|key| has(key)) {
        Some(line(key)?)
    } else if has("point") {
        Some(Shape::Point)
    } else if has("gid") {
        Some(Shape::Other("tile"))
    } else {
        ["ellipse", "capsule", "text"].into_iter().find(|key| has(key)).map(Shape::Other)
    };
    Ok(Object {
        position: DVec2::new(number("x")?.unwrap_or(0.0), number("y")?.unwrap_or(0.0)),
        width: number("width")?,
        height: number("height")?,
        rotation: number("rotation")?,
        shape,
        ..named
    })
}
