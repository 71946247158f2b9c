//! The scenario file's tables, key for key. Their comments are the JSON Schema's descriptions.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::script_spec::ScriptSpec;
use super::values::{Amount, Corners, LapItem, Place, TickRate};
use crate::formats::{Handedness, Telemetry, Up};

/// A waybench scenario. Paths in it are relative to the file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub(in crate::scenario) struct Spec {
    /// The file's format: 1.
    pub version: Option<u64>,
    /// Default: the file's stem.
    pub name: Option<String>,
    /// Every random value is drawn from it. Default: 0.
    pub seed: Option<u64>,
    /// How long the run lasts. Default: until the race ends, or else 600.
    pub ticks: Option<u64>,
    /// Ticks a second, or "drive" for the rate of the longest recording. Default: 60.
    pub tick_rate: Option<TickRate>,
    /// The `[latitude, longitude]` of x = 0 and y = 0, for files in degrees. Default: their first row.
    pub geo_origin: Option<[f64; 2]>,
    /// A file of waypoints and routes.
    pub map: Option<MapSpec>,
    /// A grid of cells that agents must walk round.
    pub walls: Option<WallsSpec>,
    /// Named positions: `name = [x, y]` or `[x, y, z]`. Names are case-sensitive.
    pub waypoints: IndexMap<String, Vec<f64>>,
    /// What agents claim and walk: loops of nodes, lines and posts.
    pub routes: Vec<RouteGroup>,
    /// Entities that claim the nearest free route and walk it.
    pub agents: Vec<AgentGroup>,
    /// The spheres, boxes and gates that a lap is made of.
    pub checkpoints: Vec<CheckpointSpec>,
    /// The course, and how it is raced.
    pub race: Option<RaceSpec>,
    /// Entities that race. Each has one of `speed`, `drive`, `poses` and `external`.
    pub vehicles: Vec<VehicleGroup>,
    /// If there is any, only the entities that one of them sees are active.
    pub observers: Vec<ObserverSpec>,
    /// Areas that fire when an agent or vehicle enters them.
    pub triggers: Vec<TriggerSpec>,
    /// Actions, and what sets them off.
    pub scripts: Vec<ScriptSpec>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub(in crate::scenario) struct MapSpec {
    /// A Tiled map or a waypoint CSV.
    pub file: Option<String>,
    /// The object layers to read. Default: Waypoints, Routes, Paths and Patrols.
    pub layers: Option<Vec<String>>,
    /// A number, or `[width, height]`. Default: the map's own, else 32.
    pub tile_size: Option<Amount>,
    /// Negates y, so that it points up.
    pub flip_y: Option<bool>,
    /// Reads `capacity`, `tags` and `walk` from the custom properties of a Tiled map's objects.
    pub properties: Option<bool>,
    /// How a Tiled map's open polylines are walked. Default: "loop".
    pub polylines: Option<Walk>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub(crate) struct WallsSpec {
    /// A Moving AI map or a Tiled map. Default: the file of `[map]`.
    pub file: Option<String>,
    /// Every tile or shape on these layers of a Tiled map blocks.
    pub layers: Option<Vec<String>>,
    /// A tile blocks, on any layer, if its tileset gives it this property, true.
    pub property: Option<String>,
    /// The collision shapes that tilesets give their tiles block.
    pub tile_shapes: Option<bool>,
    /// In place of a file: a text for each row of cells, with `.` for open and `#` for blocked.
    pub rows: Option<Vec<String>>,
    /// To how many neighbours a step can go. Default: 8.
    #[cfg_attr(test, schemars(extend("enum" = [4, 8])))]
    pub moves: Option<u64>,
}

/// What a holder does at a route's last node.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Walk {
    Loop,
    BackAndForth,
}

/// One drawn route, or many generated ones: a `[[routes]]` table.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct RouteGroup {
    /// Generated routes are `name#0` onwards.
    pub(in crate::scenario) name: String,
    /// The places of a drawn route, in order. A single one is a post.
    pub(in crate::scenario) nodes: Option<Vec<Place>>,
    /// How many routes to generate.
    pub(in crate::scenario) count: Option<u64>,
    /// Two opposite corners, between which to generate them.
    #[cfg_attr(test, schemars(length(equal = 2)))]
    pub(in crate::scenario) area: Option<Corners>,
    /// The nodes of each generated route. Default: 4.
    pub(in crate::scenario) nodes_each: Option<u64>,
    /// The side of the square that holds a generated route. Default: 20.
    pub(in crate::scenario) size: Option<f64>,
    /// How many agents may hold it at once. Default: 1.
    pub(in crate::scenario) capacity: Option<u64>,
    /// What it offers to agents' `needs`.
    pub(in crate::scenario) tags: Option<Vec<String>>,
    /// "back-and-forth" turns round at each end. Default: "loop".
    pub(in crate::scenario) walk: Option<Walk>,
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
    ($(#[$doc:meta])* $vis:vis struct $table:ident { $($(#[$about:meta])* $key:ident: $value:ty,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        #[serde(deny_unknown_fields)]
        $vis struct $table {
            /// No two entities may share one.
            pub(in crate::scenario) name: String,
            /// Makes this many, named `name#0` onwards. 0 makes a group for scripts to spawn.
            pub(in crate::scenario) count: Option<u64>,
            /// Where it starts.
            pub(in crate::scenario) at: Option<Place>,
            /// Two opposite corners: where to scatter the group, or what a trigger covers.
            #[cfg_attr(test, schemars(length(equal = 2)))]
            pub(in crate::scenario) area: Option<Corners>,
            $($(#[$about])* pub(in crate::scenario) $key: Option<$value>,)*
            /// Inactive until a script shows it.
            pub(in crate::scenario) hidden: Option<bool>,
            /// Everything ignores such a trigger, or one that follows such an entity.
            pub(in crate::scenario) uncollidable: Option<bool>,
            /// Active even where no observer sees it.
            pub(in crate::scenario) always_active: Option<bool>,
            /// Inactive while this flag is set.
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
        /// Units a second. 0 is allowed.
        speed: Amount,
        /// Seconds from a grant to its release. Default: for ever.
        hold: Amount,
        /// Seconds from a release to joining the queue again. Default: 0.
        rest: Amount,
        /// It claims only a route that has all of these `tags`.
        needs: Vec<String>,
        /// It claims only a route that has a node this near. Default: no limit.
        search_radius: f64,
        /// The higher is served first. Default: 0.
        priority: i32,
        /// With no free route open to it, it takes one from a holder of lower priority.
        preempts: bool,
    }
}

entity_table! {
    /// One race vehicle or many: a `[[vehicles]]` table.
    pub struct VehicleGroup {
        /// Units a second, for a built-in driver.
        speed: Amount,
        /// How far a driver's line may lie off the centre, from 0 to 1. Default: 0.
        #[cfg_attr(test, schemars(range(min = 0, max = 1)))]
        spread: f64,
        /// The branches that a driver prefers, or a list of them for each lap.
        branches: Vec<LapItem>,
        /// A CSV of recorded poses: `time,x,y`.
        drive: String,
        /// Which vehicle of that file.
        vehicle: String,
        /// How to read a game's own columns, axes and units.
        telemetry: Telemetry,
        /// A short drive written out: the pose at the start of each tick, from tick 0.
        poses: Vec<PoseSpec>,
        /// It moves only by poses from your code.
        external: bool,
        /// From the front wheels to the rear ones. Default: 2.8.
        wheelbase: f64,
        /// From the left wheels to the right ones. Default: 1.6.
        axle: f64,
        /// In place of those: four offsets, each `[forward, left]` or `[forward, left, up]`.
        #[cfg_attr(test, schemars(length(equal = 4)))]
        wheels: Vec<Vec<f64>>,
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(in crate::scenario) struct PoseSpec {
    /// The vehicle's centre.
    #[cfg_attr(test, schemars(length(min = 2, max = 3)))]
    pub at: Vec<f64>,
    /// A quaternion, `[x, y, z, w]`. Default: that of the pose before, and at first facing along x.
    pub rotation: Option<[f64; 4]>,
    /// It jumps here, and hits nothing on the way.
    pub teleport: Option<bool>,
}

entity_table! {
    pub(in crate::scenario) struct TriggerSpec {
        /// The agent or vehicle that it goes with.
        follow: String,
        /// `[width, depth]`, which spans every height, or `[width, depth, height]`.
        #[cfg_attr(test, schemars(length(min = 2, max = 3)))]
        size: Vec<f64>,
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(in crate::scenario) struct CheckpointSpec {
    /// What `lap` calls it.
    pub name: String,
    /// Its centre.
    pub at: Option<Place>,
    /// Of the sphere, or of the gate's disc.
    pub radius: Option<f64>,
    /// The direction in which a gate is crossed. Without it, this is a sphere or a box.
    #[cfg_attr(test, schemars(length(min = 2, max = 3)))]
    pub normal: Option<Vec<f64>>,
    /// In place of a gate's `radius`: the `[width, height]` of an upright rectangle.
    #[cfg_attr(test, schemars(length(equal = 2)))]
    pub size: Option<Vec<f64>>,
    /// In place of `at` and `radius`: two opposite corners of a box. With no z it spans every height.
    #[cfg_attr(test, schemars(length(equal = 2)))]
    pub area: Option<Corners>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub(in crate::scenario) struct RaceSpec {
    /// The checkpoints in order. An inner list is a choice of branches.
    pub lap: Option<Vec<LapItem>>,
    /// In place of `lap`: a BeamNG `.race.json`.
    pub file: Option<String>,
    /// In place of `lap`: a CSV of a centre line.
    pub track: Option<String>,
    /// How many gates stand on the track. Default: 50.
    pub gates: Option<u64>,
    /// false makes a stage, which is driven once from end to end. Default: true, unless a track's ends are far apart.
    pub closed: Option<bool>,
    /// The track's axis that points up. Default: z.
    pub up: Option<Up>,
    /// Of the track's axes. Unity and Unreal are left-handed. Default: right.
    pub handedness: Option<Handedness>,
    /// 0 is endless. Default: 1.
    pub laps: Option<u64>,
    /// The checkpoint that starts each vehicle's clock. Default: a standing start.
    pub rolling_start: Option<String>,
    /// At the earliest finish, "first" ends the race, and "flag" makes each vehicle's lap its last. Default: "all".
    pub ends: Option<Ends>,
    /// Each branch's own list, written as `lap` is.
    pub branches: IndexMap<String, Vec<LapItem>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub(crate) enum Ends {
    All,
    First,
    Flag,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(in crate::scenario) struct ObserverSpec {
    /// Two opposite corners, relative to what it follows if it does.
    #[cfg_attr(test, schemars(length(equal = 2)))]
    pub area: Option<Corners>,
    /// The agent or vehicle that it goes with.
    pub follow: Option<String>,
    /// `[width, depth]`, which spans every height, or `[width, depth, height]`.
    #[cfg_attr(test, schemars(length(min = 2, max = 3)))]
    pub size: Option<Vec<f64>>,
    /// Added on every side. Default: 0.
    pub margin: Option<f64>,
}
