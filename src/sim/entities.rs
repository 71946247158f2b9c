//! The hecs world, accessed by stable id.

// hecs's `derive(Bundle)` writes its `unsafe fn` in the style of edition 2021.
#![allow(unsafe_op_in_unsafe_fn)]

use std::mem::discriminant;

use glam::{Quat, Vec3};
use hecs::{
    Archetype, Bundle, ColumnBatchBuilder, ColumnBatchType, Component, Entity, Query, World,
};

use super::columns::{
    ANCHOR, Axis, Due, Home, InRange, Inactive, NextTestTick, Omitted, POSITION, PREVIOUS,
    RemovedFrom, STEP, Xyz, XyzMut, vector,
};
use crate::model::{
    Agent, Controller, EntityId, EntityRecord, Leg, Presence, Progress, Role, Status, Vehicle,
    Volume,
};
use crate::race::{Orientation, RaceState};
use crate::scenario::EntityKind;

/// Fewer entities than this are quicker to spawn one by one.
const MIN_BATCH: u32 = 32;

/// A bundle that can be spawned a column at a time, which is several times as fast as by rows.
trait Columns: Bundle + Sized {
    fn write(rows: impl Iterator<Item = Self>, batch: &ColumnBatchBuilder);
}

macro_rules! bundle {
    ($row:ident $(<$($generic:ident),*>)? { $($field:ident: $component:ty),* $(,)? }) => {
        #[derive(Bundle)]
        struct $row $(<$($generic),*>)? { $($field: $component),* }

        impl $(<$($generic: Component),*>)? Columns for $row $(<$($generic),*>)? {
            fn write(rows: impl Iterator<Item = Self>, batch: &ColumnBatchBuilder) {
                $(let mut $field = batch.writer().expect("the batch has the bundle's components");)*
                for row in rows {
                    $(assert!($field.push(row.$field).is_ok(), "the batch has room for each row");)*
                }
            }
        }
    };
}

/// Defines a bundle: the components that every mover has, then the given ones.
macro_rules! mover {
    ($row:ident { $($field:ident: $component:ty),* $(,)? }) => {
        bundle!($row<X, Y, Z> {
            presence: Presence,
            in_range: InRange,
            x: Axis<POSITION, 0>,
            y: Axis<POSITION, 1>,
            z: Axis<POSITION, 2>,
            last_x: X,
            last_y: Y,
            last_z: Z,
            anchor_x: Axis<ANCHOR, 0>,
            anchor_y: Axis<ANCHOR, 1>,
            anchor_z: Axis<ANCHOR, 2>,
            step_x: Axis<STEP, 0>,
            step_y: Axis<STEP, 1>,
            step_z: Axis<STEP, 2>,
            due: Due,
            $($field: $component),*
        });

        impl<X: From<f32>, Y: From<f32>, Z: From<f32>> $row<X, Y, Z> {
            #[inline]
            fn new(presence: Presence, at: Vec3, leg: Leg, ($($field,)*): ($($component,)*)) -> Self {
                let Leg { anchor, step, due } = leg;
                Self {
                    presence,
                    in_range: in_range(presence),
                    x: Axis(at.x),
                    y: Axis(at.y),
                    z: Axis(at.z),
                    last_x: at.x.into(),
                    last_y: at.y.into(),
                    last_z: at.z.into(),
                    anchor_x: Axis(anchor.x),
                    anchor_y: Axis(anchor.y),
                    anchor_z: Axis(anchor.z),
                    step_x: Axis(step.x),
                    step_y: Axis(step.y),
                    step_z: Axis(step.z),
                    due: Due(due),
                    $($field),*
                }
            }
        }
    };
}

mover!(AgentRow { agent: Agent });
mover!(VehicleRow {
    controller: Controller,
    orientation: Orientation,
    race_state: RaceState,
    home: Home,
    next_test: NextTestTick
});
bundle!(TriggerRow { presence: Presence, in_range: InRange, volume: Volume, from: RemovedFrom });

/// Runs `$work` with `$alias` as a `$row` type, which has [`PREVIOUS`] if `$keep_previous`.
macro_rules! with_row {
    ($keep_previous:expr, $alias:ident = $row:ident, $work:expr) => {
        if $keep_previous {
            type $alias = $row<Axis<PREVIOUS, 0>, Axis<PREVIOUS, 1>, Axis<PREVIOUS, 2>>;
            $work
        } else {
            type $alias = $row<Omitted<0>, Omitted<1>, Omitted<2>>;
            $work
        }
    };
}

/// A guess that agrees with the status. If it is wrong, the next range test corrects it.
fn in_range(presence: Presence) -> InRange {
    InRange((presence.status == Status::Active).into())
}

/// No entity is despawned, so hecs gives each the handle with its own id, and no table is needed.
#[inline]
pub(super) fn handle(id: EntityId) -> Entity {
    const FIRST_GENERATION: u64 = 1 << 32;
    let handle =
        Entity::from_bits(FIRST_GENERATION | u64::from(id.0)).filter(|handle| handle.id() == id.0);
    handle.expect("hecs keeps the id in the low half of a handle")
}

#[inline]
pub(super) fn id_of(handle: Entity) -> EntityId {
    EntityId(handle.id())
}

/// Whether every z is +0. A z of -0 fails: adding a zero step changes its bits, and so the digest.
pub(super) fn is_flat(points: impl IntoIterator<Item = Vec3>) -> bool {
    points.into_iter().all(|point| point.z.to_bits() == 0)
}

/// Which movers have [`PREVIOUS`].
pub(super) struct KeepPrevious {
    pub agents: bool,
    pub vehicles: bool,
}

/// A removed entity keeps its row, for the standings and the final state.
pub(super) struct Entities {
    pub world: World,
    /// Each entity's row in its archetype.
    pub rows: Vec<u32>,
    keep_previous: KeepPrevious,
    /// Whether agents and built-in drivers always have a z of +0, so that the batch engine may skip it.
    pub is_flat: bool,
}

impl Entities {
    pub fn new(keep_previous: KeepPrevious, is_flat: bool) -> Self {
        Self { world: World::new(), rows: Vec::new(), keep_previous, is_flat }
    }

    pub fn len(&self) -> usize {
        self.world.len() as usize
    }

    /// Reserves in one step: growing by doubling would briefly hold two copies of the world.
    pub fn reserve(&mut self, kind: EntityKind, count: u32) {
        self.rows.reserve_exact(self.rows.capacity() - self.rows.len() + count as usize);
        let keep = &self.keep_previous;
        match kind {
            EntityKind::Agent => {
                with_row!(keep.agents, Row = AgentRow, self.world.reserve::<Row>(count))
            }
            EntityKind::Vehicle => {
                with_row!(keep.vehicles, Row = VehicleRow, self.world.reserve::<Row>(count))
            }
            EntityKind::Trigger => self.world.reserve::<TriggerRow>(count),
        }
    }

    /// Adds entities with the next ids. A vehicle's `choices` live beside the world, and are ignored.
    pub fn extend(&mut self, records: &[EntityRecord]) {
        let first = self.len() as u32;
        for records in records.chunk_by(|a, b| discriminant(&a.role) == discriminant(&b.role)) {
            self.extend_alike(records);
        }
        for (id, EntityRecord { presence, role }) in (first..).map(EntityId).zip(records) {
            self.is_flat &= match role {
                &Role::Agent { position, leg, .. } => is_flat([position, leg.anchor, leg.step]),
                &Role::Vehicle(Vehicle { position, home, leg, .. }) => {
                    is_flat([position, home, leg.anchor, leg.step])
                }
                Role::Trigger(_) => true,
            };
            if presence.status != Status::Active {
                self.set_active(id, false);
            }
        }
    }

    /// `records` are all of one kind.
    fn extend_alike(&mut self, records: &[EntityRecord]) {
        let (ids, count) = ((self.len() as u32..).map(EntityId), records.len() as u32);
        let all = records.iter().map(|record| (record.presence, &record.role));
        match records[0].role {
            Role::Agent { .. } => with_row!(self.keep_previous.agents, Row = AgentRow, {
                let row = |(presence, role): (_, &Role)| {
                    let &Role::Agent { position, leg, agent } = role else { return None };
                    Some(Row::new(presence, position, leg, (agent,)))
                };
                self.spawn(count, all.filter_map(row))
            }),
            Role::Vehicle(_) => with_row!(self.keep_previous.vehicles, Row = VehicleRow, {
                let row = |((presence, role), vehicle): ((Presence, &Role), _)| {
                    let Role::Vehicle(it) = role else { return None };
                    let state = RaceState { vehicle, group: presence.group, progress: it.progress };
                    let (orientation, home) = (Orientation::new(it.rotation), Home(it.home));
                    let own = (it.controller, orientation, state, home, NextTestTick(0));
                    Some(Row::new(presence, it.position, it.leg, own))
                };
                self.spawn(count, all.zip(ids).filter_map(row))
            }),
            Role::Trigger(_) => {
                let row = |(presence, role): (_, &Role)| {
                    let &Role::Trigger(volume) = role else { return None };
                    let (in_range, from) = (in_range(presence), RemovedFrom(None));
                    Some(TriggerRow { presence, in_range, volume, from })
                };
                self.spawn(count, all.filter_map(row))
            }
        }
    }

    fn spawn<R: Columns>(&mut self, count: u32, rows: impl Iterator<Item = R>) {
        let first = EntityId(self.len() as u32);
        let spawned = if count < MIN_BATCH {
            rows.map(|row| self.world.spawn(row)).min()
        } else {
            let mut batch = ColumnBatchType::new();
            batch.add_bundle::<R>();
            let batch = batch.into_batch(count);
            R::write(rows, &batch);
            self.world.spawn_column_batch(batch.build().expect("every row was written")).next()
        };
        assert_eq!(spawned, Some(handle(first)));
        let last = first.0 + count - 1;
        let mut archetypes = self.world.archetypes();
        let end = archetypes.find(|it| it.ids().last() == Some(&last)).expect("hecs appends").len();
        self.rows.extend(end - count..end);
    }

    /// `None` if the entity is of a kind that lacks these components.
    pub fn try_get<Q: Query>(&mut self, id: EntityId) -> Option<Q::Item<'_>> {
        self.world.query_one_mut::<Q>(handle(id)).ok()
    }

    pub fn get<Q: Query>(&mut self, id: EntityId) -> Q::Item<'_> {
        self.try_get::<Q>(id).expect("the entity is of the right kind")
    }

    pub fn try_read<T: Component + Copy>(&self, id: EntityId) -> Option<T> {
        self.world.get::<&T>(handle(id)).ok().map(|component| *component)
    }

    pub fn read<T: Component + Copy>(&self, id: EntityId) -> T {
        self.try_read(id).expect("the entity is of the right kind")
    }

    /// Only for an agent or vehicle.
    pub fn vector<const V: u8>(&self, id: EntityId) -> Vec3 {
        let mut query = self.world.query_one::<Xyz<'_, V>>(handle(id));
        vector(query.get().expect("the entity moves"))
    }

    /// Only for an agent or vehicle.
    pub fn position(&self, id: EntityId) -> Vec3 {
        self.vector::<POSITION>(id)
    }

    /// Only for a vehicle.
    pub fn progress(&self, id: EntityId) -> Progress {
        self.read::<RaceState>(id).progress
    }

    /// The identity for anything but a vehicle.
    pub fn rotation(&self, id: EntityId) -> Quat {
        let orientation = self.try_read::<Orientation>(id);
        orientation
            .map_or(Quat::IDENTITY, |orientation| orientation.rotation_at(self.vector::<STEP>(id)))
    }

    /// The position of any entity: for a trigger, the middle of its area.
    pub fn centre(&self, id: EntityId) -> Vec3 {
        let Some(Volume { origin, area }) = self.try_read(id) else { return self.position(id) };
        self.read::<RemovedFrom>(id).0.map_or(origin, |from| self.position(from)) + area.centre()
    }

    pub fn local_tick(&self, id: EntityId, tick: u32) -> u32 {
        self.read::<Presence>(id).local_tick(tick)
    }

    /// Stops a mover where it stands, or puts it `at` somewhere else.
    pub fn stop(&mut self, id: EntityId, at: Option<Vec3>) {
        type LegColumns<'a> = (XyzMut<'a, POSITION>, XyzMut<'a, ANCHOR>, XyzMut<'a, STEP>);
        let (((x, y, z), anchor, step), due, orientation) =
            self.get::<(LegColumns<'_>, &mut Due, Option<&mut Orientation>)>(id);
        if let Some(orientation) = orientation {
            orientation.face(Vec3::new(step.0.0, step.1.0, step.2.0));
        }
        let leg = Leg::standing(at.unwrap_or(Vec3::new(x.0, y.0, z.0)));
        (x.0, y.0, z.0) = leg.anchor.into();
        (anchor.0.0, anchor.1.0, anchor.2.0) = leg.anchor.into();
        (step.0.0, step.1.0, step.2.0, due.0) = (0.0, 0.0, 0.0, leg.due);
    }

    /// Copies the entity's whole row, so it is done only when a status changes.
    pub fn set_active(&mut self, id: EntityId, active: bool) {
        let handle = handle(id);
        let moved = match active {
            true => self.world.remove_one::<Inactive>(handle).is_ok(),
            false => self.world.insert_one(handle, Inactive).is_ok(),
        };
        debug_assert!(moved);
        // hecs has filled the gap with the old archetype's last row.
        let gap = self.rows[id.index()];
        for archetype in self.world.archetypes() {
            if let Some(&there) = archetype.ids().get(gap as usize) {
                self.rows[there as usize] = gap;
            }
        }
        self.note_last_rows();
        let has_rows_right = |archetype: &Archetype| {
            let rows = [gap, archetype.len().wrapping_sub(2)].into_iter();
            rows.filter_map(|row| Some((row, *archetype.ids().get(row as usize)?)))
                .all(|(row, id)| self.rows[id as usize] == row)
        };
        debug_assert!(self.world.archetypes().all(has_rows_right), "hecs must swap-remove");
    }

    /// Updates `rows` for each archetype's last row, which is where hecs puts a newly added entity.
    fn note_last_rows(&mut self) {
        for archetype in self.world.archetypes() {
            if let Some(&last) = archetype.ids().last() {
                self.rows[last as usize] = archetype.len() - 1;
            }
        }
    }
}
