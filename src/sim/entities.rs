//! The hecs world, accessed by stable id.

// hecs's `derive(Bundle)` writes its `unsafe fn` in the style of edition 2021.
#![allow(unsafe_op_in_unsafe_fn)]

use glam::{Quat, Vec3};
use hecs::{Archetype, Bundle, Component, Entity, Query, World};

use super::columns::{
    ANCHOR, Axis, Due, Home, InRange, Inactive, NextTestTick, Omitted, POSITION, PREVIOUS, STEP,
    Xyz, XyzMut, vector,
};
use crate::model::{
    Agent, Controller, EntityId, EntityRecord, Leg, Presence, Progress, Role, Status, Vehicle,
    Volume,
};
use crate::race::{Orientation, RaceState};
use crate::scenario::EntityKind;

/// Defines a bundle: the components that every mover has, then the given ones.
macro_rules! mover {
    ($row:ident { $($field:ident: $component:ty),* $(,)? }) => {
        #[derive(Bundle)]
        struct $row<X, Y, Z> {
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
        }

        impl<X: From<f32>, Y: From<f32>, Z: From<f32>> $row<X, Y, Z> {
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
type TriggerRow = (Presence, InRange, Volume);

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

/// Each entity is spawned at the hecs handle with the same id, so no lookup table is needed.
#[inline]
fn handle(id: EntityId) -> Entity {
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

    /// Adds the entity with the next id. A vehicle's `choices` live beside the world, and are ignored.
    pub fn push(&mut self, EntityRecord { presence, role }: &EntityRecord) {
        let (id, presence) = (EntityId(self.len() as u32), *presence);
        match role {
            &Role::Agent { position, leg, agent } => {
                self.is_flat &= is_flat([position, leg.anchor, leg.step]);
                with_row!(self.keep_previous.agents, Row = AgentRow, {
                    self.world.spawn_at(handle(id), Row::new(presence, position, leg, (agent,)))
                })
            }
            Role::Vehicle(vehicle) => {
                let Vehicle { position, rotation, home, leg, controller, progress, .. } = **vehicle;
                self.is_flat &= is_flat([position, home, leg.anchor, leg.step]);
                let orientation = Orientation::new(rotation);
                let race_state = RaceState { vehicle: id, group: presence.group, progress };
                let own = (controller, orientation, race_state, Home(home), NextTestTick(0));
                with_row!(self.keep_previous.vehicles, Row = VehicleRow, {
                    self.world.spawn_at(handle(id), Row::new(presence, position, leg, own))
                })
            }
            &Role::Trigger(volume) => {
                self.world.spawn_at(handle(id), (presence, in_range(presence), volume))
            }
        }
        self.rows.push(0);
        self.note_last_rows();
        if presence.status != Status::Active {
            self.set_active(id, false);
        }
    }

    /// The inverse of [`Self::push`].
    pub fn record(&self, id: EntityId) -> EntityRecord {
        let leg = || Leg {
            anchor: self.vector::<ANCHOR>(id),
            step: self.vector::<STEP>(id),
            due: self.read::<Due>(id).0,
        };
        let role = if let Some(agent) = self.try_read(id) {
            Role::Agent { position: self.position(id), leg: leg(), agent }
        } else if let Some(controller) = self.try_read(id) {
            Role::Vehicle(Box::new(Vehicle {
                position: self.position(id),
                rotation: self.rotation(id),
                home: self.read::<Home>(id).0,
                leg: leg(),
                controller,
                progress: self.progress(id),
                choices: None,
            }))
        } else {
            Role::Trigger(self.read(id))
        };
        EntityRecord { presence: self.read(id), role }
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
        self.try_read::<Volume>(id)
            .map_or_else(|| self.position(id), |volume| volume.origin + volume.area.centre())
    }

    /// The entity's own clock: the world's `tick` while it is active, else the tick in which it
    /// stopped being active.
    pub fn local_tick(&self, id: EntityId, tick: u32) -> u32 {
        let presence: Presence = self.read(id);
        if presence.status == Status::Active { tick } else { presence.inactive_since }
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
