//! Recognising `report.html`, so that a stale report is deleted and any other page is left alone.

use std::fs::File;
use std::io::Read;
use std::path::Path;

#[cfg(feature = "cli")]
use crate::model::Error;

pub(super) const FILE: &str = "report.html";
/// Near the start of every report.
pub(super) const MARK: &str = r#"<meta name="generator" content="waybench">"#;

/// Deletes the report in `folder`. Call it before the results there change.
#[cfg(feature = "cli")]
pub(super) fn discard_report(folder: &Path) -> Result<(), Error> {
    let path = folder.join(FILE);
    if is_ours(&path) { std::fs::remove_file(&path).map_err(Error::writing(&path)) } else { Ok(()) }
}

pub(super) fn is_ours(path: &Path) -> bool {
    let mut start = Vec::new();
    path.is_file()
        && File::open(path).and_then(|file| file.take(256).read_to_end(&mut start)).is_ok()
        && String::from_utf8_lossy(&start).contains(MARK)
}
