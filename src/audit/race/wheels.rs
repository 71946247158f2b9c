//! When a vehicle's wheels hit a checkpoint, in f64, with the rounding error that f32 may have.
//!
//! Where an f32 test needs no rounding, none is allowed for, so ties are judged exactly.

use glam::{DMat3, DVec3};

use super::outline::{Outline, distance};
use crate::audit::movement::Move;
use crate::model::Checkpoint;
use crate::scenario::Scenario;

/// The error allowed in an f32 instant, as a fraction of a tick.
pub(super) const INSTANT_ERROR: f64 = 1e-6;
/// In radii. A formula that loses more than this of a sphere is too coarse for the speed.
const MAX_CANCELLED: f64 = 0.005;

/// A vehicle's wheels, at the start and at the end of the tick.
pub(super) struct WheelPaths {
    centres: [DVec3; 2],
    /// By wheel, from the centre.
    offsets: [[DVec3; 2]; 4],
    /// Whether both rotations only swap and negate axes, and so round nothing.
    turns_exactly: bool,
}

/// Those wheels against one checkpoint.
pub(super) struct WheelTest<'a> {
    paths: &'a WheelPaths,
    centre: DVec3,
    outline: Outline,
    normal: Option<DVec3>,
    /// By wheel, its start relative to `centre`, and its movement.
    wheels: [(DVec3, DVec3); 4],
    /// How far a correct f32 test may misplace a wheel.
    rounding: f64,
}

/// A hit that no rounding can excuse.
#[derive(Clone, Copy)]
pub(super) struct Hit {
    pub wheel: usize,
    /// The instant by which it has surely happened.
    pub by: f64,
}

impl WheelPaths {
    pub fn new(mover: &Move<'_>, wheels: &[glam::Vec3; 4]) -> Self {
        let (before, after) = (mover.before.rotation, mover.after.rotation);
        let (from, to) = (DMat3::from_quat(before.as_dquat()), DMat3::from_quat(after.as_dquat()));
        let offsets = wheels.map(|wheel| [from * wheel.as_dvec3(), to * wheel.as_dvec3()]);
        let is_exact =
            |turn: glam::Quat| turn.to_array().iter().all(|it| [0.0, 0.5, 1.0].contains(&it.abs()));
        Self { centres: mover.path(), offsets, turns_exactly: is_exact(before) && is_exact(after) }
    }

    pub fn against(&self, checkpoint: &Checkpoint) -> WheelTest<'_> {
        let (centre, radius) =
            (checkpoint.centre.as_dvec3(), f64::from(checkpoint.finite_radius()));
        let (mut wheels, mut largest, mut nearby) =
            ([(DVec3::ZERO, DVec3::ZERO); 4], DVec3::ZERO, DVec3::ZERO);
        for (wheel, offset) in self.offsets.iter().enumerate() {
            let (from, to) = (self.centres[0] + offset[0], self.centres[1] + offset[1]);
            wheels[wheel] = (from - centre, to - from);
            largest = largest.max(from.abs()).max(to.abs());
            nearby = nearby.max((from - centre).abs()).max((to - centre).abs());
        }
        let sizes = 2.0 * largest.max_element() + 32.0 * (nearby.max_element() + radius);
        let (normal, epsilon) =
            (checkpoint.normal.map(|it| it.as_dvec3()), f64::from(f32::EPSILON));
        // The quadratic formula for a sphere subtracts squares of the wheel's distance.
        let furthest = wheels.iter().fold(0.0, |most, (from, _)| from.length_squared().max(most));
        let cancelled = (2.0 * epsilon * furthest / radius).min(MAX_CANCELLED * radius);
        let outline = Outline::of(checkpoint);
        let rounding =
            epsilon * sizes + if matches!(outline, Outline::Sphere(_)) { cancelled } else { 0.0 };
        WheelTest { paths: self, centre, outline, normal, wheels, rounding }
    }
}

/// A detector may restart a wheel's path at its last credit, which rounds unless that instant is round.
fn is_round(instant: f64) -> bool {
    (instant * 2.0).fract() == 0.0
}

impl WheelTest<'_> {
    /// The first hit from `after` on that is certain. `was_behind` tells of a wheel that has been
    /// clearly behind this gate, and since then within rounding error of it.
    pub fn certain_hit(&self, after: f64, was_behind: impl Fn(usize) -> bool) -> Option<Hit> {
        let hits = (0..4).filter_map(|wheel| {
            let by = match self.normal {
                Some(normal) => self.certain_crossing(wheel, normal, after, was_behind(wheel)),
                None => self.entry(wheel, after, -self.rounding),
            };
            let tie = || Some(self.exact_hit(wheel, after)? + 16.0 * INSTANT_ERROR);
            Some(Hit { wheel, by: by.or_else(tie)? })
        });
        hits.min_by(|one, other| one.by.total_cmp(&other.by))
    }

    /// The first instant from `after` on at which a wheel hits, with no allowance for rounding.
    pub fn nominal_hit(&self, after: f64) -> Option<f64> {
        (0..4).filter_map(|wheel| self.hit(wheel, after)).reduce(f64::min)
    }

    /// [`Self::nominal_hit`], if f32 must give just that instant.
    pub fn exact_instant(&self, after: f64) -> Option<f64> {
        self.nominal_hit(after)
            .filter(|_| is_round(after) && (0..4).all(|wheel| self.is_exact(wheel)))
    }

    /// Whether a wheel is clearly inside the sphere or box at this instant.
    pub fn is_inside(&self, at: f64) -> bool {
        let is_inside = |wheel| self.outside(wheel, at) <= -self.rounding;
        self.normal.is_none() && (0..4).any(is_inside)
    }

    /// Whether rounding could make a hit of the rest of the tick.
    pub fn may_be_hit(&self, after: f64) -> bool {
        (0..4).any(|wheel| match self.normal {
            Some(normal) => {
                let depth = |at| self.point(wheel, at).dot(normal);
                depth(after) < self.rounding && depth(1.0) >= -self.rounding
            }
            None => self.entry(wheel, after, self.rounding).is_some(),
        })
    }

    /// Whether a wheel may be hitting the checkpoint at this instant.
    pub fn may_touch(&self, at: f64) -> bool {
        (0..4).any(|wheel| {
            let ((from, delta), point) = (self.wheels[wheel], self.point(wheel, at));
            let slack = self.rounding + delta.length_squared().sqrt() * INSTANT_ERROR;
            let crosses = self.normal.is_none_or(|normal| {
                let edge = if self.is_plane_exact(wheel, normal) { 0.0 } else { slack };
                point.dot(normal).abs() <= slack
                    && from.dot(normal) < edge
                    && (from + delta).dot(normal) >= -edge
            });
            crosses && self.outside(wheel, at) <= 2.0 * slack
        })
    }

    /// Whether a wheel has come from behind the gate, inside its rim, and ends the tick within
    /// rounding error of its plane.
    pub fn is_in_doubt(&self, wheel: usize, after: f64, was_behind: bool) -> bool {
        let Some(normal) = self.normal else { return false };
        let depth = |at| self.point(wheel, at).dot(normal);
        depth(1.0).abs() <= self.rounding
            && (was_behind || depth(after) < -self.rounding)
            && self.is_within_rim(wheel, [self.instant_at(wheel, normal, -self.rounding), 1.0])
    }

    /// The wheel that is nearest to the checkpoint at this instant.
    pub fn nearest_wheel(&self, checkpoint: &Checkpoint, at: f64) -> usize {
        let away = |wheel: &usize| distance(checkpoint, self.centre + self.point(*wheel, at));
        (0..4).min_by(|one, other| away(one).total_cmp(&away(other))).unwrap_or_default()
    }

    /// The instant at which a wheel that hits is furthest inside.
    pub fn deepest(&self, wheel: usize, after: f64) -> f64 {
        let (from, delta) = self.wheels[wheel];
        match self.normal {
            Some(normal) => self.instant_at(wheel, normal, 0.0),
            None => self.outline.deepest(from, delta).max(after).min(1.0),
        }
    }

    /// Where a wheel is at this instant, and by what margin it is in or out.
    pub fn describe(&self, scenario: &Scenario, wheel: usize, at: f64) -> String {
        let point = self.point(wheel, at);
        let margin = |by: f64, [less, equal, more]: [&str; 3]| match by.abs() {
            0.0 => equal.into(),
            size if size <= self.rounding => format!("within rounding error of being {equal}"),
            size => format!("{} {}", significant(size), if by < 0.0 { less } else { more }),
        };
        let aside = self.outside(wheel, at);
        let margins = match self.normal {
            None if matches!(self.outline, Outline::Box(_)) => {
                margin(aside, ["inside the box", "on the box", "outside the box"])
            }
            None => margin(aside, ["inside the sphere", "on the sphere", "outside the sphere"]),
            Some(normal) => {
                let plane =
                    ["behind the gate's plane", "on the gate's plane", "past the gate's plane"];
                let rim = margin(aside, ["inside its rim", "on its rim", "outside its rim"]);
                let backwards = self.wheels[wheel].1.dot(normal) < 0.0;
                let way = if backwards { ", going the wrong way" } else { "" };
                format!("{} and {rim}{way}", margin(point.dot(normal), plane))
            }
        };
        let place = scenario.space.to_user((self.centre + point).as_vec3()).to_array();
        let [x, y, z] = place.map(|value| value as f32 + 0.0);
        format!("wheel {wheel} was at [{x}, {y}, {z}], {margins}")
    }

    #[inline]
    fn point(&self, wheel: usize, at: f64) -> DVec3 {
        self.wheels[wheel].0 + self.wheels[wheel].1 * at
    }

    #[inline]
    fn outside(&self, wheel: usize, at: f64) -> f64 {
        self.outline.outside(self.point(wheel, at))
    }

    fn hit(&self, wheel: usize, after: f64) -> Option<f64> {
        let Some(normal) = self.normal else { return self.entry(wheel, after, 0.0) };
        let (depth, at) =
            (|at| self.point(wheel, at).dot(normal), self.instant_at(wheel, normal, 0.0));
        let is_within = self.outside(wheel, at) <= 0.0;
        (depth(0.0) < 0.0 && depth(1.0) >= 0.0 && at >= after && is_within).then_some(at)
    }

    fn exact_hit(&self, wheel: usize, after: f64) -> Option<f64> {
        (is_round(after) && self.is_exact(wheel)).then(|| self.hit(wheel, after)).flatten()
    }

    /// The first instant from `after` on at which a wheel is in the solid, once that has grown by `margin`.
    fn entry(&self, wheel: usize, after: f64, margin: f64) -> Option<f64> {
        let (from, delta) = self.wheels[wheel];
        let [enters, leaves] = self.outline.span(from, delta, margin)?;
        Some(enters.max(after)).filter(|&at| at <= leaves.min(1.0))
    }

    fn certain_crossing(
        &self,
        wheel: usize,
        normal: DVec3,
        after: f64,
        was_behind: bool,
    ) -> Option<f64> {
        let depth = |at| self.point(wheel, at).dot(normal);
        let edge = if self.is_plane_exact(wheel, normal) { 0.0 } else { self.rounding };
        let is_behind =
            was_behind || depth(after) < if after == 0.0 { -edge } else { -self.rounding };
        if !is_behind || depth(1.0) < edge {
            return None;
        }
        let [first, last] =
            [-self.rounding, self.rounding].map(|it| self.instant_at(wheel, normal, it));
        self.is_within_rim(wheel, [first, last]).then_some(last)
    }

    /// The instant of the tick at which a wheel is nearest to being `depth` past the gate's plane.
    fn instant_at(&self, wheel: usize, normal: DVec3, depth: f64) -> f64 {
        let (from, delta) = self.wheels[wheel];
        let rise = delta.dot(normal);
        if rise > 0.0 { ((depth - from.dot(normal)) / rise).clamp(0.0, 1.0) } else { 0.0 }
    }

    fn is_within_rim(&self, wheel: usize, instants: [f64; 2]) -> bool {
        instants.into_iter().all(|at| self.outside(wheel, at) <= -self.rounding)
    }

    /// Whether f32 finds a wheel's distances from the gate's plane with no rounding.
    #[inline]
    fn is_plane_exact(&self, wheel: usize, normal: DVec3) -> bool {
        self.paths.turns_exactly
            && is_axis(normal)
            && (0..2).all(|end| {
                let points =
                    [self.paths.centres[end], self.paths.offsets[wheel][end], -self.centre];
                let [a, b, c] = points.map(|point| point.dot(normal));
                [a + b, a + c, b + c, a + b + c].iter().all(|&sum| f64::from(sum as f32) == sum)
            })
    }

    /// Whether f32 does a wheel's whole test with no rounding, by any of the usual formulas. The
    /// wheel must go a power of two along one axis, and every length must be a small whole number of
    /// some unit, so that even their fourth powers fit in 24 bits.
    #[inline]
    fn is_exact(&self, wheel: usize) -> bool {
        self.paths.turns_exactly && {
            let (from, delta) = self.wheels[wheel];
            let lengths = self.outline.lengths();
            let size = from.abs().max((from + delta).abs()).max(lengths).max_element();
            let unit = size.log2().ceil().exp2() / 32.0;
            let is_whole = |value: f64| (value / unit).fract() == 0.0 && value.abs() < unit * 1e6;
            let points = [self.paths.centres, self.paths.offsets[wheel], [self.centre, lengths]];
            let length = delta.abs().max_element();
            points.as_flattened().iter().all(|point| point.to_array().into_iter().all(is_whole))
                && (length == 0.0
                    || is_axis(delta / length) && ((length / unit) as u32).is_power_of_two())
                && self.normal.is_none_or(is_axis)
        }
    }
}

fn is_axis(direction: DVec3) -> bool {
    direction.abs().max_element() == 1.0 && direction.abs().element_sum() == 1.0
}

/// To three significant digits.
fn significant(value: f64) -> String {
    format!("{value:.*}", (2.0 - value.log10().floor()).clamp(0.0, 40.0) as usize)
}
