//! How a vehicle moves: by its built-in driver, by a recording, or by the caller's poses.

use glam::Vec3;

use super::MoveContext;
use crate::model::{
    Controller, Driver, EntityId, Event, EventKind, Leg, Locomotion, MoveOrder, NEVER, Pose,
};
use crate::race::{Orientation, facing};
use crate::scenario::{Course, FORK, limits};

/// A driver that reaches a point this late in a tick turns in the next.
const END_OF_TICK: f64 = 1.0 - 1e-6;

/// Gives a vehicle whose leg is due its next leg, and turns it. Also says whether it jumped.
#[inline]
pub(in crate::sim) fn steer(
    id: EntityId,
    controller: &mut Controller,
    orientation: &mut Orientation,
    leg: Leg,
    context: &MoveContext<'_>,
    events: &mut Vec<Event>,
) -> (Leg, bool) {
    let tick = context.now.tick;
    let standing = |pose: Pose, due| (Leg::standing_until(pose.position, due), pose.rotation);
    let ((leg, rotation), jumped) = match controller {
        Controller::Driver(driver) => {
            let (leg, dir) = drive(id, driver, leg, context, events);
            ((leg, facing(leg.step).or_else(|| facing(dir)).unwrap_or(orientation.rotation)), false)
        }
        &mut Controller::Recording { index, start } => {
            let group = context.scenario.group(context.roster.member(id).group);
            let recording = group.recording(index).expect("it is recorded");
            let played = tick - start;
            let due = if played + 1 < recording.ticks() { tick + 1 } else { NEVER };
            let pose = recording.pose(played + 1, &context.scenario.space);
            (standing(pose, due), recording.jumps_after(played))
        }
        Controller::Caller(supplied) => {
            let unmoved = Pose { position: leg.anchor, rotation: orientation.rotation };
            let (pose, jumped) = supplied.take().unwrap_or((unmoved, false));
            (standing(pose, NEVER), jumped)
        }
    };
    orientation.turn(tick, rotation, jumped);
    (leg, jumped)
}

/// Takes a driver past every point that it reaches in this tick. Also returns its last direction of
/// travel, or zero if that has not changed.
#[inline(always)]
fn drive(
    id: EntityId,
    driver: &mut Driver,
    mut leg: Leg,
    context: &MoveContext<'_>,
    events: &mut Vec<Event>,
) -> (Leg, Vec3) {
    let (tick, course) = (context.now.tick, context.scenario.race());
    let mut dir = Vec3::ZERO;
    // Only a lap of zero length exhausts this bound.
    for _ in 0..course.line.len() + 2 * limits::POINTS_EACH as usize {
        let mut from = leg.anchor;
        if !driver.locomotion.take_start() {
            from = context.goal(driver);
            if let MoveOrder::Going(waypoint) = driver.locomotion.order {
                driver.locomotion.order = MoveOrder::Staying;
                let arrival = EventKind::Arrive(waypoint);
                events.push(context.now.event(driver.locomotion.fraction, id, arrival));
                return (Leg::standing(from), dir);
            }
            // No time is left in the tick, so the driver keeps its facing and turns in the next.
            if driver.locomotion.fraction > END_OF_TICK {
                driver.locomotion.fraction = 0.0;
                return (Leg::standing_until(from, tick + 1), dir);
            }
            // Drive straight through the finish: a turn there would bend the wheels' last sweep.
            if context.pass_point(id, driver) {
                driver.locomotion.starting = true;
                return (Leg::standing_until(leg.after(tick), tick + 1), dir);
            }
        }
        let to = context.goal(driver);
        leg = driver.locomotion.head_for(from, to, context.now);
        if to.x != from.x || to.y != from.y {
            dir = to - from;
        }
        if leg.due != tick {
            return (leg, dir);
        }
    }
    driver.locomotion.starting = true;
    (Leg::standing_until(context.goal(driver), tick + 1), dir)
}

impl Driver {
    /// Whether the driver is following its line, and reaches its point before `END_OF_TICK`.
    #[inline(always)]
    pub fn is_cruising(&self) -> bool {
        let Locomotion { starting, order, fraction, .. } = self.locomotion;
        !starting && order == MoveOrder::None && fraction <= END_OF_TICK
    }
}

impl Course {
    /// Whether a driver counts a lap at this point of its line. On a track it counts none.
    #[inline(always)]
    pub fn ends_lap_at(&self, point: u32) -> bool {
        !self.is_track() && self.node(point).ends_lap
    }
}

impl MoveContext<'_> {
    /// Where a driver is heading.
    #[inline(always)]
    pub fn goal(&self, driver: &Driver) -> Vec3 {
        match driver.locomotion.order {
            MoveOrder::Going(waypoint) => {
                self.map.waypoint_position(waypoint).expect("a change of map ends every move order")
            }
            _ => self.scenario.race().line[driver.next_point as usize].at(driver.side),
        }
    }

    /// Aims a driver at the point after the one that it has reached. True if that was the finish.
    #[inline(always)]
    pub(super) fn pass_point(&self, id: EntityId, driver: &mut Driver) -> bool {
        let course = self.scenario.race();
        let ends_lap = course.ends_lap_at(driver.next_point);
        driver.laps = driver.laps.saturating_add(ends_lap.into());
        driver.next_point = match course.line[driver.next_point as usize].next {
            FORK => self.next_node(id, driver.laps, driver.next_point),
            next => next,
        };
        ends_lap && driver.laps == course.laps
    }

    /// The node that a driver heads for after `node`, once it has completed `laps` laps: the target
    /// that enters the most preferred branches. The seed breaks ties.
    pub fn next_node(&self, id: EntityId, laps: u32, node: u32) -> u32 {
        let course = self.scenario.race();
        let targets = &course.node(node).targets;
        if let [only] = targets[..] {
            return only;
        }
        let member = self.roster.member(id);
        let group = self.scenario.group(member.group);
        let chosen = self.choices.get(&id).and_then(|choices| choices.preferred.as_deref());
        let preferred = chosen.unwrap_or(group.branches(laps));
        let score = |target: &u32| {
            course.node(*target).enters.iter().filter(|branch| preferred.contains(branch)).count()
        };
        let best = targets.iter().map(score).max();
        let mut tied = targets.iter().filter(|target| Some(score(target)) == best);
        let draw = group.fork_stream(member.index, laps, node).below(tied.clone().count());
        *tied.nth(draw).expect("the draw is below the count")
    }
}
