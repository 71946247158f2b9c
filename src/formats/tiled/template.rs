//! Filling in what an object leaves to its template.

use std::collections::HashMap;

use super::document::{Object, Properties, Shape, Template, not_a};
use super::tileset::TemplateTileset;
use super::{json, tmx};
use crate::formats::source::Source;
use crate::model::InputError;

const MAX_TEMPLATE_DEPTH: usize = 8;

/// The templates of one map, each read once, and only when an object needs it.
pub(super) struct Templates<'a> {
    map: &'a Source,
    map_text: &'a str,
    loaded: HashMap<String, Result<Object, InputError>>,
}

impl<'a> Templates<'a> {
    pub fn new(map: &'a Source, map_text: &'a str) -> Self {
        Self { map, map_text, loaded: HashMap::new() }
    }

    /// `object`, completed from its template.
    pub fn apply(&mut self, object: &Object) -> Result<Object, InputError> {
        let Some(path) = template_of(object) else { return Ok(object.clone()) };
        match self.loaded.entry(path.into()).or_insert_with(|| load(&self.map.sibling(path), 1)) {
            Ok(template) => Ok(inherit(object.clone(), template)),
            Err(error) => {
                let file = error.file().unwrap_or(path);
                let line = error.line().map(|line| format!(":{line}")).unwrap_or_default();
                let complaint = format!("needs the template `{file}{line}`: {}", error.cause());
                Err(object.error(self.map_text, &complaint, error.help().unwrap_or_default()))
            }
        }
    }
}

fn template_of(object: &Object) -> Option<&str> {
    object.template.as_deref().filter(|path| !path.is_empty())
}

fn load(source: &Source, depth: usize) -> Result<Object, InputError> {
    let text = source.text()?;
    // The content picks the parser, since a JSON map may use XML templates.
    let template = match text.trim_start().chars().next() {
        Some('<') => tmx::parse_template(&text),
        Some('{') => json::parse_template(&text),
        _ => Err(not_a("template")),
    };
    let Template { mut object, tileset } = template.map_err(|it| it.in_file(source.name()))?;
    if let (Some(Shape::Tile { tileset: own, .. }), Some((first_gid, path))) =
        (&mut object.shape, tileset)
    {
        *own = Some(TemplateTileset { first_gid, source: source.sibling(&path) }.into());
    }
    let Some(path) = template_of(&object) else { return Ok(object) };
    if depth == MAX_TEMPLATE_DEPTH {
        let cause = format!("it contains itself, or templates over {MAX_TEMPLATE_DEPTH} deep");
        let help = "remove `template` from the object in it";
        return Err(InputError::new(cause).with_help(help).in_file(source.name()));
    }
    let template = load(&source.sibling(path), depth + 1)?;
    Ok(inherit(object, &template))
}

/// An object's id and position are always its own.
fn inherit(object: Object, template: &Object) -> Object {
    let [own, inherited] = [object.properties, template.properties.clone()];
    Object {
        properties: Properties {
            capacity: own.capacity.or(inherited.capacity),
            tags: own.tags.or(inherited.tags),
            walk: own.walk.or(inherited.walk),
        },
        name: if object.name.is_empty() { template.name.clone() } else { object.name },
        width: object.width.or(template.width),
        height: object.height.or(template.height),
        rotation: object.rotation.or(template.rotation),
        shape: object.shape.or_else(|| template.shape.clone()),
        ..object
    }
}
