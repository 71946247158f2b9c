//! The scenario file's tables, key for key.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::script_spec::ScriptSpec;
use super::values::{Amount, Corners, LapItem, Place, TickRate};
use crate::formats::Telemetry;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(in crate::scenario) struct Spec {
    pub version: Option<u64>,
    pub name: Option<String>,
    pub seed: Option<u64>,
    pub ticks: Option<u64>,
    pub tick_rate: Option<TickRate>,
    pub map: Option<MapSpec>,
    pub waypoints: IndexMap<String, Vec<f64>>,
    pub routes: Vec<RouteGroup>,
    pub agents: Vec<AgentGroup>,
    pub checkpoints: Vec<CheckpointSpec>,
    pub race: Option<RaceSpec>,
    pub vehicles: Vec<VehicleGroup>,
    pub observers: Vec<ObserverSpec>,
    pub triggers: Vec<TriggerSpec>,
    pub scripts: Vec<ScriptSpec>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(in crate::scenario) struct MapSpec {
    pub file: Option<String>,
    pub layers: Option<Vec<String>>,
    pub tile_size: Option<Amount>,
    pub flip_y: Option<bool>,
}

/// One drawn route, or many generated ones: a `[[routes]]` table.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RouteGroup {
    pub(in crate::scenario) name: String,
    pub(in crate::scenario) nodes: Option<Vec<Place>>,
    pub(in crate::scenario) count: Option<u64>,
    pub(in crate::scenario) area: Option<Corners>,
    pub(in crate::scenario) nodes_each: Option<u64>,
    pub(in crate::scenario) size: Option<f64>,
}

/// The keys that every kind of entity has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::scenario) struct StatusSpec<'a> {
    pub name: &'a str,
    pub count: Option<u64>,
    pub hidden: bool,
    pub uncollidable: bool,
    pub always_active: bool,
    pub existence_flag: Option<&'a str>,
}

/// A table of entities. A macro, because serde cannot both flatten a struct and refuse unknown keys.
macro_rules! entity_table {
    ($(#[$doc:meta])* $vis:vis struct $table:ident { $($key:ident: $value:ty,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(deny_unknown_fields)]
        $vis struct $table {
            pub(in crate::scenario) name: String,
            pub(in crate::scenario) count: Option<u64>,
            pub(in crate::scenario) at: Option<Place>,
            pub(in crate::scenario) area: Option<Corners>,
            $(pub(in crate::scenario) $key: Option<$value>,)*
            pub(in crate::scenario) hidden: Option<bool>,
            pub(in crate::scenario) uncollidable: Option<bool>,
            pub(in crate::scenario) always_active: Option<bool>,
            pub(in crate::scenario) existence_flag: Option<String>,
        }

        impl $table {
            pub(in crate::scenario) fn status(&self) -> StatusSpec<'_> {
                StatusSpec {
                    name: &self.name,
                    count: self.count,
                    hidden: self.hidden == Some(true),
                    uncollidable: self.uncollidable == Some(true),
                    always_active: self.always_active == Some(true),
                    existence_flag: self.existence_flag.as_deref(),
                }
            }
        }
    };
}

entity_table! {
    /// One patrol agent or many: an `[[agents]]` table.
    pub struct AgentGroup {
        speed: Amount,
        hold: Amount,
        rest: Amount,
    }
}

entity_table! {
    /// One race vehicle or many: a `[[vehicles]]` table.
    pub struct VehicleGroup {
        speed: Amount,
        spread: f64,
        branches: Vec<LapItem>,
        drive: String,
        vehicle: String,
        telemetry: Telemetry,
        external: bool,
        wheelbase: f64,
        axle: f64,
        wheels: Vec<Vec<f64>>,
    }
}

entity_table! {
    pub(in crate::scenario) struct TriggerSpec {
        follow: String,
        size: Vec<f64>,
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::scenario) struct CheckpointSpec {
    pub name: String,
    pub at: Place,
    pub radius: f64,
    pub normal: Option<Vec<f64>>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(in crate::scenario) struct RaceSpec {
    pub lap: Option<Vec<LapItem>>,
    pub track: Option<String>,
    pub gates: Option<u64>,
    pub laps: Option<u64>,
    pub rolling_start: Option<String>,
    pub ends: Option<Ends>,
    pub branches: IndexMap<String, Vec<LapItem>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(in crate::scenario) enum Ends {
    All,
    First,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::scenario) struct ObserverSpec {
    pub area: Option<Corners>,
    pub follow: Option<String>,
    pub size: Option<Vec<f64>>,
    pub margin: Option<f64>,
}
