//! The situations of a detector.

use glam::{DVec3, Vec3};

use super::{FAR, Reached, U16};
use crate::model::Checkpoint;
use crate::race::Sweep;
use crate::results::Situation::*;

/// A graze passes an edge within this share of the radius.
const GRAZE: f64 = 0.01;

impl Reached {
    pub fn on_sweep(&mut self, sweep: &Sweep<'_>) {
        let ([before, after], corners) = (sweep.poses(), sweep.corners());
        let (mut targets, mut hits) = (0, 0);
        for target in sweep.targets() {
            let checkpoint = &target.checkpoint;
            self.note_geometry(checkpoint, &corners);
            targets += 1;
            if corners.iter().all(|&path| checkpoint.hit(path, 0.0).is_none()) {
                continue;
            }
            hits += 1;
            let step = after.position - before.position;
            let speed = step.length() / checkpoint.finite_radius();
            self.note(Creeping, speed > 0.0 && speed < 0.1);
            self.note(Speeding, speed > 10.0);
            self.note(Standing, before == after);
            self.note(Spinning, speed < 1e-3 && before.rotation != after.rotation);
            self.note(Reversing, step.dot(before.rotation * Vec3::X) < 0.0);
            self.note(Tilted, (before.rotation * Vec3::Z).z < 0.9);
            self.note(WheelOnly, checkpoint.hit([before.position, after.position], 0.0).is_none());
            self.note(
                LargeVehicle,
                sweep.wheels().iter().any(|it| it.length() > 4.0 * checkpoint.finite_radius()),
            );
            self.note(FarCheckpoint, checkpoint.centre.abs().max_element() > FAR);
            self.note(HighVehicle, sweep.vehicle().index() > U16);
        }
        self.note(Fork, targets > 1 && hits > 0);
        self.note(Overlap, hits > 1);
        self.note(Teleport, sweep.is_jump());
    }

    fn note_geometry(&mut self, checkpoint: &Checkpoint, corners: &[[Vec3; 2]; 4]) {
        let radius = f64::from(checkpoint.finite_radius());
        // How far outside the edge the nearest wheel passes.
        let mut margin = f64::INFINITY;
        let edges = checkpoint
            .half_size
            .map(|half| (checkpoint.axes().map(|it| it.as_dvec3()), half.as_dvec3()));
        let outside = |at: DVec3| match edges {
            None => at.length() - radius,
            Some((axes, half)) => {
                let beyond = DVec3::from(axes.map(|axis| axis.dot(at).abs())) - half;
                if checkpoint.normal.is_some() {
                    beyond.y.max(beyond.z)
                } else {
                    beyond.max_element()
                }
            }
        };
        for path in corners {
            let [from, to] = path.map(|at| at.as_dvec3() - checkpoint.centre.as_dvec3());
            let Some(normal) = checkpoint.normal else {
                self.note(StartsInside, outside(from) < 0.0);
                // For a box, these three are enough to recognise some of the grazes.
                let places = [from, nearest_to_origin(from, to), to];
                margin = places.map(outside).into_iter().fold(margin, f64::min);
                continue;
            };
            let [behind, ahead] = [from, to].map(|at| at.dot(normal.as_dvec3()));
            let outside = outside(from.lerp(to, behind / (behind - ahead)));
            self.note(WrongWay, behind > 0.0 && ahead < 0.0 && outside < 0.0);
            if behind < 0.0 && ahead >= 0.0 {
                self.note(EndsInPlane, ahead == 0.0 && outside < 0.0);
                self.note(Shallow, ahead - behind < 0.1 * from.distance(to) && outside < 0.0);
                margin = margin.min(outside);
            }
        }
        let [inside, touch, outside] = match (checkpoint.normal, edges) {
            (Some(_), None) => [InsideGate, TouchesGate, OutsideGate],
            (None, None) => [InsideSphere, TouchesSphere, OutsideSphere],
            (Some(_), Some(_)) => [InsideRectangle, TouchesRectangle, OutsideRectangle],
            (None, Some(_)) => [InsideBox, TouchesBox, OutsideBox],
        };
        self.note(EndlessBox, checkpoint.radius.is_infinite() && margin < 0.0);
        self.note(inside, margin < 0.0 && -margin < GRAZE * radius);
        self.note(touch, margin == 0.0);
        self.note(outside, margin > 0.0 && margin < GRAZE * radius);
    }
}

fn nearest_to_origin(from: DVec3, to: DVec3) -> DVec3 {
    let step = to - from;
    if step == DVec3::ZERO {
        from
    } else {
        from + step * (-from.dot(step) / step.length_squared()).clamp(0.0, 1.0)
    }
}
