//! Choosing the parser. Content decides, not the extension: a JSON map may use XML templates.

use super::document::{MapDocument, Object, not_a};
use super::{json, tmx};
use crate::model::InputError;

pub(super) fn parse_map(text: &str) -> Result<MapDocument, InputError> {
    match text.trim_start().chars().next() {
        Some('<') => tmx::parse_map(text),
        Some('{') => json::parse_map(text),
        _ => Err(not_a("map")),
    }
}

pub(super) fn parse_template(text: &str) -> Result<Object, InputError> {
    match text.trim_start().chars().next() {
        Some('<') => tmx::parse_template(text),
        Some('{') => json::parse_template(text),
        _ => Err(not_a("template")),
    }
}
