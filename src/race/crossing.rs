//! When a moving point hits a checkpoint, and how far a vehicle can go with no chance of a hit.

use glam::Vec3;

use crate::model::Checkpoint;

impl Checkpoint {
    /// The first instant, no earlier than `after`, at which a point that goes straight along `path`
    /// in one tick hits this checkpoint. Instants run from 0 to 1.
    #[inline(always)]
    pub fn hit(&self, path: [Vec3; 2], after: f32) -> Option<f32> {
        let (from, to) = (path[0] - self.centre, path[1] - self.centre);
        match (self.normal, self.half_size) {
            (Some(normal), _) => self.through_gate(from, to, normal).filter(|&at| at >= after),
            (None, None) => into_sphere(from, to, self.radius, after),
            (None, Some(half_size)) => into_box(from, to, half_size, after),
        }
    }

    /// How far a point is from the gate or the solid.
    #[inline]
    pub(crate) fn distance(&self, point: Vec3) -> f32 {
        // Square roots are exact everywhere, and the standard library's is one instruction.
        let beyond_rim = |offset: Vec3| (offset.length_squared().sqrt() - self.radius).max(0.0);
        let offset = point - self.centre;
        if let Some(half_size) = self.half_size {
            return self.beyond_edges(offset, half_size).max(Vec3::ZERO).length_squared().sqrt();
        }
        let Some(normal) = self.normal else { return beyond_rim(offset) };
        let ahead = offset.dot(normal);
        let aside = beyond_rim(offset - normal * ahead);
        (ahead * ahead + aside * aside).sqrt()
    }

    #[inline(always)]
    fn through_gate(&self, from: Vec3, to: Vec3, normal: Vec3) -> Option<f32> {
        // One tick's `beyond` is the next one's `behind` bit for bit, so no crossing slips between them.
        let (behind, beyond) = (from.dot(normal), to.dot(normal));
        if !(behind < 0.0 && beyond >= 0.0) {
            return None;
        }
        let at = behind / (behind - beyond);
        let point = from + (to - from) * at;
        let is_within = match self.half_size {
            None => point.length_squared() <= self.radius * self.radius,
            Some(half_size) => self.beyond_edges(point, half_size).with_x(0.0).max_element() <= 0.0,
        };
        is_within.then_some(at)
    }

    /// Along each axis of a box or a rectangle. Negative inside.
    #[inline(never)]
    fn beyond_edges(&self, offset: Vec3, half_size: Vec3) -> Vec3 {
        let [x, y, z] = self.axes();
        Vec3::new(offset.dot(x), offset.dot(y), offset.dot(z)).abs() - half_size
    }
}

/// The point is in the box while it is between the faces on all three axes.
#[inline(never)]
fn into_box(from: Vec3, to: Vec3, half_size: Vec3, after: f32) -> Option<f32> {
    let (mut enters, mut leaves) = (after, 1.0_f32);
    for axis in 0..3 {
        let (start, step, half) = (from[axis], to[axis] - from[axis], half_size[axis]);
        if step != 0.0 {
            let (one, other) = ((-half - start) / step, (half - start) / step);
            (enters, leaves) = (enters.max(one.min(other)), leaves.min(one.max(other)));
        } else if start.abs() > half {
            return None;
        }
    }
    (enters <= leaves).then_some(enters)
}

#[inline(always)]
fn into_sphere(from: Vec3, to: Vec3, radius: f32, after: f32) -> Option<f32> {
    let (delta, radius_squared) = (to - from, radius * radius);
    if (from + delta * after).length_squared() <= radius_squared {
        return Some(after);
    }
    // From the closest approach rather than the quadratic formula, which cancels badly in f32.
    let closest = -from.dot(delta) / delta.length_squared();
    let depth = radius_squared - (from + delta * closest).length_squared();
    if !(closest > after && depth >= 0.0) {
        return None;
    }
    let at = (closest - (depth / delta.length_squared()).sqrt()).max(after);
    (at <= 1.0).then_some(at)
}

/// How far a vehicle's centre can go from `position`, turning as it likes, before a wheel could hit
/// `checkpoint`. The result is too small by more than the rounding error of [`Checkpoint::hit`].
#[inline]
pub(crate) fn clearance(checkpoint: &Checkpoint, position: Vec3, wheel_reach: f32) -> f32 {
    let distance = checkpoint.distance(position);
    let sizes = distance + checkpoint.finite_radius() + wheel_reach + position.abs().max_element();
    distance - wheel_reach - sizes * 32.0 * f32::EPSILON
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::*;
    use crate::model::CheckpointId;

    fn checkpoint(normal: Option<Vec3>) -> Checkpoint {
        Checkpoint {
            id: CheckpointId(0),
            centre: vec3(10.0, 0.0, 0.0),
            radius: 2.0,
            normal,
            half_size: None,
        }
    }

    fn along_x(from: f32, to: f32, y: f32) -> [Vec3; 2] {
        [vec3(from, y, 0.0), vec3(to, y, 0.0)]
    }

    #[test]
    fn a_gate_counts_from_behind_to_on_or_beyond() {
        let gate = checkpoint(Some(Vec3::X));
        assert_eq!(gate.hit(along_x(9.0, 13.0, 2.0), 0.0), Some(0.25));
        assert_eq!(gate.hit(along_x(9.0, 10.0, 0.0), 0.0), Some(1.0));
        assert_eq!(gate.hit(along_x(10.0, 11.0, 0.0), 0.0), None);
        assert_eq!(gate.hit(along_x(11.0, 9.0, 0.0), 0.0), None);
        assert_eq!(gate.hit(along_x(9.0, 13.0, 2.01), 0.0), None);
        assert_eq!(gate.hit(along_x(9.0, 13.0, 0.0), 0.3), None);
    }

    #[test]
    fn a_sphere_counts_from_the_first_instant_on_or_inside() {
        let sphere = checkpoint(None);
        assert_eq!(sphere.hit(along_x(0.0, 32.0, 0.0), 0.0), Some(0.25));
        assert_eq!(sphere.hit(along_x(0.0, 32.0, 0.0), 0.3125), Some(0.3125));
        assert_eq!(sphere.hit(along_x(0.0, 32.0, 0.0), 0.5), None);
        assert_eq!(sphere.hit(along_x(0.0, 20.0, 2.0), 0.0), Some(0.5));
        assert_eq!(sphere.hit(along_x(9.0, 9.0, 0.0), 0.0), Some(0.0));
        assert_eq!(sphere.hit(along_x(7.0, 7.0, 0.0), 0.0), None);
    }
}
