//! The hecs world, reached by stable id.

// hecs's `derive(Bundle)` writes its `unsafe fn` in the style of edition 2021.
#![allow(unsafe_op_in_unsafe_fn)]

use glam::Vec3;
use hecs::{Bundle, Component, Entity, Query, World};

use super::columns::{
    ANCHOR, Axis, Due, Get, Home, InRange, Inactive, LAST, LegMut, POSITION, SAFE, STEP,
    SafeRadius, Set, Xyz, XyzMut,
};
use crate::model::{
    Agent, EntityId, EntityRecord, Leg, Pilot, Presence, Progress, Role, Status, Vehicle, Zone,
};
use crate::race::Chassis;
use crate::scenario::EntityKind;

/// An archetype's row: what everything that moves has, and then its own components.
macro_rules! mover {
    ($row:ident { $($field:ident: $component:ty),* $(,)? }) => {
        #[derive(Bundle)]
        struct $row {
            id: EntityId,
            presence: Presence,
            in_range: InRange,
            x: Axis<POSITION, 0>,
            y: Axis<POSITION, 1>,
            z: Axis<POSITION, 2>,
            last_x: Axis<LAST, 0>,
            last_y: Axis<LAST, 1>,
            last_z: Axis<LAST, 2>,
            anchor_x: Axis<ANCHOR, 0>,
            anchor_y: Axis<ANCHOR, 1>,
            anchor_z: Axis<ANCHOR, 2>,
            step_x: Axis<STEP, 0>,
            step_y: Axis<STEP, 1>,
            step_z: Axis<STEP, 2>,
            due: Due,
            $($field: $component),*
        }

        impl $row {
            fn new(id: EntityId, presence: Presence, at: Vec3, leg: Leg, ($($field,)*): ($($component,)*)) -> Self {
                let Leg { anchor, step, due } = leg;
                Self {
                    id,
                    presence,
                    in_range: in_range(presence),
                    x: Axis(at.x),
                    y: Axis(at.y),
                    z: Axis(at.z),
                    last_x: Axis(at.x),
                    last_y: Axis(at.y),
                    last_z: Axis(at.z),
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
    pilot: Pilot,
    chassis: Chassis,
    progress: Progress,
    home: Home,
    safe_x: Axis<SAFE, 0>,
    safe_y: Axis<SAFE, 1>,
    safe_z: Axis<SAFE, 2>,
    safe_radius: SafeRadius,
});
type TriggerRow = (EntityId, Presence, InRange, Zone);

/// A guess that agrees with the status. If it is wrong, the next range test corrects it.
fn in_range(presence: Presence) -> InRange {
    InRange((presence.status == Status::Active).into())
}

/// Each entity is spawned at the handle that bears its id, so no table is needed between the two.
fn handle(id: EntityId) -> Entity {
    const FIRST_GENERATION: u64 = 1 << 32;
    let handle =
        Entity::from_bits(FIRST_GENERATION | u64::from(id.0)).filter(|handle| handle.id() == id.0);
    handle.expect("hecs keeps the id in the low half of a handle")
}

/// A removed entity keeps its row, for the standings and the final state.
#[derive(Default)]
pub(super) struct Entities {
    pub world: World,
}

impl Entities {
    pub fn len(&self) -> usize {
        self.world.len() as usize
    }

    /// Makes room in one step: growing by doubling would briefly hold the world twice.
    pub fn reserve(&mut self, kind: EntityKind, count: u32) {
        match kind {
            EntityKind::Agent => self.world.reserve::<AgentRow>(count),
            EntityKind::Vehicle => self.world.reserve::<VehicleRow>(count),
            EntityKind::Trigger => self.world.reserve::<TriggerRow>(count),
        }
    }

    /// Adds the entity with the next id. A vehicle's `choices` live beside the world, and are ignored.
    pub fn push(&mut self, EntityRecord { presence, role }: &EntityRecord) {
        let (id, presence) = (EntityId(self.len() as u32), *presence);
        match role {
            &Role::Agent { position, leg, agent } => self
                .world
                .spawn_at(handle(id), AgentRow::new(id, presence, position, leg, (agent,))),
            Role::Vehicle(vehicle) => {
                let Vehicle { position, rotation, home, leg, pilot, progress, .. } = **vehicle;
                let chassis = Chassis::new(presence.group, rotation);
                let own = (
                    pilot,
                    chassis,
                    progress,
                    Home(home),
                    Axis(0.0),
                    Axis(0.0),
                    Axis(0.0),
                    SafeRadius(0.0),
                );
                self.world.spawn_at(handle(id), VehicleRow::new(id, presence, position, leg, own))
            }
            &Role::Trigger(zone) => {
                self.world.spawn_at(handle(id), (id, presence, in_range(presence), zone))
            }
        }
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
        } else if let Some(pilot) = self.try_read(id) {
            Role::Vehicle(Box::new(Vehicle {
                position: self.position(id),
                rotation: self.read::<Chassis>(id).rotation,
                home: self.read::<Home>(id).0,
                leg: leg(),
                pilot,
                progress: self.read(id),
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
        query.get().expect("the entity moves").get()
    }

    /// Only for an agent or vehicle.
    pub fn position(&self, id: EntityId) -> Vec3 {
        self.vector::<POSITION>(id)
    }

    /// The position of any entity: for a trigger, the middle of its area.
    pub fn centre(&self, id: EntityId) -> Vec3 {
        self.try_read::<Zone>(id)
            .map_or_else(|| self.position(id), |zone| zone.origin + zone.area.centre())
    }

    /// Stops a mover where it stands, or puts it `at` somewhere else.
    pub fn stand(&mut self, id: EntityId, at: Option<Vec3>) {
        let (mut position, mut leg) = self.get::<(XyzMut<'_, POSITION>, LegMut<'_>)>(id);
        position.set(at.unwrap_or(position.get()));
        leg.set(Leg::standing(position.get()));
    }

    /// Copies the entity's whole row, so it is done only when a status changes.
    pub fn set_active(&mut self, id: EntityId, active: bool) {
        let handle = handle(id);
        let moved = match active {
            true => self.world.remove_one::<Inactive>(handle).is_ok(),
            false => self.world.insert_one(handle, Inactive).is_ok(),
        };
        debug_assert!(moved);
    }
}
