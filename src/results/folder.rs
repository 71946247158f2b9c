//! The folder that results go to. It never loses an earlier result unasked, and a command that fails
//! leaves nothing in it.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::csv_file::CsvFile;
use super::report_file::discard_report;
use crate::formats::AtomicFile;
use crate::model::{Error, InputError};

/// Where results are written.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Output {
    /// `None` for a new folder under `results/`.
    pub folder: Option<PathBuf>,
    /// Whether to replace results that are already there.
    pub force: bool,
}

impl Output {
    /// This folder, which must not hold results yet.
    pub fn to(folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), force: false }
    }
}

pub(crate) struct Folder {
    path: PathBuf,
    /// Every file that the command may write. The first says that the others are complete.
    files: &'static [&'static str],
    /// The folders made for it, the deepest first.
    made: Vec<PathBuf>,
}

impl Folder {
    /// `label` begins the name of a new folder.
    pub fn open(
        output: &Output,
        label: &str,
        files: &'static [&'static str],
    ) -> Result<Self, Error> {
        let parent = output.folder.as_deref().unwrap_or(Path::new("results"));
        let missing = parent
            .ancestors()
            .take_while(|folder| !folder.exists() && !folder.as_os_str().is_empty());
        let mut folder =
            Self { path: parent.into(), files, made: missing.map(PathBuf::from).collect() };
        fs::create_dir_all(parent).map_err(Error::writing(parent))?;
        if output.folder.is_none() {
            folder.path = numbered(parent, label)?;
            folder.made.insert(0, folder.path.clone());
        }
        match files.iter().map(|file| folder.path.join(file)).find(|file| file.exists()) {
            Some(file) if !output.force => {
                let error = InputError::new(format!("{} holds earlier results", file.display()));
                Err(error
                    .with_help("choose another folder with --out, or replace them with --force")
                    .into())
            }
            _ => Ok(folder),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn csv(&self, file: &str, header: &str) -> Result<CsvFile, Error> {
        debug_assert!(self.files.contains(&file));
        CsvFile::create(&self.path.join(file), header)
    }

    /// Replaces whatever an earlier command left with `written`, which ends with the first of `files`.
    pub fn commit(&self, written: impl IntoIterator<Item = AtomicFile>) -> Result<(), Error> {
        discard_report(&self.path)?;
        for file in self.files.iter().map(|file| self.path.join(file)).filter(|file| file.exists())
        {
            fs::remove_file(&file).map_err(Error::writing(&file))?;
        }
        written.into_iter().try_for_each(AtomicFile::commit)
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        // Only an empty folder can be removed, so this undoes a failure and nothing else.
        self.made.iter().for_each(|folder| drop(fs::remove_dir(folder)));
    }
}

/// Makes `label-001`, or the next after the highest there. Two commands at once never get the same.
fn numbered(parent: &Path, label: &str) -> Result<PathBuf, Error> {
    let plain = |letter: char| if letter.is_alphanumeric() { letter } else { '-' };
    let label: String =
        label.chars().map(plain).skip_while(|&letter| letter == '-').take(48).collect();
    let prefix = format!("{}-", if label.is_empty() { "run" } else { &label });
    let names = fs::read_dir(parent)
        .map_err(Error::writing(parent))?
        .flatten()
        .map(|entry| entry.file_name());
    let mut number = names
        .filter_map(|name| name.to_str()?.strip_prefix(&prefix)?.parse::<u32>().ok())
        .max()
        .map_or(0, u64::from);
    loop {
        number += 1;
        let path = parent.join(format!("{prefix}{number:03}"));
        match fs::create_dir(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            made => return made.map_err(Error::writing(&path)).map(|()| path),
        }
    }
}
