//! Building and adjusting a scenario in code.

use super::origin::{Origin, VERSION};
use super::script_spec::ScriptSpec;
use super::spec::{
    AgentGroup, CheckpointSpec, RaceSpec, RouteGroup, Spec, VehicleGroup, Walk, WallsSpec,
};
use super::values::{Amount, LapItem, Place, TickRate, is_empty};
use crate::model::Walls;
use crate::scenario::waypoints::Waypoints;

/// A scenario that has not been checked yet. [`build`](Self::build) checks it.
///
/// Start from a file with [`open`](Self::open), or from nothing with [`new`](Self::new). Branches,
/// boxes, rectangles, observers, triggers and scripts are written in TOML: see [`from_toml`](Self::from_toml).
///
/// ```
/// use waybench::{AgentGroup, Blueprint, RouteGroup};
///
/// let scenario = Blueprint::new("yard")
///     .routes(RouteGroup::drawn("wall", [[0.0, 0.0], [40.0, 0.0], [40.0, 30.0]]))
///     .agents(AgentGroup::new("guard", [2.0, 5.0]).count(3).at([10.0, 10.0]).hold(4.0))
///     .build()?;
/// assert_eq!(scenario.name(), "yard");
/// # Ok::<(), waybench::InputError>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Blueprint {
    pub(in crate::scenario) spec: Spec,
    pub(in crate::scenario) origin: Origin,
    pub(in crate::scenario) preset: Option<Preset>,
    pub(in crate::scenario) overrides: Overrides,
    pub(in crate::scenario) waypoints: Waypoints,
}

/// An input that is not a scenario file, and so gets default agents or vehicles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::scenario) enum Preset {
    Map,
    Track,
    /// A Moving AI `.scen` file.
    Problems,
}

/// Settings for every group at once, applied after the map and the track have been read.
#[derive(Clone, Debug, Default)]
pub(in crate::scenario) struct Overrides {
    pub agents: Option<u64>,
    pub vehicles: Option<u64>,
    pub routes: Option<u64>,
    pub hold: Option<Amount>,
    pub rest: Option<Amount>,
    pub spawn: Option<Place>,
}

impl Blueprint {
    /// An empty world.
    pub fn new(name: &str) -> Self {
        Self { spec: Spec { name: Some(name.into()), ..Spec::default() }, ..Self::default() }
    }

    /// Sets the seed.
    pub fn seed(mut self, seed: u64) -> Self {
        self.spec.seed = Some(seed);
        self
    }

    /// Sets how many ticks the run lasts.
    pub fn ticks(mut self, ticks: u64) -> Self {
        self.spec.ticks = Some(ticks);
        self.overriding(["ticks", "ticks"], ["Blueprint::ticks", "--ticks"])
    }

    /// Sets the ticks in a simulated second.
    pub fn tick_rate(mut self, rate: f64) -> Self {
        self.spec.tick_rate = Some(TickRate::Fixed(rate));
        self.overriding(["tick_rate", "tick_rate"], ["Blueprint::tick_rate", "--tick-rate"])
    }

    /// Adds waypoints, such as those loaded from a [`WaypointSource`](crate::WaypointSource), in
    /// place of any added before.
    pub fn waypoints(mut self, waypoints: Waypoints) -> Self {
        self.waypoints = waypoints;
        self
    }

    /// Chooses the object layers to read from the Tiled map.
    pub fn layers(mut self, layers: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let layers = layers.into_iter().map(Into::into).collect();
        self.spec.map.get_or_insert_default().layers = Some(layers);
        self.overriding(["map", "layers"], ["Blueprint::layers", "--layer"])
    }

    /// Makes walls of every tile and shape on these layers of the Tiled map.
    pub fn wall_layers(mut self, layers: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let layers = layers.into_iter().map(Into::into).collect();
        self.spec.walls.get_or_insert_default().layers = Some(layers);
        self.overriding(["walls", "layers"], ["Blueprint::wall_layers", "--walls"])
    }

    /// Sets the walls. Each cell is one unit wide, and cell (0, 0) begins at the origin.
    pub fn walls(mut self, walls: &Walls) -> Self {
        let rows = Some(walls.rows().collect());
        let moves = (!walls.has_diagonals()).then_some(4);
        self.spec.walls = Some(WallsSpec { rows, moves, ..WallsSpec::default() });
        self
    }

    /// Adds routes.
    pub fn routes(mut self, routes: RouteGroup) -> Self {
        self.spec.routes.push(routes);
        self
    }

    /// Adds agents.
    pub fn agents(mut self, agents: AgentGroup) -> Self {
        self.spec.agents.push(agents);
        self
    }

    /// Adds vehicles. They need a [`lap`](Self::lap) or a [`track`](Self::track).
    pub fn vehicles(mut self, vehicles: VehicleGroup) -> Self {
        self.spec.vehicles.push(vehicles);
        self
    }

    /// Adds a checkpoint that is hit on touching a sphere.
    pub fn sphere(self, name: &str, at: impl Into<Place>, radius: f64) -> Self {
        let (at, radius) = (Some(at.into()), Some(radius));
        self.checkpoint(name, CheckpointSpec { at, radius, ..Default::default() })
    }

    /// Adds a checkpoint that is hit on crossing a disc along its `normal`.
    pub fn gate(self, name: &str, at: impl Into<Place>, radius: f64, normal: [f64; 3]) -> Self {
        let (at, radius, normal) = (Some(at.into()), Some(radius), Some(normal.into()));
        self.checkpoint(name, CheckpointSpec { at, radius, normal, ..Default::default() })
    }

    /// Sets the checkpoints of a lap, in order.
    pub fn lap(mut self, checkpoints: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let lap = checkpoints.into_iter().map(|name| LapItem::One(name.into()));
        self.race().lap = Some(lap.collect());
        self
    }

    /// Races on the centre line in a track CSV, with this many gates.
    pub fn track(mut self, file: &str, gates: u64) -> Self {
        (self.race().track, self.race().gates) = (Some(file.into()), Some(gates));
        self
    }

    /// Sets the laps in the race; 0 is endless.
    pub fn laps(mut self, laps: u64) -> Self {
        self.race().laps = Some(laps);
        self.overriding(["race", "laps"], ["Blueprint::laps", "--laps"])
    }

    /// Sets the number of agents in all. Groups keep their proportions.
    pub fn agent_count(mut self, count: u64) -> Self {
        self.overrides.agents = Some(count);
        self.overriding(["agents", "count"], ["Blueprint::agent_count", "--agents"])
    }

    /// Sets the number of vehicles in all. Groups of built-in drivers keep their proportions.
    pub fn vehicle_count(mut self, count: u64) -> Self {
        self.overrides.vehicles = Some(count);
        self.overriding(["vehicles", "count"], ["Blueprint::vehicle_count", "--vehicles"])
    }

    /// Sets the number of generated routes in all. Groups keep their proportions.
    pub fn route_count(mut self, count: u64) -> Self {
        self.overrides.routes = Some(count);
        self.overriding(["routes", "count"], ["Blueprint::route_count", "--routes"])
    }

    /// As [`Self::route_count`], for errors to name another option.
    #[cfg(feature = "cli")]
    pub(crate) fn routes_for_agents(self, count: u64) -> Self {
        self.overriding(["routes", "count"], ["--routes-per-agent"; 2]).route_count(count)
    }

    /// Sets the seconds for which every agent holds a route.
    pub fn hold(mut self, seconds: impl Into<Amount>) -> Self {
        self.overrides.hold = Some(seconds.into());
        self.overriding(["agents", "hold"], ["Blueprint::hold", "--hold"])
    }

    /// Sets the seconds for which every agent rests after its hold.
    pub fn rest(mut self, seconds: impl Into<Amount>) -> Self {
        self.overrides.rest = Some(seconds.into());
        self.overriding(["agents", "rest"], ["Blueprint::rest", "--rest"])
    }

    /// Starts every agent at one place.
    pub fn spawn(mut self, at: impl Into<Place>) -> Self {
        self.overrides.spawn = Some(at.into());
        self.overriding(["agents", "at"], ["Blueprint::spawn", "--spawn"])
    }

    pub(crate) fn script(mut self, script: ScriptSpec) -> Self {
        self.spec.scripts.push(script);
        self
    }

    /// The scenario as a file. What was set for all groups at once, such as a count, is left out.
    pub(crate) fn to_toml(&self) -> String {
        let text = self.to_table().to_string();
        // One below the other, rows of walls are a picture.
        let line = |line: &str| match line.strip_prefix("rows = [") {
            Some(rows) => {
                format!("rows = [\n  {}\n", rows.replace(", ", ",\n  ").replace(']', ",\n]"))
            }
            None => format!("{line}\n"),
        };
        text.lines().map(line).collect()
    }

    pub(crate) fn to_table(&self) -> toml::Table {
        let spec = Spec { version: Some(VERSION), ..self.spec.clone() };
        let mut table = toml::Table::try_from(spec).expect("it is all text and numbers");
        table.retain(|_, value| !is_empty(value));
        table
    }

    /// Makes errors name the command line's options, rather than these methods.
    pub(crate) fn set_by_flags(mut self) -> Self {
        self.origin.by_flags = true;
        self
    }

    fn checkpoint(mut self, name: &str, shape: CheckpointSpec) -> Self {
        self.spec.checkpoints.push(CheckpointSpec { name: name.into(), ..shape });
        self
    }

    fn race(&mut self) -> &mut RaceSpec {
        self.spec.race.get_or_insert_default()
    }

    fn overriding(mut self, key: [&'static str; 2], option: [&'static str; 2]) -> Self {
        self.origin.overridden.push((key, option));
        self
    }
}

impl RouteGroup {
    /// One route through these nodes and back to the first.
    pub fn drawn(name: &str, nodes: impl IntoIterator<Item = impl Into<Place>>) -> Self {
        let nodes = Some(nodes.into_iter().map(Into::into).collect());
        Self { name: name.into(), nodes, ..Self::default() }
    }

    /// `count` routes scattered over an area, each of 4 nodes in a square of side 20.
    pub fn generated(name: &str, count: u64, area: [impl Into<Place>; 2]) -> Self {
        let area = Some(area.map(Into::into).into());
        Self { name: name.into(), count: Some(count), area, ..Self::default() }
    }

    /// Gives each generated route this many nodes, in a square of side `size`.
    #[must_use]
    pub fn shape(self, nodes: u64, size: f64) -> Self {
        Self { nodes_each: Some(nodes), size: Some(size), ..self }
    }

    /// Lets this many agents hold each route at once.
    #[must_use]
    pub fn capacity(self, holders: u64) -> Self {
        Self { capacity: Some(holders), ..self }
    }

    /// Sets what each route offers to agents' [needs](AgentGroup::needs).
    #[must_use]
    pub fn tags(self, tags: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { tags: Some(tags.into_iter().map(Into::into).collect()), ..self }
    }

    /// Has a holder turn round at each end, rather than go from the last node to the first.
    #[must_use]
    pub fn back_and_forth(self) -> Self {
        Self { walk: Some(Walk::BackAndForth), ..self }
    }
}

impl AgentGroup {
    /// One agent, which starts somewhere among the routes and holds its route for ever.
    pub fn new(name: &str, speed: impl Into<Amount>) -> Self {
        Self { name: name.into(), speed: Some(speed.into()), ..Self::default() }
    }

    /// Makes this many, named `name#0` onwards.
    #[must_use]
    pub fn count(self, count: u64) -> Self {
        Self { count: Some(count), ..self }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// Starts them at one place.
    #[must_use]
    pub fn at(self, place: impl Into<Place>) -> Self {
        Self { at: Some(place.into()), area: None, ..self }
    }

    /// Scatters them between two opposite corners.
    #[must_use]
    pub fn area(self, corners: [impl Into<Place>; 2]) -> Self {
        Self { area: Some(corners.map(Into::into).into()), at: None, ..self }
    }

    /// Sets the seconds from a grant to its release.
    #[must_use]
    pub fn hold(self, seconds: impl Into<Amount>) -> Self {
        Self { hold: Some(seconds.into()), ..self }
    }

    /// Sets the seconds from a release to joining the queue again.
    #[must_use]
    pub fn rest(self, seconds: impl Into<Amount>) -> Self {
        Self { rest: Some(seconds.into()), ..self }
    }

    /// Has them claim only routes that have all of these [tags](RouteGroup::tags).
    #[must_use]
    pub fn needs(self, tags: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { needs: Some(tags.into_iter().map(Into::into).collect()), ..self }
    }

    /// Has them claim only routes that have a node within this distance.
    #[must_use]
    pub fn search_radius(self, distance: f64) -> Self {
        Self { search_radius: Some(distance), ..self }
    }

    /// Has them served before those of a lower priority. The default is 0.
    #[must_use]
    pub fn priority(self, priority: i32) -> Self {
        Self { priority: Some(priority), ..self }
    }

    /// Lets them take a route from a holder of lower priority, when no free one is open to them.
    #[must_use]
    pub fn preempts(self) -> Self {
        Self { preempts: Some(true), ..self }
    }
}

impl VehicleGroup {
    /// One vehicle with a built-in driver.
    pub fn driven(name: &str, speed: impl Into<Amount>) -> Self {
        Self { name: name.into(), speed: Some(speed.into()), ..Self::default() }
    }

    /// The vehicles in a recorded drive.
    pub fn recorded(name: &str, file: &str) -> Self {
        Self { name: name.into(), drive: Some(file.into()), ..Self::default() }
    }

    /// One vehicle that moves only by [`Simulation::supply_pose`](crate::Simulation::supply_pose).
    pub fn external(name: &str) -> Self {
        Self { name: name.into(), external: Some(true), ..Self::default() }
    }

    /// Makes this many, named `name#0` onwards.
    #[must_use]
    pub fn count(self, count: u64) -> Self {
        Self { count: Some(count), ..self }
    }

    /// Starts them here, rather than at the lap's last checkpoint.
    #[must_use]
    pub fn at(self, place: impl Into<Place>) -> Self {
        Self { at: Some(place.into()), ..self }
    }

    /// Sets the distances between the wheels: along the vehicle, and across it.
    #[must_use]
    pub fn size(self, wheelbase: f64, axle: f64) -> Self {
        Self { wheelbase: Some(wheelbase), axle: Some(axle), ..self }
    }

    /// Sets how far a driver's line may lie off the centre, from 0 to 1.
    #[must_use]
    pub fn spread(self, spread: f64) -> Self {
        Self { spread: Some(spread), ..self }
    }
}
