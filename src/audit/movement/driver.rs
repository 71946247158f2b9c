//! The audit's own built-in driver: where it starts, and how it follows the course's line.

use glam::{DVec3, Vec3};

use super::forecast::Heading;
use super::vehicle::check_facing;
use super::walk::too_fast;
use super::{Move, MoveViolation};
use crate::audit::shadow::ShadowWorld;
use crate::model::{Controller, EntityId, EntityRecord, Role, Rule};
use crate::scenario::{FORK, START, limits};

#[derive(Clone, Copy, Default)]
pub(in crate::audit) struct ShadowDriver {
    pub speed: f32,
    side: f32,
    /// `None` once it has reached its finish, after which only its speed is checked.
    next_point: Option<u32>,
    /// The laps that it has driven, credited or not.
    laps: u32,
}

impl ShadowDriver {
    /// A new vehicle's driver, and its start position. `at` is where the scenario puts it.
    pub fn start(shadow: &ShadowWorld, id: EntityId, at: Option<Vec3>) -> (Self, Vec3) {
        let (course, (group, index)) = (shadow.scenario.race(), shadow.group(id));
        let (speed, side) = group.driver(index).unwrap_or_default();
        let first = Self::choose(shadow, id, 0, START);
        let (position, next_point) = match at {
            // The segment at which it joins a track is read from the engine.
            Some(at) => (at, Some(first).filter(|_| !course.is_track() || course.rolling)),
            None if course.starts_behind_first() => {
                let line = course.node(first).checkpoint;
                let onward = course.node(Self::choose(shadow, id, 0, first)).checkpoint.centre;
                let along = line.normal.unwrap_or((onward - line.centre).normalize_or(Vec3::X));
                let wheels = group.wheels();
                let pairs = wheels.iter().flat_map(|one| wheels.map(|other| one.x - other.x));
                let wheelbase = pairs.fold(0.0, f32::max);
                let back = if wheelbase > 0.0 { 2.0 * wheelbase } else { line.finite_radius() };
                (course.line[first as usize].at(side) - along * back, Some(first))
            }
            None => {
                let mut last = if course.branching { first } else { course.nodes.len() as u32 - 1 };
                while !course.node(last).ends_lap {
                    last = Self::choose(shadow, id, 0, last);
                }
                let point = course.line[if course.is_stage { START } else { last } as usize];
                (point.at(side), Some(if course.is_track() { point.next } else { first }))
            }
        };
        (Self { speed, side, next_point, laps: 0 }, position)
    }

    pub fn knows_its_way(&self) -> bool {
        self.next_point.is_some()
    }

    /// Takes the engine's word for where on its line the driver is.
    pub fn restore(&mut self, record: &EntityRecord) {
        if let Role::Vehicle(vehicle) = &record.role
            && let Controller::Driver(driver) = vehicle.controller
        {
            (self.next_point, self.laps) = (Some(driver.next_point), driver.laps);
        }
    }

    /// The point of its line that it is heading for.
    pub fn goal(&self, shadow: &ShadowWorld) -> Option<Vec3> {
        Some(shadow.scenario.race().line[self.next_point? as usize].at(self.side))
    }

    /// Heads a vehicle's driver for its current target.
    pub fn redirect(shadow: &mut ShadowWorld, id: EntityId) {
        let (slot, vehicle) = (shadow.slot(id), *shadow.vehicle(id));
        let next_point = Some(Self::choose(shadow, id, vehicle.laps, vehicle.node));
        shadow.drivers[slot] = Self { next_point, laps: vehicle.laps, ..shadow.drivers[slot] };
    }

    /// The target of `node` that enters most of the driver's branches, in the lap after `laps`.
    pub fn choose(shadow: &ShadowWorld, id: EntityId, laps: u32, node: u32) -> u32 {
        let course = shadow.scenario.race();
        let targets = &course.node(node).targets;
        if let [only] = targets[..] {
            return only;
        }
        let (group, index) = shadow.group(id);
        let wanted = shadow.preferred.get(&id).map_or(group.branches(laps), Vec::as_slice);
        let (mut best, mut tied) = (0, Vec::new());
        for &target in targets {
            let score = course.node(target).enters.iter().filter(|it| wanted.contains(it)).count();
            if score > best {
                (best, tied) = (score, Vec::new());
            }
            tied.extend((score == best).then_some(target));
        }
        tied[group.fork_stream(index, laps, node).below(tied.len())]
    }

    /// Retraces one tick along the line. Returns the heading, unless the driver is so near a point
    /// that it may or may not have turned.
    pub(super) fn check(
        &mut self,
        shadow: &ShadowWorld,
        mover: &Move<'_>,
    ) -> Result<Option<Heading>, MoveViolation> {
        let ([from, to], course) = (mover.path(), shadow.scenario.race());
        let step = f64::from(self.speed) / shadow.scenario.tick_rate;
        // A line that keeps to the side of a large checkpoint can lie far outside the world's bounds.
        let [centres, widths] = shadow.line_extent;
        let furthest = DVec3::splat(centres + widths * f64::from(self.side.abs()));
        let slack = shadow.rounding(furthest.max(to.abs())) + step * 2e-6;
        too_fast(from.distance(to), step, if step > 0.0 { slack } else { 0.0 })?;

        let (mut at, mut left, mut passed) = (from, step, 0);
        while let Some(point) = self.next_point.filter(|_| step > 0.0) {
            let goal = course.line[point as usize].at(self.side).as_dvec3();
            let distance = at.distance(goal);
            let ends_lap = !course.is_track() && course.node(point).ends_lap;
            let finishes = ends_lap && course.is_last_lap(self.laps);
            if distance > left + if finishes { 2.0 * slack } else { 0.0 } {
                let off = to.distance(at + (goal - at) * (left / distance));
                // A slow driver's whole step is within the slack, but it still shows.
                let is_stalled = passed == 0 && to == from && step > slack / 2.0;
                if off > 2.0 * slack || is_stalled {
                    let detail =
                        format!("it is {off:.6} from where its line should have brought it");
                    return Err((Rule::OffPath, detail));
                }
                let is_clear = left.min(distance - left) > 2.0 * slack;
                check_facing(mover.after.rotation, is_clear.then_some(goal - at), slack)?;
                return Ok(is_clear.then_some(Heading { goal, step, slack }));
            }
            (at, left, passed) = (goal, left - distance, passed + 1);
            self.laps = self.laps.saturating_add(ends_lap.into());
            // Only a lap of no length has so many points in one tick.
            let is_endless = passed > course.line.len() + limits::POINTS_EACH as usize;
            self.next_point = match course.line[point as usize].next {
                _ if finishes || is_endless => None,
                FORK => Some(Self::choose(shadow, mover.id, self.laps, point)),
                next => Some(next),
            };
        }
        check_facing(mover.after.rotation, None, slack).map(|()| None)
    }
}
