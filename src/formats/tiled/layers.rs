//! Which layers to read.

use glam::DVec2;
use indexmap::IndexSet;

use super::document::{Content, Layer, Object, folded};
use super::tile_data::Chunk;
use crate::model::InputError;

const DEFAULT_LAYERS: [&str; 4] = ["Waypoints", "Routes", "Paths", "Patrols"];
/// Words that mark a layer as walls, perhaps with an `s`.
const WALL_WORDS: [&str; 9] = [
    "wall",
    "block",
    "blocked",
    "blocker",
    "blocking",
    "solid",
    "barrier",
    "impassable",
    "unwalkable",
];
/// The same, whatever follows them.
const WALL_STEMS: [&str; 3] = ["collision", "collid", "obstacle"];
const NEGATIONS: [&str; 4] = ["no", "non", "not", "without"];

/// A tile layer or an object layer, lifted out of its groups.
pub(super) struct FlatLayer<'a> {
    pub name: &'a str,
    groups: Vec<&'a str>,
    /// Its own offset and those of the groups around it.
    pub offset: DVec2,
    content: &'a Content,
}

impl<'a> FlatLayer<'a> {
    pub fn objects(&self) -> &'a [Object] {
        if let Content::Objects(objects) = self.content { objects } else { &[] }
    }

    pub fn chunks(&self) -> &'a [Chunk] {
        if let Content::Tiles(chunks) = self.content { chunks } else { &[] }
    }

    /// Its groups' names, and its own.
    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.groups.iter().copied().chain([self.name])
    }

    /// Whether it has this name, or is in a group that has.
    pub fn is_within(&self, name: &str) -> bool {
        self.names().any(|own| folded(own) == folded(name))
    }

    fn is_object_layer(&self, name: &str) -> bool {
        matches!(self.content, Content::Objects(_)) && folded(self.name) == folded(name)
    }
}

/// Every layer at any depth, in file order.
pub(super) fn flatten(layers: &[Layer]) -> Vec<FlatLayer<'_>> {
    flatten_within(layers, &[], DVec2::ZERO)
}

fn flatten_within<'a>(layers: &'a [Layer], groups: &[&'a str], outer: DVec2) -> Vec<FlatLayer<'a>> {
    let mut flat = Vec::new();
    for Layer { name, offset, content } in layers {
        let offset = outer + offset;
        match content {
            Content::Group(inner) => {
                flat.extend(flatten_within(inner, &[groups, &[name.as_str()]].concat(), offset));
            }
            _ => flat.push(FlatLayer { name, groups: groups.into(), offset, content }),
        }
    }
    flat
}

/// The names of layers and groups that look like walls, each once.
pub(super) fn wall_names(layers: &[FlatLayer]) -> Vec<String> {
    let names = IndexSet::<_>::from_iter(layers.iter().flat_map(FlatLayer::names));
    names.into_iter().filter(|name| looks_like_walls(name)).map(String::from).collect()
}

pub(super) fn looks_like_walls(name: &str) -> bool {
    let letters = Vec::from_iter(name.chars());
    let is_one_word = |one: &char, next: &char| {
        one.is_alphabetic() && next.is_alphabetic() && !(one.is_lowercase() && next.is_uppercase())
    };
    let words =
        Vec::from_iter(letters.chunk_by(is_one_word).map(|it| folded(&String::from_iter(it))));
    let is_wall = |word: &String| {
        WALL_WORDS.contains(&word.strip_suffix('s').unwrap_or(word))
            || WALL_STEMS.iter().any(|stem| word.starts_with(stem))
    };
    words.iter().any(is_wall) && !words.iter().any(|word| NEGATIONS.contains(&word.as_str()))
}

/// The object layers with the `wanted` names, which must all exist, or else with default names.
pub(super) fn choose<'a>(
    layers: &'a [FlatLayer<'a>],
    wanted: &[String],
    is_usable: impl FnMut(&Object) -> bool,
) -> Result<Vec<&'a FlatLayer<'a>>, InputError> {
    let exists = |name: &str| layers.iter().any(|layer| layer.is_object_layer(name));
    let names: Vec<&str> = match wanted {
        [] => DEFAULT_LAYERS.into(),
        _ => wanted.iter().map(String::as_str).collect(),
    };
    let missing = match wanted.iter().find(|name| !exists(name)) {
        Some(name) => format!("`{name}`"),
        None if !names.iter().any(|name| exists(name)) => format!("`{}`", names.join("` or `")),
        None => {
            let is_wanted =
                |layer: &&FlatLayer| names.iter().any(|name| layer.is_object_layer(name));
            return Ok(layers.iter().filter(is_wanted).collect());
        }
    };
    let [found, help] = usable_layers(layers, is_usable);
    Err(InputError::new(format!("no object layer is named {missing}; {found}")).with_help(help))
}

/// A cause and its help, if the `chosen` layers hold nothing to use.
pub(super) fn why_empty(
    layers: &[FlatLayer],
    chosen: &[&FlatLayer],
    mut is_usable: impl FnMut(&Object) -> bool,
) -> Option<[String; 2]> {
    if chosen.iter().flat_map(|layer| layer.objects()).any(&mut is_usable) {
        return None;
    }
    let names = IndexSet::<_>::from_iter(chosen.iter().map(|layer| layer.name));
    let (names, [found, help]) =
        (Vec::from_iter(names).join("` or `"), usable_layers(layers, is_usable));
    Some([format!("the layer `{names}` holds no named point or line; {found}"), help])
}

/// Which layers hold points or lines, and how to choose them.
fn usable_layers(layers: &[FlatLayer], mut is_usable: impl FnMut(&Object) -> bool) -> [String; 2] {
    let usable = layers.iter().filter(|layer| layer.objects().iter().any(&mut is_usable));
    let usable = Vec::from_iter(IndexSet::<_>::from_iter(usable.map(|layer| layer.name)));
    let name = usable.first().copied().unwrap_or("NAME");
    let word = shlex::try_quote(name).unwrap_or_default();
    let choose = format!("with `--layer {word}`, or `layers = [{name:?}]` under [map]");
    match usable.is_empty() {
        true => [
            "no layer holds named points or lines".into(),
            format!("draw some on an object layer in Tiled, and choose it {choose}"),
        ],
        false => [
            format!("points or lines are on `{}`", usable.join("`, `")),
            format!("choose layers {choose}"),
        ],
    }
}
