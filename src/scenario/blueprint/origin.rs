//! Where a value came from, so that an error can point at its line.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::spec::Spec;
use crate::formats::{Source, check_memory_to_parse};
use crate::model::{InputError, suggest};

/// The newest scenario format that this release reads.
pub(super) const VERSION: u64 = 1;

#[derive(Clone, Debug, Default)]
pub(in crate::scenario) struct Origin {
    /// The file that was opened. Paths in the scenario are relative to it.
    pub source: Option<Source>,
    /// The scenario's TOML, if it had any.
    pub text: Option<String>,
    /// Each `[table, key]` that an option has set, with the `[method, flag]` that errors name.
    pub overridden: Vec<([&'static str; 2], [&'static str; 2])>,
    /// Whether errors name the flag rather than the method.
    pub by_flags: bool,
}

impl Origin {
    pub fn root(&self) -> Key<'_> {
        Key { origin: self, path: Vec::new() }
    }

    /// Parses `self.text`.
    pub fn parse(&self) -> Result<Spec, InputError> {
        let text = self.text.as_deref().unwrap_or_default();
        check_memory_to_parse(text, b"=,[{.\n", 330).map_err(|error| self.name_file(error))?;
        let table = DeTable::parse(text).map_err(|error| self.explain(text, &error))?;
        // Check the version first, so that a newer file's unknown keys are not reported as typos.
        let version = table.get_ref().get("version").and_then(|value| value.get_ref().as_integer());
        if let Some(version) = version.filter(|version| version.as_str() != VERSION.to_string()) {
            let cause =
                format!("this is scenario format {version}, and waybench reads format {VERSION}");
            return self.root().field("version").fail(cause, "upgrade waybench");
        }
        serde::Deserialize::deserialize(toml::Deserializer::from(table))
            .map_err(|error| self.explain(text, &error))
    }

    /// Rewords serde's messages, such as "unknown field `x`, expected one of `y`, `z`", for users.
    fn explain(&self, text: &str, error: &toml::de::Error) -> InputError {
        let message = error.message();
        let mut quoted = message.split('`').skip(1).step_by(2);
        let mut span = error.span().unwrap_or_default();
        let noun = [("unknown field", "key"), ("unknown variant", "word")]
            .into_iter()
            .find_map(|(start, noun)| message.starts_with(start).then_some(noun));
        let error = match (noun, quoted.next()) {
            (Some(noun), Some(unknown)) => {
                // Inside an action, serde only knows where the action begins.
                if let Some(offset) = text.get(span.start..).and_then(|rest| rest.find(unknown)) {
                    span = span.start + offset..span.start + offset + unknown.len();
                }
                let cause = format!("unknown {noun} `{unknown}`");
                InputError::new(cause).with_help(suggest(unknown, quoted))
            }
            _ if message.starts_with("invalid type: map, expected a sequence") => {
                InputError::new("this is one table, where a list belongs")
                    .with_help("head a table that may repeat with two brackets, as in [[agents]]")
            }
            _ if text.get(..span.start).is_some_and(ends_in_escape) => {
                InputError::new(message).with_help("write a path with `/`, or in 'single quotes'")
            }
            _ => InputError::new(
                message
                    .replace("missing field", "missing key")
                    .replace("expected u64", "expected a whole number, 0 or more")
                    .replace("expected i32", "expected a whole number, at most 2 billion in size")
                    .replace("expected f64", "expected a number")
                    .replace("a sequence", "a list"),
            ),
        };
        self.name_file(error.at(text, span))
    }

    fn name_file(&self, error: InputError) -> InputError {
        match &self.source {
            Some(source) => error.in_file(source.name()),
            None => error,
        }
    }
}

/// Whether `text` ends in a backslash, or in one that begins the digits of a character's code.
fn ends_in_escape(text: &str) -> bool {
    ["\\", "\\u", "\\U", "\\x"].iter().any(|escape| text.ends_with(escape))
}

/// The path to one value of a scenario, such as `agents[2].speed`.
#[derive(Clone, Debug)]
pub(in crate::scenario) struct Key<'a> {
    origin: &'a Origin,
    path: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq)]
enum Step {
    Field(String),
    Index(usize),
}

impl Key<'_> {
    pub fn field(&self, name: &str) -> Self {
        self.child(Step::Field(name.into()))
    }

    pub fn index(&self, index: usize) -> Self {
        self.child(Step::Index(index))
    }

    /// Each item of the list at the field `name`, with its key.
    pub fn items<'s, T>(&self, name: &str, items: &'s [T]) -> impl Iterator<Item = (Self, &'s T)> {
        let list = self.field(name);
        items.iter().enumerate().map(move |(index, item)| (list.index(index), item))
    }

    /// The last field on the path, for messages.
    pub fn name(&self) -> &str {
        self.fields().next_back().unwrap_or_default()
    }

    /// The file that this key's value names.
    pub fn file(&self, path: &str) -> Source {
        let scenario = self.origin.source.as_ref();
        scenario.map_or_else(|| Source::disk(path), |source| source.sibling(path))
    }

    /// An error that points at this key.
    pub fn fail<T>(&self, cause: impl Into<String>, help: &str) -> Result<T, InputError> {
        Err(self.blame(InputError::new(cause).with_help(help)))
    }

    /// Points an error at this key.
    pub fn blame(&self, error: InputError) -> InputError {
        let key = [self.fields().next().unwrap_or_default(), self.name()];
        let mut options = self.origin.overridden.iter();
        if let Some((_, option)) = options.find(|(overridden, _)| *overridden == key) {
            return error.in_file(option[usize::from(self.origin.by_flags)]);
        }
        let text = self.origin.text.as_deref();
        let span = text.and_then(|text| Some((text, self.span(text)?)));
        self.origin.name_file(match span {
            Some((text, span)) => error.at(text, span),
            None => error,
        })
    }

    /// For an error in the file that this key names. An error with no line, such as "no such file",
    /// is pointed at the key instead.
    pub fn blame_file(&self, error: InputError) -> InputError {
        match error.file() {
            Some(file) if error.line().is_none() && self.origin.text.is_some() => {
                let moved = self.blame(InputError::new(format!("{file}: {}", error.cause())));
                error.help().into_iter().fold(moved, InputError::with_help)
            }
            _ => error,
        }
    }

    /// The byte range of the value, or else of the nearest enclosing table or list.
    fn span(&self, text: &str) -> Option<Range<usize>> {
        let root = DeValue::Table(DeTable::parse(text).ok()?.into_inner());
        let mut found: Option<&Spanned<DeValue<'_>>> = None;
        for step in &self.path {
            let value = found.map_or(&root, Spanned::get_ref);
            let inner = match step {
                Step::Field(name) => value.get(name.as_str()),
                Step::Index(index) => value.get(*index),
            };
            let Some(inner) = inner else { break };
            found = Some(inner);
        }
        found.map(Spanned::span)
    }

    fn fields(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.path.iter().filter_map(|step| match step {
            Step::Field(name) => Some(name.as_str()),
            Step::Index(_) => None,
        })
    }

    fn child(&self, step: Step) -> Self {
        let mut key = self.clone();
        key.path.push(step);
        key
    }
}
