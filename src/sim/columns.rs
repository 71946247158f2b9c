//! The hot components. Each is one scalar, so that an archetype's column is a slice of numbers.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use crate::model::EntityId;

/// Coordinate `AXIS` of the vector `VECTOR`, which is one of the constants below.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Axis<const VECTOR: u8, const AXIS: u8>(pub f32);

pub(super) const POSITION: u8 = 0;
/// The position before this tick's movement. Movers have it only in a run that reads it.
pub(super) const PREVIOUS: u8 = 1;
/// [`Leg::anchor`](crate::model::Leg::anchor).
pub(super) const ANCHOR: u8 = 2;
/// [`Leg::step`](crate::model::Leg::step).
pub(super) const STEP: u8 = 3;

/// A zero-sized placeholder for an axis of [`PREVIOUS`], in a run that does not keep it.
pub(super) struct Omitted<const AXIS: u8>;

impl<const VECTOR: u8, const AXIS: u8> From<f32> for Axis<VECTOR, AXIS> {
    fn from(value: f32) -> Self {
        Self(value)
    }
}

impl<const AXIS: u8> From<f32> for Omitted<AXIS> {
    fn from(_: f32) -> Self {
        Self
    }
}

/// [`Leg::due`](crate::model::Leg::due).
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Due(pub u32);

/// The first tick in which a vehicle could hit one of its targets. A cache: 0 is always safe.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct NextTestTick(pub u32);

/// 1 if the entity was within an observer's range when last tested, else 0.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct InRange(pub u32);

/// Puts an inactive or removed entity in an archetype of its own, which the passes skip whole.
pub(super) struct Inactive;

/// What a removed trigger followed. It still does, but its `origin` is found only when it is read.
#[derive(Clone, Copy)]
pub(super) struct RemovedFrom(pub Option<EntityId>);

/// [`Vehicle::home`](crate::model::Vehicle::home).
#[derive(Clone, Copy, Debug)]
pub(super) struct Home(pub Vec3);

/// Queries for a vector's three components.
pub(super) type Xyz<'a, const V: u8> = (&'a Axis<V, 0>, &'a Axis<V, 1>, &'a Axis<V, 2>);
pub(super) type XyzMut<'a, const V: u8> =
    (&'a mut Axis<V, 0>, &'a mut Axis<V, 1>, &'a mut Axis<V, 2>);

#[inline(always)]
pub(super) fn vector<const V: u8>((x, y, z): Xyz<'_, V>) -> Vec3 {
    Vec3::new(x.0, y.0, z.0)
}
