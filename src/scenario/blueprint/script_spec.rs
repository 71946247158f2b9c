//! The scenario file's `[[scripts]]` tables, key for key.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::spec::{RouteGroup, Walk, WallsSpec};
use super::values::{Amount, Corners, Place};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct ScriptSpec {
    /// What sets it off.
    pub on: StartSpec,
    /// Its actions, in order.
    #[serde(rename = "do")]
    pub actions: Vec<ActionSpec>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub(crate) struct StartSpec {
    /// In this tick.
    pub tick: Option<u64>,
    /// Again after every so many ticks.
    pub every: Option<u64>,
    /// After this trigger, or any of this group, fires.
    pub trigger: Option<String>,
    /// After an `interact` finds this entity, or any of this group.
    pub interact: Option<String>,
    /// After this flag goes from clear to set.
    pub flag: Option<String>,
    /// After a vehicle is credited this checkpoint.
    pub checkpoint: Option<String>,
    /// After any lap (true), the lap of this number, or a lap of this vehicle or group.
    pub lap: Option<Which>,
    /// After any finish (true), or that of this vehicle or group.
    pub finish: Option<Which>,
    /// Only this entity or group sets it off.
    pub entity: Option<String>,
}

/// Which laps or finishes set a script off: any, one lap, or those of a vehicle or group.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected true, a lap number or a vehicle's name")]
pub(crate) enum Which {
    Any(bool),
    Number(u32),
    Vehicle(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "action", rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum ActionSpec {
    /// Sets a flag.
    SetFlag { flag: String },
    /// Clears a flag.
    ClearFlag { flag: String },
    /// Makes entities inactive. A holder releases its route.
    Hide(EntitySpec),
    /// Undoes `hide`.
    Show(EntitySpec),
    /// Removes entities for good.
    Remove(EntitySpec),
    /// Adds members to a group.
    Spawn(Box<SpawnSpec>),
    /// Sets `uncollidable` to `value`, by default true.
    SetUncollidable { entity: Option<String>, value: Option<bool> },
    /// Waits for `seconds` or `ticks`.
    Wait { seconds: Option<f64>, ticks: Option<u64> },
    /// Sends entities to a waypoint, where they stay until `resume`.
    MoveTo { entity: Option<String>, waypoint: String },
    /// Waits until they have arrived. Default: whoever the script last sent.
    WaitForMovement(EntitySpec),
    /// Ends a `move_to`.
    Resume(EntitySpec),
    /// Puts entities at a waypoint.
    Teleport { entity: Option<String>, waypoint: String },
    /// Sets off the interact script of the nearest active entity within `reach`.
    Interact { entity: Option<String>, reach: f64 },
    /// Puts a vehicle at a checkpoint, by default the last that it was credited.
    ResetVehicle { entity: Option<String>, checkpoint: Option<String> },
    /// Replaces the waypoints and routes, and puts every agent at `spawn_waypoint`.
    ChangeMap(Box<ChangeMapSpec>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct EntitySpec {
    /// An entity or a whole group. Default: whoever set the script off.
    pub entity: Option<String>,
}

/// More of the group `entity`, or, with a `speed`, a new group of agents of that name.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct SpawnSpec {
    /// The group to add to.
    #[serde(alias = "name")]
    pub entity: String,
    /// Default: 1.
    pub count: Option<u64>,
    /// Where they start. Default: as the group does.
    #[serde(alias = "waypoint")]
    pub at: Option<Place>,
    /// Two opposite corners, between which to scatter them.
    #[cfg_attr(test, schemars(length(equal = 2)))]
    pub area: Option<Corners>,
    /// Defines a new group of agents, which walk this many units a second.
    pub speed: Option<Amount>,
    /// Seconds from a grant to its release. Default: for ever.
    pub hold: Option<Amount>,
    /// Seconds from a release to joining the queue again. Default: 0.
    pub rest: Option<Amount>,
}

/// A map from a file, or written out here, or both.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct ChangeMapSpec {
    /// A Tiled map or a waypoint CSV.
    #[serde(alias = "map")]
    pub file: Option<String>,
    /// The waypoint of the new map at which every agent is put.
    pub spawn_waypoint: String,
    /// As in `[map]`.
    pub layers: Option<Vec<String>>,
    /// As in `[map]`.
    pub tile_size: Option<Amount>,
    /// As in `[map]`.
    pub flip_y: Option<bool>,
    /// As in `[map]`.
    pub properties: Option<bool>,
    /// As in `[map]`.
    pub polylines: Option<Walk>,
    /// As the scenario's own `[walls]`. Without it, the new map has none.
    pub walls: Option<WallsSpec>,
    /// As the scenario's own `[waypoints]`.
    #[serde(default)]
    pub waypoints: IndexMap<String, Vec<f64>>,
    /// As the scenario's own `[[routes]]`.
    #[serde(default)]
    pub routes: Vec<RouteGroup>,
}
