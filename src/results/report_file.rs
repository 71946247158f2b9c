//! `report.html` as a file: it never outlives the results that it shows, and replaces no other page.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use crate::formats::AtomicFile;
use crate::model::{Error, InputError};

const FILE: &str = "report.html";
/// Near the start of every report.
const MARK: &str = r#"<meta name="generator" content="waybench">"#;

pub(crate) fn save_report(folder: &Path, page: &str) -> Result<PathBuf, Error> {
    debug_assert!(page.contains(MARK));
    let path = folder.join(FILE);
    if path.exists() && !is_ours(&path) {
        let error = InputError::new("this is there already, and is not a waybench report");
        let help = "move it away, then run `waybench report` on its folder";
        return Err(error.with_help(help).in_file(path.display().to_string()).into());
    }
    let mut file = AtomicFile::create(&path)?;
    file.write_all(page.as_bytes()).map_err(Error::writing(&path))?;
    file.commit().map(|()| path)
}

/// Call it before the results in `folder` change.
pub(super) fn discard_report(folder: &Path) -> Result<(), Error> {
    let path = folder.join(FILE);
    if is_ours(&path) { fs::remove_file(&path).map_err(Error::writing(&path)) } else { Ok(()) }
}

fn is_ours(path: &Path) -> bool {
    let mut start = Vec::new();
    path.is_file()
        && File::open(path).and_then(|file| file.take(256).read_to_end(&mut start)).is_ok()
        && String::from_utf8_lossy(&start).contains(MARK)
}
