//! Recomputes, in f64 from the poses, what each sampled vehicle's wheels hit.
//!
//! A credit is wrong only if no wheel could have been there, even allowing for rounding; a hit is
//! missed only if it is certain in spite of rounding. So a graze or a near tie passes either way.

use glam::DVec3;

use super::findings::Findings;
use super::laps::credited;
use super::sample::{Move, Sample};
use super::shadow::{ShadowVehicle, ShadowWorld};
use crate::model::{Checkpoint, CheckpointId, Event, Rule, Subject};

/// The error allowed in an f32 instant, as a fraction of a tick.
const INSTANT_ERROR: f64 = 1e-6;

/// Call this before `laps::check` applies the tick's credits. Crossings after `end` do not count.
pub(super) fn check(
    shadow: &ShadowWorld,
    sample: &Sample,
    end: Option<f64>,
    findings: &mut Findings,
) {
    let until =
        end.map_or(f64::INFINITY, |end| end * shadow.scenario.tick_rate - f64::from(shadow.tick));
    for (mover, events) in sample.vehicles.iter() {
        if shadow.is_active(mover.id)
            && shadow.is_racing(mover.id)
            && let Some((rule, about, detail)) = violation(shadow, mover, events, until)
        {
            let about: Vec<_> = about.into_iter().map(Subject::Checkpoint).collect();
            findings.add(shadow, rule, mover.id, &about, detail);
        }
    }
}

fn violation(
    shadow: &ShadowWorld,
    mover: &Move,
    events: &[Event],
    until: f64,
) -> Option<(Rule, Vec<CheckpointId>, String)> {
    let course = shadow.scenario.race();
    let mut vehicle = *shadow.vehicle(mover.id);
    let mut credits =
        events.iter().filter_map(|event| Some((credited(event)?, shadow.fraction(event))));
    if shadow.jumps(mover.id) {
        return credits.next().map(|(checkpoint, _)| {
            (Rule::PhantomCheckpoint, vec![checkpoint], "a teleport is not swept".into())
        });
    }
    let offsets = shadow.group(mover.id).0.wheels().map(|wheel| wheel.as_dvec3());
    let wheels = WheelPaths::new(mover, offsets);
    let seconds = |at: f64| (f64::from(shadow.tick) + at) / shadow.scenario.tick_rate;
    let certain_hit = |vehicle: &ShadowVehicle, after: f64| {
        let hits = vehicle.targets(course).iter().filter_map(|&target| {
            let checkpoint = &course.node(target).checkpoint;
            Some((wheels.first_hit(checkpoint, after, wheels.rounding(checkpoint))?, target))
        });
        hits.min_by(|one, other| one.0.total_cmp(&other.0))
    };

    let mut after = 0.0;
    for (id, at) in credits {
        // `laps::check` reports a credit that is not a target.
        let node = vehicle.target(course, id)?;
        let checkpoint = &course.node(node).checkpoint;
        let earlier = certain_hit(&vehicle, after).filter(|&(hit, _)| hit < at - INSTANT_ERROR);
        let earlier = earlier.map(|(hit, node)| (hit, course.node(node).checkpoint.id));
        if let Some((hit, other)) = earlier.filter(|&(_, other)| other != id) {
            let name = shadow.scenario.checkpoint_name(other);
            let detail = format!("it hit `{name}` first, at {:.6} s", seconds(hit));
            return Some((Rule::CheckpointOrder, vec![id, other], detail));
        }
        if earlier.is_some() || !wheels.may_touch(checkpoint, at) {
            let (rule, actual) = match wheels.first_hit(checkpoint, after, 0.0) {
                Some(hit) => (Rule::MistimedCheckpoint, format!("hit at {:.6} s", seconds(hit))),
                None => (Rule::PhantomCheckpoint, "no wheel hit it".into()),
            };
            let detail = format!("credited at {:.6} s, and {actual}", seconds(at));
            return Some((rule, vec![id], detail));
        }
        vehicle.credit(course, node, shadow.tick, drop);
        after = at;
    }

    // Detection stops at a hit that would end a second lap in this tick, so may skip other hits.
    let may_stop = |&target: &u32| {
        let node = course.node(target);
        let touched = || {
            wheels.first_hit(&node.checkpoint, after, -wheels.rounding(&node.checkpoint)).is_some()
        };
        node.ends_lap && vehicle.lap_tick == shadow.tick && touched()
    };
    let (hit, target) =
        certain_hit(&vehicle, after).filter(|&(hit, _)| hit < until - INSTANT_ERROR)?;
    let detail = || format!("a wheel hit it at {:.6} s", seconds(hit));
    (!vehicle.targets(course).iter().any(may_stop))
        .then(|| (Rule::MissedCheckpoint, vec![course.node(target).checkpoint.id], detail()))
}

/// Each wheel's position at the start and at the end of the tick.
struct WheelPaths([[DVec3; 2]; 4]);

impl WheelPaths {
    fn new(mover: &Move, offsets: [DVec3; 4]) -> Self {
        let poses = [mover.before, mover.after]
            .map(|pose| (pose.position.as_dvec3(), pose.rotation.as_dquat()));
        Self(offsets.map(|offset| poses.map(|(centre, rotation)| centre + rotation * offset)))
    }

    /// How far a correct f32 test may misplace a wheel, relative to this checkpoint.
    fn rounding(&self, checkpoint: &Checkpoint) -> f64 {
        let points = self.0.as_flattened();
        let largest = |origin: DVec3| {
            points.iter().map(|&at| (at - origin).abs().max_element()).fold(0.0, f64::max)
        };
        let nearby = largest(checkpoint.centre.as_dvec3()) + f64::from(checkpoint.radius);
        f64::from(f32::EPSILON) * (2.0 * largest(DVec3::ZERO) + 32.0 * nearby)
    }

    fn paths(&self, checkpoint: &Checkpoint) -> impl Iterator<Item = (DVec3, DVec3)> {
        let centre = checkpoint.centre.as_dvec3();
        self.0.into_iter().map(move |[from, to]| (from - centre, to - from))
    }

    /// The first instant from `after` on at which a wheel has hit the checkpoint with `margin` to
    /// spare. A negative margin finds what may have been a hit.
    fn first_hit(&self, checkpoint: &Checkpoint, after: f64, margin: f64) -> Option<f64> {
        let radius = f64::from(checkpoint.radius) - margin;
        let normal = checkpoint.normal.map(|normal| normal.as_dvec3());
        let hits = self.paths(checkpoint).filter_map(|(from, delta)| match normal {
            Some(normal) => {
                let (start, rise) = (from.dot(normal), delta.dot(normal));
                let instants =
                    [-margin, margin].map(|depth| ((depth - start) / rise).clamp(0.0, 1.0));
                let within =
                    instants.map(|at| (from + delta * at).reject_from(normal).length() <= radius);
                let crosses = start + rise * after < -margin && start + rise >= margin;
                (crosses && (within == [true; 2] || margin < 0.0)).then_some(instants[1])
            }
            None if (from + delta * after).length() <= radius => Some(after),
            None => {
                let (a, half_b) = (delta.length_squared(), from.dot(delta));
                let c = from.length_squared() - radius * radius;
                let at = (-half_b - (half_b * half_b - a * c).sqrt()) / a;
                (radius > 0.0 && (after..=1.0).contains(&at)).then_some(at)
            }
        });
        hits.reduce(f64::min)
    }

    /// Whether a wheel may be hitting the checkpoint at this instant.
    fn may_touch(&self, checkpoint: &Checkpoint, at: f64) -> bool {
        self.paths(checkpoint).any(|(from, delta)| {
            let (slack, point) =
                (self.rounding(checkpoint) + delta.length() * INSTANT_ERROR, from + delta * at);
            let crosses = checkpoint.normal.map(|normal| normal.as_dvec3()).is_none_or(|normal| {
                point.dot(normal).abs() <= slack
                    && from.dot(normal) < slack
                    && (from + delta).dot(normal) >= -slack
            });
            crosses && point.length() <= f64::from(checkpoint.radius) + 2.0 * slack
        })
    }
}
