//! Tiled's XML: `.tmx` maps and `.tx` templates.

use glam::DVec2;
use roxmltree::{Document, Node, ParsingOptions};

use super::document::{
    CORRECT_IT, Content, Layer, MapDocument, Object, Shape, check_depth, finite, not_a, not_finite,
    tile_size,
};
use crate::formats::memory::check_memory_to_parse;
use crate::model::InputError;

const MAX_XML_NODES: u32 = 10_000_000;

pub(super) fn parse_map(text: &str) -> Result<MapDocument, InputError> {
    let document = parse(text, "map")?;
    let map = document.root_element();
    Ok(MapDocument {
        orientation: map.attribute("orientation").unwrap_or_default().into(),
        tile_size: tile_size(number(map, "tilewidth")?, number(map, "tileheight")?),
        skew: pair(map, "skewx", "skewy")?,
        layers: layers(map, 0)?,
    })
}

pub(super) fn parse_template(text: &str) -> Result<Object, InputError> {
    let document = parse(text, "template")?;
    let found = document.root_element().children().find(|child| child.has_tag_name("object"));
    object(found.ok_or_else(|| not_a("template"))?)
}

fn parse<'a>(text: &'a str, root: &str) -> Result<Document<'a>, InputError> {
    // Old maps have a DOCTYPE, but none needs entities, which can expand without bound.
    if let Some(start) = text.find("<!ENTITY") {
        return Err(InputError::new("the file declares an XML entity")
            .with_help("remove the declaration: Tiled writes none")
            .at(text, start..start + "<!ENTITY".len()));
    }
    check_memory_to_parse(text, b"<=", 110)?;
    let options =
        ParsingOptions { allow_dtd: true, nodes_limit: MAX_XML_NODES, ..Default::default() };
    match Document::parse_with_options(text, options) {
        Ok(document) if document.root_element().has_tag_name(root) => Ok(document),
        Ok(_) => Err(not_a(root)),
        Err(error) => Err(xml_error(text, &error)),
    }
}

fn xml_error(text: &str, error: &roxmltree::Error) -> InputError {
    use roxmltree::Error::{NodesLimitReached, UnclosedRootNode, UnexpectedEndOfStream};
    match error {
        NodesLimitReached => InputError::new(format!("the XML has over {MAX_XML_NODES} nodes"))
            .with_help("set the map's tile layer format to CSV or Base64"),
        UnclosedRootNode | UnexpectedEndOfStream => InputError::new("the XML is cut off")
            .with_help("save the file again from Tiled")
            .on_line(text.lines().count()),
        _ => InputError::new(format!("the XML is damaged: {error}"))
            .with_help("correct it, or save the file again from Tiled")
            .on_line(error.pos().row as usize),
    }
}

/// Only direct children count: the object groups inside a tileset are collision shapes.
fn layers(parent: Node, depth: usize) -> Result<Vec<Layer>, InputError> {
    check_depth(depth).map_err(|it| it.at(parent.document().input_text(), parent.range()))?;
    let mut found = Vec::new();
    for node in parent.children() {
        let content = match node.tag_name().name() {
            "group" => Content::Group(layers(node, depth + 1)?),
            "objectgroup" => {
                let objects = node.children().filter(|child| child.has_tag_name("object"));
                Content::Objects(objects.map(object).collect::<Result<_, _>>()?)
            }
            _ => continue,
        };
        let name = node.attribute("name").unwrap_or_default().into();
        found.push(Layer { name, offset: pair(node, "offsetx", "offsety")?, content });
    }
    Ok(found)
}

fn object(node: Node) -> Result<Object, InputError> {
    let text = node.document().input_text();
    let mut named = Object {
        id: node.attribute("id").and_then(|id| id.trim().parse().ok()),
        name: node.attribute("name").unwrap_or_default().into(),
        template: node.attribute("template").map(String::from),
        span: node.range(),
        ..Object::default()
    };
    let properties = node.children().filter(|child| child.has_tag_name("properties"));
    for property in properties.flat_map(|all| all.children()) {
        // A value of several lines is the element's text.
        let value = property.attribute("value").or(property.text()).unwrap_or_default();
        named.properties.set(property.attribute("name").unwrap_or_default(), value);
    }
    let number = |key| {
        let parse = |value| finite(value).ok_or_else(|| named.bad_number(text, key, value));
        node.attribute(key).map(parse).transpose()
    };
    let point = |pair: &str| {
        let point = pair.split_once(',').and_then(|(x, y)| finite(x).zip(finite(y)));
        point.map(DVec2::from).ok_or_else(|| named.bad_number(text, "points", pair))
    };

    let mut shape = node.has_attribute("gid").then_some(Shape::Other("tile"));
    for child in node.children() {
        shape = Some(match child.tag_name().name() {
            "point" => Shape::Point,
            kind @ ("polyline" | "polygon") => {
                let pairs = child.attribute("points").unwrap_or_default().split_whitespace();
                let nodes = pairs.map(point).collect::<Result<_, _>>()?;
                Shape::Line { nodes, is_polygon: kind == "polygon" }
            }
            "ellipse" => Shape::Other("ellipse"),
            "capsule" => Shape::Other("capsule"),
            "text" => Shape::Other("text"),
            _ => continue,
        });
    }
    named.completed(text, shape, number)
}

/// An attribute of the map or a layer.
fn number(node: Node, key: &str) -> Result<Option<f64>, InputError> {
    let bad = |value| {
        let owner = node.attribute("name").map_or("the map".into(), |it| format!("layer `{it}`"));
        InputError::new(format!("{owner} {}", not_finite(key, value)))
            .with_help(CORRECT_IT)
            .at(node.document().input_text(), node.range())
    };
    node.attribute(key).map(|value| finite(value).ok_or_else(|| bad(value))).transpose()
}

fn pair(node: Node, x: &str, y: &str) -> Result<DVec2, InputError> {
    Ok(DVec2::new(number(node, x)?.unwrap_or(0.0), number(node, y)?.unwrap_or(0.0)))
}
