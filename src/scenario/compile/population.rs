//! Applies options such as `--agents`, and adds default entities to a bare map or track.

use glam::DVec3;

use super::Compiled;
use super::raw_map::{RawMap, RawRoute};
use crate::formats::walls_advice;
use crate::scenario::blueprint::{AgentGroup, Blueprint, Preset, RouteGroup, Spec, VehicleGroup};
use crate::scenario::limits;
use crate::scenario::space::Bounds;

// For the routes of a map that has walls and nothing else.
const CELLS_FOR_A_ROUTE: u32 = 100;
const CELLS_ACROSS_A_ROUTE: f64 = 20.0;

impl Blueprint {
    /// For a bare Tiled map that seems to have walls, of which none was asked for.
    pub(super) fn wall_hint(&self, map: &RawMap) -> Option<String> {
        let is_unused = self.preset == Some(Preset::Map) && map.walls.is_none();
        let layers = Some(&map.wall_layers).filter(|layers| is_unused && !layers.is_empty())?;
        let (names, advice) = (layers.join("` or `"), walls_advice(layers));
        Some(format!(
            "agents walk through everything on this map; if `{names}` is meant to stop them, {advice}"
        ))
    }

    pub(super) fn adjust_routes(
        &self,
        spec: &mut Spec,
        map: &RawMap,
        track: Option<Bounds>,
    ) -> Compiled<()> {
        let bare_track = track.filter(|_| self.preset == Some(Preset::Track));
        let key = self.origin.root().field("routes").field("count");
        if let (Some(track), Some(agents)) = (bare_track, self.overrides.agents) {
            let area = track.corners().map(|corner| corner.to_array());
            spec.routes.push(RouteGroup::generated("block", agents.min(limits::ROUTES), area));
        }
        let is_bare = self.preset == Some(Preset::Map) && map.routes.is_empty();
        if let Some(walls) = map
            .walls
            .as_ref()
            .filter(|walls| is_bare && spec.routes.is_empty() && walls.open_cells() > 0)
        {
            let usual = u64::from(walls.open_cells() / CELLS_FOR_A_ROUTE).clamp(4, 1000);
            let count = self.overrides.agents.unwrap_or(usual).min(limits::ROUTES);
            let area = walls.bounds().corners().map(|corner| corner.to_array());
            let routes = RouteGroup::generated("block", count, area);
            spec.routes.push(routes.shape(4, CELLS_ACROSS_A_ROUTE * walls.grid.side()));
        }
        let Some(total) = self.overrides.routes else { return Ok(()) };
        key.count(total, 0, limits::ROUTES)?;
        let generated = spec.routes.iter_mut().filter(|routes| routes.nodes.is_none());
        match distribute(total, generated.map(|routes| &mut routes.count).collect()) {
            true => Ok(()),
            false => key.fail("no routes are generated here", "leave the option out"),
        }
    }

    pub(super) fn adjust_agents(&self, spec: &mut Spec, raw_map: &RawMap) -> Compiled<()> {
        let overrides = &self.overrides;
        let on_a_map = self.preset == Some(Preset::Map);
        let key = self.origin.root().field("agents").field("count");
        if self.preset == Some(Preset::Problems)
            && (overrides.agents.is_some() || overrides.spawn.is_some())
        {
            let cause = "a `.scen` file has an agent for each row, at that row's start";
            let key = self.origin.root().field("agents").field(if overrides.agents.is_some() {
                "count"
            } else {
                "at"
            });
            return key.fail(cause, "leave the option out, or run the `.map` file");
        }
        if spec.agents.is_empty() && overrides.agents.map_or(on_a_map, |agents| agents > 0) {
            spec.agents.extend(default_agents(raw_map));
            if spec.agents.is_empty() && !on_a_map {
                return key.fail(
                    "there is no route to patrol",
                    "add [[routes]], or a [map] that has some",
                );
            }
        }
        if let Some(total) = overrides.agents {
            key.count(total, 0, limits::ENTITIES)?;
            distribute(total, spec.agents.iter_mut().map(|agents| &mut agents.count).collect());
        }
        for agents in &mut spec.agents {
            agents.hold = overrides.hold.or(agents.hold);
            agents.rest = overrides.rest.or(agents.rest);
            if overrides.spawn.is_some() {
                (agents.at, agents.area) = (overrides.spawn.clone(), None);
            }
        }
        Ok(())
    }

    pub(super) fn adjust_vehicles(&self, spec: &mut Spec, lap: Option<f64>) -> Compiled<()> {
        if let (Some(Preset::Track), Some(lap), Some(race)) = (self.preset, lap, &mut spec.race) {
            race.laps = race.laps.or((race.closed != Some(false)).then_some(3));
            // A lap of 80 to 120 seconds is right for a real circuit and for a scale model alike.
            let speed = [lap / 120.0, lap / 80.0];
            spec.vehicles.push(VehicleGroup::driven("car", speed).count(100));
        }
        let Some(total) = self.overrides.vehicles else { return Ok(()) };
        let key = self.origin.root().field("vehicles").field("count");
        key.count(total, 0, limits::ENTITIES)?;
        spec.vehicles.retain(|vehicles| total > 0 || vehicles.drive.is_none());
        let (recorded, driven): (Vec<_>, Vec<_>) =
            spec.vehicles.iter_mut().partition(|vehicles| vehicles.drive.is_some());
        let fixed = recorded.iter().map(|it| it.count.unwrap_or(1)).fold(0, u64::saturating_add);
        let counts = driven.into_iter().map(|vehicles| &mut vehicles.count).collect();
        if total < fixed || !distribute(total - fixed, counts) {
            let why = "only built-in drivers are added or taken away";
            let cause = format!("cannot make {total} vehicles: {why}");
            return key.fail(cause, "run a track CSV, or add [[vehicles]] with a `speed`");
        }
        Ok(())
    }
}

/// Agents fast enough to reach a route and walk much of it within their hold. There are two for
/// each route, or at least 100, so that routes keep being claimed whatever the map's scale.
fn default_agents(raw_map: &RawMap) -> Option<AgentGroup> {
    let routes = Some(raw_map.size().0).filter(|&routes| routes > 0)?;
    let extent = raw_map.extent();
    let span = Some(extent.size().max_element()).filter(|&span| span > 0.0);
    let span = span.unwrap_or(8.0 * raw_map.tile_size.max_element());
    let mut sizes: Vec<f64> = (raw_map.routes.iter())
        .map(|route| match &route.shape {
            RawRoute::Drawn(nodes) => Bounds::around(nodes.iter().copied()).size().max_element(),
            RawRoute::Generated { size, .. } => *size,
        })
        .collect();
    sizes.sort_by(f64::total_cmp);
    let gap = span / (routes as f64).sqrt();
    let speed = gap.max(sizes[sizes.len() / 2]) / 3.0;
    let area = extent.padded(DVec3::new(gap, gap, 0.0) / 4.0).corners().map(|at| at.to_array());
    let count = (2 * routes).clamp(100, limits::ENTITIES);
    let agents = AgentGroup::new("agent", [speed, 2.0 * speed]).count(count).area(area);
    Some(agents.hold([2.0, 4.0]).rest([0.0, 1.0]))
}

/// Divides `total` among groups in their present proportions. False if there is no group for it.
fn distribute(total: u64, counts: Vec<&mut Option<u64>>) -> bool {
    // A group without `count` is one entity that scripts may name: resize it only as a last resort.
    let (mut single, mut counted): (Vec<_>, Vec<_>) =
        counts.into_iter().partition(|count| count.is_none());
    if counted.is_empty() && total != single.len() as u64 || total < single.len() as u64 {
        counted.append(&mut single);
    }
    let total = u128::from(total - single.len() as u64);
    let even = counted.iter().all(|count| **count == Some(0));
    let weight = |count: Option<u64>| u128::from(if even { 1 } else { count.unwrap_or(1) });
    let whole: u128 = counted.iter().map(|count| weight(**count)).sum();
    let (mut weight_so_far, mut given) = (0, 0);
    for count in counted {
        weight_so_far += weight(*count);
        let so_far = (total * weight_so_far).div_ceil(whole);
        *count = Some((so_far - given) as u64);
        given = so_far;
    }
    given == total
}
