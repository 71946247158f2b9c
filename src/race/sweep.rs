//! One vehicle's movement in one tick, and the crediting of what it hits.

use glam::{Mat3, Quat, Vec3};

use crate::model::{Checkpoint, Counters, EntityId, Event, EventKind, Now, Pose, Progress};
use crate::scenario::{Course, Ends, Scenario};

/// Tests each wheel in turn.
#[inline(always)]
pub(crate) fn detect(sweep: &mut Sweep<'_>) {
    let corners = sweep.corners();
    credit_hits(
        sweep,
        #[inline(always)]
        |checkpoint, after| {
            let mut first = None;
            for path in &corners {
                if let Some(at) = checkpoint.hit(*path, after)
                    && first.is_none_or(|first| at < first)
                {
                    first = Some(at);
                }
            }
            first
        },
    );
}

/// The detection rule: credits the earliest hit on any target, then goes on from that instant.
/// `first_hit` says when a wheel first hits a checkpoint, from an instant on.
#[inline(always)]
pub(crate) fn credit_hits(
    sweep: &mut Sweep<'_>,
    first_hit: impl Fn(&Checkpoint, f32) -> Option<f32>,
) {
    let mut after = 0.0;
    loop {
        let mut earliest: Option<(Target, f32)> = None;
        for target in sweep.targets() {
            if let Some(at) = first_hit(&target.checkpoint, after)
                && earliest.is_none_or(|(_, earliest)| at < earliest)
            {
                earliest = Some((target, at));
            }
        }
        match earliest {
            Some((target, at)) if sweep.credit(target, at) => after = at,
            _ => return,
        }
    }
}

/// All that crediting a vehicle reads and writes. One cache line, since each access is a miss.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(crate) struct RaceState {
    pub vehicle: EntityId,
    pub group: u32,
    pub progress: Progress,
}

/// A credit that needs handling after detection: a fork, a finish, or a credit that another
/// vehicle's earlier finish may cancel. Every credit of a plug-in is kept too, to be played back.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Credit {
    pub vehicle: EntityId,
    pub at: f32,
    pub time: f64,
    pub node: u32,
    pub before: Progress,
    pub finishes: bool,
}

/// The scenario, the clock and the output buffers for detection.
#[derive(Debug)]
pub(crate) struct DetectContext<'a> {
    pub scenario: &'a Scenario,
    pub now: Now,
    pub events: &'a mut Vec<Event>,
    pub credits: &'a mut Vec<Credit>,
    pub exact_tests: &'a mut u64,
    pub counters: &'a mut Counters,
    pub is_plug_in: bool,
}

impl DetectContext<'_> {
    /// `poses` are those at the start and at the end of the tick. A jump is not swept.
    #[inline(always)]
    pub fn sweep<'s>(
        &'s mut self,
        RaceState { vehicle, group, progress }: &'s mut RaceState,
        ([before, after], jumped): ([Pose; 2], bool),
    ) -> Sweep<'s> {
        *self.exact_tests += 1;
        Sweep {
            vehicle: *vehicle,
            before,
            after,
            swept: !jumped,
            wheels: self.scenario.group(*group).wheels(),
            course: self.scenario.race(),
            progress,
            now: self.now,
            events: self.events,
            credits: self.credits,
            is_plug_in: self.is_plug_in,
        }
    }
}

/// A checkpoint that counts for a vehicle now.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// Its shape and place.
    pub checkpoint: Checkpoint,
    node: u32,
}

/// One vehicle's movement in this tick. Instants run from 0, the tick's start, to 1, its end.
#[derive(Debug)]
pub struct Sweep<'a> {
    vehicle: EntityId,
    before: Pose,
    after: Pose,
    swept: bool,
    wheels: &'a [Vec3; 4],
    course: &'a Course,
    progress: &'a mut Progress,
    now: Now,
    events: &'a mut Vec<Event>,
    credits: &'a mut Vec<Credit>,
    is_plug_in: bool,
}

impl<'a> Sweep<'a> {
    /// Which vehicle this is.
    #[inline]
    pub fn vehicle(&self) -> EntityId {
        self.vehicle
    }

    /// Its pose at the start and at the end of the tick.
    #[inline]
    pub fn poses(&self) -> [Pose; 2] {
        [self.before, self.after]
    }

    /// Its wheels' offsets from its centre: forward, left, up.
    #[inline]
    pub fn wheels(&self) -> &'a [Vec3; 4] {
        self.wheels
    }

    /// Where each wheel corner is at the start and at the end of the tick.
    #[inline(always)]
    pub fn corners(&self) -> [[Vec3; 2]; 4] {
        // Written out: `array::map` is not inlined here, which doubles the cost of a test.
        #[inline(always)]
        fn turned(rotation: Quat, &[a, b, c, d]: &[Vec3; 4]) -> [Vec3; 4] {
            let turn = Mat3::from_quat(rotation);
            [turn * a, turn * b, turn * c, turn * d]
        }
        let (before, after) = (self.before, self.after);
        let to = turned(after.rotation, self.wheels);
        let from = if before.rotation == after.rotation {
            to
        } else {
            turned(before.rotation, self.wheels)
        };
        let path = |wheel: usize| [before.position + from[wheel], after.position + to[wheel]];
        [path(0), path(1), path(2), path(3)]
    }

    /// The checkpoints that count now, in the order that breaks ties. Ask again after a credit.
    /// A vehicle that has finished, or jumped in this tick, has none.
    #[inline]
    pub fn targets(&self) -> impl Iterator<Item = Target> + use<'a> {
        let course = self.course;
        let targets = if self.swept { self.progress.targets(course) } else { &[] };
        targets.iter().map(|&node| Target { checkpoint: course.node(node).checkpoint, node })
    }

    pub(crate) fn is_jump(&self) -> bool {
        !self.swept
    }

    /// Credits `target` at the instant `at`, which is kept within the tick.
    ///
    /// Returns false, crediting nothing, if that would end a second lap in this tick or the vehicle
    /// has finished. Detection for the vehicle should then stop.
    #[inline(always)]
    pub fn credit(&mut self, target: Target, at: f32) -> bool {
        self.credit_node(target.node, at)
    }

    /// [`Self::credit`], for the course node at `index`.
    #[inline(always)]
    pub(crate) fn credit_node(&mut self, index: u32, at: f32) -> bool {
        let (course, node, before) = (self.course, self.course.node(index), *self.progress);
        if before.finished || node.ends_lap && before.lap_tick == self.now.tick {
            return false;
        }
        let at = if at > 0.0 { at.min(1.0) } else { 0.0 };
        let (time, checkpoint) = (self.now.time(at.into()), node.checkpoint.id);
        self.progress.advance(course, index, self.now.tick, time);

        let mut log = |kind| self.events.push(self.now.event(at.into(), self.vehicle, kind));
        let lap = before.laps + 1;
        if course.is_rolling_line(index) {
            log(EventKind::Start(checkpoint));
        } else {
            node.enters.iter().for_each(|&branch| log(EventKind::Branch(branch)));
            log(EventKind::Checkpoint { checkpoint, lap, place: before.cur.saturating_add(1) });
        }
        if node.ends_lap {
            log(EventKind::Lap { checkpoint, lap });
        }
        let finishes = self.progress.finished;
        if finishes {
            log(EventKind::Finish(checkpoint));
        }
        if self.is_plug_in || finishes || course.ends != Ends::All || !node.enters.is_empty() {
            let (vehicle, node) = (self.vehicle, index);
            self.credits.push(Credit { vehicle, at, time, node, before, finishes });
        }
        true
    }
}
