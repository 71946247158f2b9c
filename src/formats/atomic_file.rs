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
    /// `None` after the rename, since another writer may then use the name.
    partial: Option<PathBuf>,
}

impl AtomicFile {
    pub fn create(path: &Path) -> Result<Self, Error> {
        let mut partial = path.as_os_str().to_owned();
        partial.push(".partial");
        let file = open_locked(partial.as_ref()).map_err(Error::writing(path))?;
        let file = BufWriter::with_capacity(1 << 16, file);
        Ok(Self { file, path: path.into(), partial: Some(partial.into()) })
    }

    /// Creates, writes and commits a text file.
    #[cfg(feature = "cli")]
    pub fn save(path: &Path, text: &str) -> Result<(), Error> {
        Self::with_text(path, text)?.commit()
    }

    /// A text file that is still to be committed.
    #[cfg(feature = "cli")]
    pub fn with_text(path: &Path, text: &str) -> Result<Self, Error> {
        let mut file = Self::create(path)?;
        file.write_all(text.as_bytes()).map_err(Error::writing(path))?;
        Ok(file)
    }

    /// The destination.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Flushes to disk. Sync every file of a set before committing any of them.
    pub fn sync(&mut self) -> Result<(), Error> {
        self.file.flush().map_err(Error::writing(&self.path))?;
        self.file.get_ref().sync_data().map_err(Error::writing(&self.path))
    }

    /// A second handle, at the start of the file. Write nothing through this one after calling it.
    pub fn handle(&mut self) -> Result<File, Error> {
        self.file.rewind().map_err(Error::writing(&self.path))?;
        self.file.get_ref().try_clone().map_err(Error::writing(&self.path))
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
fn open_locked(partial: &Path) -> io::Result<File> {
    for _ in 0..20 {
        let file =
            File::options().read(true).write(true).create(true).truncate(false).open(partial)?;
        // Some network file systems have no locks, and results must be written there too.
        let is_locked = matches!(file.try_lock(), Err(TryLockError::WouldBlock));
        // Another writer may have renamed the file since it was opened here.
        if !is_locked && is_still_at(&file, partial) {
            return file.set_len(0).map(|()| file);
        }
        thread::sleep(Duration::from_millis(25));
    }
    Err(io::Error::new(io::ErrorKind::ResourceBusy, "another command is writing it"))
}

#[cfg(unix)]
fn is_still_at(file: &File, path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    matches!((file.metadata(), path.metadata()), (Ok(open), Ok(named)) if open.ino() == named.ino())
}

#[cfg(not(unix))]
fn is_still_at(_file: &File, path: &Path) -> bool {
    path.exists()
}

/// Appends in place. If the write fails, as on a full disk, the file is cut back to its old length.
#[cfg(feature = "cli")]
pub(crate) fn append_whole(file: &mut File, bytes: &[u8]) -> io::Result<()> {
    // Seeking fails on a pipe or a terminal, which is then not cut back.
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
