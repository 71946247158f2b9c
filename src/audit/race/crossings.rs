//! Checks a vehicle's credits against what its wheels hit.
//!
//! A credit is wrong only if no wheel could have been there, even allowing for rounding. A hit is
//! missed only if it is certain in spite of rounding, which may take more than one tick to show.

use super::laps::credited;
use super::outline::distance;
use super::wheels::{Hit, INSTANT_ERROR, WheelPaths, WheelTest};
use crate::audit::movement::{Doubt, Move, Outcome};
use crate::audit::shadow::{ShadowVehicle, ShadowWorld};
use crate::model::{Checkpoint, CheckpointId, EntityId, Rule, Subject};
use crate::scenario::{Course, Group};

/// Returns how much further the vehicle's centre can go, with no chance of a hit. Crossings after
/// the time `race_end` do not count.
pub(in crate::audit) fn check_crossings(
    shadow: &ShadowWorld,
    mover: &Move<'_>,
    group: &Group,
    race_end: Option<f64>,
    outcome: &mut Outcome,
) -> f64 {
    let (course, vehicle, [from, to]) =
        (shadow.scenario.race(), shadow.vehicle(mover.id), mover.path());
    if !mover.events.iter().any(|event| event.kind.is_crossing()) {
        let away = |&target: &u32| distance(&course.node(target).checkpoint, from);
        let nearest = vehicle.targets(course).iter().map(away).fold(f64::INFINITY, f64::min);
        let needed = f64::from(group.reach()) + (to - from).length_squared().sqrt();
        // The allowance covers the rounding error of a wheel, and so every doubt.
        let clear = nearest - needed - (needed * 1e-4 + shadow.rounding(to));
        if clear > 0.0 {
            return clear;
        }
    }
    let paths = WheelPaths::new(mover, group.wheels());
    let mut checker =
        CrossingChecker { shadow, course, mover, paths, vehicle: *vehicle, last_credit: None };
    if let Err((rule, about, detail)) = checker.check(race_end, &mut outcome.doubts) {
        let about: Vec<_> = about.into_iter().map(Subject::Checkpoint).collect();
        outcome.findings.add(shadow, rule, mover.id, &about, detail);
    }
    0.0
}

type Checked = Result<(), (Rule, Vec<CheckpointId>, String)>;

struct CrossingChecker<'a> {
    shadow: &'a ShadowWorld,
    course: &'a Course,
    mover: &'a Move<'a>,
    paths: WheelPaths,
    /// With the credits applied that have been checked so far.
    vehicle: ShadowVehicle,
    /// The instant of the latest of those.
    last_credit: Option<f64>,
}

impl CrossingChecker<'_> {
    fn check(&mut self, race_end: Option<f64>, doubts: &mut Vec<(EntityId, Doubt)>) -> Checked {
        let (shadow, jumps) = (self.shadow, self.shadow.jumps(self.mover.id));
        for event in self.mover.events {
            let Some(id) = credited(event) else { continue };
            if jumps {
                return Err((Rule::PhantomCheckpoint, vec![id], "a teleport is not swept".into()));
            }
            // `check_laps` reports a credit that is not a target.
            let Some(node) = self.vehicle.target(self.course, id) else { return Ok(()) };
            // The detector gave an f32, and ties need it back exactly.
            let at = f64::from(shadow.fraction(event) as f32);
            self.check_credit(node, at)?;
            self.vehicle.credit(shadow, node, event.time, drop);
            self.last_credit = Some(at);
        }
        if jumps || self.may_have_stopped() {
            return Ok(());
        }
        let until = race_end.map(|end| end * shadow.scenario.tick_rate - f64::from(shadow.tick));
        for &node in self.vehicle.targets(self.course) {
            let test = self.test(node);
            let hit = self.certain_hit(node, &test);
            if let Some(hit) =
                hit.filter(|hit| until.is_none_or(|end| hit.by < end - INSTANT_ERROR))
            {
                let detail = format!("it was hit, and not credited: {}", self.describe(&test, hit));
                return Err((Rule::MissedCheckpoint, vec![self.checkpoint(node).id], detail));
            }
            let in_doubt = |&wheel: &usize| {
                test.is_in_doubt(wheel, self.after(), self.was_behind(node, wheel))
            };
            doubts.extend(
                (0..4).filter(in_doubt).map(|wheel| (self.mover.id, Doubt::Gate { node, wheel })),
            );
        }
        Ok(())
    }

    fn check_credit(&self, node: u32, at: f64) -> Checked {
        let (checkpoint, test, mut is_listed_first) =
            (self.checkpoint(node), self.test(node), true);
        for &other in self.vehicle.targets(self.course) {
            is_listed_first &= other != node;
            let rival = self.checkpoint(other);
            if rival.id == checkpoint.id {
                continue;
            }
            let (name, rival_test) =
                (self.shadow.scenario.checkpoint_name(rival.id), self.test(other));
            let ties = || {
                let exact = rival_test.exact_instant(self.after());
                *rival == Checkpoint { id: rival.id, ..*checkpoint } && test.may_touch(at)
                    || rival_test.is_inside(self.after())
                    || exact.is_some() && exact == test.exact_instant(self.after())
            };
            let detail = match self.certain_hit(other, &rival_test) {
                Some(hit) if hit.by < at - INSTANT_ERROR => {
                    format!("it hit `{name}` first: {}", self.describe(&rival_test, hit))
                }
                _ if is_listed_first && ties() => {
                    format!(
                        "it hit `{name}` at the same instant, and a tie goes to the target listed first"
                    )
                }
                _ => continue,
            };
            return Err((Rule::CheckpointOrder, vec![checkpoint.id, rival.id], detail));
        }

        let is_late = self.certain_hit(node, &test).is_some_and(|hit| hit.by < at - INSTANT_ERROR);
        if !is_late && test.may_touch(at) {
            return Ok(());
        }
        let (credited, wheel) = (self.seconds(at), test.nearest_wheel(checkpoint, at));
        let nearest = test.describe(&self.shadow.scenario, wheel, at);
        let (rule, actual) = match test
            .nominal_hit(self.after())
            .or(is_late.then_some(self.after()))
        {
            Some(hit) => (Rule::MistimedCheckpoint, format!("hit at {:.6} s", self.seconds(hit))),
            None => (Rule::PhantomCheckpoint, "no wheel hit it".into()),
        };
        let detail = format!("credited at {credited:.6} s, and {actual}: when credited, {nearest}");
        Err((rule, vec![checkpoint.id], detail))
    }

    /// Detection stops at a hit that would end a second lap in this tick, so it may skip other hits.
    fn may_have_stopped(&self) -> bool {
        let stops = |&node: &u32| {
            self.course.node(node).ends_lap && self.test(node).may_be_hit(self.after())
        };
        self.vehicle.lap_tick == self.shadow.tick
            && self.vehicle.targets(self.course).iter().any(stops)
    }

    fn certain_hit(&self, node: u32, test: &WheelTest<'_>) -> Option<Hit> {
        test.certain_hit(self.after(), |wheel| self.was_behind(node, wheel))
    }

    fn was_behind(&self, node: u32, wheel: usize) -> bool {
        self.last_credit.is_none() && self.mover.has(Doubt::Gate { node, wheel })
    }

    fn describe(&self, test: &WheelTest<'_>, hit: Hit) -> String {
        let at = test.deepest(hit.wheel, self.after());
        format!(
            "at {:.6} s, {}",
            self.seconds(at),
            test.describe(&self.shadow.scenario, hit.wheel, at)
        )
    }

    fn checkpoint(&self, node: u32) -> &Checkpoint {
        &self.course.node(node).checkpoint
    }

    fn test(&self, node: u32) -> WheelTest<'_> {
        self.paths.against(self.checkpoint(node))
    }

    /// The instant from which detection goes on.
    fn after(&self) -> f64 {
        self.last_credit.unwrap_or(0.0)
    }

    fn seconds(&self, at: f64) -> f64 {
        (f64::from(self.shadow.tick) + at) / self.shadow.scenario.tick_rate
    }
}
