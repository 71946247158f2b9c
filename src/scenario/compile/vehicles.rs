//! Vehicles: their wheels, and what moves them.

use glam::{DVec3, Vec3};

use super::drives::GroupRecordings;
use super::{Compiled, Compiler};
use crate::model::{BranchId, suggest};
use crate::scenario::blueprint::{Key, LapItem, RaceSpec, Spec, VehicleGroup};
use crate::scenario::group::{Control, GroupKind};

impl<'a> Compiler<'a> {
    pub(super) fn add_vehicles(
        &mut self,
        spec: &VehicleGroup,
        scenario: &Spec,
        drives: Option<GroupRecordings>,
        key: &Key<'a>,
    ) -> Compiled<()> {
        let Some(race) = &scenario.race else {
            return key.fail("vehicles need a race", "add [race] with a `lap` or a `track`");
        };
        let driving = [
            ("speed", spec.speed.is_some()),
            ("spread", spec.spread.is_some()),
            ("branches", spec.branches.is_some()),
        ];
        let external = spec.external == Some(true);
        let mut member_names = Vec::new();
        let control = if let Some(drives) = drives {
            let source = if spec.poses.is_some() { "poses" } else { "drive" };
            key.excludes(source, &driving)?;
            key.excludes(source, &[("at", spec.at.is_some()), ("area", spec.area.is_some())])?;
            key.excludes(source, &[("external", external)])?;
            member_names = drives.names;
            Control::Recorded(drives.recordings)
        } else if external {
            key.excludes("external", &driving)?;
            Control::Caller
        } else {
            driver(spec, race, key)?
        };
        let placement = self.placement(spec.at.as_ref(), spec.area.as_ref(), key)?;
        let wheels = wheels(spec, key)?;
        let reach = wheels.iter().map(|wheel| wheel.length()).fold(0.0, f32::max);
        let params = GroupKind::Vehicle { wheels, reach, control };
        self.add_group(spec.status(), placement, params, member_names, key)
    }
}

fn driver(spec: &VehicleGroup, race: &RaceSpec, key: &Key<'_>) -> Compiled<Control> {
    let help = "give a built-in driver's `speed`, or a recorded `drive`";
    let speed = key.field("speed").amount(key.needs(spec.speed, "`speed` or `drive`", help)?)?;
    let recording = [("vehicle", spec.vehicle.is_some()), ("telemetry", spec.telemetry.is_some())];
    key.excludes("speed", &recording)?;
    let spread = key.field("spread").not_negative(spec.spread.unwrap_or(0.0))?;
    if spread > 1.0 {
        let help = "give 0 (the centre) to 1 (as far as the edge)";
        return key.field("spread").cannot_be(spread, help);
    }
    let items = spec.branches.as_deref().unwrap_or_default();
    // Plain names apply to every lap; each inner list applies to one lap.
    let (mut always, mut by_lap) = (Vec::new(), Vec::new());
    for (key, item) in key.items("branches", items) {
        match item {
            LapItem::One(name) => always.push(branch(name, race, &key)?),
            LapItem::Several(names) => {
                let branches = names.iter().map(|name| branch(name, race, &key));
                by_lap.push(branches.collect::<Compiled<Vec<_>>>()?);
            }
        }
    }
    by_lap.resize(by_lap.len().max(1), Vec::new());
    by_lap.iter_mut().for_each(|lap| lap.extend(&always));
    Ok(Control::Driver { speed, spread, branches: by_lap })
}

pub(super) fn branch(name: &str, race: &RaceSpec, key: &Key<'_>) -> Compiled<BranchId> {
    let Some(index) = race.branches.get_index_of(name) else {
        let help = suggest(name, race.branches.keys().map(String::as_str));
        return key.fail(format!("there is no branch `{name}`"), &help);
    };
    Ok(BranchId(index as u32))
}

fn wheels(spec: &VehicleGroup, key: &Key<'_>) -> Compiled<[Vec3; 4]> {
    let Some(wheels) = &spec.wheels else {
        let along = key.field("wheelbase").not_negative(spec.wheelbase.unwrap_or(2.8))? / 2.0;
        let across = key.field("axle").not_negative(spec.axle.unwrap_or(1.6))? / 2.0;
        let corner =
            |[forward, left]: [f64; 2]| DVec3::new(forward * along, left * across, 0.0).as_vec3();
        return Ok([[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]].map(corner));
    };
    key.excludes(
        "wheels",
        &[("wheelbase", spec.wheelbase.is_some()), ("axle", spec.axle.is_some())],
    )?;
    let offsets = key.items("wheels", wheels).map(|(key, wheel)| Ok(key.point(wheel)?.as_vec3()));
    offsets.collect::<Compiled<Vec<_>>>()?.try_into().or_else(|_| {
        let help = "give four, each [forward, left] or [forward, left, up]";
        key.field("wheels").fail(format!("`wheels` has {} offsets", wheels.len()), help)
    })
}
