//! A file that appears whole or not at all.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use crate::model::Error;

/// Written beside its destination as `NAME.partial`, and renamed when it is complete. If it is
/// dropped before that, it is deleted, and whatever was at the destination is unharmed.
pub(crate) struct AtomicFile {
    file: BufWriter<File>,
    path: PathBuf,
    /// `None` once it has been renamed: the name may then be another writer's.
    partial: Option<PathBuf>,
}

impl AtomicFile {
    pub fn create(path: &Path) -> Result<Self, Error> {
        let mut partial = path.as_os_str().to_owned();
        partial.push(".partial");
        let file = take(partial.as_ref()).map_err(Error::writing(path))?;
        Ok(Self {
            file: BufWriter::with_capacity(1 << 16, file),
            path: path.into(),
            partial: Some(partial.into()),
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

    /// What has been written, from its start. Nothing may be written after this.
    pub fn read_back(&mut self) -> Result<File, Error> {
        self.file
            .rewind()
            .and_then(|()| self.file.get_ref().try_clone())
            .map_err(Error::writing(&self.path))
    }

    pub fn commit(mut self) -> Result<(), Error> {
        self.sync()?;
        if let Some(partial) = &self.partial {
            fs::rename(partial, &self.path).map_err(Error::writing(&self.path))?;
        }
        self.partial = None;
        Ok(())
    }
}

/// Opens the file empty and locked, so that two commands never write into one.
fn take(partial: &Path) -> io::Result<File> {
    for _ in 0..20 {
        let file =
            File::options().read(true).write(true).create(true).truncate(false).open(partial)?;
        // Some network file systems have no locks, and results must be written there too.
        let is_taken = matches!(file.try_lock(), Err(TryLockError::WouldBlock));
        // Its last holder may have committed it since it was opened.
        if !is_taken && is_at(&file, partial) {
            return file.set_len(0).map(|()| file);
        }
        thread::sleep(Duration::from_millis(25));
    }
    Err(io::Error::new(io::ErrorKind::ResourceBusy, "another command is writing it"))
}

#[cfg(unix)]
fn is_at(file: &File, path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    matches!((file.metadata(), path.metadata()), (Ok(open), Ok(named)) if open.ino() == named.ino())
}

#[cfg(not(unix))]
fn is_at(_file: &File, path: &Path) -> bool {
    path.exists()
}

/// For a file that cannot be staged: if the disk fills, no part of `bytes` stays in it.
#[cfg(feature = "cli")]
pub(crate) fn append_whole(file: &mut File, bytes: &[u8]) -> io::Result<()> {
    // A pipe or a terminal has no end to go back to.
    let end = file.seek(SeekFrom::End(0));
    file.write_all(bytes).inspect_err(|_| drop(end.and_then(|end| file.set_len(end))))
}

impl Drop for AtomicFile {
    fn drop(&mut self) {
        self.partial.iter().for_each(|partial| drop(fs::remove_file(partial)));
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Seek for AtomicFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}
