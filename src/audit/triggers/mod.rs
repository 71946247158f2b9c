//! Recomputes, in f64, which triggers a mover entered. As with checkpoints, rounding may excuse a
//! graze, or the tick in which an entry falls.

mod index;

use glam::{DVec3, Vec3};

use self::index::ArmedTriggers;
use super::movement::{Doubt, Move, Outcome, arrivals};
use super::shadow::ShadowWorld;
use crate::model::{EntityId, Event, EventKind, Rule, Status, Subject, TickView};
use crate::scenario::EntityKind;

/// The error allowed in an instant recovered from an event's time, as a fraction of a tick.
const INSTANT_ERROR: f64 = 1e-7;

#[derive(Default)]
pub(super) struct TriggerChecker {
    armed: ArmedTriggers,
    /// How many of the world's triggers have been seen.
    seen: usize,
    /// Those that follow something, and so may change in any tick.
    followers: Vec<EntityId>,
    /// This tick's changes to `armed`.
    changes: Vec<(EntityId, Option<SweptTrigger>)>,
}

struct SweptTrigger {
    id: EntityId,
    min: DVec3,
    max: DVec3,
    follows: Option<EntityId>,
    /// What `min` and `max` are relative to, at the start and at the end of the tick.
    origin: [DVec3; 2],
}

impl TriggerChecker {
    /// Call it before anything moves. `changed` has all that a script or an event has touched.
    pub fn note_origins(
        &mut self,
        shadow: &ShadowWorld,
        changed: &[EntityId],
        view: &dyn TickView,
    ) {
        let new = &shadow.triggers[std::mem::replace(&mut self.seen, shadow.triggers.len())..];
        self.followers.extend(new.iter().filter(|it| it.follows.is_some()).map(|it| it.id));
        let changed = changed.iter().filter(|&&id| shadow.entry(id).kind == EntityKind::Trigger);
        let mut ids = Vec::from_iter(changed.chain(&self.followers).copied());
        ids.extend(new.iter().map(|it| it.id));
        ids.sort();
        ids.dedup();
        let armed = |id| {
            let (area, follows) = (shadow.triggers[shadow.slot(id)].area, shadow.followed(id));
            let origin = follows.map_or(DVec3::ZERO, |id| view.pose(id).position.as_dvec3());
            let (min, max) = (area.min.as_dvec3(), area.max.as_dvec3());
            SweptTrigger { id, min, max, follows, origin: [origin; 2] }
        };
        let can_fire = |id| shadow.is_active(id) && !shadow.is_ignored(id);
        self.changes.extend(ids.into_iter().map(|id| (id, can_fire(id).then(|| armed(id)))));
        let is_gone = |id| shadow.entry(id).status == Status::Removed;
        self.followers.retain(|&id| !is_gone(id) && !shadow.followed(id).is_some_and(is_gone));
    }

    /// Call it once everything has moved.
    pub fn note_ends(&mut self, shadow: &ShadowWorld, view: &dyn TickView) {
        for (id, mut trigger) in self.changes.drain(..) {
            if let Some(SweptTrigger { follows: Some(followed), origin, .. }) = &mut trigger {
                let path = [origin[0], view.pose(*followed).position.as_dvec3()];
                *origin = swept(shadow, *followed, path);
            }
            self.armed.replace(shadow, id, trigger);
        }
    }

    /// False only if a straight path comes near no trigger.
    #[inline]
    pub fn is_near(&self, from: Vec3, to: Vec3) -> bool {
        self.armed.is_near(from, to)
    }

    pub fn check(&self, shadow: &ShadowWorld, mover: &Move<'_>, outcome: &mut Outcome) {
        if shadow.triggers.is_empty() {
            return;
        }
        let [from, to] = swept(shadow, mover.id, mover.path());
        let firing = |event: &Event| match event.kind {
            EventKind::Trigger(trigger) => Some((trigger, shadow.fraction(event))),
            _ => None,
        };
        let doubts = mover.doubts.iter().filter_map(|&(_, doubt)| match doubt {
            Doubt::Trigger(trigger) if !shadow.jumps(mover.id) => Some(trigger),
            _ => None,
        });
        let fired = mover.events.iter().filter_map(firing).collect();
        let mut entries =
            Entries { shadow, mover: mover.id, fired, doubts: doubts.collect(), outcome };
        // An agent's path turns at each place that it reaches. A vehicle's path is one segment.
        let walks = shadow.entry(mover.id).kind == EntityKind::Agent;
        let turns = arrivals(shadow, mover).filter(|_| walks);
        let mut last = (from, 0.0);
        for next in turns.chain([(to, 1.0)]).filter(|_| shadow.is_active(mover.id)) {
            let slack = shadow.rounding(next.0);
            let (low, high) = (last.0.min(next.0) - slack, last.0.max(next.0) + slack);
            let near = self.armed.overlapping(low, high).filter(|it| it.follows != Some(mover.id));
            let earlier = std::mem::take(&mut entries.doubts);
            near.for_each(|armed| {
                entries.check(armed, [last, next], earlier.contains(&armed.id), slack)
            });
            last = next;
        }
        for &(trigger, at) in &entries.fired {
            let detail =
                format_args!("it did not enter a live trigger {at:.6} of the way through the tick");
            entries.outcome.findings.add(
                shadow,
                Rule::PhantomTrigger,
                mover.id,
                &[Subject::Entity(trigger)],
                detail,
            );
        }
        let doubts = entries.doubts.into_iter().filter(|_| shadow.is_active(mover.id));
        outcome.doubts.extend(doubts.map(|trigger| (mover.id, Doubt::Trigger(trigger))));
    }
}

/// One mover's entries, as its path is checked segment by segment.
struct Entries<'a> {
    shadow: &'a ShadowWorld,
    mover: EntityId,
    /// The logged entries that no segment has explained yet, with their fractions of the tick.
    fired: Vec<(EntityId, f64)>,
    /// The triggers on whose edge the latest segment ends, having come from outside.
    doubts: Vec<EntityId>,
    outcome: &'a mut Outcome,
}

impl Entries<'_> {
    /// Each end of the segment is a position and a fraction of the tick.
    fn check(
        &mut self,
        armed: &SweptTrigger,
        [(from, start), (to, end)]: [(DVec3, f64); 2],
        was_in_doubt: bool,
        slack: f64,
    ) {
        let origin = |at| armed.origin[0].lerp(armed.origin[1], at);
        let (from, to) = (from - origin(start), to - origin(end));
        let jumps = armed.follows.is_some_and(|followed| self.shadow.jumps(followed));
        let was_outside = was_in_doubt && !jumps || armed.depth(from) < -slack;
        let certain = armed.entry(from, to, slack).filter(|_| was_outside);
        let during = |&(trigger, at): &(EntityId, f64)| {
            trigger == armed.id && (start - INSTANT_ERROR..=end + INSTANT_ERROR).contains(&at)
        };
        let right = |&(_, at): &(EntityId, f64)| {
            let part =
                if end > start { ((at - start) / (end - start)).clamp(0.0, 1.0) } else { 0.0 };
            let there = armed.depth(from.lerp(to, part)) >= -slack && armed.depth(from) <= slack;
            there && certain.is_none_or(|certain| part <= certain)
        };
        if let Some(place) = self.fired.iter().position(|entry| during(entry) && right(entry)) {
            self.fired.remove(place);
        } else if self.fired.iter().any(during) {
            // It is reported as a phantom.
        } else if certain.is_some() {
            let (findings, about) = (&mut self.outcome.findings, [Subject::Entity(armed.id)]);
            findings.add(
                self.shadow,
                Rule::MissedTrigger,
                self.mover,
                &about,
                "it entered the area",
            );
        } else if was_outside && armed.depth(to).abs() <= slack {
            self.doubts.push(armed.id);
        }
    }
}

/// The path that a mover sweeps: only the end point, if it jumps.
fn swept(shadow: &ShadowWorld, mover: EntityId, [from, to]: [DVec3; 2]) -> [DVec3; 2] {
    [if shadow.jumps(mover) { to } else { from }, to]
}

impl SweptTrigger {
    /// The corners of a box round all that it covers in the tick.
    #[inline]
    fn bounds(&self) -> [DVec3; 2] {
        let [from, to] = self.origin;
        [self.min + from.min(to), self.max + from.max(to)]
    }

    /// How far inside a point is; below 0 it is outside.
    fn depth(&self, point: DVec3) -> f64 {
        (point - self.min).min(self.max - point).min_element()
    }

    /// The instant by which a point has got `margin` inside.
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
        (enters <= leaves).then_some(enters)
    }
}
