//! The output folder. Only `--force` replaces earlier results, and only if the command ends well.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::csv_file::CsvFile;
use super::replaced::Replaced;
use super::report_file;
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
    /// For a command that can still fail once its files are in place. It must settle this.
    pub(crate) replaced: Option<&'static Replaced>,
}

impl Output {
    /// This folder, which must not hold results yet.
    pub fn to(folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), ..Self::default() }
    }
}

pub(crate) struct Folder {
    path: PathBuf,
    /// Every file that the command may write. The first is committed last, to mark a complete set.
    files: &'static [&'static str],
    /// The folders that `open` created, deepest first.
    made: Vec<PathBuf>,
    replaced: Option<&'static Replaced>,
    /// A campaign's files, which stay partial until it ends if they replace earlier ones.
    #[cfg(feature = "cli")]
    held: Vec<AtomicFile>,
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
        let mut folder = Self {
            path: parent.into(),
            files,
            made,
            replaced: output.replaced,
            #[cfg(feature = "cli")]
            held: Vec::new(),
        };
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
        let written = Vec::from_iter(written);
        let names = self.files.iter().map(|file| self.path.join(file));
        let mut paths = Vec::from_iter(names.chain(written.iter().map(|file| file.path().into())));
        let report = self.path.join(report_file::FILE);
        paths.extend((!report.exists() || report_file::is_ours(&report)).then_some(report));
        if !paths.iter().any(|path| path.exists()) {
            return written.into_iter().try_for_each(AtomicFile::commit);
        }
        let own = Replaced::default();
        let cleared = paths.iter().try_for_each(|path| self.replaced.unwrap_or(&own).clear(path));
        own.settle(cleared.and_then(|()| written.into_iter().try_for_each(AtomicFile::commit)))
    }
}

/// A campaign writes as it goes, so that one that is killed loses no row.
#[cfg(feature = "cli")]
impl Folder {
    pub fn has_results(&self) -> bool {
        self.existing_files().next().is_some()
    }

    /// Begins the file of rows as `NAME.partial`, and holds it and all that is added until [`Self::end`].
    pub fn begin_replacing(&mut self, file: &str) -> Result<fs::File, Error> {
        let mut rows = AtomicFile::create(&self.path.join(file))?;
        let handle = rows.handle()?;
        self.held.push(rows);
        Ok(handle)
    }

    pub fn add(&mut self, mut file: AtomicFile) -> Result<(), Error> {
        if self.held.is_empty() {
            return file.commit();
        }
        file.sync().map(|()| self.held.push(file))
    }

    pub fn end(&mut self) -> Result<(), Error> {
        let held = std::mem::take(&mut self.held);
        if held.is_empty() { Ok(()) } else { self.commit(held.into_iter().rev()) }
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
