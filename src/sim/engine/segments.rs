//! The course's line, laid out so that a turn reads one cache line of it.

use glam::Vec3;

use crate::scenario::{Control, FORK, Group, Scenario};

#[derive(Default)]
pub(in crate::sim) struct SegmentTable {
    /// From each point to the next: for drivers on the left, and then for those on the right.
    pub(super) sides: Vec<Segment>,
    /// The point after each; [`FORK`] at a fork or the end of a lap, which need the full rules.
    pub(super) next: Vec<u32>,
    /// Whether every vehicle has a built-in driver.
    pub(super) has_only_drivers: bool,
}

/// Each field is `[x, y, z, 0]` at the start and then at the end.
#[repr(align(64))]
pub(super) struct Segment {
    pub centre: [f32; 8],
    /// From the centre to the edge.
    pub edge: [f32; 8],
}

impl SegmentTable {
    pub fn of(scenario: &Scenario) -> Self {
        let mut controls = scenario.groups.iter().filter_map(Group::control);
        let has_only_drivers = controls.all(|control| matches!(control, Control::Driver { .. }));
        let ends = |from: Vec3, to: Vec3| [from.x, from.y, from.z, 0.0, to.x, to.y, to.z, 0.0];
        let (course, mut segments) =
            (scenario.race(), Self { has_only_drivers, ..Self::default() });
        for (point, from) in (0..).zip(&course.line) {
            let to = course.line.get(from.next as usize).unwrap_or(from);
            let edges = [ends(from.left, to.left), ends(from.right, to.right)];
            let centre = ends(from.centre, to.centre);
            segments.sides.extend(edges.map(|edge| Segment { centre, edge }));
            segments.next.push(if course.ends_lap_at(point) { FORK } else { from.next });
        }
        segments
    }
}
