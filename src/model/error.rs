//! What went wrong, where, and what to do about it.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fmt, io};

/// Why something could not be run. A violation is not an error: it is a run's result.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file, an option or an argument cannot be used, or a run outgrew a stated limit.
    #[error(transparent)]
    Input(#[from] InputError),
    /// A file or folder could not be written.
    #[error("cannot write {}: {source}", path.display())]
    Write {
        /// What was being written.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// A plug-in gave an answer that cannot be simulated, such as a route that does not exist. In a
    /// [`Run`](crate::Run), also a plug-in's panic.
    #[error("{0}")]
    PlugIn(String),
}

impl Error {
    /// For `map_err` on an attempt to write `path`.
    pub(crate) fn writing<E: Into<io::Error>>(path: impl Into<PathBuf>) -> impl FnOnce(E) -> Self {
        |source| Self::Write { path: path.into(), source: source.into() }
    }
}

/// How a plug-in failed to give an answer that can be simulated.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum PlugInFault {
    /// The plug-in named something that does not exist.
    #[error("{0}")]
    BadAnswer(String),
    /// A pathfinder gave a path that cannot be walked.
    #[error("{0}")]
    BadPath(String),
    #[error("{0}")]
    Panic(String),
    #[error("a call did not return in {} s", .0.as_secs_f64())]
    Hang(Duration),
    /// A program ended unasked, or with an error once it was asked to. `stderr` has its last lines.
    #[error("{}its program {ended}", if *is_at_exit { "after its last call, " } else { "" })]
    Crash { ended: String, is_at_exit: bool, stderr: Vec<String> },
    /// A program hung. Unlike a thread it could be killed, so the work can go on.
    #[error("a call did not return in {} s", limit.as_secs_f64())]
    Killed { limit: Duration, slowest_call: Duration, stderr: Vec<String> },
}

impl PlugInFault {
    pub fn stderr(&self) -> &[String] {
        match self {
            Self::Crash { stderr, .. } | Self::Killed { stderr, .. } => stderr,
            _ => &[],
        }
    }
}

/// Begins each line that a message quotes from another program.
pub(crate) const QUOTE: &str = "\n> ";

pub(crate) fn quoted_lines<'a>(lines: impl IntoIterator<Item = &'a String>) -> String {
    lines.into_iter().flat_map(|line| [QUOTE, line]).collect()
}

/// Why a tick could not be finished.
#[derive(Debug)]
pub(crate) enum TickError {
    /// Such as scripts or triggers that exceed a limit.
    Other(Error),
    PlugIn(PlugInFault),
}

impl<E: Into<Error>> From<E> for TickError {
    fn from(error: E) -> Self {
        Self::Other(error.into())
    }
}

impl TickError {
    pub fn into_error(self) -> Error {
        match self {
            Self::Other(error) => error,
            Self::PlugIn(fault) => Error::PlugIn(fault.to_string()),
        }
    }
}

/// Input that cannot be used: the file, the line, the cause and how to fix it.
#[derive(Clone, Debug, PartialEq)]
pub struct InputError(Box<Details>);

#[derive(Clone, Debug, Default, PartialEq)]
struct Details {
    file: Option<String>,
    line: Option<usize>,
    cause: String,
    help: Option<String>,
    excerpt: Option<Excerpt>,
}

/// The offending line, and the bytes of it to underline.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Excerpt {
    pub text: String,
    pub span: Range<usize>,
}

impl InputError {
    /// An error with no file or line yet, as from a [`WaypointSource`](crate::WaypointSource).
    pub fn new(cause: impl Into<String>) -> Self {
        Self(Box::new(Details { cause: cause.into(), ..Details::default() }))
    }

    /// An error about a whole file.
    pub(crate) fn about(path: &Path, cause: impl Into<String>, help: impl Into<String>) -> Self {
        Self::new(cause).with_help(help).in_file(path.display().to_string())
    }

    /// The file at fault, as the user named it.
    pub fn file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    /// The line at fault, from 1.
    pub fn line(&self) -> Option<usize> {
        self.0.line
    }

    /// What is wrong.
    pub fn cause(&self) -> &str {
        &self.0.cause
    }

    /// What to do about it.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    #[cfg(feature = "cli")]
    pub(crate) fn excerpt(&self) -> Option<&Excerpt> {
        self.0.excerpt.as_ref()
    }

    pub(crate) fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Names the file, unless an inner reader has already named a more exact one.
    pub(crate) fn in_file(mut self, file: impl Into<String>) -> Self {
        self.0.file.get_or_insert_with(|| file.into());
        self
    }

    pub(crate) fn on_line(mut self, line: usize) -> Self {
        self.0.line = Some(line);
        self
    }

    /// Points at the bytes `span` of the file's whole `text`.
    pub(crate) fn at(mut self, text: &str, span: Range<usize>) -> Self {
        let start = text.floor_char_boundary(span.start);
        let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let line = text[line_start..].lines().next().unwrap_or_default();
        let column = |byte: usize| line.floor_char_boundary(byte.saturating_sub(line_start));
        self.0.excerpt = Some(Excerpt { text: line.into(), span: column(start)..column(span.end) });
        self.on_line(text[..start].matches('\n').count() + 1)
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.file(), self.line()) {
            (Some(file), Some(line)) => write!(f, "{file}:{line}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        f.write_str(self.cause())?;
        self.help().map_or(Ok(()), |help| write!(f, " ({help})"))
    }
}

impl std::error::Error for InputError {}

/// The help text for an unknown name: the nearest known name, or else a list of them.
pub(crate) fn suggest<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    suggest_among(unknown, &known.into_iter().collect::<Vec<_>>())
}

fn suggest_among(unknown: &str, known: &[&str]) -> String {
    const LISTED: usize = 16;
    // Truncate, since an edit distance takes time proportional to the product of the lengths.
    let unknown = unknown[..unknown.floor_char_boundary(200)].to_lowercase();
    let distance = |name: &str| strsim::osa_distance(&unknown, &name.to_lowercase());
    let nearest = known.iter().min_by_key(|name| distance(name));
    match nearest {
        None => "none is defined".into(),
        Some(name) if distance(name) <= name.len().max(unknown.len()).div_ceil(3) => {
            format!("did you mean `{name}`?")
        }
        Some(_) => {
            let listed: Vec<_> =
                known.iter().take(LISTED).map(|name| format!("`{name}`")).collect();
            let more = if known.len() > LISTED { " and more" } else { "" };
            format!("choose from {}{more}", listed.join(", "))
        }
    }
}
