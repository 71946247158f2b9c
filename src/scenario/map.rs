//! One map: a set of waypoints and routes. A run uses one map at a time.

use glam::{DVec3, Vec3};

use super::space::Bounds;
use super::walls::MapWalls;
use super::waypoints::Waypoints;
use crate::model::{Grid, RouteId, Routes, WaypointId};

#[derive(Debug)]
pub(crate) struct Map {
    pub waypoints: Waypoints,
    /// By `WaypointId`: the position on this map, in user coordinates and in simulation space.
    pub(super) positions: Vec<Option<(DVec3, Vec3)>>,
    pub routes: Routes,
    /// Which routes have no length.
    pub posts: Vec<bool>,
    pub(super) route_names: Vec<RouteNames>,
    /// How many routes the maps before this one have.
    pub first_route: u32,
    /// A box round the routes, in which agents with no `at` or `area` start.
    pub(super) extent: Bounds,
    pub walls: Option<MapWalls>,
    /// The walls in simulation space.
    pub grid: Option<Grid>,
}

/// The name of one route, or of a run of generated ones.
#[derive(Debug)]
pub(super) struct RouteNames {
    pub first: u32,
    pub name: String,
    pub numbered: bool,
    /// A drawn route's nodes as the user gave them. Empty for generated ones.
    pub nodes: Vec<DVec3>,
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only reports read it"))]
    pub tags: Vec<String>,
}

impl Map {
    /// Where a waypoint is in simulation space, if this map has it.
    #[inline]
    pub fn waypoint_position(&self, waypoint: WaypointId) -> Option<Vec3> {
        self.positions[waypoint.index()].map(|(_, at)| at)
    }

    #[inline]
    pub fn route_id(&self, route: u32) -> RouteId {
        RouteId(self.first_route + route)
    }

    pub fn route_name(&self, route: u32) -> String {
        let names = self.names_of(route);
        match names.numbered {
            true => format!("{}#{}", names.name, route - names.first),
            false => names.name.clone(),
        }
    }

    /// A route's nodes exactly as they were read, unless it was generated.
    pub fn drawn_nodes(&self, route: u32) -> Option<&[DVec3]> {
        let names = self.names_of(route);
        (!names.numbered).then_some(&names.nodes)
    }

    /// All of a route's tags, whether or not an agent needs them.
    #[cfg(feature = "cli")]
    pub fn tag_names(&self, route: u32) -> &[String] {
        &self.names_of(route).tags
    }

    fn names_of(&self, route: u32) -> &RouteNames {
        &self.route_names[self.route_names.partition_point(|names| names.first <= route) - 1]
    }
}
