//! A vehicle's step, and the exact test of its four wheels against its next gate.

use bevy_ecs::component::Component;
use glam::{Vec2, Vec3A, Vec3Swizzles};
use parry3d::query::{Ray, RayCast};
use parry3d::shape::HalfSpace;

use super::track::{Gate, HALF_SIZE};
use super::{Event, Leg, Level, Position, Target, advance};

/// The point of the centre line that it heads for.
#[derive(Component, Clone, Copy)]
pub struct Driver(pub u32);

/// A unit vector.
#[derive(Component, Clone, Copy)]
pub struct Heading(pub Vec2);

/// Where the wheels were at the end of the last tick.
#[derive(Component, Clone, Copy)]
pub struct Corners(pub [Vec3A; 4]);

#[derive(Component, Clone, Copy)]
pub struct NextGate {
    pub id: u32,
    gate: u32,
    /// No wheel crosses a plane in a tick that the vehicle ends further from it than this.
    margin: f32,
}

impl NextGate {
    pub fn first(id: u32, step: f32) -> Self {
        Self { id, gate: 0, margin: HALF_SIZE.length() + step }
    }
}

pub type Driving<'a> =
    (&'a mut Position, &'a mut Leg, &'a mut Target, &'a mut Driver, &'a mut Heading);

/// When in the tick a wheel that goes from one point to another passes through a gate.
pub trait Test: Fn(&Gate, Vec3A, Vec3A) -> Option<f32> + Copy + Send + Sync {}
impl<F: Fn(&Gate, Vec3A, Vec3A) -> Option<f32> + Copy + Send + Sync> Test for F {}

/// No test of every vehicle: see [`race`].
pub const CULLED: Option<AnyTest> = None;
type AnyTest = fn(&Gate, Vec3A, Vec3A) -> Option<f32>;

impl Corners {
    #[inline(always)]
    pub fn of(Position(centre): Position, Heading(heading): Heading) -> Self {
        let [forward, left] = [heading * HALF_SIZE.x, heading.perp() * HALF_SIZE.y]
            .map(|offset| Vec3A::from((offset, 0.0)));
        let centre = Vec3A::from((centre, 0.0));
        let (front, back) = (centre + forward, centre - forward);
        Self([front + left, front - left, back + left, back - left])
    }
}

#[inline(always)]
pub fn drive((position, leg, target, driver, heading): Driving<'_>, level: &Level, tick: u32) {
    advance((position, leg, target), tick, |_| {
        let point = &level.track.line[driver.0 as usize];
        (driver.0, heading.0) = (point.next, point.heading);
        (level.track.line[driver.0 as usize].at, point.length)
    });
}

/// The gates are too far apart for two in a tick, so it does not look again.
#[inline(always)]
pub fn detect(
    (position, heading, corners, next): (&Position, &Heading, &mut Corners, &mut NextGate),
    test: impl Test,
    level: &Level,
    tick: u32,
    mut log: impl FnMut(Event),
) {
    let (gates, now) = (&level.track.gates, Corners::of(*position, *heading));
    let gate = &gates[next.gate as usize];
    let hits = (0..4).filter_map(|wheel| test(gate, corners.0[wheel], now.0[wheel]));
    if let Some(fraction) = hits.reduce(f32::min) {
        log(Event::new(tick, fraction, next.id, next.gate));
        next.gate = (next.gate + 1) % gates.len() as u32;
    }
    *corners = now;
}

/// Drives, and tests the wheels only near the gate's plane: what a game would do in a whole tick.
#[inline(always)]
pub fn race(
    ((position, leg, target, driver, heading), next): (Driving<'_>, &mut NextGate),
    level: &Level,
    tick: u32,
    log: impl FnMut(Event),
) {
    let before = (*position, *heading);
    drive((position, leg, target, driver, heading), level, tick);
    let gate = &level.track.gates[next.gate as usize];
    let ahead = (position.0 - gate.centre.xy()).dot(gate.normal.xy());
    if ahead.abs() <= next.margin {
        let corners = &mut Corners::of(before.0, before.1);
        detect((position, heading, corners, next), with_glam, level, tick, log);
    }
}

#[inline(always)]
pub fn with_glam(gate: &Gate, from: Vec3A, to: Vec3A) -> Option<f32> {
    // Nearly every wheel ends its tick behind the gate, so that is asked first.
    let beyond = (to - gate.centre).dot(gate.normal);
    if beyond < 0.0 {
        return None;
    }
    let behind = (from - gate.centre).dot(gate.normal);
    let at = behind / (behind - beyond);
    (behind < 0.0 && gate.holds(from.lerp(to, at))).then_some(at)
}

#[inline(always)]
pub fn with_parry(gate: &Gate, from: Vec3A, to: Vec3A) -> Option<f32> {
    let plane = HalfSpace::new((-gate.normal).into());
    let ray = Ray::new((from - gate.centre).into(), (to - from).into());
    let hit = plane.cast_local_ray_and_get_normal(&ray, 1.0, false)?;
    let forward = hit.normal == plane.normal;
    (forward && gate.holds(from.lerp(to, hit.time_of_impact))).then_some(hit.time_of_impact)
}
