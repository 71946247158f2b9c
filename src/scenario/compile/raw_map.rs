//! A map in the user's coordinates, before the world's centre is known.

use std::collections::HashMap;

use glam::{DVec2, DVec3};
use indexmap::{IndexMap, IndexSet};

use super::Compiled;
use super::claim_rules::RawRules;
use crate::formats::{
    Details, LocalPlane, Properties, Stagger, read_tiled, read_tiled_if_any, read_waypoints,
};
use crate::model::{Features, InputError, Routes, Tags};
use crate::scenario::blueprint::{
    Amount, ChangeMapSpec, Key, MapSpec, RouteGroup, Spec, WallsSpec,
};
use crate::scenario::group::split_numbered;
use crate::scenario::limits;
use crate::scenario::map::{Map, RouteNames};
use crate::scenario::random::RandomStream;
use crate::scenario::space::{Bounds, Space};
use crate::scenario::walls::MapWalls;
use crate::scenario::waypoints::{DEFAULT_TILE_SIZE, Waypoints, is_tiled};

#[derive(Debug, Default)]
pub(super) struct RawMap {
    /// The settings of a later map that is a file and nothing more. Scripts share such a map.
    pub only_file: Option<(MapSpec, Option<WallsSpec>)>,
    pub walls: Option<MapWalls>,
    pub waypoints: Waypoints,
    pub routes: Vec<RouteEntry>,
    pub tile_size: DVec2,
    pub stagger: Option<Stagger>,
    /// A cause and its help, if the layers that were read hold nothing.
    pub why_empty: Option<[String; 2]>,
    /// Whether Tiled objects have rules that the scenario has not asked for.
    pub has_unread_properties: bool,
    /// The layers of its Tiled map that look like walls.
    pub wall_layers: Vec<String>,
}

/// One drawn route, or a group of generated ones.
#[derive(Debug)]
pub(super) struct RouteEntry {
    pub name: String,
    pub shape: RawRoute,
    pub rules: RawRules,
}

#[derive(Debug)]
pub(super) enum RawRoute {
    /// The nodes of one route.
    Drawn(Vec<DVec3>),
    /// Squares of side `size`, whose middles lie within `middles`.
    Generated { count: u32, nodes: u32, size: f64, middles: Bounds },
}

impl RawRoute {
    /// How many routes, and how many nodes in all.
    fn size(&self) -> (u64, u64) {
        match *self {
            Self::Drawn(ref nodes) => (1, nodes.len() as u64),
            Self::Generated { count, nodes, .. } => (count.into(), count as u64 * nodes as u64),
        }
    }
}

impl RawMap {
    /// The map at the start of the run. `add_routes` adds the scenario's own routes later.
    pub fn first(
        spec: &Spec,
        supplied: &Waypoints,
        root: &Key<'_>,
        plane: &LocalPlane,
        warnings: &mut Vec<String>,
    ) -> Compiled<Self> {
        let map = spec.map.clone().unwrap_or_default();
        let walls =
            spec.walls.as_ref().map(|it| MapWalls::read(it, &map, &root.field("walls"), warnings));
        let (key, has_none_listed) = (root.field("map"), spec.routes.is_empty());
        let mut raw_map =
            Self::read(&map, walls.transpose()?, &key, has_none_listed, plane, warnings)?;
        for waypoint in supplied.all() {
            let tile = DVec2::from_array(waypoint.tile.map(|tile| tile as f64));
            raw_map.waypoints.push(waypoint.name.clone(), waypoint.position.into(), tile);
        }
        raw_map.add_waypoints(&spec.waypoints, root)?;
        raw_map.warn_of_repeats(warnings);
        Ok(raw_map)
    }

    /// A map that a script changes to.
    pub fn later(
        spec: &MapSpec,
        change: &ChangeMapSpec,
        key: &Key<'_>,
        plane: &LocalPlane,
        warnings: &mut Vec<String>,
    ) -> Compiled<Self> {
        let walls =
            change.walls.as_ref().map(|it| MapWalls::read(it, spec, &key.field("walls"), warnings));
        let mut raw_map =
            Self::read(spec, walls.transpose()?, key, change.routes.is_empty(), plane, warnings)?;
        raw_map.add_waypoints(&change.waypoints, key)?;
        raw_map.warn_of_repeats(warnings);
        raw_map.add_routes(&change.routes, key)?;
        Ok(raw_map)
    }

    fn add_waypoints(
        &mut self,
        waypoints: &IndexMap<String, Vec<f64>>,
        key: &Key<'_>,
    ) -> Compiled<()> {
        for (name, at) in waypoints {
            let at = key.field("waypoints").field(name).point(at)?;
            self.waypoints.push(name.clone(), at, self.in_tiles(at));
        }
        Ok(())
    }

    fn in_tiles(&self, at: DVec3) -> DVec2 {
        self.stagger.map_or(at.truncate() / self.tile_size, |it| it.tile_at(at.truncate()))
    }

    /// If the file has no routes and `has_none_listed`, each of its waypoints is a post. `walls` come with
    /// the size of their tiles.
    fn read(
        spec: &MapSpec,
        walls: Option<(MapWalls, DVec2)>,
        key: &Key<'_>,
        has_none_listed: bool,
        plane: &LocalPlane,
        warnings: &mut Vec<String>,
    ) -> Compiled<Self> {
        let file_key = key.field("file");
        let source = spec.file.as_deref().map(|file| key.file(file));
        let blame = |error| file_key.blame_file(error);
        let (walls, mut own_tile_size) = walls.unzip();
        let (mut waypoints, mut routes, mut wall_layers) = (Vec::new(), Vec::new(), Vec::new());
        let (mut waypoint_details, mut route_details) = (Vec::new(), Vec::new());
        let (mut stagger, mut why_empty) = (None, None);
        match &source {
            Some(source) if is_tiled(source) => {
                let map = match spec.layers.as_deref() {
                    None if walls.is_some() => read_tiled_if_any(source),
                    layers => read_tiled(source, layers),
                };
                let map = map.map_err(blame)?;
                wall_layers = map.wall_layers;
                (stagger, why_empty) =
                    (map.stagger.filter(|_| spec.tile_size.is_none()), map.why_empty);
                warnings.extend(map.warnings);
                (waypoints, routes, own_tile_size) = (map.waypoints, map.routes, map.tile_size);
                (waypoint_details, route_details) = (map.waypoint_details, map.route_details);
            }
            _ if spec.layers.is_some() => {
                let help = "name a .tmx, .tmj or .json map, or leave the layers out";
                return key.field("layers").fail("only a Tiled map has layers", help);
            }
            _ if spec.properties.is_some() || spec.polylines.is_some() => {
                let name = if spec.properties.is_some() { "properties" } else { "polylines" };
                let help = "a [[routes]] table has `capacity`, `tags` and `walk` of its own";
                return key.field(name).fail(format!("only a Tiled map has {name}"), help);
            }
            Some(source) => waypoints = read_waypoints(source, plane, warnings).map_err(blame)?,
            None => {}
        }
        let side = |length| key.field("tile_size").positive(length);
        let tile_size = match spec.tile_size {
            Some(Amount::Fixed(length)) => DVec2::splat(side(length)?),
            Some(Amount::Between([x, y])) => DVec2::new(side(x)?, side(y)?),
            None => own_tile_size.unwrap_or(DVec2::splat(DEFAULT_TILE_SIZE)),
        };
        let flip_y = spec.flip_y == Some(true);
        let placed = |at: DVec3| -> Compiled<DVec3> {
            let at = file_key.point(&at.to_array())?;
            Ok(if flip_y { at.with_y(0.0 - at.y) } else { at })
        };
        let mut raw_map =
            Self { tile_size, stagger, why_empty, walls, wall_layers, ..Self::default() };
        for (name, at) in waypoints {
            raw_map.waypoints.push(name, placed(at)?, raw_map.in_tiles(at));
        }
        if routes.is_empty() && has_none_listed {
            routes = raw_map.posts();
            route_details = waypoint_details;
            route_details.resize(routes.len(), Details::default());
        } else {
            for node in routes.iter_mut().flat_map(|(_, nodes)| nodes) {
                *node = placed(*node)?;
            }
        }
        let (file, mut looped) = (source.map(|it| it.name()).unwrap_or_default(), Vec::new());
        for ((name, nodes), details) in routes.into_iter().zip(route_details) {
            let in_file = |error: InputError| error.in_file(&file);
            let (rules, walk) = RawRules::of_object(&name, &details, spec).map_err(in_file)?;
            if let Some(walls) = &raw_map.walls {
                let on_line = |error: InputError| {
                    if details.line > 0 { error.on_line(details.line) } else { error }
                };
                walls.check_route(&name, &nodes).map_err(on_line).map_err(in_file)?;
            }
            looped.extend(
                (details.is_open && walk.is_none() && nodes.len() > 2).then(|| name.clone()),
            );
            raw_map.has_unread_properties |=
                spec.properties.is_none() && details.properties != Properties::default();
            raw_map.routes.push(RouteEntry { name, shape: RawRoute::Drawn(nodes), rules });
        }
        warnings.extend(loop_notice(&file, &looped));
        warnings.extend(raw_map.has_unread_properties.then(|| {
            format!(
                "{file}: objects have a `capacity`, `tags` or `walk`, which are not read; in a scenario's [map], \
                 set `properties` to true, or to false"
            )
        }));
        Ok(raw_map)
    }

    fn posts(&self) -> Vec<(String, Vec<DVec3>)> {
        let posts = self.waypoints.all().iter().enumerate().map(|(index, waypoint)| {
            let name = match self.waypoints.count(&waypoint.name) {
                1 => waypoint.name.clone(),
                _ => format!("{}#{index}", waypoint.name),
            };
            (name, vec![waypoint.position.into()])
        });
        posts.collect()
    }

    fn warn_of_repeats(&self, warnings: &mut Vec<String>) {
        warnings.extend(self.waypoints.repeated().map(|name| {
            let count = self.waypoints.count(name);
            format!("{count} waypoints are named `{name}`, so none of them can be used by name")
        }));
    }

    pub fn add_routes(&mut self, specs: &[RouteGroup], root: &Key<'_>) -> Compiled<()> {
        let (mut routes, mut nodes) = self.size();
        for (key, spec) in root.items("routes", specs) {
            let route = self.route(spec, &key)?;
            (routes, nodes) = (routes + route.size().0, nodes + route.size().1);
            if routes > limits::ROUTES || nodes > limits::NODES {
                let cause = format!("{routes} routes with {nodes} nodes are too many");
                let (routes, nodes) = (limits::ROUTES, limits::NODES);
                let help = format!("the limits are {routes} routes and {nodes} nodes");
                return key.field("count").fail(cause, &help);
            }
            let name = key.field("name").not_empty(&spec.name)?.into();
            match (&self.walls, &route) {
                (Some(walls), RawRoute::Drawn(nodes)) => walls
                    .check_route(&spec.name, nodes)
                    .map_err(|it| key.field("nodes").blame(it))?,
                (Some(walls), &RawRoute::Generated { count: 1.., middles, .. }) => {
                    let room = walls.check_room(&format!("`{}`", spec.name), middles);
                    room.map_err(|error| key.field("area").blame(error))?
                }
                _ => {}
            }
            self.routes.push(RouteEntry {
                name,
                shape: route,
                rules: RawRules::of_table(spec, &key)?,
            });
        }
        self.check_route_names(specs.len(), root)
    }

    fn route(&self, spec: &RouteGroup, key: &Key<'_>) -> Compiled<RawRoute> {
        if let Some(nodes) = &spec.nodes {
            let generating = [
                ("count", spec.count.is_some()),
                ("area", spec.area.is_some()),
                ("nodes_each", spec.nodes_each.is_some()),
                ("size", spec.size.is_some()),
            ];
            key.excludes("nodes", &generating)?;
            if nodes.is_empty() {
                let help = "give it at least one node; a single node is a post";
                return key.field("nodes").fail(format!("route `{}` is empty", spec.name), help);
            }
            let nodes =
                key.items("nodes", nodes).map(|(key, node)| key.place(node, &self.waypoints));
            return Ok(RawRoute::Drawn(nodes.collect::<Compiled<_>>()?));
        }
        let help = "list the route's `nodes`, or generate routes with `count` and `area`";
        let count = key.needs(spec.count, "`nodes` or `count`", help)?;
        let corners = key.needs(spec.area.as_ref(), "`area`", help)?;
        let area = key.field("area").bounds(corners, &self.waypoints)?;
        let size = key.field("size").not_negative(spec.size.unwrap_or(20.0))?;
        let middles = area.padded(-DVec3::new(size, size, 0.0).min(area.size()) / 2.0);
        let has_room = self.walls.as_ref().is_none_or(|walls| walls.has_room(middles));
        Ok(RawRoute::Generated {
            count: key.field("count").count(count, 0, limits::ROUTES)?,
            nodes: key.field("nodes_each").count(spec.nodes_each.unwrap_or(4), 1, limits::NODES)?,
            size,
            middles: if has_room { middles } else { area },
        })
    }

    /// Only the last `own` routes, the scenario's, can be at fault: a map's names are unique.
    fn check_route_names(&self, own: usize, root: &Key<'_>) -> Compiled<()> {
        let clash = |entries: [usize; 2], name: &str| {
            let later = entries[0].max(entries[1]).checked_sub(self.routes.len() - own);
            let Some(later) = later else { return Ok(()) };
            let key = root.field("routes").index(later).field("name");
            key.fail(format!("two routes are named `{name}`"), "rename one")
        };
        let mut entries = HashMap::new();
        for (entry, RouteEntry { name, .. }) in self.routes.iter().enumerate() {
            if let Some(other) = entries.insert(name.as_str(), entry) {
                clash([entry, other], name)?;
            }
        }
        for (entry, RouteEntry { name, .. }) in self.routes.iter().enumerate() {
            if let Some((stem, index)) = split_numbered(name)
                && let Some(&other) = entries.get(stem)
                && matches!(self.routes[other].shape, RawRoute::Generated { count, .. } if index < count)
            {
                clash([entry, other], name)?;
            }
        }
        Ok(())
    }

    /// How many routes, and how many nodes in all.
    pub fn size(&self) -> (u64, u64) {
        let sizes = self.routes.iter().map(|route| route.shape.size());
        sizes.fold((0, 0), |sum, size| (sum.0 + size.0, sum.1 + size.1))
    }

    pub fn tags_and_nodes(&self, needed: &IndexSet<String>) -> impl Iterator<Item = (Tags, u64)> {
        self.routes.iter().map(|route| (route.rules.resolve(needed).tags, route.shape.size().1))
    }

    /// A box round every route.
    pub fn extent(&self) -> Bounds {
        Bounds::around(self.routes.iter().flat_map(|route| match route.shape {
            RawRoute::Drawn(ref nodes) => Bounds::around(nodes.iter().copied()).corners(),
            RawRoute::Generated { size, middles, .. } => {
                middles.padded(half_square(size)).corners()
            }
        }))
    }

    /// Where agents with no `at` or `area` start.
    pub fn usual_area(&self) -> Bounds {
        match (self.extent(), &self.walls) {
            (Bounds::EMPTY, Some(walls)) => walls.bounds(),
            (extent, _) => extent.or_origin(),
        }
    }

    /// Generates the routes and moves everything into simulation space. `used` has the waypoint
    /// names that groups and scripts use, and `needed` the tags that agents need.
    pub fn into_map(
        self,
        space: &Space,
        seed: u64,
        used: &[String],
        needed: &IndexSet<String>,
        features: Features,
        first_route: u32,
    ) -> Map {
        let (route_count, node_count) = self.size();
        let extent = self.usual_area();
        let mut routes = Routes::with_capacity(route_count as usize, node_count as usize);
        let mut route_names = Vec::new();
        for RouteEntry { name, shape, rules } in self.routes {
            let first = routes.len() as u32;
            let (numbered, nodes) = match shape {
                RawRoute::Drawn(nodes) => {
                    routes.push(nodes.iter().map(|&node| space.to_simulation(node)));
                    (false, nodes)
                }
                RawRoute::Generated { count, nodes, size, middles } => {
                    let salt = RandomStream::salt(seed, "route", &name);
                    let half = half_square(size);
                    for index in 0..count {
                        let mut stream = RandomStream::new(salt, index.into());
                        let middle = match &self.walls {
                            Some(walls) => walls.scatter(&mut stream, middles),
                            None => stream.within(middles.min, middles.max),
                        };
                        let square = Bounds { min: middle - half, max: middle + half };
                        let node = |_| {
                            space.to_simulation(match &self.walls {
                                Some(walls) => walls.scatter_near(&mut stream, square, middle),
                                None => stream.within(square.min, square.max),
                            })
                        };
                        routes.push((0..nodes).map(node));
                    }
                    (true, Vec::new())
                }
            };
            routes.set_rules(first as usize, rules.resolve(needed));
            route_names.push(RouteNames {
                first,
                name,
                numbered,
                nodes,
                tags: rules.tags.to_vec(),
            });
        }
        let found = used.iter().map(|name| self.waypoints.position(name));
        let positions = found.map(|at| at.map(|at| (at, space.to_simulation(at)))).collect();
        let posts = routes.iter().map(|nodes| nodes.iter().all(|&node| node == nodes[0])).collect();
        let Self { waypoints, walls, .. } = self;
        let grid = walls.as_ref().map(|walls| space.grid(&walls.grid));
        if let Some(grid) = grid.as_ref().filter(|_| features.contains(Features::WALLS)) {
            routes.set_regions(routes.iter().map(|nodes| grid.region_of(nodes[0])).collect());
        }
        Map { waypoints, positions, routes, posts, route_names, first_route, extent, walls, grid }
    }
}

/// `looped` are the open polylines for which the user has chosen no walk.
fn loop_notice(file: &str, looped: &[String]) -> Option<String> {
    let which = match looped {
        [] => return None,
        [only] => format!("the open polyline `{only}` is walked as a loop"),
        [first, ..] => {
            format!("{} open polylines, such as `{first}`, are walked as loops", looped.len())
        }
    };
    Some(format!(
        "{file}: {which}, with a leg from the last node to the first; in a scenario's [map], set `polylines` to \
         \"back-and-forth\", or to \"loop\""
    ))
}

fn half_square(size: f64) -> DVec3 {
    DVec3::new(size, size, 0.0) / 2.0
}
