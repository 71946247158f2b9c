//! The bytes of the logical state in version 1. They never change.
//!
//! A new field of one of these types does not compile until it is listed here after a `;`. It is then
//! left out of these bytes, is read as its default, and must be stored in a section.

use std::fmt;

use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::model::{
    Agent, Area, Choices, Controller, Driver, EntityRecord, Event, IdRange, Leg, Locomotion,
    MoveOrder, Pose, Presence, Progress, Role, ScriptRun, Task, Vehicle, Volume, WorldRecord,
};

/// A struct is stored as a tuple of the listed fields.
macro_rules! structs {
    ($($name:ident { $($field:ident),* $(; $($later:ident),*)? })*) => {$(
        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                ($(&self.$field,)*).serialize(to)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                let ($($field,)*) = Deserialize::deserialize(from)?;
                Ok(Self { $($field,)* $($($later: Default::default(),)*)? })
            }
        }
    )*};
}

/// An enum is stored as its variant's code, then a tuple of that variant's fields.
macro_rules! enums {
    ($($name:ident { $($code:literal $variant:ident { $($key:tt: $field:ident),* })* })*) => {$(
        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                match self {
                    $(Self::$variant { $($key: $field),* } => ($code, $($field,)*).serialize(to),)*
                }
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                struct Variant;
                impl<'de> Visitor<'de> for Variant {
                    type Value = $name;

                    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                        f.write_str(stringify!($name))
                    }

                    fn visit_seq<A: SeqAccess<'de>>(self, mut from: A) -> Result<$name, A::Error> {
                        match next(&mut from)? {
                            $($code => next(&mut from)
                                .map(|($($field,)*)| $name::$variant { $($key: $field),* }),)*
                            _ => Err(Error::custom("unknown variant")),
                        }
                    }
                }
                from.deserialize_tuple(2, Variant)
            }
        }
    )*};
}

fn next<'de, A: SeqAccess<'de>, T: Deserialize<'de>>(from: &mut A) -> Result<T, A::Error> {
    from.next_element()?.ok_or_else(|| Error::custom("cut off"))
}

structs! {
    WorldRecord { tick, map, flags, ranges, runs, cued, race_closed, events_hash, pending }
    IdRange { first_id, group, first_index, count }
    ScriptRun { script, step, subject, wakes }
    EntityRecord { presence, role }
    Presence { group, status, hidden, uncollidable, removed, inactive_since }
    Leg { anchor, step, due }
    Locomotion { speed, fraction, starting, order }
    Agent { locomotion, task, until, hold, rest }
    Vehicle { position, rotation, home, leg, controller, progress, choices }
    Driver { locomotion, next_point, laps, side }
    Progress {
        node, laps, cur, finished, lap_tick, uncredited_since, clock_start, lap_start, best_lap,
        last_credit
    }
    Choices { taken, laps, preferred }
    Volume { area, origin }
    Area { min, max }
    Pose { position, rotation }
    Event { tick, time, entity, kind; order }
}

enums! {
    Role {
        0_u32 Agent { position: at, leg: motion, agent: state }
        1_u32 Vehicle { 0: vehicle }
        2_u32 Trigger { 0: volume }
    }
    MoveOrder { 0_u32 None {} 1_u32 Going { 0: waypoint } 2_u32 Staying {} }
    Task {
        0_u32 Idle {}
        1_u32 Waiting { since: tick }
        2_u32 Patrolling { route: held, node: next }
        3_u32 Posted { route: held }
    }
    Controller {
        0_u32 Driver { 0: driver }
        1_u32 Recording { index: number, start: tick }
        2_u32 Caller { 0: supplied }
    }
}
