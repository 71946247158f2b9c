//! A recorded drive, read at tick boundaries.

use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::space::{Bounds, Space};
use crate::formats::DriveRow;
use crate::model::Pose;

/// Clones share the samples.
#[derive(Clone, Debug)]
pub(crate) struct Recording {
    samples: Arc<[Keyframe]>,
    pub(super) bounds: Bounds,
    /// Whether the file gave orientations. If not, the vehicle faces its direction of travel.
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
            let facing = row.facing.unwrap_or(travel);
            Keyframe { tick, at: row.at, facing, teleport: row.teleport }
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
                let fraction = (tick - from.tick) / (to.tick - from.tick);
                let facing =
                    if self.oriented { from.facing.slerp(to.facing, fraction) } else { to.facing };
                (from.at + (to.at - from.at) * fraction, facing)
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

    /// The recording's length in ticks.
    pub fn ticks(&self) -> u32 {
        self.samples.last().map_or(0, |last| last.tick.ceil() as u32)
    }
}

/// For each row, the direction in which the vehicle arrived. Before its first move, and after a
/// teleport, the direction in which it will leave.
fn travel_facings(rows: &[DriveRow]) -> Vec<DQuat> {
    let mut facings = Vec::with_capacity(rows.len());
    for unbroken in rows.chunk_by(|_, next| !next.teleport) {
        let moves = unbroken.windows(2).map(|pair| {
            let delta = pair[1].at - pair[0].at;
            (delta.x != 0.0 || delta.y != 0.0)
                .then(|| DQuat::from_rotation_z(libm::atan2(delta.y, delta.x)))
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
