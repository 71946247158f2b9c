//! The parts of a Tiled file that are used, in one form for TMX and JSON.

use std::ops::Range;
use std::rc::Rc;

use glam::DVec2;

use super::tile_data::{Chunk, Gid};
use super::tileset::{TemplateTileset, TilesetEntry};
use crate::model::InputError;

/// The JSON parser allows 128 levels, and each group takes two.
const MAX_GROUP_DEPTH: usize = 50;
/// Bounds memory, since a template's name is copied to every object that uses it.
const MAX_NAME_BYTES: usize = 1000;

/// How much of a map is read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    /// Of tile layers only the names, and nothing of the map's size or tilesets.
    Objects,
    Everything,
}

#[derive(Default)]
pub(super) struct MapDocument {
    pub orientation: String,
    pub tile_size: Option<DVec2>,
    /// How far each row and each column of an oblique map is shifted, in pixels.
    pub skew: DVec2,
    pub stagger: Option<super::Stagger>,
    pub layers: Vec<Layer>,
    /// In tiles.
    pub size: DVec2,
    pub is_infinite: bool,
    pub tilesets: Vec<TilesetEntry>,
    /// Why `tilesets` is empty, if they are damaged. It counts only if a tileset is needed.
    pub tileset_error: Option<InputError>,
}

pub(super) struct Template {
    pub object: Object,
    /// The first tile number and the path of its tileset.
    pub tileset: Option<(u32, String)>,
}

pub(super) struct Layer {
    pub name: String,
    pub offset: DVec2,
    pub content: Content,
}

pub(super) enum Content {
    Group(Vec<Layer>),
    Objects(Vec<Object>),
    Tiles(Vec<Chunk>),
}

/// An object as written. What it leaves out comes from its template, if it has one.
#[derive(Clone, Default)]
pub(super) struct Object {
    pub id: Option<u64>,
    pub name: String,
    pub template: Option<String>,
    pub position: DVec2,
    pub width: Option<f64>,
    pub height: Option<f64>,
    /// Degrees clockwise about `position`, on the screen.
    pub rotation: Option<f64>,
    /// `None` is a rectangle, unless the template says otherwise.
    pub shape: Option<Shape>,
    pub properties: Properties,
    /// Its bytes in the file.
    pub span: Range<usize>,
}

/// The custom properties that a route can take, as text.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Properties {
    pub capacity: Option<Rc<str>>,
    pub tags: Option<Rc<str>>,
    pub walk: Option<Rc<str>>,
}

impl Properties {
    /// Ignores any other property.
    pub(super) fn set(&mut self, name: &str, value: &str) {
        *match folded(name).as_str() {
            "capacity" => &mut self.capacity,
            "tags" => &mut self.tags,
            "walk" => &mut self.walk,
            _ => return,
        } = Some(value.trim().into());
    }
}

#[derive(Clone)]
pub(super) enum Shape {
    Point,
    /// A polyline or polygon, relative to the object. A template shares it with its instances.
    Line {
        nodes: Rc<[DVec2]>,
        is_polygon: bool,
    },
    Ellipse,
    Capsule,
    Text,
    /// Without a `tileset`, it is a tile of the map's.
    Tile {
        gid: Gid,
        tileset: Option<Rc<TemplateTileset>>,
    },
}

impl Shape {
    pub fn tile(gid: &str) -> Self {
        Self::Tile { gid: Gid::parse(gid).unwrap_or_default(), tileset: None }
    }
}

impl Object {
    /// Adds its shape, and the numbers that `number` finds under Tiled's keys.
    pub fn completed(
        &self,
        text: &str,
        shape: Option<Shape>,
        number: impl Fn(&'static str) -> Result<Option<f64>, InputError>,
    ) -> Result<Self, InputError> {
        if self.name.len() > MAX_NAME_BYTES {
            let nameless = Self { name: String::new(), ..self.clone() };
            let complaint = format!("has a name of over {MAX_NAME_BYTES} bytes");
            return Err(nameless.error(text, &complaint, CORRECT_IT));
        }
        Ok(Self {
            position: DVec2::new(number("x")?.unwrap_or(0.0), number("y")?.unwrap_or(0.0)),
            width: number("width")?,
            height: number("height")?,
            rotation: number("rotation")?,
            shape,
            ..self.clone()
        })
    }

    /// An error that names this object, in the file whose text is `text`.
    pub fn error(&self, text: &str, complaint: &str, help: &str) -> InputError {
        let id = self.id.map(|id| format!(" {id}")).unwrap_or_default();
        let name = if self.name.is_empty() { String::new() } else { format!(" `{}`", self.name) };
        InputError::new(format!("object{id}{name} {complaint}"))
            .with_help(help)
            .at(text, self.span.clone())
    }

    /// The error for a `key` of this object whose `value` is no number.
    pub fn bad_number(&self, text: &str, key: &str, value: &str) -> InputError {
        self.error(text, &not_finite(key, value), CORRECT_IT)
    }
}

pub(super) const CORRECT_IT: &str = "correct it in Tiled or in a text editor";

/// The form in which the names of layers and properties are compared.
pub(super) fn folded(name: &str) -> String {
    name.trim().to_lowercase()
}

pub(super) fn not_finite(key: &str, value: &str) -> String {
    let shown = &value[..value.floor_char_boundary(40)];
    format!("has `{shown}` in its `{key}`, where a finite number belongs")
}

pub(super) fn finite(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

pub(super) fn tile_size(width: Option<f64>, height: Option<f64>) -> Option<DVec2> {
    Some(DVec2::new(width?, height?)).filter(|size| size.min_element() > 0.0)
}

/// `depth` counts the groups around a layer.
pub(super) fn check_depth(depth: usize) -> Result<(), InputError> {
    if depth <= MAX_GROUP_DEPTH { Ok(()) } else { Err(too_deep()) }
}

pub(super) fn too_deep() -> InputError {
    InputError::new(format!("groups are nested more than {MAX_GROUP_DEPTH} deep"))
        .with_help("move the layers nearer to the top")
}

/// The error for a file that is not the `kind` wanted: a map, a template or a tileset.
pub(super) fn not_a(kind: &str) -> InputError {
    InputError::new(format!("this is not a Tiled {kind}"))
        .with_help(format!("give a {kind} that Tiled has saved as XML or JSON"))
}
