//! Recomputes, in f64, which triggers each sampled mover entered. As with checkpoints, what lies
//! within rounding error passes either way.

use glam::DVec3;

use super::findings::Findings;
use super::movement::arrivals;
use super::sample::{Move, Sample};
use super::shadow::ShadowWorld;
use crate::model::{EntityId, Event, EventKind, Rule, Subject, TickView};
use crate::scenario::EntityKind;

/// The error allowed in an instant recovered from an event's time, as a fraction of a tick.
const INSTANT_ERROR: f64 = 1e-7;

/// The triggers that can fire in this tick.
#[derive(Default)]
pub(super) struct TriggerChecker(Vec<SweptTrigger>);

struct SweptTrigger {
    id: EntityId,
    min: DVec3,
    max: DVec3,
    follows: Option<EntityId>,
    /// What `min` and `max` are relative to, at the start and at the end of the tick.
    origin: [DVec3; 2],
    /// The largest x that this trigger, or any before it in the sorted list, reaches.
    max_x: f64,
}

impl TriggerChecker {
    pub fn note_origins(&mut self, shadow: &ShadowWorld, view: &dyn TickView) {
        let can_fire = |id| shadow.is_active(id) && !shadow.is_ignored(id);
        let armed = shadow.triggers.iter().filter(|trigger| can_fire(trigger.id));
        self.0.clear();
        self.0.extend(armed.map(|trigger| {
            let follows = trigger.follows.and_then(|member| shadow.roster.id(member));
            let origin = follows.map_or(DVec3::ZERO, |id| view.pose(id).position.as_dvec3());
            let (min, max) = (trigger.area.min.as_dvec3(), trigger.area.max.as_dvec3());
            SweptTrigger { id: trigger.id, min, max, follows, origin: [origin; 2], max_x: 0.0 }
        }));
    }

    pub fn check(
        &mut self,
        shadow: &ShadowWorld,
        sample: &Sample,
        view: &dyn TickView,
        findings: &mut Findings,
    ) {
        if shadow.triggers.is_empty() {
            return;
        }
        for armed in &mut self.0 {
            if let Some(followed) = armed.follows {
                let path = [armed.origin[0], view.pose(followed).position.as_dvec3()];
                armed.origin = swept(shadow, followed, path);
            }
        }
        // Sort by lowest x, so that the triggers near a mover are consecutive.
        self.0.sort_unstable_by(|one, other| one.min_x().total_cmp(&other.min_x()));
        let mut max_x = f64::NEG_INFINITY;
        for armed in &mut self.0 {
            max_x = max_x.max(armed.max.x + armed.origin[0].x.max(armed.origin[1].x));
            armed.max_x = max_x;
        }
        for (sampled, events) in sample.movers() {
            self.check_mover(shadow, sampled, events, findings);
        }
    }

    fn check_mover(
        &self,
        shadow: &ShadowWorld,
        sampled: &Move,
        events: &[Event],
        findings: &mut Findings,
    ) {
        let mover = sampled.id;
        let [from, to] = swept(shadow, mover, sampled.path());
        let firing = |event: &Event| match event.kind {
            EventKind::Trigger(trigger) => Some((trigger, shadow.fraction(event))),
            _ => None,
        };
        let mut fired: Vec<_> = events.iter().filter_map(firing).collect();
        // An agent's path turns at each place that it reaches. A vehicle's path is one segment.
        let walks = shadow.entry(mover).kind == EntityKind::Agent;
        let turns = arrivals(shadow, events).filter(|_| walks);
        let mut last = (from, 0.0);
        for next in turns.chain([(to, 1.0)]).filter(|_| shadow.is_active(mover)) {
            self.check_segment(shadow, mover, [last, next], &mut fired, findings);
            last = next;
        }
        for (trigger, at) in fired {
            let detail =
                format_args!("it did not enter a live trigger {at:.6} of the way through the tick");
            findings.add(shadow, Rule::PhantomTrigger, mover, &[Subject::Entity(trigger)], detail);
        }
    }

    /// Removes from `fired` the entries that one straight segment explains, and reports missing ones.
    /// Each end of the segment is a position and a fraction of the tick.
    fn check_segment(
        &self,
        shadow: &ShadowWorld,
        mover: EntityId,
        [(from, start), (to, end)]: [(DVec3, f64); 2],
        fired: &mut Vec<(EntityId, f64)>,
        findings: &mut Findings,
    ) {
        let slack = shadow.rounding(to);
        let (low, high) = (from.x.min(to.x) - slack, from.x.max(to.x) + slack);
        let end_of_near = self.0.partition_point(|armed| armed.min_x() <= high);
        let near = self.0[..end_of_near].iter().rev().take_while(|armed| armed.max_x >= low);
        for armed in near.filter(|armed| armed.follows != Some(mover)) {
            let origin = |at| armed.origin[0].lerp(armed.origin[1], at);
            let (from, to) = (from - origin(start), to - origin(end));
            let certain = armed.entry(from, to, slack);
            let during = |&(trigger, at): &(EntityId, f64)| {
                trigger == armed.id && (start - INSTANT_ERROR..=end + INSTANT_ERROR).contains(&at)
            };
            let right = |&(_, at): &(EntityId, f64)| {
                let part =
                    if end > start { ((at - start) / (end - start)).clamp(0.0, 1.0) } else { 0.0 };
                let there =
                    armed.depth(from.lerp(to, part)) >= -slack && armed.depth(from) <= slack;
                there && certain.is_none_or(|certain| part <= certain)
            };
            if let Some(place) = fired.iter().position(|entry| during(entry) && right(entry)) {
                fired.remove(place);
            } else if certain.is_some() && !fired.iter().any(during) {
                let about = [Subject::Entity(armed.id)];
                findings.add(shadow, Rule::MissedTrigger, mover, &about, "it entered the area");
            }
        }
    }
}

/// The path that a mover sweeps: only the end point, if its recording jumps.
fn swept(shadow: &ShadowWorld, mover: EntityId, [from, to]: [DVec3; 2]) -> [DVec3; 2] {
    [if shadow.jumps(mover) { to } else { from }, to]
}

impl SweptTrigger {
    fn min_x(&self) -> f64 {
        self.min.x + self.origin[0].x.min(self.origin[1].x)
    }

    /// How far inside a point is; below 0 it is outside.
    fn depth(&self, point: DVec3) -> f64 {
        (point - self.min).min(self.max - point).min_element()
    }

    /// The instant by which a point that starts `margin` outside has got `margin` inside.
    fn entry(&self, from: DVec3, to: DVec3, margin: f64) -> Option<f64> {
        let (mut enters, mut leaves) = (0.0_f64, 1.0_f64);
        for axis in 0..3 {
            let (low, high) =
                (self.min[axis] + margin - from[axis], self.max[axis] - margin - from[axis]);
            let delta = to[axis] - from[axis];
            if low > high || delta == 0.0 && (low > 0.0 || high < 0.0) {
                return None;
            }
            if delta != 0.0 {
                enters = enters.max((low / delta).min(high / delta));
                leaves = leaves.min((low / delta).max(high / delta));
            }
        }
        (self.depth(from) < -margin && enters <= leaves).then_some(enters)
    }
}
