//! Rewrites of a scenario's TOML that keep its failure, and give the shrinker more to remove.

use std::collections::HashSet;

use glam::{DVec3, Vec3};
use toml::{Table, Value};

use super::claims::route_set::routes_of;
use super::draft::FRAME;
use crate::model::Cell;
use crate::scenario::{Blueprint, Scenario};
use crate::sim::Simulation;

/// More agents or nodes than this are not written out.
const MAX_WRITTEN: usize = 40_000;

/// Adds an empty group that keeps the world's centre, and so every rounding, as things are removed.
pub(super) fn add_frame(toml: &mut Value, scenario: &Scenario) {
    if !list(toml, "agents").iter().any(|agent| text(agent, "name") == FRAME) {
        // The largest f32 that has the spacing of the world's edge.
        let half = DVec3::splat(scenario.space.spacing * f64::from((1 << 24) - 1));
        let centre = scenario.space.to_user(Vec3::ZERO);
        let area = vec![place(centre - half), place(centre + half)];
        let frame = table([
            ("name", FRAME.into()),
            ("count", 0.into()),
            ("speed", 0.0.into()),
            ("area", area.into()),
        ]);
        list(toml, "agents").push(frame.into());
    }
}

/// Writes out each member of each group of agents, and each action on a group for each member.
pub(super) fn agents(toml: &mut Value, scenario: &Scenario) {
    let (mut agents, rate) = (Vec::new(), scenario.tick_rate);
    for written in list(toml, "agents").split_off(0) {
        let group = scenario.groups.iter().find(|group| group.name == text(&written, "name"));
        let group = group.filter(|group| (1..=MAX_WRITTEN).contains(&(group.count as usize)));
        let (Some(keys), Some(group), Some(_)) = (written.as_table(), group, written.get("count"))
        else {
            agents.push(written);
            continue;
        };
        let names: Vec<String> = (0..group.count).map(|index| group.member_name(index)).collect();
        for (index, name) in (0..).zip(&names) {
            let (draw, mut keys) = (group.agent(index, rate), keys.clone());
            let at = group
                .start_position(index, group.placement, &scenario.maps[0])
                .expect("agents have a place");
            keys.retain(|key, _| !["count", "area"].contains(&key));
            keys.extend(table([
                ("name", name.as_str().into()),
                ("at", place(at)),
                ("speed", f64::from(draw.speed).into()),
            ]));
            for (key, ticks) in [("hold", draw.hold), ("rest", draw.rest)] {
                keys.get_mut(key)
                    .into_iter()
                    .for_each(|seconds| *seconds = (f64::from(ticks) / rate).into());
            }
            agents.push(keys.into());
        }
        rewrite_actions(toml, |action| {
            let for_member = |name: &String| {
                let mut action = action.clone();
                action["entity"] = name.as_str().into();
                action
            };
            if text(&action, "entity") == group.name {
                names.iter().map(for_member).collect()
            } else {
                vec![action]
            }
        });
    }
    *list(toml, "agents") = agents;
}

/// Writes out each generated route of the first map.
pub(super) fn routes(toml: &mut Value, scenario: &Scenario) {
    if scenario.maps[0].routes.all_nodes().len() <= MAX_WRITTEN {
        let written = list(toml, "routes").split_off(0);
        let tables = written.iter().flat_map(|table| {
            let count = table.get("count").and_then(Value::as_integer).unwrap_or(1);
            std::iter::repeat_n(table.as_table().cloned().unwrap_or_default(), count as usize)
        });
        let route = |((name, nodes), mut keys): ((String, Vec<DVec3>), Table)| {
            keys.retain(|key, _| !["count", "area", "nodes_each", "size"].contains(&key));
            let nodes = Value::Array(nodes.into_iter().map(place).collect());
            keys.extend(table([("name", name.into()), ("nodes", nodes)]));
            keys.into()
        };
        *list(toml, "routes") = routes_of(scenario).zip(tables).map(route).collect();
    }
}

/// A scenario that asks only what the pathfinder was asked in the simulation's last tick.
pub(super) fn searches(simulation: &Simulation) -> Option<Value> {
    let (grid, batch) = simulation.searches()?;
    let centre = |cell: Cell| Value::from(vec![f64::from(cell.x) + 0.5, f64::from(cell.y) + 0.5]);
    let (mut agents, mut goals, mut moves) = (Vec::new(), Table::new(), Vec::new());
    for (number, crowd) in batch.questions.chunk_by(|one, next| one.goal == next.goal).enumerate() {
        let goal = format!("w{number}");
        goals.insert(goal.clone(), centre(crowd[0].goal));
        for question in crowd {
            let name = Value::from(format!("a{}", agents.len()));
            agents.push(table([
                ("name", name.clone()),
                ("at", centre(question.start)),
                ("speed", 1.0.into()),
            ]));
            moves.push(table([
                ("action", "move_to".into()),
                ("entity", name),
                ("waypoint", goal.as_str().into()),
            ]));
        }
    }
    let script = table([("on", table([("tick", 0.into())]).into()), ("do", moves.into())]);
    let mut toml = Blueprint::default().ticks(1).walls(&grid.walls).to_table();
    toml.extend(table([
        ("agents", agents.into()),
        ("waypoints", goals.into()),
        ("scripts", vec![script].into()),
    ]));
    Some(toml.into())
}

/// Drops what names an entity or checkpoint that the shrinker has removed, and what is left empty.
pub(super) fn prune(toml: &mut Value) {
    let mut names = HashSet::from([String::new()]);
    for kind in ["agents", "vehicles"] {
        names.extend(list(toml, kind).iter().map(|entity| text(entity, "name").to_owned()));
    }
    rewrite_actions(toml, |action| {
        Vec::from_iter(names.contains(text(&action, "entity")).then_some(action))
    });
    list(toml, "scripts").retain_mut(|script| !list(script, "do").is_empty());
    prune_course(toml);
    if let Value::Table(keys) = toml {
        keys.retain(|_, value| value.as_array().is_none_or(|items| !items.is_empty()));
    }
}

fn prune_course(toml: &mut Value) {
    let checkpoints: HashSet<String> =
        list(toml, "checkpoints").iter().map(|it| text(it, "name").into()).collect();
    let Some(race) = toml.get_mut("race") else { return };
    // Whether a name is known, or a list of names has any left.
    let keep = |item: &mut Value, known: &HashSet<String>| {
        let is_known = |name: &Value| name.as_str().is_some_and(|name| known.contains(name));
        let Value::Array(names) = item else { return is_known(item) };
        names.retain(is_known);
        !names.is_empty()
    };
    let mut branches = HashSet::new();
    if let Some(Value::Table(table)) = race.get_mut("branches") {
        table.retain(|_, own| keep(own, &checkpoints));
        branches.extend(table.keys().cloned());
    }
    list(race, "lap")
        .retain_mut(|item| keep(item, if item.is_array() { &branches } else { &checkpoints }));
}

fn rewrite_actions(toml: &mut Value, rewrite: impl Fn(Value) -> Vec<Value>) {
    for script in list(toml, "scripts") {
        let actions = list(script, "do");
        *actions = actions.drain(..).flat_map(&rewrite).collect();
    }
}

/// The array under `key`, which is added if it is missing.
pub(super) fn list<'a>(table: &'a mut Value, key: &str) -> &'a mut Vec<Value> {
    let entry =
        table.as_table_mut().map(|table| table.entry(key).or_insert(Value::Array(Vec::new())));
    entry.and_then(Value::as_array_mut).expect("a scenario's lists are arrays")
}

fn text<'a>(table: &'a Value, key: &str) -> &'a str {
    table.get(key).and_then(Value::as_str).unwrap_or_default()
}

fn table<const N: usize>(entries: [(&str, Value); N]) -> Table {
    entries.into_iter().map(|(key, value)| (key.into(), value)).collect()
}

fn place(at: DVec3) -> Value {
    at.to_array().to_vec().into()
}
