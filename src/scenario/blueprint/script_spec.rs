//! The scenario file's `[[scripts]]` tables, key for key.

use serde::{Deserialize, Serialize};

use super::values::{Amount, Corners, Place};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::scenario) struct ScriptSpec {
    pub on: StartSpec,
    #[serde(rename = "do")]
    pub actions: Vec<ActionSpec>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(in crate::scenario) struct StartSpec {
    pub tick: Option<u64>,
    pub every: Option<u64>,
    pub trigger: Option<String>,
    pub interact: Option<String>,
    pub flag: Option<String>,
    pub checkpoint: Option<String>,
    pub lap: Option<Which>,
    pub finish: Option<Which>,
    pub entity: Option<String>,
}

/// Which laps or finishes set a script off: any, one lap, or those of a vehicle or group.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected true, a lap number or a vehicle's name")]
pub(in crate::scenario) enum Which {
    Any(bool),
    Number(u32),
    Vehicle(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "snake_case", deny_unknown_fields)]
pub(in crate::scenario) enum ActionSpec {
    SetFlag {
        flag: String,
    },
    ClearFlag {
        flag: String,
    },
    Hide(EntitySpec),
    Show(EntitySpec),
    Remove(EntitySpec),
    Spawn(Box<SpawnSpec>),
    SetUncollidable {
        entity: Option<String>,
        value: Option<bool>,
    },
    Wait {
        seconds: Option<f64>,
        ticks: Option<u64>,
    },
    MoveTo {
        entity: Option<String>,
        waypoint: String,
    },
    WaitForMovement(EntitySpec),
    Resume(EntitySpec),
    Teleport {
        entity: Option<String>,
        waypoint: String,
    },
    Interact {
        entity: Option<String>,
        reach: f64,
    },
    ResetVehicle {
        entity: Option<String>,
        checkpoint: Option<String>,
    },
    ChangeMap {
        #[serde(alias = "map")]
        file: String,
        spawn_waypoint: String,
        layers: Option<Vec<String>>,
        tile_size: Option<Amount>,
        flip_y: Option<bool>,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::scenario) struct EntitySpec {
    pub entity: Option<String>,
}

/// More of the group `entity`, or, with a `speed`, a new group of agents of that name.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::scenario) struct SpawnSpec {
    #[serde(alias = "name")]
    pub entity: String,
    pub count: Option<u64>,
    #[serde(alias = "waypoint")]
    pub at: Option<Place>,
    pub area: Option<Corners>,
    pub speed: Option<Amount>,
    pub hold: Option<Amount>,
    pub rest: Option<Amount>,
}
