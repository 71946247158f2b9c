//! The audit's own shapes of checkpoints, in f64. Points are relative to the centre.

use glam::DVec3;

use crate::model::Checkpoint;

#[derive(Clone, Copy)]
pub(super) enum Outline {
    /// Its radius.
    Sphere(f64),
    /// Half its size.
    Box(DVec3),
    Disc {
        radius: f64,
        normal: DVec3,
    },
    /// Half its width and half its height, each with the direction in which it is measured.
    Rectangle([(f64, DVec3); 2]),
}

impl Outline {
    #[inline]
    pub fn of(checkpoint: &Checkpoint) -> Self {
        let (radius, normal) =
            (checkpoint.radius.into(), checkpoint.normal.map(|it| it.as_dvec3()));
        match (normal, checkpoint.half_size.map(|it| it.as_dvec3())) {
            (None, None) => Self::Sphere(radius),
            (None, Some(half)) => Self::Box(half),
            (Some(normal), None) => Self::Disc { radius, normal },
            (Some(normal), Some(half)) => {
                let level = DVec3::Z.cross(normal).normalize();
                Self::Rectangle([(half.y, level), (half.z, normal.cross(level).normalize())])
            }
        }
    }

    /// How far a point is outside a solid's nearest face, or a gate's rim as seen along its normal.
    /// Negative inside.
    #[inline]
    pub fn outside(self, point: DVec3) -> f64 {
        match self {
            Self::Sphere(radius) => point.length_squared().sqrt() - radius,
            Self::Box(half) => (point.abs() - half).max_element(),
            Self::Disc { radius, normal } => {
                point.reject_from(normal).length_squared().sqrt() - radius
            }
            Self::Rectangle(sides) => {
                let [aside, above] = sides.map(|(half, axis)| point.dot(axis).abs() - half);
                aside.max(above)
            }
        }
    }

    /// The first and last instant at which `from + delta * instant` is in a solid that has grown by `margin`.
    pub fn span(self, from: DVec3, delta: DVec3, margin: f64) -> Option<[f64; 2]> {
        let always = [f64::NEG_INFINITY, f64::INFINITY];
        match self {
            _ if delta == DVec3::ZERO => (self.outside(from) <= margin).then_some(always),
            Self::Sphere(radius) => {
                let (a, half_b, radius) =
                    (delta.length_squared(), from.dot(delta), radius + margin);
                let root = (half_b * half_b - a * (from.length_squared() - radius * radius)).sqrt();
                (radius > 0.0 && root >= 0.0).then(|| [-root, root].map(|it| (it - half_b) / a))
            }
            Self::Box(half) => (0..3).try_fold(always, |[first, last], axis| {
                let (half, speed) = (half[axis] + margin, delta[axis].abs());
                if speed == 0.0 {
                    return (from[axis].abs() <= half).then_some([first, last]);
                }
                let ahead = -from[axis] * delta[axis].signum();
                let span = [first.max((ahead - half) / speed), last.min((ahead + half) / speed)];
                (span[0] <= span[1]).then_some(span)
            }),
            Self::Disc { .. } | Self::Rectangle(_) => None,
        }
    }

    /// The middle of the time that a moving point spends in a solid. Not a number if it stands still.
    pub fn deepest(self, from: DVec3, delta: DVec3) -> f64 {
        let nearest = -from.dot(delta) / delta.length_squared();
        self.span(from, delta, 0.0).map_or(nearest, |[first, last]| first.midpoint(last))
    }

    /// The finite lengths that define it.
    pub fn lengths(self) -> DVec3 {
        match self {
            Self::Sphere(radius) | Self::Disc { radius, .. } => DVec3::splat(radius),
            Self::Box(half) => DVec3::select(half.is_finite_mask(), half, DVec3::ZERO),
            Self::Rectangle([(width, _), (height, _)]) => DVec3::new(width, height, 0.0),
        }
    }
}

/// A lower bound on how far a point of the world is from the gate or the solid.
#[inline]
pub(super) fn distance(checkpoint: &Checkpoint, point: DVec3) -> f64 {
    let offset = point - checkpoint.centre.as_dvec3();
    let outside = Outline::of(checkpoint).outside(offset);
    let Some(normal) = checkpoint.normal else { return outside };
    let (ahead, aside) = (offset.dot(normal.as_dvec3()), outside.max(0.0));
    (ahead * ahead + aside * aside).sqrt()
}
