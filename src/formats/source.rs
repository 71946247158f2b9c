//! A file, on disk or embedded in the binary.

use std::ffi::OsStr;
use std::fs::{File, Metadata};
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use super::decode::{Decoded, count_line_ends, not_utf_8, read_all, read_error, too_large};
use super::memory::check_memory;
use crate::model::{InputError, suggest};

/// The largest file whose content is kept in memory.
pub(super) const MAX_FILE_BYTES: u64 = 1 << 30;
/// The limit for a pipe. It is lower, since an endless pipe is detected only by reading that far.
const MAX_PIPE_BYTES: u64 = 16 << 20;

/// The names and texts of built-in files.
type EmbeddedFiles = &'static [(&'static str, &'static str)];

/// A file's location, from which the paths inside it are resolved.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    path: PathBuf,
    /// `None` for a file on disk.
    embedded: Option<EmbeddedFiles>,
}

impl Source {
    pub fn disk(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), embedded: None }
    }

    /// The file `name` among `files`. Its siblings are looked up there too.
    pub fn embedded(name: &str, files: EmbeddedFiles) -> Self {
        Self { path: name.into(), embedded: Some(files) }
    }

    /// Resolves a path written in this file, which may use Windows separators.
    pub fn sibling(&self, relative: &str) -> Self {
        let folder = self.path.parent().unwrap_or(Path::new(""));
        let relative = relative.replace('\\', "/");
        Self { path: folder.join(relative.trim_start_matches("./")), embedded: self.embedded }
    }

    /// The path, for messages.
    pub fn name(&self) -> String {
        self.path.display().to_string()
    }

    pub fn stem(&self) -> String {
        self.path.file_stem().map(OsStr::to_string_lossy).unwrap_or_default().into_owned()
    }

    /// In lower case, without the dot.
    pub fn extension(&self) -> String {
        self.path.extension().map(OsStr::to_string_lossy).unwrap_or_default().to_lowercase()
    }

    /// The whole text, with no byte order mark and with every line ended by `\n`.
    pub fn text(&self) -> Result<String, InputError> {
        self.text_within(MAX_FILE_BYTES)
    }

    /// As [`Self::text`], for a kind of file with a lower limit.
    pub fn text_within(&self, limit: u64) -> Result<String, InputError> {
        let (text, size) = (self.open(Some(limit))?, self.size());
        let bytes = check_memory("reading this file", 2 * size, size).and_then(|()| read_all(text));
        let bytes = bytes.map_err(|error| error.in_file(self.name()))?;
        let text = String::from_utf8(bytes).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            not_utf_8().on_line(count_line_ends(valid) + 1).in_file(self.name())
        })?;
        Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
    }

    /// Whether it is on disk.
    pub fn exists(&self) -> bool {
        self.metadata().is_some()
    }

    /// Whether it is a pipe or a device, whose size is unknown and which can be read only once.
    pub fn is_pipe(&self) -> bool {
        self.metadata().is_some_and(|found| !found.is_file() && !found.is_dir())
    }

    /// In bytes, if it is a file on disk; else 0.
    pub(super) fn size(&self) -> u64 {
        self.metadata().map_or(0, |found| found.len())
    }

    fn metadata(&self) -> Option<Metadata> {
        self.path.metadata().ok().filter(|_| self.embedded.is_none())
    }

    /// The text as a stream, which fails past `limit` bytes.
    pub(super) fn open(&self, limit: Option<u64>) -> Result<Decoded, InputError> {
        let most = if self.is_pipe() { MAX_PIPE_BYTES } else { u64::MAX };
        let limit = limit.map_or(u64::MAX, |limit| limit.min(most));
        let bytes = match self.embedded {
            Some(files) => self.open_embedded(files),
            None => self.open_on_disk(limit),
        };
        Ok(Decoded::new(bytes.map_err(|error| error.in_file(self.name()))?, limit))
    }

    fn open_embedded(&self, files: EmbeddedFiles) -> Result<Box<dyn Read + Send>, InputError> {
        match files.iter().find(|(name, _)| Path::new(name) == self.path) {
            Some((_, text)) => Ok(Box::new(text.as_bytes())),
            None => Err(InputError::new("there is no such built-in file")
                .with_help(suggest(&self.name(), files.iter().map(|&(name, _)| name)))),
        }
    }

    fn open_on_disk(&self, limit: u64) -> Result<Box<dyn Read + Send>, InputError> {
        match self.path.metadata() {
            Ok(found) if found.is_dir() => {
                Err(InputError::new("this is a folder, not a file").with_help("name a file in it"))
            }
            Ok(found) if found.len() > limit => Err(too_large(limit)),
            Err(error) if error.kind() == ErrorKind::NotFound => {
                let help = "check the path: one given in a file is relative to that file's folder";
                Err(InputError::new("there is no such file").with_help(help))
            }
            _ => Ok(Box::new(File::open(&self.path).map_err(|error| read_error(&error))?)),
        }
    }
}
