//! A recorded drive, read at tick boundaries.

use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::space::{Bounds, Space};
use crate::formats::DriveRow;
use crate::model::Pose;

/// Its clones share the samples.
#[derive(Clone, Debug)]
pub(crate) struct Recording {
    samples: Arc<[Keyframe]>,
    pub(super) bounds: Bounds,
    /// Whether the file gave orientations. If not, the vehicle faces along each stretch in turn.
    oriented: bool,
}

#[derive(Clone, Copy, Debug)]
struct Keyframe {
    tick: f64,
    at: DVec3,
    facing: DQuat,
    teleport: bool,
}

impl Recording {
    /// Rows within `snap` ticks of a tick boundary are moved onto it.
    pub(super) fn new(rows: &[DriveRow], tick_rate: f64, snap: f64) -> Self {
        let facings = travel_facings(rows);
        let samples = rows.iter().zip(facings).map(|(row, travel)| {
            let tick = row.time * tick_rate;
            let tick = if (tick - tick.round()).abs() <= snap { tick.round() } else { tick };
            Keyframe {
                tick,
                at: row.at,
                facing: row.facing.unwrap_or(travel),
                teleport: row.teleport,
            }
        });
        let bounds = Bounds::around(rows.iter().map(|row| row.at));
        Self { samples: samples.collect(), bounds, oriented: rows[0].facing.is_some() }
    }

    /// The pose once `ticks` ticks have been played.
    pub fn pose(&self, ticks: u32, space: &Space) -> Pose {
        let tick = f64::from(ticks);
        let reached = self.samples.partition_point(|sample| sample.tick <= tick);
        let from = self.samples[reached.saturating_sub(1)];
        let (at, facing) = match self.samples.get(reached) {
            Some(to) if from.tick < tick && !to.teleport => {
                let part = (tick - from.tick) / (to.tick - from.tick);
                let facing =
                    if self.oriented { from.facing.slerp(to.facing, part) } else { to.facing };
                (from.at + (to.at - from.at) * part, facing)
            }
            _ => (from.at, from.facing),
        };
        Pose { position: space.to_simulation(at), rotation: facing.normalize().as_quat() }
    }

    /// Whether the tick that follows `ticks` played ones reaches a teleport, and so is not swept.
    pub fn jumps_after(&self, ticks: u32) -> bool {
        let start = f64::from(ticks);
        // A teleport to the first row goes nowhere.
        let reached = self.samples.partition_point(|sample| sample.tick <= start).max(1);
        let mut within =
            self.samples[reached..].iter().take_while(|sample| sample.tick <= start + 1.0);
        within.any(|sample| sample.teleport)
    }

    /// How many ticks it takes to play.
    pub fn ticks(&self) -> u32 {
        self.samples.last().map_or(0, |last| last.tick.ceil() as u32)
    }
}

/// For each row, the way in which the vehicle was going when it got there. Before it first moves,
/// and after a teleport, that is the way in which it will go.
fn travel_facings(rows: &[DriveRow]) -> Vec<DQuat> {
    let mut facings = Vec::with_capacity(rows.len());
    for unbroken in rows.chunk_by(|_, next| !next.teleport) {
        let moves = unbroken.windows(2).map(|pair| {
            let way = pair[1].at - pair[0].at;
            (way.x != 0.0 || way.y != 0.0)
                .then(|| DQuat::from_rotation_z(libm::atan2(way.y, way.x)))
        });
        let first = moves.clone().flatten().next().or(facings.last().copied());
        let mut facing = first.unwrap_or(DQuat::IDENTITY);
        facings.push(facing);
        for moved in moves {
            facing = moved.unwrap_or(facing);
            facings.push(facing);
        }
    }
    facings
}
