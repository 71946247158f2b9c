//! Who takes part: the counts that options ask for, and a cast for a bare map or track.

use glam::DVec3;

use super::Compiled;
use super::raw_map::{RawMap, RawRoute};
use super::track::Track;
use crate::scenario::blueprint::{AgentGroup, Blueprint, Preset, RouteGroup, Spec, VehicleGroup};
use crate::scenario::limits;
use crate::scenario::space::Bounds;

pub(super) fn routes(
    spec: &mut Spec,
    blueprint: &Blueprint,
    track: Option<&Track>,
) -> Compiled<()> {
    let wanted = &blueprint.overrides;
    let key = blueprint.origin.root().field("routes").field("count");
    if let (Some(Preset::Track), Some(track), Some(agents)) =
        (blueprint.preset, track, wanted.agents)
    {
        let area = track.bounds().corners().map(|corner| corner.to_array());
        spec.routes.push(RouteGroup::generated("block", agents.min(limits::ROUTES), area));
    }
    let Some(total) = wanted.routes else { return Ok(()) };
    key.count(total, 0, limits::ROUTES)?;
    let generated = spec.routes.iter_mut().filter(|routes| routes.nodes.is_none());
    match share(total, generated.map(|routes| &mut routes.count).collect()) {
        true => Ok(()),
        false => Err(key.error("no routes are generated here").with_help("leave the option out")),
    }
}

pub(super) fn entities(
    spec: &mut Spec,
    blueprint: &Blueprint,
    raw_map: &RawMap,
    track: Option<&Track>,
) -> Compiled<()> {
    let (wanted, root) = (&blueprint.overrides, blueprint.origin.root());
    let on_a_map = blueprint.preset == Some(Preset::Map);
    if spec.agents.is_empty() && wanted.agents.map_or(on_a_map, |agents| agents > 0) {
        let key = root.field("agents").field("count");
        spec.agents.extend(agents_to_suit(raw_map));
        if spec.agents.is_empty() && !on_a_map {
            return Err(key
                .error("there is no route to patrol")
                .with_help("add [[routes]] or a [map]"));
        }
    }
    if let Some(total) = wanted.agents {
        root.field("agents").field("count").count(total, 0, limits::ENTITIES)?;
        share(total, spec.agents.iter_mut().map(|agents| &mut agents.count).collect());
    }
    for agents in &mut spec.agents {
        agents.hold = wanted.hold.or(agents.hold);
        agents.rest = wanted.rest.or(agents.rest);
        if wanted.spawn.is_some() {
            (agents.at, agents.area) = (wanted.spawn.clone(), None);
        }
    }

    if let (Some(Preset::Track), Some(track)) = (blueprint.preset, track) {
        // A lap of 80 to 120 seconds is right for a real circuit and for a scale model alike.
        let speed = [track.length() / 120.0, track.length() / 80.0];
        spec.vehicles.push(VehicleGroup::driven("car", speed).count(100));
    }
    let Some(total) = wanted.vehicles else { return Ok(()) };
    let key = root.field("vehicles").field("count");
    key.count(total, 0, limits::ENTITIES)?;
    spec.vehicles.retain(|vehicles| total > 0 || vehicles.drive.is_none());
    let (recorded, driven): (Vec<_>, Vec<_>) =
        spec.vehicles.iter_mut().partition(|vehicles| vehicles.drive.is_some());
    let fixed: u64 =
        recorded.iter().map(|vehicles| vehicles.count.unwrap_or(1)).fold(0, u64::saturating_add);
    let counts = driven.into_iter().map(|vehicles| &mut vehicles.count).collect();
    if total < fixed || !share(total - fixed, counts) {
        let cause =
            format!("cannot make {total} vehicles: only built-in drivers are added or taken away");
        return Err(key
            .error(cause)
            .with_help("run a track CSV, or add [[vehicles]] with a `speed`"));
    }
    Ok(())
}

/// Agents that reach a route and get a good way round it within their hold, twice as many as there
/// are routes, so that claims keep turning over whatever the map's scale.
fn agents_to_suit(raw_map: &RawMap) -> Option<AgentGroup> {
    let routes = Some(raw_map.size().0).filter(|&routes| routes > 0)?;
    let extent = raw_map.extent();
    let span = Some(extent.size().max_element()).filter(|&span| span > 0.0);
    let span = span.unwrap_or(8.0 * raw_map.tile_size.max_element());
    let mut sizes: Vec<f64> = (raw_map.routes.iter())
        .map(|(_, shape)| match shape {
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

/// Shares `total` among groups in their present proportions. False if there is no group to take it.
fn share(total: u64, counts: Vec<&mut Option<u64>>) -> bool {
    // A group without `count` is one entity that scripts may name: it stays one, if others can grow.
    let (mut single, mut counted): (Vec<_>, Vec<_>) =
        counts.into_iter().partition(|count| count.is_none());
    if counted.is_empty() && total != single.len() as u64 || total < single.len() as u64 {
        counted.append(&mut single);
    }
    let total = u128::from(total - single.len() as u64);
    let even = counted.iter().all(|count| **count == Some(0));
    let weight = |count: Option<u64>| u128::from(if even { 1 } else { count.unwrap_or(1) });
    let whole: u128 = counted.iter().map(|count| weight(**count)).sum();
    let (mut weighed, mut given) = (0, 0);
    for count in counted {
        weighed += weight(*count);
        let so_far = (total * weighed).div_ceil(whole);
        *count = Some((so_far - given) as u64);
        given = so_far;
    }
    given == total
}
