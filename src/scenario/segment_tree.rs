//! Finds the segment of a track's centre line that is nearest to a point.
//!
//! Neighbours on the line are near in space, so halving the line makes a tree of boxes.

use std::ops::Range;

use glam::Vec3;

use super::course::LinePoint;
use crate::model::Area;

const LEAF: usize = 8;

#[derive(Debug, Default)]
pub(crate) struct SegmentTree {
    /// The points of the course's line at which a segment starts.
    starts: Range<usize>,
    /// Box 1 covers every segment, boxes `2b` and `2b + 1` divide box `b`, and the last half are leaves.
    boxes: Vec<Area>,
}

impl SegmentTree {
    pub fn new(line: &[LinePoint], starts: Range<usize>) -> Self {
        let leaves = starts.len().div_ceil(LEAF).next_power_of_two();
        let mut boxes = vec![Area { min: Vec3::MAX, max: Vec3::MIN }; 2 * leaves];
        let union =
            |one: Area, min: Vec3, max| Area { min: one.min.min(min), max: one.max.max(max) };
        for (segment, point) in line[starts.clone()].iter().enumerate() {
            let (from, to) = (point.centre, line[point.next as usize].centre);
            // The margin covers the rounding of a point along the segment.
            let (margin, leaf) =
                ((from.abs() + to.abs()) * 4.0 * f32::EPSILON, leaves + segment / LEAF);
            boxes[leaf] = union(boxes[leaf], from.min(to) - margin, from.max(to) + margin);
        }
        for parent in (1..leaves).rev() {
            let Area { min, max } = boxes[2 * parent + 1];
            boxes[parent] = union(boxes[2 * parent], min, max);
        }
        Self { starts, boxes }
    }

    /// The end point of the nearest segment. Of those that tie, the lowest.
    pub fn nearest(&self, line: &[LinePoint], at: Vec3) -> u32 {
        let mut best = (u32::MAX, u32::MAX);
        self.search(line, at, 1, &mut best);
        best.1
    }

    /// Squared distances are compared as bits, which sort as the floats do.
    fn search(&self, line: &[LinePoint], at: Vec3, parent: usize, best: &mut (u32, u32)) {
        if let Some(leaf) = parent.checked_sub(self.boxes.len() / 2) {
            for point in line[self.starts.clone()].iter().skip(leaf * LEAF).take(LEAF) {
                *best = (distance(line, point, at), point.next).min(*best);
            }
            return;
        }
        let gap = |child: usize| {
            let Area { min, max } = self.boxes[child];
            (at.distance_squared(at.max(min).min(max)).to_bits(), child)
        };
        let (left, right) = (gap(2 * parent), gap(2 * parent + 1));
        for (gap, child) in [left.min(right), left.max(right)] {
            if gap <= best.0 {
                self.search(line, at, child, best);
            }
        }
    }
}

/// The bits of the squared distance to the segment that starts at `point`.
fn distance(line: &[LinePoint], point: &LinePoint, at: Vec3) -> u32 {
    let edge = line[point.next as usize].centre - point.centre;
    let along = (at - point.centre).dot(edge) / edge.length_squared().max(f32::MIN_POSITIVE);
    at.distance_squared(point.centre + edge * along.clamp(0.0, 1.0)).to_bits()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::RandomStream;

    #[test]
    fn it_finds_what_a_scan_of_every_segment_finds() {
        let mut stream = RandomStream::new(1, 0);
        // Whole coordinates make many ties.
        for (points, unit) in [(2, 1.0), (9, 0.1), (300, 1.0), (300, 0.1), (1000, 1e7)] {
            let mut place =
                || stream.within([-9.0; 3].into(), [9.0; 3].into()).round().as_vec3() * unit;
            let point = |index: u32| LinePoint {
                centre: place(),
                left: Vec3::ZERO,
                right: Vec3::ZERO,
                next: 3 + (index + 1) % points,
            };
            let line: Vec<_> = [0, 0, 0].into_iter().chain(0..points).map(point).collect();
            let tree = SegmentTree::new(&line, 3..line.len());
            for at in std::iter::repeat_with(place).take(200) {
                let all = line[3..].iter().map(|point| (distance(&line, point, at), point.next));
                assert_eq!(tree.nearest(&line, at), all.min().unwrap().1);
            }
        }
    }
}
