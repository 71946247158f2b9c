//! Recomputes, in f64, which triggers each sampled mover entered. As with checkpoints, what lies
//! within rounding error passes either way.

use glam::DVec3;

use super::findings::Findings;
use super::movement::reached;
use super::sample::{Move, Sample};
use super::shadow::ShadowWorld;
use crate::model::{EntityId, Event, EventKind, Rule, Subject, TickView};
use crate::scenario::EntityKind;

/// Of a tick: what an instant may be off by, once it has been an event's time.
const INSTANT: f64 = 1e-7;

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
    /// The furthest east that it, or any before it in the list, reaches.
    east: f64,
}

impl TriggerChecker {
    pub fn note_origins(&mut self, shadow: &ShadowWorld, view: &dyn TickView) {
        let armed = shadow
            .triggers
            .iter()
            .filter(|trigger| shadow.is_active(trigger.id) && !shadow.is_ignored(trigger.id));
        self.0.clear();
        self.0.extend(armed.map(|trigger| {
            let follows = trigger.follows.and_then(|member| shadow.roster.id(member));
            let origin =
                follows.map_or(DVec3::ZERO, |followed| view.pose(followed).position.as_dvec3());
            SweptTrigger {
                id: trigger.id,
                min: trigger.area.min.as_dvec3(),
                max: trigger.area.max.as_dvec3(),
                follows,
                origin: [origin; 2],
                east: 0.0,
            }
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
                armed.origin = swept(
                    shadow,
                    followed,
                    armed.origin[0],
                    view.pose(followed).position.as_dvec3(),
                );
            }
        }
        // Sorted from west to east, the triggers near a mover are a run of the list.
        self.0.sort_unstable_by(|one, other| one.west().total_cmp(&other.west()));
        let mut east = f64::NEG_INFINITY;
        for armed in &mut self.0 {
            east = east.max(armed.max.x + armed.origin[0].x.max(armed.origin[1].x));
            armed.east = east;
        }
        sample
            .movers()
            .for_each(|(watched, events)| self.check_mover(shadow, watched, events, findings));
    }

    fn check_mover(
        &self,
        shadow: &ShadowWorld,
        watched: &Move,
        events: &[Event],
        findings: &mut Findings,
    ) {
        let mover = watched.id;
        let [from, to] = swept(
            shadow,
            mover,
            watched.before.position.as_dvec3(),
            watched.after.position.as_dvec3(),
        );
        let mut fired: Vec<(EntityId, f64)> = (events.iter())
            .filter_map(|event| {
                if let EventKind::Trigger(trigger) = event.kind {
                    Some((trigger, shadow.fraction(event)))
                } else {
                    None
                }
            })
            .collect();
        // An agent goes by way of each place that it reaches; a vehicle, straight from pose to pose.
        let walks = shadow.entry(mover).kind == EntityKind::Agent;
        let turns = events.iter().filter(|_| walks);
        let turns =
            turns.filter_map(|event| Some((reached(shadow, event)?, shadow.fraction(event))));
        let mut last = (from, 0.0);
        for next in turns.chain([(to, 1.0)]).filter(|_| shadow.is_active(mover)) {
            self.check_stretch(shadow, mover, [last, next], &mut fired, findings);
            last = next;
        }
        for (trigger, at) in fired {
            let detail =
                format_args!("it did not enter a live trigger {at:.6} of the way through the tick");
            findings.add(shadow, Rule::PhantomTrigger, mover, &[Subject::Entity(trigger)], detail);
        }
    }

    /// Strikes out of `fired` what a straight stretch, between two places and instants, accounts for.
    fn check_stretch(
        &self,
        shadow: &ShadowWorld,
        mover: EntityId,
        [(from, start), (to, end)]: [(DVec3, f64); 2],
        fired: &mut Vec<(EntityId, f64)>,
        findings: &mut Findings,
    ) {
        let slack = shadow.rounding(to);
        let reached = self.0.partition_point(|armed| armed.west() <= from.x.max(to.x) + slack);
        let near = self.0[..reached]
            .iter()
            .rev()
            .take_while(|armed| armed.east >= from.x.min(to.x) - slack);
        for armed in near.filter(|armed| armed.follows != Some(mover)) {
            let origin = |at| armed.origin[0].lerp(armed.origin[1], at);
            let (from, to) = (from - origin(start), to - origin(end));
            let certain = armed.entry(from, to, slack);
            let during = |&(trigger, at): &(EntityId, f64)| {
                trigger == armed.id && (start - INSTANT..=end + INSTANT).contains(&at)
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
                let detail = format_args!("it entered the area");
                findings.add(
                    shadow,
                    Rule::MissedTrigger,
                    mover,
                    &[Subject::Entity(armed.id)],
                    detail,
                );
            }
        }
    }
}

/// What a mover sweeps in going `from` one place `to` another: nothing, if its recording jumps.
fn swept(shadow: &ShadowWorld, mover: EntityId, from: DVec3, to: DVec3) -> [DVec3; 2] {
    let (group, index) = shadow.group(mover);
    let played = || shadow.tick - shadow.vehicles[shadow.slot(mover)].start;
    let jumps = group.recording(index).is_some_and(|recording| recording.jumps_after(played()));
    [if jumps { to } else { from }, to]
}

impl SweptTrigger {
    fn west(&self) -> f64 {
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
            let way = to[axis] - from[axis];
            if low > high || way == 0.0 && (low > 0.0 || high < 0.0) {
                return None;
            }
            if way != 0.0 {
                (enters, leaves) = (
                    enters.max((low / way).min(high / way)),
                    leaves.min((low / way).max(high / way)),
                );
            }
        }
        (self.depth(from) < -margin && enters <= leaves).then_some(enters)
    }
}
