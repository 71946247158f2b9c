//! The readers' tests, a file for each reader.

mod corpus;
mod damage;
mod drive;
mod moving_ai;
mod source;
mod table;
mod tiled;
mod track;
mod walls;
mod waypoints;

use std::fmt::Debug;

use glam::DVec3;
use tempfile::TempDir;

use super::walls::WallMap;
use super::{Drive, LocalPlane, Source, Telemetry, TrackAxes, TrackPoint};
use crate::model::InputError;

/// A folder of files that goes away with the test.
struct TempFolder(TempDir);

impl TempFolder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn file(&self, name: &str, content: impl AsRef<[u8]>) -> Source {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        Source::disk(path)
    }
}

/// Runs `reader` on a file that holds `content`.
fn read<T>(content: impl AsRef<[u8]>, reader: impl FnOnce(&Source) -> T) -> T {
    reader(&TempFolder::new().file("input", content))
}

// The readers of positions, each on a plane of its own and without its warnings.

fn read_track(source: &Source) -> Result<(Vec<TrackPoint>, bool), InputError> {
    super::read_track(source, TrackAxes::default(), &LocalPlane::default(), &mut Vec::new())
}

fn read_drives(source: &Source, telemetry: &Telemetry) -> Result<Vec<Drive>, InputError> {
    super::read_drives(source, telemetry, &LocalPlane::default(), &mut Vec::new())
}

fn read_waypoints(source: &Source) -> Result<Vec<(String, DVec3)>, InputError> {
    super::read_waypoints(source, &LocalPlane::default(), &mut Vec::new())
}

/// Checks for an error on `line` that names its file, has help, and says `words`.
#[track_caller]
fn assert_refused<T: Debug>(result: Result<T, InputError>, line: Option<usize>, words: &str) {
    let error = result.unwrap_err();
    assert!(error.to_string().contains(words), "{error}");
    assert_eq!(error.line(), line, "{error}");
    assert!(error.file().is_some() && error.help().is_some(), "{error}");
}

/// The rows, with a space between them and `#` for a blocked cell.
fn picture(map: &WallMap) -> String {
    assert_eq!(map.blocked.len(), map.width * map.height);
    let row = |row: &[bool]| String::from_iter(row.iter().map(|&it| if it { '#' } else { '.' }));
    Vec::from_iter(map.blocked.chunks(map.width).map(row)).join(" ")
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}
