//! The JSON Schema of a scenario file. A test derives it from the specs, so no other build has to.

#[cfg(test)]
mod tests;

pub(crate) const SCHEMA: &str = include_str!("scenario.schema.json");
