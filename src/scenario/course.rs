//! A race's course, with every use of every branch written out as a graph.

use std::hint::select_unpredictable;

use glam::Vec3;

use super::blueprint::Ends;
use super::segment_tree::SegmentTree;
use crate::model::{BranchId, Checkpoint};

/// The node at which every vehicle begins. It has no checkpoint of its own.
pub(crate) const START: u32 = 0;
/// In place of a line point's `next`: the driver must pick one of the node's targets.
pub(crate) const FORK: u32 = u32::MAX;

#[derive(Debug)]
pub(crate) struct Course {
    /// [`START`], then the rolling start's line if there is one, then the lap in file order. Within
    /// a lap every link leads to a later node.
    pub nodes: Vec<CourseNode>,
    /// The points that built-in drivers go through: first each node's centre, at that node's index,
    /// then a track's centre line. A stage's has one more point, beyond its finish.
    pub line: Vec<LinePoint>,
    /// Where a vehicle that starts beside a track joins it.
    pub segments: SegmentTree,
    pub branch_names: Vec<String>,
    /// 0 for an endless race.
    pub laps: u32,
    pub rolling: bool,
    /// What the earliest finish means for the others.
    pub ends: Ends,
    /// Whether its one lap goes from a start to a finish elsewhere.
    pub is_stage: bool,
    pub branching: bool,
    /// The most forks in one lap.
    pub forks: usize,
    /// The length of the longest lap. A stage's is from its first row or checkpoint.
    pub lap_length: f64,
}

/// One use of a checkpoint in the course.
#[derive(Debug)]
pub(crate) struct CourseNode {
    /// Meaningless at [`START`].
    pub checkpoint: Checkpoint,
    /// The nodes that can be credited next.
    pub targets: Vec<u32>,
    /// The nodes that lead to this one within a lap.
    pub sources: Vec<u32>,
    /// The branches that begin here, the outermost first.
    pub enters: Vec<BranchId>,
    pub ends_lap: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct LinePoint {
    pub centre: Vec3,
    /// From the centre to the left edge.
    pub left: Vec3,
    /// From the centre to the right edge.
    pub right: Vec3,
    /// The point after it, or [`FORK`].
    pub next: u32,
}

impl LinePoint {
    /// The point on a line that lies `side` off the centre: -1 is the right edge and 1 the left.
    #[inline(always)]
    pub fn at(&self, side: f32) -> Vec3 {
        self.centre + *select_unpredictable(side < 0.0, &self.right, &self.left) * side.abs()
    }
}

impl Course {
    #[inline]
    pub fn node(&self, node: u32) -> &CourseNode {
        &self.nodes[node as usize]
    }

    /// The node whose targets begin the first lap: the rolling start's line, or else [`START`].
    pub fn origin(&self) -> u32 {
        u32::from(self.rolling)
    }

    #[inline]
    pub fn is_rolling_line(&self, node: u32) -> bool {
        self.rolling && node == 1
    }

    /// Whether the lap that follows `laps` whole ones is the last.
    #[inline]
    pub fn is_last_lap(&self, laps: u32) -> bool {
        laps + 1 == self.laps
    }

    /// The track's own points. Empty without one.
    #[cfg(feature = "cli")]
    pub fn centre_line(&self) -> &[LinePoint] {
        let points = &self.line[self.nodes.len()..];
        &points[..points.len().saturating_sub(self.is_stage.into())]
    }

    /// Whether a vehicle with no place of its own starts behind its first target.
    pub fn starts_behind_first(&self) -> bool {
        self.rolling || self.is_stage && !self.is_track()
    }

    #[inline]
    pub fn is_track(&self) -> bool {
        self.line.len() > self.nodes.len()
    }
}
