//! The output folder. Only `--force` replaces earlier results, and a failed command leaves no
//! files.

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
    /// Every file that the command may write. The first is committed last, to mark a complete set.
    files: &'static [&'static str],
    /// The folders that `open` created, deepest first.
    made: Vec<PathBuf>,
}

impl Folder {
    /// `label` is the name prefix of a new numbered folder.
    pub fn open(
        output: &Output,
        label: &str,
        files: &'static [&'static str],
    ) -> Result<Self, Error> {
        let parent = output.folder.as_deref().unwrap_or(Path::new("results"));
        let is_missing = |folder: &&Path| !folder.exists() && !folder.as_os_str().is_empty();
        let made = parent.ancestors().take_while(is_missing).map(PathBuf::from).collect();
        let mut folder = Self { path: parent.into(), files, made };
        fs::create_dir_all(parent).map_err(Error::writing(parent))?;
        if output.folder.is_none() {
            folder.path = create_numbered(parent, label)?;
            folder.made.insert(0, folder.path.clone());
        }
        if let Some(file) = folder.existing_files().next().filter(|_| !output.force) {
            let help = "choose another folder with --out, or replace them with --force";
            let cause = format!("{} holds earlier results", file.display());
            return Err(InputError::new(cause).with_help(help).into());
        }
        Ok(folder)
    }

    fn existing_files(&self) -> impl Iterator<Item = PathBuf> {
        self.files.iter().map(|file| self.path.join(file)).filter(|file| file.exists())
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn csv(&self, file: &str, header: &str) -> Result<CsvFile, Error> {
        debug_assert!(self.files.contains(&file));
        CsvFile::create(&self.path.join(file), header)
    }

    /// Replaces any earlier results with `written`, whose last item must be the first of `files`.
    pub fn commit(&self, written: impl IntoIterator<Item = AtomicFile>) -> Result<(), Error> {
        discard_report(&self.path)?;
        for file in self.existing_files() {
            fs::remove_file(&file).map_err(Error::writing(&file))?;
        }
        written.into_iter().try_for_each(AtomicFile::commit)
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        // `remove_dir` removes only empty folders, so this cleans up only after a failure.
        self.made.iter().for_each(|folder| drop(fs::remove_dir(folder)));
    }
}

/// Creates `label-001`, or the next after the highest there. Concurrent commands never share one.
fn create_numbered(parent: &Path, label: &str) -> Result<PathBuf, Error> {
    let plain = |letter: char| if letter.is_alphanumeric() { letter } else { '-' };
    let label: String =
        label.chars().map(plain).skip_while(|&letter| letter == '-').take(48).collect();
    let prefix = format!("{}-", if label.is_empty() { "run" } else { &label });
    let entries = fs::read_dir(parent).map_err(Error::writing(parent))?.flatten();
    let taken =
        entries.filter_map(|it| it.file_name().to_str()?.strip_prefix(&prefix)?.parse().ok());
    let mut number = taken.max().map_or(0, |highest: u32| u64::from(highest));
    loop {
        number += 1;
        let path = parent.join(format!("{prefix}{number:03}"));
        match fs::create_dir(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            made => return made.map_err(Error::writing(&path)).map(|()| path),
        }
    }
}
