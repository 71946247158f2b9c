//! Tiled's XML: `.tmx` maps, `.tx` templates and `.tsx` tilesets.

mod tiles;

use glam::DVec2;
use roxmltree::{Document, Node, ParsingOptions};

pub(super) use self::tiles::parse_tileset;
use super::Stagger;
use super::document::{
    CORRECT_IT, Content, Layer, MapDocument, Object, Scope, Shape, Template, check_depth, finite,
    not_a, not_finite, tile_size,
};
use crate::formats::memory::check_memory_to_parse;
use crate::model::InputError;

const MAX_XML_NODES: u32 = 10_000_000;

pub(super) fn parse_map(text: &str, scope: Scope) -> Result<MapDocument, InputError> {
    let document = parse(text, "map")?;
    let map = document.root_element();
    let mut found = MapDocument {
        orientation: map.attribute("orientation").unwrap_or_default().into(),
        tile_size: tile_size(number(map, "tilewidth")?, number(map, "tileheight")?),
        skew: pair(map, "skewx", "skewy")?,
        layers: layers(map, scope, 0)?,
        ..MapDocument::default()
    };
    let layout = ["staggeraxis", "staggerindex"].map(|name| map.attribute(name));
    let side = map.attribute("hexsidelength").and_then(|side| side.trim().parse().ok());
    found.stagger = Stagger::new(&found.orientation, found.tile_size, layout, side);
    if scope == Scope::Everything {
        found.size = pair(map, "width", "height")?;
        found.is_infinite = matches!(map.attribute("infinite"), Some("1" | "true"));
        match children(map, "tileset").map(tiles::tileset_entry).collect() {
            Ok(tilesets) => found.tilesets = tilesets,
            Err(error) => found.tileset_error = Some(error),
        }
    }
    Ok(found)
}

pub(super) fn parse_template(text: &str) -> Result<Template, InputError> {
    let document = parse(text, "template")?;
    let first = |tag| children(document.root_element(), tag).next();
    let tileset = first("tileset").and_then(|it| {
        Some((it.attribute("firstgid")?.trim().parse().ok()?, it.attribute("source")?.into()))
    });
    Ok(Template { object: object(first("object").ok_or_else(|| not_a("template"))?)?, tileset })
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
fn layers(parent: Node, scope: Scope, depth: usize) -> Result<Vec<Layer>, InputError> {
    check_depth(depth).map_err(|it| it.at(parent.document().input_text(), parent.range()))?;
    let mut found = Vec::new();
    for node in parent.children() {
        let name = node.attribute("name").unwrap_or_default().into();
        let content = match node.tag_name().name() {
            "group" => Content::Group(layers(node, scope, depth + 1)?),
            "objectgroup" => Content::Objects(objects(node)?),
            "layer" if scope == Scope::Everything => Content::Tiles(tiles::chunks(node)?),
            "layer" => {
                found.push(Layer { name, offset: DVec2::ZERO, content: Content::Tiles(vec![]) });
                continue;
            }
            _ => continue,
        };
        found.push(Layer { name, offset: pair(node, "offsetx", "offsety")?, content });
    }
    Ok(found)
}

fn children<'a, 'input>(
    parent: Node<'a, 'input>,
    tag: &'static str,
) -> impl Iterator<Item = Node<'a, 'input>> {
    parent.children().filter(move |child| child.has_tag_name(tag))
}

/// The name and value of each custom property.
fn properties<'a>(owner: Node<'a, '_>) -> impl Iterator<Item = (&'a str, &'a str)> {
    children(owner, "properties").flat_map(|all| all.children()).filter_map(|property| {
        // A value of several lines is the element's text.
        let value = property.attribute("value").or(property.text()).unwrap_or_default();
        Some((property.attribute("name")?, value))
    })
}

fn objects(layer: Node) -> Result<Vec<Object>, InputError> {
    children(layer, "object").map(object).collect()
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
    properties(node).for_each(|(name, value)| named.properties.set(name, value));
    let number = |key| {
        let parse = |value| finite(value).ok_or_else(|| named.bad_number(text, key, value));
        node.attribute(key).map(parse).transpose()
    };
    let point = |pair: &str| {
        let point = pair.split_once(',').and_then(|(x, y)| finite(x).zip(finite(y)));
        point.map(DVec2::from).ok_or_else(|| named.bad_number(text, "points", pair))
    };

    let mut shape = node.attribute("gid").map(Shape::tile);
    for child in node.children() {
        shape = Some(match child.tag_name().name() {
            "point" => Shape::Point,
            kind @ ("polyline" | "polygon") => {
                let pairs = child.attribute("points").unwrap_or_default().split_whitespace();
                let nodes = pairs.map(point).collect::<Result<_, _>>()?;
                Shape::Line { nodes, is_polygon: kind == "polygon" }
            }
            "ellipse" => Shape::Ellipse,
            "capsule" => Shape::Capsule,
            "text" => Shape::Text,
            _ => continue,
        });
    }
    named.completed(text, shape, number)
}

/// An attribute of anything but an object.
fn number(node: Node, key: &str) -> Result<Option<f64>, InputError> {
    let bad = |value| {
        let owner = match (node.tag_name().name(), node.attribute("name")) {
            ("tileset", Some(name)) => format!("tileset `{name}`"),
            (_, Some(name)) => format!("layer `{name}`"),
            (tag, None) => format!("the {tag}"),
        };
        InputError::new(format!("{owner} {}", not_finite(key, value)))
            .with_help(CORRECT_IT)
            .at(node.document().input_text(), node.range())
    };
    node.attribute(key).map(|value| finite(value).ok_or_else(|| bad(value))).transpose()
}

fn pair(node: Node, x: &str, y: &str) -> Result<DVec2, InputError> {
    Ok(DVec2::new(number(node, x)?.unwrap_or(0.0), number(node, y)?.unwrap_or(0.0)))
}
