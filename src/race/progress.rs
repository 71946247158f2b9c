//! A vehicle's progress along the course: credits, resets and markers.

use indexmap::IndexMap;

use crate::model::{CheckpointId, Choices, NEVER, Progress};
use crate::scenario::{Course, START};

/// How far a vehicle has got. Times are in seconds, on its own clock.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct VehicleProgress {
    /// The lap that it is on, from 1; the last, once it has finished.
    pub lap: u32,
    /// The laps that it has ended.
    pub laps: u32,
    /// The position along its lap of the last checkpoint credited: 0 in a new lap, and -2 before a
    /// rolling start.
    pub cur: i32,
    /// `cur + 1`.
    pub next: i32,
    /// When its clock started, in seconds from the start of the run. `None` before a rolling start.
    pub clock_start: Option<f64>,
    /// Its time for the race, once it has finished.
    pub total_time: Option<f64>,
    /// Its quickest lap.
    pub best_lap: Option<f64>,
    /// What a game would draw for it: its targets, then their successors.
    pub markers: Vec<(CheckpointId, Marker)>,
}

/// How a checkpoint is shown to one vehicle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Marker {
    /// The rolling start's line.
    Start,
    /// A target that ends the last lap.
    Final,
    /// A target that ends another lap.
    Lap,
    /// One of several targets.
    Branch,
    /// The only target.
    Default,
    /// Not a target, but the successor of one.
    Next,
}

impl Marker {
    /// The word in the `markers` column of `entities.csv`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Start => "start",
            Self::Final => "final",
            Self::Lap => "lap",
            Self::Branch => "branch",
            Self::Default => "default",
            Self::Next => "next",
        }
    }
}

impl Progress {
    /// For a vehicle that appears at `time`, the start of `tick`.
    pub fn new(tick: u32, time: f64) -> Self {
        Self {
            node: START,
            laps: 0,
            cur: 0,
            finished: false,
            lap_tick: NEVER,
            uncredited_since: tick,
            clock_start: time,
            lap_start: time,
            best_lap: f64::INFINITY,
            last_credit: time,
        }
    }

    #[inline]
    pub fn targets<'a>(&self, course: &'a Course) -> &'a [u32] {
        if self.finished { &[] } else { &course.node(self.node).targets }
    }

    fn awaits_rolling_start(&self, course: &Course) -> bool {
        course.rolling && self.node == START
    }

    #[inline]
    pub fn advance(&mut self, course: &Course, node: u32, tick: u32, time: f64) {
        (self.node, self.last_credit, self.uncredited_since) = (node, time, tick);
        if course.is_rolling_line(node) {
            (self.clock_start, self.lap_start) = (time, time);
            return;
        }
        self.cur = self.cur.saturating_add(1);
        if course.node(node).ends_lap {
            self.finished = course.is_last_lap(self.laps);
            self.best_lap = self.best_lap.min(time - self.lap_start);
            (self.laps, self.cur, self.lap_start, self.lap_tick) = (self.laps + 1, 0, time, tick);
        }
    }

    /// Makes `checkpoint`, which must be on the course, the last one credited. A clock that has not
    /// started yet starts at `time`. `credited` is scratch space.
    pub fn reset(
        &mut self,
        course: &Course,
        checkpoint: CheckpointId,
        choices: &mut Choices,
        time: f64,
        credited: &mut Vec<u32>,
    ) {
        credited.clear();
        credited.extend(self.credited(course, choices));
        let is_goal = |&node: &u32| course.node(node).checkpoint.id == checkpoint;
        let in_lap = course.origin() + 1..course.nodes.len() as u32;
        let latest = credited.iter().copied().rfind(is_goal);
        let goal = latest.or_else(|| in_lap.clone().find(is_goal)).unwrap_or(course.origin());

        // The path to `goal` keeps to the vehicle's own branches wherever it can.
        choices.laps = self.laps;
        choices.taken.clear();
        let (mut node, mut cur) = (goal, 0);
        while in_lap.contains(&node) && !course.node(goal).ends_lap {
            cur += 1;
            choices.taken.extend((!course.node(node).enters.is_empty()).then_some(node));
            let sources = &course.node(node).sources;
            let own = sources.iter().rfind(|source| credited.binary_search(source).is_ok());
            node = *own.unwrap_or(&sources[0]);
        }
        choices.taken.reverse();
        if self.awaits_rolling_start(course) {
            (self.clock_start, self.lap_start) = (time, time);
        }
        (self.node, self.cur) = (goal, cur);
    }

    /// The course nodes credited so far in this lap, in order.
    fn credited(&self, course: &Course, choices: &Choices) -> impl Iterator<Item = u32> {
        let onward = |&node: &u32| {
            let targets = &course.node(node).targets;
            let taken = targets.iter().find(|target| choices.taken.contains(target));
            Some(*taken.unwrap_or(&targets[0]))
        };
        std::iter::successors(Some(course.origin()), onward).skip(1).take(self.cur.into())
    }

    /// A sort key that puts the winner first. The caller breaks ties by id.
    pub fn rank_key(&self, course: &Course) -> impl Ord + Send + use<> {
        use std::cmp::Reverse;
        // The bits of floats that are not negative sort as the floats do.
        match self.total_time() {
            Some(time) => (Reverse((self.laps, i32::MAX)), time.to_bits()),
            None => (Reverse((self.laps, self.cur(course))), self.last_credit.to_bits()),
        }
    }

    fn cur(&self, course: &Course) -> i32 {
        if self.awaits_rolling_start(course) { -2 } else { self.cur.into() }
    }

    fn total_time(&self) -> Option<f64> {
        self.finished.then_some(self.last_credit - self.clock_start)
    }

    pub fn describe(
        &self,
        course: &Course,
        with_markers: bool,
        is_flag_out: bool,
    ) -> VehicleProgress {
        VehicleProgress {
            lap: self.laps + u32::from(!self.finished),
            laps: self.laps,
            cur: self.cur(course),
            next: self.cur(course) + 1,
            clock_start: (!self.awaits_rolling_start(course)).then_some(self.clock_start),
            total_time: self.total_time(),
            best_lap: Some(self.best_lap).filter(|best| best.is_finite()),
            markers: if with_markers { self.markers(course, is_flag_out) } else { Vec::new() },
        }
    }

    fn markers(&self, course: &Course, is_flag_out: bool) -> Vec<(CheckpointId, Marker)> {
        let targets = self.targets(course);
        let marked = targets.iter().map(|&target| {
            let marker = match course.node(target).ends_lap {
                _ if course.is_rolling_line(target) => Marker::Start,
                true if is_flag_out || course.is_last_lap(self.laps) => Marker::Final,
                true => Marker::Lap,
                false if targets.len() > 1 => Marker::Branch,
                false => Marker::Default,
            };
            (target, marker)
        });
        let onward = marked.clone().filter(|&(_, marker)| marker != Marker::Final);
        let next = onward.flat_map(|(target, _)| &course.node(target).targets);
        let mut markers = IndexMap::new();
        for (node, marker) in marked.chain(next.map(|&node| (node, Marker::Next))) {
            markers.entry(course.node(node).checkpoint.id).or_insert(marker);
        }
        markers.into_iter().collect()
    }
}
