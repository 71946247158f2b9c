//! A file that appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use crate::model::Error;

/// Written beside its destination as `NAME.partial`, and renamed when it is complete. If it is
/// dropped before that, it is deleted, and whatever was at the destination is unharmed.
pub(crate) struct Staged {
    file: BufWriter<File>,
    path: PathBuf,
    partial: PathBuf,
}

impl Staged {
    pub fn create(path: &Path) -> Result<Self, Error> {
        let mut partial = path.as_os_str().to_owned();
        partial.push(".partial");
        let file = File::create(&partial).map_err(Error::writing(path))?;
        Ok(Self {
            file: BufWriter::with_capacity(1 << 16, file),
            path: path.into(),
            partial: partial.into(),
        })
    }

    /// The destination.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Gets everything onto the disk. Files that belong together are all synced before any is committed.
    pub fn sync(&mut self) -> Result<(), Error> {
        self.file
            .flush()
            .and_then(|()| self.file.get_ref().sync_data())
            .map_err(Error::writing(&self.path))
    }

    /// Opens what has been written so far.
    pub fn read_back(&mut self) -> Result<File, Error> {
        self.file
            .flush()
            .and_then(|()| File::open(&self.partial))
            .map_err(Error::writing(&self.path))
    }

    pub fn commit(mut self) -> Result<(), Error> {
        self.sync()?;
        fs::rename(&self.partial, &self.path).map_err(Error::writing(&self.path))
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        // After a commit there is nothing left to delete.
        fs::remove_file(&self.partial).ok();
    }
}

impl Write for Staged {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Seek for Staged {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}
