//! `replay.json`: a run from above, as the report plays it.
//!
//! Time is in frames: frame `n` is the world after `n` ticks. Tables are flat lists of numbers. A
//! row that begins with frames gives those since the previous row, or since its track began.

use std::path::Path;

use glam::Vec2;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::backdrop::Backdrop;
use super::run_files::REPLAY;
use super::shard::Version;
use super::waits::Waits;
use crate::formats::{AtomicFile, Source};
use crate::model::{Error, Exhibit, InputError};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Replay {
    pub format: u32,
    /// The final digest of the recorded run.
    pub digest: String,
    /// The first and the last frame.
    pub frames: [u32; 2],
    /// After this frame only violations were recorded. The last frame, unless the run was very
    /// long.
    pub followed_to: u32,
    /// The world length of one unit in `poses` and `nodes`.
    pub unit: f64,
    /// How far, along an axis, a drawn position can be from the true one.
    pub tolerance: f64,
    pub backdrop: Backdrop,
    /// Pairs of a frame and the map that is in force from then on.
    pub maps: Vec<[u32; 2]>,
    pub observers: Vec<ReplayObserver>,
    pub entities: Vec<ReplayEntity>,
    pub routes: Vec<ReplayRoute>,
    /// How many were recorded throughout, and how many the run had.
    pub entity_sample: [usize; 2],
    pub route_sample: [usize; 2],
    pub looks: Vec<DisplayState>,
    /// The string table that tracks index. Entry 0 is the empty string.
    pub words: Vec<String>,
    /// By event: what the number in its `detail` counts.
    #[serde(default = "default_labels")]
    pub detail_labels: IndexMap<String, String>,
    /// Rows of x and y in units, and the number of the next row. Rows count from 1, and 0 ends a path.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub path_points: Vec<i64>,
    pub involved: Vec<ViolationSubjects>,
    /// By a listed violation's row in `violations.csv`.
    #[serde(default)]
    pub exhibits: IndexMap<u64, Vec<Exhibit>>,
    /// By a vehicle's id, the frames to which its recording has it jump. A script's jumps are events.
    #[serde(default)]
    pub jumps: IndexMap<u32, Vec<u32>>,
    /// By the id of a trigger, or of an entity that another interacted with. Older files have none.
    pub firings: Option<IndexMap<u32, Firings>>,
    /// What `words` is to the tracks.
    #[serde(default)]
    pub firing_words: Vec<String>,
    pub waits: Option<Waits>,
}

/// For older files, which have no `detail_labels`.
fn default_labels() -> IndexMap<String, String> {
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
    /// Left out if it is 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub capacity: Option<u32>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub back_and_forth: bool,
    pub tracks: Vec<ReplayTrack>,
}

/// One entity or route over a range of frames.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct ReplayTrack {
    /// The first and the last frame.
    pub frames: [u32; 2],
    /// Rows of frames, then the changes of x, y and z in units, and of heading in tenths of a
    /// degree. Poses between rows are interpolated linearly.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub poses: Vec<i64>,
    /// For an entity, rows of frames, an index into `looks`, and its route's index in `words`. For
    /// a route, rows of frames and the number of holders.
    pub states: Vec<u32>,
    /// Rows of frames, thousandths of the tick, and `words` indexes of the event, target and
    /// detail.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<u32>,
    /// For an agent among walls, rows of frames and the row of `path_points` that it heads for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<u32>,
}

/// How often others set off a trigger or an entity's interact script.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Firings {
    pub count: u64,
    /// The first of them, as a track's events from frame 0. The target is the entity that did it.
    pub events: Vec<u32>,
}

/// What an entity is doing. Each distinct value is stored once, in [`Replay::looks`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct DisplayState {
    pub status: String,
    pub task: String,
    /// A vehicle's `lap` and `cur`.
    pub progress: Option<(u32, i32)>,
    pub markers: Vec<(usize, String)>,
}

/// The entities, routes and checkpoints that one violation names.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct ViolationSubjects {
    /// The row of `violations.csv`, from 0.
    pub row: u64,
    pub entities: Vec<u32>,
    pub routes: Vec<u32>,
    pub checkpoints: Vec<usize>,
}

impl Replay {
    /// The version of `replay.json`. Adding a key does not change it.
    pub const FORMAT: u32 = 1;

    pub fn write(&self, folder: &Path) -> Result<(), Error> {
        let text = serde_json::to_string(self).expect("it is all text and numbers");
        AtomicFile::save(&folder.join(REPLAY), &(text + "\n"))
    }

    /// The replay of the run that ended in `digest`, if one was recorded.
    pub fn read(folder: &Path, digest: &str) -> Result<Option<Self>, InputError> {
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
            let cause = format!("the replay has format {format}, and this build reads {ours}");
            return Err(refuse(cause));
        }
        let replay: Self = serde_json::from_str(&text).map_err(damaged)?;
        match replay.digest == digest {
            true => Ok(Some(replay)),
            false => Err(refuse("the replay is of another run than summary.csv".into())),
        }
    }
}
