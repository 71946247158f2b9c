//! Readers for other programs' files: bytes in, plain values in the user's coordinates out.

mod angle;
mod decode;
mod drive;
mod source;
mod table;
mod tiled;
mod track;
mod units;
mod waypoints;

#[cfg(test)]
mod tests;

pub(crate) use drive::{Drive, DriveRow, Telemetry, read_drives};
pub(crate) use source::Source;
pub(crate) use table::{Column, Field, Row, Table, guard_text};
pub(crate) use tiled::{TiledMap, read_tiled};
pub(crate) use track::{TrackPoint, read_track};
pub(crate) use units::Quantity;
pub(crate) use waypoints::{holds_waypoints, read_waypoints};
