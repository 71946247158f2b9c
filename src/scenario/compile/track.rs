//! A track's centre line, and the gates that stand on it.

use glam::DVec3;

use super::Compiled;
use crate::formats::{LocalPlane, TrackAxes, TrackPoint, read_track};
use crate::scenario::blueprint::{Key, Spec};
use crate::scenario::space::Bounds;

const DEFAULT_WIDTH: f64 = 5.0;

/// By default a track is a stage if its ends are more than this many of its longest steps apart.
const STEPS_IN_A_GAP: f64 = 10.0;

pub(super) struct Track {
    /// A stage has one more beyond its last row, so that a driver goes right through the finish.
    pub points: Vec<TrackPoint>,
    /// The distance to each point, and then all the way round.
    distances: Vec<f64>,
    is_stage: bool,
}

/// A cross-section of the track.
#[derive(Clone, Copy)]
pub(super) struct CrossSection {
    pub centre: DVec3,
    /// A unit vector along the track.
    pub along: DVec3,
    pub left: f64,
    pub right: f64,
    /// The index of the next point along the track.
    pub next: usize,
}

impl Track {
    /// Settles whether the race is `closed`.
    pub fn read(
        spec: &mut Spec,
        root: &Key<'_>,
        plane: &LocalPlane,
        warnings: &mut Vec<String>,
    ) -> Compiled<Option<Self>> {
        let Some(race) = &mut spec.race else { return Ok(None) };
        let axes = TrackAxes { up: race.up, handedness: race.handedness };
        let Some(file) = &race.track else {
            if axes.up.is_none() && axes.handedness.is_none() {
                return Ok(None);
            }
            let key = root.field("race").field(if axes.up.is_some() { "up" } else { "handedness" });
            return key.fail(
                "only a `track` has axes of its own",
                "give checkpoints with z up; a drive's axes go in its `telemetry`",
            );
        };
        let key = root.field("race").field("track");
        let (mut points, returns) = read_track(&key.file(file), axes, plane, warnings)
            .map_err(|error| key.blame_file(error))?;
        if race.closed.is_none()
            && !returns
            && let Some([gap, step]) = wide_gap(&points)
        {
            let is_closed = race.laps.is_some_and(|laps| laps != 1);
            let outcome = match is_closed {
                true => "but it has `laps`, so it is raced as a circuit, across that gap",
                false => "so it is raced as a stage, once from end to end",
            };
            warnings.push(format!(
                "{file} ends {gap:.1} from its first row, and no other step is over {step:.1}, \
                 {outcome}; to choose, set `closed` in [race]"
            ));
            race.closed = Some(is_closed);
        } else if race.closed.is_none()
            && !returns
            && let Some([gap, length]) = doubtful_gap(&points)
        {
            warnings.push(format!(
                "{file} is {length:.1} long and ends {gap:.1} from its first row, and is raced as a \
                 circuit, across that gap; to choose, set `closed` in [race]"
            ));
        }
        let is_stage = race.closed == Some(false);
        if is_stage {
            points.extend(returns.then_some(points[0]));
            let &[before, last] = points.last_chunk().expect("it has three");
            points.push(TrackPoint { at: 2.0 * last.at - before.at, ..last });
        }
        let mut distances = vec![0.0];
        for (index, point) in points.iter().enumerate() {
            key.point(&point.at.to_array())?;
            key.point(&[point.left.unwrap_or(0.0), point.right.unwrap_or(0.0)])?;
            let next = &points[(index + 1) % points.len()];
            distances.push(distances[index] + point.at.distance(next.at));
        }
        Ok(Some(Self { points, distances, is_stage }))
    }

    pub fn length(&self) -> f64 {
        self.distances[self.points.len() - if self.is_stage { 2 } else { 0 }]
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.points.iter().map(|point| point.at))
    }

    /// One for each point, in order.
    pub fn sections(&self) -> impl Iterator<Item = CrossSection> {
        (0..self.points.len()).map(|index| self.at_point(index))
    }

    /// The section at a point. Its direction bisects the two segments that meet there.
    fn at_point(&self, index: usize) -> CrossSection {
        let (point, count) = (&self.points[index], self.points.len());
        let [before, after] = match self.is_stage {
            true => [index.saturating_sub(1), index.min(count - 2)],
            false => [(index + count - 1) % count, index],
        }
        .map(|segment| self.direction(segment));
        CrossSection {
            centre: point.at,
            along: (before + after).try_normalize().unwrap_or(before),
            left: point.left.unwrap_or(DEFAULT_WIDTH),
            right: point.right.unwrap_or(DEFAULT_WIDTH),
            next: (index + 1) % count,
        }
    }

    /// Gate `number`, from 1, of `gates`. The last is on a circuit's first row, or a stage's last.
    pub fn gate(&self, number: u32, gates: u32) -> CrossSection {
        let number = if self.is_stage { number } else { number % gates };
        let distance = self.length() * f64::from(number) / f64::from(gates);
        let slack = self.length() * 1e-12;
        let index = self.distances.partition_point(|&start| start <= distance + slack) - 1;
        let from = self.at_point(index);
        let beyond = distance - self.distances[index];
        if beyond <= slack {
            return from;
        }
        let to = self.at_point(from.next);
        let fraction = beyond / (self.distances[index + 1] - self.distances[index]);
        CrossSection {
            centre: from.centre.lerp(to.centre, fraction),
            along: self.direction(index),
            left: from.left + (to.left - from.left) * fraction,
            right: from.right + (to.right - from.right) * fraction,
            next: from.next,
        }
    }

    fn direction(&self, from: usize) -> DVec3 {
        (self.points[(from + 1) % self.points.len()].at - self.points[from].at)
            .normalize_or(DVec3::X)
    }
}

/// The distance from the last point to the first, and the longest other step, if they suggest a stage.
fn wide_gap(points: &[TrackPoint]) -> Option<[f64; 2]> {
    let step = points.array_windows().map(|[from, to]| from.at.distance(to.at)).reduce(f64::max)?;
    let gap = points.last()?.at.distance(points[0].at);
    (gap > STEPS_IN_A_GAP * step).then_some([gap, step])
}

/// That distance, and the line's length, if it could be a stage of few rows or with some missing.
fn doubtful_gap(points: &[TrackPoint]) -> Option<[f64; 2]> {
    let mut steps =
        Vec::from_iter(points.array_windows().map(|[from, to]| from.at.distance(to.at)));
    steps.sort_by(f64::total_cmp);
    let (gap, length) = (points.last()?.at.distance(points[0].at), steps.iter().sum::<f64>());
    // A loop drawn by hand may close along a straight, but then has another much like it.
    let is_odd = gap > 3.0 * steps[steps.len() / 2] && gap > 1.5 * steps.last()?;
    (is_odd && gap > length / 4.0).then_some([gap, length])
}
