//! Earlier results, kept until the command that replaces them has ended well.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use crate::model::Error;

/// The paths that have been cleared for new results. A file that was at one is now `NAME.earlier`.
#[derive(Debug, Default)]
pub(crate) struct Replaced(Mutex<Vec<(PathBuf, Option<PathBuf>)>>);

impl Replaced {
    #[cfg(feature = "cli")]
    pub const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    pub(super) fn clear(&self, path: &Path) -> Result<(), Error> {
        let mut paths = self.paths();
        // Writing over a folder fails, as it should.
        if path.is_dir() || paths.iter().any(|(cleared, _)| cleared == path) {
            return Ok(());
        }
        let earlier = path.with_added_extension("earlier");
        let earlier = match fs::rename(path, &earlier) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            moved => moved.map(|()| Some(earlier)).map_err(Error::writing(path))?,
        };
        paths.push((path.into(), earlier));
        Ok(())
    }

    /// Deletes the earlier results if `result` is good, and else puts them back in place of the new.
    pub fn settle<T>(&self, result: Result<T, Error>) -> Result<T, Error> {
        // Neither needs room on the disk. If one fails all the same, the file is still there.
        for (path, earlier) in self.paths().drain(..).rev() {
            _ = match (&result, earlier) {
                (Ok(_), earlier) => earlier.map_or(Ok(()), fs::remove_file),
                (Err(_), Some(earlier)) => fs::rename(earlier, path),
                (Err(_), None) => fs::remove_file(path),
            };
        }
        result
    }

    fn paths(&self) -> MutexGuard<'_, Vec<(PathBuf, Option<PathBuf>)>> {
        self.0.lock().expect("nothing panics while it is held")
    }
}
