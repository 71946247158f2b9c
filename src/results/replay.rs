//! `replay.json`: a run from above, as the report plays it.
//!
//! Time is in frames: frame `n` is the world once `n` ticks have run. Lists of numbers are flat, and
//! each row of one begins with the frames since the row before, or since its track began.

use std::io::Write;
use std::path::Path;

use glam::Vec2;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::backdrop::Backdrop;
use super::run_files::REPLAY;
use super::waits::Waits;
use crate::formats::{AtomicFile, Source};
use crate::model::{Error, InputError};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Replay {
    pub format: u32,
    /// Of the run that it shows.
    pub digest: String,
    /// The first and the last.
    pub frames: [u32; 2],
    /// The frame after which only violations were recorded. The last, unless the run was very long.
    pub followed_to: u32,
    /// The length that 1 stands for in a track's poses.
    pub unit: f64,
    /// How far, along an axis, a drawn position can be from the true one.
    pub tolerance: f64,
    pub backdrop: Backdrop,
    /// From which frame each map is in force.
    pub maps: Vec<[u32; 2]>,
    pub observers: Vec<ReplayObserver>,
    pub entities: Vec<ReplayEntity>,
    pub routes: Vec<ReplayRoute>,
    /// How many were followed all along, and how many the run had.
    pub entity_sample: [usize; 2],
    pub route_sample: [usize; 2],
    pub looks: Vec<DisplayState>,
    /// The first is empty.
    pub words: Vec<String>,
    /// By event: what the number in its `detail` counts.
    #[serde(default = "first_labels")]
    pub detail_labels: IndexMap<String, String>,
    pub involved: Vec<Involved>,
    pub waits: Option<Waits>,
}

/// For a file of the first release, which has no `detail_labels`.
fn first_labels() -> IndexMap<String, String> {
    let labels = [("claim", "node"), ("checkpoint", "lap"), ("lap", "lap")];
    labels.map(|(event, label)| (event.into(), label.into())).into()
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct ReplayObserver {
    /// Relative to the entity that it follows, if there is one.
    pub corners: [Vec2; 2],
    pub follows: Option<u32>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct ReplayEntity {
    pub id: u32,
    pub name: String,
    pub kind: String,
    /// A vehicle's wheels or a trigger's opposite corners, from its centre.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outline: Vec<Vec2>,
    /// Where several cover a frame, the first is the most exact.
    pub tracks: Vec<ReplayTrack>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct ReplayRoute {
    pub id: u32,
    pub name: String,
    pub map: u32,
    /// Rows of x and y in units, each as the change from the row before.
    pub nodes: Vec<i64>,
    pub tracks: Vec<ReplayTrack>,
}

/// One entity or route over a stretch of the run.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct ReplayTrack {
    /// The first and the last.
    pub frames: [u32; 2],
    /// Rows of frames, then the changes of x, y and z in units, and of heading in tenths of a
    /// degree. Between two rows it moves evenly.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub poses: Vec<i64>,
    /// For an entity, rows of frames, a look, and the word that names its route. For a route, rows
    /// of frames and how many hold it.
    pub states: Vec<u32>,
    /// Rows of frames, thousandths of the tick, and the words for the event, target and detail.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<u32>,
}

/// What an entity is doing. Many share each.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct DisplayState {
    pub status: String,
    pub task: String,
    /// A vehicle's `lap` and `cur`.
    pub progress: Option<(u32, i32)>,
    pub markers: Vec<(usize, String)>,
}

/// Who and what one violation names.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Involved {
    /// Of `violations.csv`, from 0.
    pub row: u64,
    pub entities: Vec<u32>,
    pub routes: Vec<u32>,
    pub checkpoints: Vec<usize>,
}

impl Replay {
    /// Adding a key does not change it.
    pub const FORMAT: u32 = 1;

    pub fn write(&self, folder: &Path) -> Result<(), Error> {
        let mut file = AtomicFile::create(&folder.join(REPLAY))?;
        let text = serde_json::to_string(self).expect("it is all text and numbers");
        writeln!(file, "{text}").map_err(Error::writing(file.path()))?;
        file.commit()
    }

    /// The replay of the run that ended in `digest`, if one was recorded.
    pub fn read(folder: &Path, digest: &str) -> Result<Option<Self>, InputError> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let path = folder.join(REPLAY);
        if !path.exists() {
            return Ok(None);
        }
        let source = Source::disk(path);
        let refuse = |cause: String| {
            let help = "delete it for a report without a replay, or run again with --report";
            InputError::new(cause).with_help(help).in_file(source.name())
        };
        let damaged = |error| refuse(format!("the replay is cut off or damaged: {error}"));
        let text = source.text()?;
        let Version { format } = serde_json::from_str(&text).map_err(damaged)?;
        if format != Self::FORMAT {
            let ours = Self::FORMAT;
            return Err(refuse(format!(
                "the replay has format {format}, and this build reads {ours}"
            )));
        }
        let replay: Self = serde_json::from_str(&text).map_err(damaged)?;
        match replay.digest == digest {
            true => Ok(Some(replay)),
            false => Err(refuse("the replay is of another run than summary.csv".into())),
        }
    }
}
