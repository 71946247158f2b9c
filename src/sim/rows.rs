//! An archetype's columns as plain slices, which can be cut into chunks together.

use bytemuck::{cast_slice, cast_slice_mut};
use glam::Vec3;
use hecs::{Archetype, ArchetypeColumn, ArchetypeColumnMut, Component, World};

use super::columns::{ANCHOR, Axis, Due, Inactive, POSITION, PREVIOUS, STEP};
use crate::model::{Controller, Leg};
use crate::race::{Orientation, RaceState};

/// Columns of equal length.
pub(super) trait Rows: Send + Sized {
    /// Cuts off the first `rows` rows.
    fn take_front(&mut self, rows: usize) -> Self;
}

impl<T: Sync> Rows for &[T] {
    fn take_front(&mut self, rows: usize) -> Self {
        self.split_off(..rows).expect("columns are equally long")
    }
}

impl<T: Send> Rows for &mut [T] {
    fn take_front(&mut self, rows: usize) -> Self {
        self.split_off_mut(..rows).expect("columns are equally long")
    }
}

impl<R: Rows, const N: usize> Rows for [R; N] {
    fn take_front(&mut self, rows: usize) -> Self {
        self.each_mut().map(|column| column.take_front(rows))
    }
}

macro_rules! tuple_rows {
    ($($column:ident $index:tt),*) => {
        impl<$($column: Rows),*> Rows for ($($column,)*) {
            fn take_front(&mut self, rows: usize) -> Self {
                ($(self.$index.take_front(rows),)*)
            }
        }
    };
}

tuple_rows!(A 0, B 1, C 2);
tuple_rows!(A 0, B 1, C 2, D 3);

/// The archetypes that have a `T` and any rows, each with its length.
pub(super) fn having<T: Component>(world: &World) -> impl Iterator<Item = (&Archetype, usize)> {
    let archetypes =
        world.archetypes().filter(|archetype| archetype.has::<T>() && !archetype.is_empty());
    archetypes.map(|archetype| (archetype, archetype.len() as usize))
}

pub(super) fn active<T: Component>(world: &World) -> impl Iterator<Item = (&Archetype, usize)> {
    having::<T>(world).filter(|(archetype, _)| !archetype.has::<Inactive>())
}

pub(super) fn column<T: Component>(archetype: &Archetype) -> ArchetypeColumn<'_, T> {
    archetype.get::<&T>().expect("the archetype was chosen for its components")
}

pub(super) fn column_mut<T: Component>(archetype: &Archetype) -> ArchetypeColumnMut<'_, T> {
    archetype.get::<&mut T>().expect("the archetype was chosen for its components")
}

/// hecs's guards on a vector's three columns. They cannot cross threads; the slices can.
pub(super) struct Vectors<'a, const V: u8>(
    ArchetypeColumnMut<'a, Axis<V, 0>>,
    ArchetypeColumnMut<'a, Axis<V, 1>>,
    ArchetypeColumnMut<'a, Axis<V, 2>>,
);

impl<'a, const V: u8> Vectors<'a, V> {
    pub fn of(archetype: &'a Archetype) -> Self {
        Self(column_mut(archetype), column_mut(archetype), column_mut(archetype))
    }

    pub fn lanes(&self) -> [&[f32]; 3] {
        [cast_slice(&self.0), cast_slice(&self.1), cast_slice(&self.2)]
    }

    pub fn lanes_mut(&mut self) -> [&mut [f32]; 3] {
        [cast_slice_mut(&mut self.0), cast_slice_mut(&mut self.1), cast_slice_mut(&mut self.2)]
    }
}

#[inline(always)]
pub(super) fn load(lanes: &[impl AsRef<[f32]>; 3], row: usize) -> Vec3 {
    let [x, y, z] = lanes;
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

    pub fn rows(&mut self) -> Motion<'_> {
        let Self(position, last, anchor, step, due) = self;
        Motion {
            position: position.lanes_mut(),
            last: last.as_mut().map(Vectors::lanes_mut),
            anchor: anchor.lanes_mut(),
            step: step.lanes_mut(),
            due: cast_slice_mut(due),
        }
    }
}

/// The columns that every mover has.
pub(super) struct Motion<'a> {
    pub position: [&'a mut [f32]; 3],
    pub last: Option<[&'a mut [f32]; 3]>,
    pub anchor: [&'a mut [f32]; 3],
    pub step: [&'a mut [f32]; 3],
    pub due: &'a mut [u32],
}

impl Motion<'_> {
    /// Keeps an axis of the positions as the last ones, if anything will read those.
    #[inline(always)]
    pub fn keep_previous(&mut self, axis: usize) {
        if let Some(last) = &mut self.last {
            last[axis].copy_from_slice(self.position[axis]);
        }
    }

    #[inline(always)]
    pub fn leg(&self, row: usize) -> Leg {
        Leg { anchor: load(&self.anchor, row), step: load(&self.step, row), due: self.due[row] }
    }

    #[inline(always)]
    pub fn set_leg(&mut self, row: usize, leg: Leg) {
        store(&mut self.anchor, row, leg.anchor);
        store(&mut self.step, row, leg.step);
        self.due[row] = leg.due;
    }
}

impl Rows for Motion<'_> {
    fn take_front(&mut self, rows: usize) -> Self {
        Self {
            position: self.position.take_front(rows),
            last: self.last.as_mut().map(|last| last.take_front(rows)),
            anchor: self.anchor.take_front(rows),
            step: self.step.take_front(rows),
            due: self.due.take_front(rows),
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
