//! An archetype's columns as plain slices, which can be cut into chunks together.

use bytemuck::{cast_slice, cast_slice_mut};
use glam::Vec3;
use hecs::{Archetype, ArchetypeColumn, ArchetypeColumnMut, Component, World};
use prefetch_index::prefetch_index;

use super::columns::{ANCHOR, Axis, Due, Inactive, POSITION, PREVIOUS, STEP};
use crate::model::{Controller, Leg};
use crate::race::{Orientation, RaceState};

/// Columns of equal length.
pub(super) trait Rows: Send + Sized {
    /// Cuts off the first `rows` rows.
    fn take_front(&mut self, rows: usize) -> Self;
}

impl<T: Sync> Rows for &[T] {
    #[inline]
    fn take_front(&mut self, rows: usize) -> Self {
        self.split_off(..rows).expect("columns are equally long")
    }
}

impl<T: Send> Rows for &mut [T] {
    #[inline]
    fn take_front(&mut self, rows: usize) -> Self {
        self.split_off_mut(..rows).expect("columns are equally long")
    }
}

impl<R: Rows> Rows for [R; 3] {
    #[inline]
    fn take_front(&mut self, rows: usize) -> Self {
        let [x, y, z] = self;
        [x.take_front(rows), y.take_front(rows), z.take_front(rows)]
    }
}

macro_rules! tuple_rows {
    ($($column:ident $index:tt),*) => {
        impl<$($column: Rows),*> Rows for ($($column,)*) {
            #[inline]
            fn take_front(&mut self, rows: usize) -> Self {
                ($(self.$index.take_front(rows),)*)
            }
        }
    };
}

tuple_rows!(A 0, B 1, C 2);
tuple_rows!(A 0, B 1, C 2, D 3);

/// The archetypes that have a `T` and any rows, each with its length.
#[inline]
pub(super) fn having<T: Component>(world: &World) -> impl Iterator<Item = (&Archetype, usize)> {
    let archetypes =
        world.archetypes().filter(|archetype| archetype.has::<T>() && !archetype.is_empty());
    archetypes.map(|archetype| (archetype, archetype.len() as usize))
}

#[inline]
pub(super) fn active<T: Component>(world: &World) -> impl Iterator<Item = (&Archetype, usize)> {
    having::<T>(world).filter(|(archetype, _)| !archetype.has::<Inactive>())
}

#[inline]
pub(super) fn column<T: Component>(archetype: &Archetype) -> ArchetypeColumn<'_, T> {
    archetype.get::<&T>().expect("the archetype was chosen for its components")
}

#[inline]
pub(super) fn column_mut<T: Component>(archetype: &Archetype) -> ArchetypeColumnMut<'_, T> {
    archetype.get::<&mut T>().expect("the archetype was chosen for its components")
}

/// hecs's borrow guards on a vector's three columns. The guards cannot cross threads; slices can.
pub(super) struct Vectors<'a, const V: u8>(
    ArchetypeColumnMut<'a, Axis<V, 0>>,
    ArchetypeColumnMut<'a, Axis<V, 1>>,
    ArchetypeColumnMut<'a, Axis<V, 2>>,
);

impl<'a, const V: u8> Vectors<'a, V> {
    #[inline]
    pub fn of(archetype: &'a Archetype) -> Self {
        Self(column_mut(archetype), column_mut(archetype), column_mut(archetype))
    }

    /// Each slice is cut to `len`, so that one bounds check serves all columns of that length.
    #[inline(always)]
    pub fn axes(&self, len: usize) -> [&[f32]; 3] {
        [&cast_slice(&self.0)[..len], &cast_slice(&self.1)[..len], &cast_slice(&self.2)[..len]]
    }

    #[inline(always)]
    fn axes_mut(&mut self, len: usize) -> [&mut [f32]; 3] {
        let (x, y, z) = (&mut self.0[..len], &mut self.1[..len], &mut self.2[..len]);
        [cast_slice_mut(x), cast_slice_mut(y), cast_slice_mut(z)]
    }
}

#[inline(always)]
pub(super) fn load(axes: &[impl AsRef<[f32]>; 3], row: usize) -> Vec3 {
    let [x, y, z] = axes;
    Vec3::new(x.as_ref()[row], y.as_ref()[row], z.as_ref()[row])
}

#[inline(always)]
pub(super) fn store([x, y, z]: &mut [&mut [f32]; 3], row: usize, value: Vec3) {
    (x[row], y[row], z[row]) = value.into();
}

/// The guards behind a [`Motion`].
pub(super) struct MotionColumns<'a>(
    Vectors<'a, POSITION>,
    Option<Vectors<'a, PREVIOUS>>,
    Vectors<'a, ANCHOR>,
    Vectors<'a, STEP>,
    ArchetypeColumnMut<'a, Due>,
);

impl<'a> MotionColumns<'a> {
    #[inline]
    pub fn of(archetype: &'a Archetype) -> Self {
        let due = column_mut(archetype);
        Self(
            Vectors::of(archetype),
            archetype.has::<Axis<PREVIOUS, 0>>().then(|| Vectors::of(archetype)),
            Vectors::of(archetype),
            Vectors::of(archetype),
            due,
        )
    }

    #[inline(always)]
    pub fn rows(&mut self, len: usize) -> Motion<'_> {
        let Self(position, previous, anchor, step, due) = self;
        Motion {
            position: position.axes_mut(len),
            previous: previous.as_mut().map(|previous| previous.axes_mut(len)),
            anchor: anchor.axes_mut(len),
            step: step.axes_mut(len),
            due: cast_slice_mut(&mut due[..len]),
            is_flat: false,
        }
    }
}

/// The columns that every mover has.
#[derive(Default)]
pub(super) struct Motion<'a> {
    pub position: [&'a mut [f32]; 3],
    pub previous: Option<[&'a mut [f32]; 3]>,
    pub anchor: [&'a mut [f32]; 3],
    pub step: [&'a mut [f32]; 3],
    pub due: &'a mut [u32],
    /// Whether every z is always +0, so that those columns can be skipped.
    pub is_flat: bool,
}

impl Motion<'_> {
    /// Copies one axis of `position` to `previous`, if the run keeps that.
    #[inline(always)]
    pub fn keep_previous(&mut self, axis: usize) {
        if let Some(previous) = &mut self.previous {
            previous[axis].copy_from_slice(self.position[axis]);
        }
    }

    #[inline(always)]
    pub fn keep_all_previous(&mut self) {
        for axis in 0..self.axes() {
            self.keep_previous(axis);
        }
    }

    /// How many axes can change.
    #[inline(always)]
    pub fn axes(&self) -> usize {
        if self.is_flat { 2 } else { 3 }
    }

    #[inline(always)]
    pub fn prefetch(&self, row: usize) {
        prefetch_index(&*self.due, row);
        for axis in 0..self.axes() {
            prefetch_index(&*self.position[axis], row);
            prefetch_index(&*self.anchor[axis], row);
            prefetch_index(&*self.step[axis], row);
        }
    }

    #[inline(always)]
    pub fn position(&self, row: usize) -> Vec3 {
        self.load(&self.position, row)
    }

    #[inline(always)]
    pub fn step(&self, row: usize) -> Vec3 {
        self.load(&self.step, row)
    }

    #[inline(always)]
    pub fn set_position(&mut self, row: usize, position: Vec3) {
        Self::store(&mut self.position, row, position, self.is_flat);
    }

    #[inline(always)]
    pub fn leg(&self, row: usize) -> Leg {
        let (anchor, step) = (self.load(&self.anchor, row), self.load(&self.step, row));
        Leg { anchor, step, due: self.due[row] }
    }

    #[inline(always)]
    pub fn set_leg(&mut self, row: usize, leg: Leg) {
        Self::store(&mut self.anchor, row, leg.anchor, self.is_flat);
        Self::store(&mut self.step, row, leg.step, self.is_flat);
        self.due[row] = leg.due;
    }

    #[inline(always)]
    fn load(&self, [x, y, z]: &[&mut [f32]; 3], row: usize) -> Vec3 {
        Vec3::new(x[row], y[row], if self.is_flat { 0.0 } else { z[row] })
    }

    #[inline(always)]
    fn store([x, y, z]: &mut [&mut [f32]; 3], row: usize, value: Vec3, is_flat: bool) {
        (x[row], y[row]) = (value.x, value.y);
        if !is_flat {
            z[row] = value.z;
        }
    }
}

impl Rows for Motion<'_> {
    #[inline]
    fn take_front(&mut self, rows: usize) -> Self {
        Self {
            position: self.position.take_front(rows),
            previous: self.previous.as_mut().map(|previous| previous.take_front(rows)),
            anchor: self.anchor.take_front(rows),
            step: self.step.take_front(rows),
            due: self.due.take_front(rows),
            is_flat: self.is_flat,
        }
    }
}

/// The columns of vehicles.
pub(super) struct Vehicles<'a> {
    pub ids: &'a [u32],
    pub motion: Motion<'a>,
    pub controllers: &'a mut [Controller],
    pub orientation: &'a mut [Orientation],
    pub race_states: &'a mut [RaceState],
    pub next_test: &'a mut [u32],
}

impl Rows for Vehicles<'_> {
    #[inline]
    fn take_front(&mut self, rows: usize) -> Self {
        Self {
            ids: self.ids.take_front(rows),
            motion: self.motion.take_front(rows),
            controllers: self.controllers.take_front(rows),
            orientation: self.orientation.take_front(rows),
            race_states: self.race_states.take_front(rows),
            next_test: self.next_test.take_front(rows),
        }
    }
}
