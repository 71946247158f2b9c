//! A hash of a scenario's content, used to check that a snapshot belongs to that scenario.
//!
//! The hash covers parsed values, so comments, layout, line ends and file locations make no
//! difference. Nor does a key that a later release adds and the scenario does not use.

use glam::DVec3;
use toml::Value;
use xxhash_rust::xxh3::Xxh3;

use super::claim_rules::RawRules;
use super::drives::Drives;
use super::race_file::RaceFile;
use super::raw_map::{RawMap, RawRoute, RouteEntry};
use super::track::Track;
use crate::scenario::blueprint::{Spec, Which, is_empty};
use crate::scenario::resolved::Fingerprint;
use crate::scenario::script::{Action, Scripts};

/// The keys that name a file. What the file holds is hashed instead.
const PATHS: [&str; 3] = ["file", "track", "drive"];
/// The keys that give a map's routes their rules. Those are hashed instead.
const FOR_ROUTES: [&str; 2] = ["properties", "polylines"];

pub(super) fn of(
    spec: &Spec,
    raw_maps: &[RawMap],
    track: Option<&Track>,
    race_file: Option<&RaceFile>,
    drives: &Drives,
    scripts: &Scripts,
) -> Fingerprint {
    let mut hash = Hash(Xxh3::with_seed(spec.seed.unwrap_or(0)));
    values(&mut hash, spec, raw_maps, track, drives);
    for (node, sources) in race_file.iter().flat_map(|file| &file.course.lap) {
        hash.numbers(sources.iter().flatten().chain([node]).map(|&node| node as f64));
        hash.text("");
    }
    let v1 = hash.0.digest();
    links(&mut hash, spec, track, drives, scripts);
    Fingerprint { whole: hash.0.digest(), v1 }
}

/// Frozen: stored files hold this hash.
fn values(
    hash: &mut Hash,
    spec: &Spec,
    raw_maps: &[RawMap],
    track: Option<&Track>,
    drives: &Drives,
) {
    hash.numbers([drives.tick_rate]);
    let rest = Spec {
        version: None,
        name: None,
        seed: None,
        ticks: None,
        tick_rate: None,
        ..spec.clone()
    };
    hash.value(&Value::try_from(rest).expect("every count has been held to its limit"));
    for raw_map in raw_maps {
        if let Some(walls) = &raw_map.walls {
            let corners = walls.bounds().corners().into_iter().flat_map(|at| at.to_array());
            hash.numbers(corners.chain([walls.grid.walls.width() as f64]));
            hash.0.update(bytemuck::cast_slice(walls.grid.walls.open_cells()));
        }
        for waypoint in raw_map.waypoints.all() {
            hash.text(&waypoint.name);
            hash.numbers(waypoint.position);
        }
        for RouteEntry { name, shape, rules } in &raw_map.routes {
            hash.text(name);
            if let RawRoute::Drawn(nodes) = shape {
                hash.numbers(nodes.iter().flat_map(DVec3::to_array));
            }
            if *rules != RawRules::default() {
                hash.numbers([rules.capacity.into(), rules.is_back_and_forth.into()]);
                rules.tags.iter().for_each(|tag| hash.text(tag));
            }
        }
    }
    for point in track.iter().flat_map(|track| &track.points) {
        hash.numbers(point.at.to_array().into_iter().chain(point.left).chain(point.right));
    }
    for drive in &drives.all {
        hash.text(drive.vehicle.as_deref().unwrap_or_default());
        for row in &drive.rows {
            hash.numbers([row.time, row.at.x, row.at.y, row.at.z, f64::from(row.teleport)]);
            hash.numbers(row.facing.iter().flat_map(|facing| facing.to_array()));
        }
    }
}

/// What the values leave open: which belongs to which, their order and their type. A scenario with
/// nothing of the sort adds nothing.
fn links(hash: &mut Hash, spec: &Spec, track: Option<&Track>, drives: &Drives, scripts: &Scripts) {
    for taken in drives.taken() {
        hash.text("drives");
        hash.numbers(taken.iter().map(|&drive| drive as f64).chain([drives.snap]));
    }
    for action in scripts.list.iter().flat_map(|script| &script.actions) {
        if let Action::ChangeMap { map, .. } = *action {
            hash.text("map");
            hash.numbers([map.into()]);
        }
    }
    spec.race.iter().flat_map(|race| race.branches.keys()).for_each(|name| hash.text(name));
    // As values, `lap = true` and `lap = 1` are the same.
    for lap in spec.scripts.iter().filter_map(|script| script.on.lap.as_ref()) {
        hash.text(if matches!(lap, Which::Any(_)) { "any lap" } else { "one lap" });
    }
    for point in track.iter().flat_map(|track| &track.points) {
        match (point.left, point.right) {
            (Some(_), None) => hash.text("left"),
            (None, Some(_)) => hash.text("right"),
            _ => {}
        }
    }
}

struct Hash(Xxh3);

impl Hash {
    fn text(&mut self, text: &str) {
        self.0.update(text.as_bytes());
        self.0.update(&[0xff]);
    }

    fn numbers(&mut self, numbers: impl IntoIterator<Item = f64>) {
        numbers.into_iter().for_each(|number| self.0.update(&number.to_le_bytes()));
    }

    fn value(&mut self, value: &Value) {
        match value {
            Value::String(text) => self.text(text),
            Value::Float(number) => self.numbers([*number]),
            Value::Integer(number) => self.numbers([*number as f64]),
            Value::Boolean(flag) => self.numbers([f64::from(*flag)]),
            Value::Datetime(_) => {}
            Value::Array(items) => items.iter().for_each(|item| self.value(item)),
            Value::Table(table) => {
                let mut entries: Vec<_> =
                    table.iter().filter(|(key, value)| is_hashed(key, value)).collect();
                entries.sort_by_key(|(key, _)| *key);
                for (key, value) in entries {
                    self.text(key);
                    self.value(value);
                }
            }
        }
        self.text("");
    }
}

/// `closed = true` says what every race once was, so it changes nothing.
fn is_hashed(key: &str, value: &Value) -> bool {
    !(value.is_str() && PATHS.contains(&key)
        || !value.is_array() && FOR_ROUTES.contains(&key)
        || key == "closed" && value.as_bool() == Some(true)
        || is_empty(value))
}
