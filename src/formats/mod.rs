//! Readers that turn input files into plain values in the user's coordinates, and atomic writes.

mod angle;
mod atomic_file;
mod beamng;
mod decode;
mod doubts;
mod drive;
mod edges;
#[cfg(feature = "cli")]
mod event_log;
mod foreign;
mod geographic;
mod memory;
mod moving_ai;
mod position;
mod source;
mod table;
mod tiled;
mod time;
mod track;
mod units;
mod walls;
mod waypoints;

#[cfg(test)]
mod tests;

pub(crate) use atomic_file::AtomicFile;
pub(crate) use beamng::{BeamCourse, is_beamng, read_beamng};
pub(crate) use drive::{Drive, DriveRow, Telemetry, read_drives};
pub(crate) use foreign::foreign_input;
pub(crate) use geographic::LocalPlane;
pub(crate) use memory::{check_memory, check_memory_to_parse, peak_memory};
pub(crate) use moving_ai::{Problem, read_problems};
pub(crate) use position::{Handedness, Up};
pub(crate) use source::Source;
pub(crate) use table::guard_text;
pub(crate) use tiled::{Details, Properties, Stagger, read_tiled, read_tiled_if_any, walls_advice};
pub(crate) use track::{TrackAxes, TrackPoint, read_track};
pub(crate) use walls::{MAX_CELLS, WallSelection, read_walls};
pub(crate) use waypoints::{holds_waypoints, read_waypoints};
#[cfg(feature = "cli")]
pub(crate) use {
    atomic_file::append_whole,
    event_log::{LogContext, LogOutline, read_event_log},
    table::{Column, Field, Row, Table, unguard_text},
    time::{FORMS as TIME_FORMS, WrittenTime},
    units::Quantity,
};
