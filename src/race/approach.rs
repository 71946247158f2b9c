//! How near a recorded vehicle came to a checkpoint that it was never credited.

use std::ops::Range;

use glam::Vec3;

use crate::model::{Checkpoint, CheckpointId};
use crate::scenario::{Recording, Scenario};

/// The nearest that any wheel came to a checkpoint that the vehicle has yet to be credited.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Approach {
    /// The checkpoint.
    pub checkpoint: CheckpointId,
    /// To the gate, or to the surface of the sphere or box. 0 for a gate that was crossed the wrong way.
    pub distance: f64,
    /// In seconds, on the recording's own clock.
    pub time: f64,
    /// The wheel's direction of travel, in degrees from +x towards +y. `None` if it stood still.
    pub heading: Option<f64>,
    /// Whether the wheel moved in the gate's direction. `None` for a sphere or box, or if it stood still.
    pub forward: Option<bool>,
}

/// The closest approach of any wheel to `checkpoint` during `ticks` of a recording.
pub(crate) fn closest_approach(
    scenario: &Scenario,
    recording: &Recording,
    wheels: &[Vec3; 4],
    checkpoint: &Checkpoint,
    ticks: Range<u32>,
) -> Option<Approach> {
    let rounding = 4.0 * scenario.space.spacing;
    let mut closest: Option<(f32, f64, Vec3)> = None;
    for tick in ticks.filter(|&tick| !recording.jumps_after(tick)) {
        let poses = [tick, tick + 1].map(|played| recording.pose(played, &scenario.space));
        for &wheel in wheels {
            let [from, to] = poses.map(|pose| pose.position + pose.rotation * wheel);
            let so_far = closest.map_or(f32::INFINITY, |(distance, ..)| distance);
            if checkpoint.distance(from) - from.distance(to) >= so_far {
                continue;
            }
            let at = argmin(|at| checkpoint.distance(from.lerp(to, at)));
            let distance = checkpoint.distance(from.lerp(to, at));
            // The margin stops a later wheel on the same line from winning by rounding error alone.
            if distance < so_far - rounding as f32 {
                closest = Some((distance, f64::from(tick) + f64::from(at), to - from));
            }
        }
    }
    closest.map(|(distance, ticks, step)| Approach {
        checkpoint: checkpoint.id,
        distance: Some(distance.into()).filter(|&distance| distance > rounding).unwrap_or(0.0),
        time: ticks / scenario.tick_rate,
        heading: (step.x != 0.0 || step.y != 0.0)
            .then(|| libm::atan2(step.y.into(), step.x.into()).to_degrees()),
        forward: checkpoint
            .normal
            .filter(|_| step != Vec3::ZERO)
            .map(|normal| step.dot(normal) > 0.0),
    })
}

/// Ternary search from 0 to 1 for the minimum of a convex function, such as the distance to a disc.
fn argmin(function: impl Fn(f32) -> f32) -> f32 {
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..40 {
        let third = (high - low) / 3.0;
        if function(low + third) <= function(high - third) { high -= third } else { low += third }
    }
    (low + high) / 2.0
}
