//! A track's centre line, and the gates that stand on it.

use glam::DVec3;

use super::Compiled;
use crate::formats::{TrackPoint, read_track};
use crate::scenario::blueprint::{Key, Spec};
use crate::scenario::space::Bounds;

const DEFAULT_WIDTH: f64 = 5.0;

pub(super) struct Track {
    pub points: Vec<TrackPoint>,
    /// The distance to each point, and then all the way round.
    distances: Vec<f64>,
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
    pub fn read(spec: &Spec, root: &Key<'_>) -> Compiled<Option<Self>> {
        let Some(file) = spec.race.as_ref().and_then(|race| race.track.as_ref()) else {
            return Ok(None);
        };
        let key = root.field("race").field("track");
        let points = read_track(&key.file(file)).map_err(|error| key.blame_file(error))?;
        let mut distances = vec![0.0];
        for (index, point) in points.iter().enumerate() {
            key.point(&point.at.to_array())?;
            key.point(&[point.left.unwrap_or(0.0), point.right.unwrap_or(0.0)])?;
            let next = &points[(index + 1) % points.len()];
            distances.push(distances[index] + point.at.distance(next.at));
        }
        Ok(Some(Self { points, distances }))
    }

    pub fn length(&self) -> f64 {
        self.distances[self.points.len()]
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
        let (before, after) = (self.direction((index + count - 1) % count), self.direction(index));
        CrossSection {
            centre: point.at,
            along: (before + after).try_normalize().unwrap_or(before),
            left: point.left.unwrap_or(DEFAULT_WIDTH),
            right: point.right.unwrap_or(DEFAULT_WIDTH),
            next: (index + 1) % count,
        }
    }

    /// Gate `number`, from 1, of `gates`. The last is on the first point.
    pub fn gate(&self, number: u32, gates: u32) -> CrossSection {
        let distance = self.length() * f64::from(number % gates) / f64::from(gates);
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
