//! A detector that culls by a sphere round each vehicle's sweep, then tests each wheel in f64.

use glam::DVec3;
use waybench::{Checkpoint, Detector, Sweep, Sweeps, Target};

/// Covers the rounding of the wheels' f32 positions, as a share of the coordinates' size.
const SLACK: f64 = 1e-5;

pub struct Culling;

impl Detector for Culling {
    fn detect(&self, chunk: &mut Sweeps<'_>) {
        for row in 0..chunk.len() {
            let mut sweep = chunk.row(row);
            let bounds = Bounds::around(&sweep);
            let mut after = 0.0;
            // A credit brings new targets, which the rest of the tick may hit too.
            while let Some((target, at)) = first_hit(&sweep, &bounds, after)
                && sweep.credit(target, at as f32)
            {
                after = at;
            }
        }
    }
}

/// A sphere that holds every wheel throughout the tick, however the vehicle turns.
struct Bounds {
    centre: DVec3,
    radius: f64,
}

impl Bounds {
    fn around(sweep: &Sweep<'_>) -> Self {
        let [from, to] = sweep.poses().map(|pose| pose.position.as_dvec3());
        let reach = sweep.wheels().iter().map(|wheel| wheel.length()).fold(0.0, f32::max);
        let centre = (from + to) * 0.5;
        let radius = from.distance(to) * 0.5 + f64::from(reach);
        Self { centre, radius: radius + (centre.length() + radius) * SLACK }
    }

    /// A gate's disc lies within the sphere of its radius, so one test serves both shapes.
    fn touches(&self, checkpoint: &Checkpoint) -> bool {
        let range = self.radius + f64::from(checkpoint.radius);
        self.centre.distance_squared(checkpoint.centre.as_dvec3()) <= range * range
    }
}

/// The earliest hit of any wheel on any target, no earlier than `after`.
fn first_hit(sweep: &Sweep<'_>, bounds: &Bounds, after: f64) -> Option<(Target, f64)> {
    let mut first: Option<(Target, f64)> = None;
    for target in sweep.targets() {
        let checkpoint = &target.checkpoint;
        if !bounds.touches(checkpoint) {
            continue;
        }
        let (centre, radius) = (checkpoint.centre.as_dvec3(), f64::from(checkpoint.radius));
        for path in sweep.corners() {
            let [from, to] = path.map(|corner| corner.as_dvec3() - centre);
            let hit = match checkpoint.normal {
                Some(normal) => hit_gate(from, to, normal.as_dvec3(), radius, after),
                None => hit_sphere(from, to, radius, after),
            };
            // Strictly earlier, since a tie goes to the target listed first.
            if let Some(at) = hit
                && first.is_none_or(|(_, first)| at < first)
            {
                first = Some((target, at));
            }
        }
    }
    first
}

/// When a segment passes through a disc at the origin, from behind it to on or beyond it.
fn hit_gate(from: DVec3, to: DVec3, normal: DVec3, radius: f64, after: f64) -> Option<f64> {
    let (start, end) = (from.dot(normal), to.dot(normal));
    if start >= 0.0 || end < 0.0 {
        return None;
    }
    let at = start / (start - end);
    (at >= after && from.lerp(to, at).length_squared() <= radius * radius).then_some(at)
}

/// When a segment is first on or inside a sphere at the origin.
fn hit_sphere(from: DVec3, to: DVec3, radius: f64, after: f64) -> Option<f64> {
    let (step, radius_squared) = (to - from, radius * radius);
    if (from + step * after).length_squared() <= radius_squared {
        return Some(after);
    }
    let step_squared = step.length_squared();
    if step_squared == 0.0 {
        return None;
    }
    // Back from the closest approach, since the quadratic formula cancels badly at high speed.
    let closest = -from.dot(step) / step_squared;
    let miss_squared = (from + step * closest).length_squared();
    if closest < after || miss_squared > radius_squared {
        return None;
    }
    let at = closest - ((radius_squared - miss_squared) / step_squared).sqrt();
    (at <= 1.0).then_some(at.max(after))
}
