//! Reads whole entities out of the world.

use glam::Vec3;
use hecs::ViewBorrow;

use super::columns::{ANCHOR, Due, Home, POSITION, RemovedFrom, STEP, Xyz, vector};
use super::entities::{Entities, handle};
use crate::model::{
    Agent, Controller, EntityId, EntityRecord, Leg, Presence, Role, Vehicle, Volume,
};
use crate::race::{Orientation, RaceState};

type Row<'a> = (
    &'a Presence,
    Option<(Xyz<'a, POSITION>, Xyz<'a, ANCHOR>, Xyz<'a, STEP>, &'a Due)>,
    Option<&'a Agent>,
    Option<(&'a Controller, &'a Orientation, &'a RaceState, &'a Home)>,
    Option<(&'a Volume, &'a RemovedFrom)>,
);

/// Finds every column once, where [`Entities::record`] does so for each entity.
pub(super) struct Records<'a>(ViewBorrow<'a, Row<'static>>);

impl Records<'_> {
    #[inline]
    pub fn get(&self, id: EntityId) -> EntityRecord {
        let row = |id| self.0.get(handle(id)).expect("the entity exists");
        record(row(id), |followed| vector(row(followed).1.expect("it moves").0))
    }
}

impl Entities {
    pub fn records(&self) -> Records<'_> {
        Records(self.world.view())
    }

    /// The inverse of [`Self::extend`].
    pub fn record(&self, id: EntityId) -> EntityRecord {
        let mut query = self.world.query_one::<Row<'_>>(handle(id));
        record(query.get().expect("the entity exists"), |followed| self.position(followed))
    }
}

#[inline]
fn record(
    (&presence, motion, agent, vehicle, trigger): Row<'_>,
    position_of: impl Fn(EntityId) -> Vec3,
) -> EntityRecord {
    let Some((position, anchor, step, &Due(due))) = motion else {
        let (&Volume { area, origin }, from) = trigger.expect("it is a trigger");
        let origin = from.0.map_or(origin, position_of);
        return EntityRecord { presence, role: Role::Trigger(Volume { area, origin }) };
    };
    let (position, leg) =
        (vector(position), Leg { anchor: vector(anchor), step: vector(step), due });
    let role = match vehicle {
        Some((&controller, orientation, &RaceState { progress, .. }, &Home(home))) => {
            let (rotation, choices) = (orientation.rotation_at(leg.step), None);
            Role::Vehicle(Vehicle { position, rotation, home, leg, controller, progress, choices })
        }
        None => Role::Agent { position, leg, agent: *agent.expect("it is an agent") },
    };
    EntityRecord { presence, role }
}
