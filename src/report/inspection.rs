//! The output of `inspect`: how an input was read, as text or CSV.

use std::io::Write;
use std::path::Path;

use glam::DVec3;

use super::layout::{Page, and_more, printable};
use super::units::{counted, grouped};
use crate::model::{Checkpoint, Error, Walls};
use crate::results::{CsvFile, Decimal, Maybe, Text};
use crate::scenario::{
    Control, Course, Ends, EntityKind, Group, GroupKind, Map, MapWalls, Scenario,
};

/// How many items of each list are printed. The CSV form has every item.
const SHOWN: usize = 8;

pub(crate) fn inspection(scenario: &Scenario) -> String {
    let length = if scenario.ends_with_race() {
        "until the race is over".into()
    } else if scenario.ends_with_arrivals() {
        "until all have arrived".into()
    } else {
        counted(scenario.most_ticks().into(), "tick")
    };
    let facts =
        format!("{length} at {} Hz · seed {}", Decimal(scenario.tick_rate, 4), scenario.seed);
    let (mut page, map) = (Page::new(&scenario.name, facts), &scenario.maps[0]);
    page.gap();

    page.lines("Walls", map.walls.iter().map(|walls| grid(&walls.grid.walls)));
    let waypoints = map.waypoints.all().iter().map(|waypoint| {
        let [column, row] = waypoint.tile;
        format!("{} at {}, tile ({column}, {row})", waypoint.name, point(waypoint.position.into()))
    });
    list(&mut page, "Waypoints", waypoints);
    let routes = (0..map.routes.len() as u32).map(|route| {
        let first = point(nodes(scenario, map, route).next().unwrap_or_default());
        let (name, count) = (map.route_name(route), map.routes.nodes(route as usize).len());
        let rules = route_rules(map, route);
        match map.posts[route as usize] {
            true => format!("{name}: a post at {first}{rules}"),
            false => format!("{name}: {} from {first}{rules}", counted(count as u64, "node")),
        }
    });
    list(&mut page, "Routes", routes);
    let checkpoints = scenario.checkpoints.iter().map(|checkpoint| {
        let facing =
            checkpoint.shape.normal.map(|normal| format!(", facing {}", point(normal.as_dvec3())));
        let (shape, at) = (shape(&checkpoint.shape), point(checkpoint.at));
        format!("{}: {shape} at {at}{}", checkpoint.name, facing.unwrap_or_default())
    });
    list(&mut page, "Checkpoints", checkpoints);
    page.lines("Race", scenario.course.iter().map(race));
    for (label, kind) in [
        ("Agents", EntityKind::Agent),
        ("Vehicles", EntityKind::Vehicle),
        ("Triggers", EntityKind::Trigger),
    ] {
        let groups: Vec<_> = scenario.groups.iter().filter(|it| it.kind() == kind).collect();
        page.lines(label, shown(groups.into_iter().map(|group| describe(scenario, group))));
    }
    let others = [
        ("Observers", scenario.observers.len()),
        ("Scripts", scenario.scripts.list.len()),
        ("Later maps", scenario.maps.len() - 1),
    ];
    for (label, count) in others.into_iter().filter(|&(_, count)| count > 0) {
        page.line(label, grouped(count as u64));
    }
    page.finish()
}

/// A row for each waypoint, route node, checkpoint and blocked cell of the first map.
pub(crate) fn inspection_csv(scenario: &Scenario, to: impl Write) -> Result<(), Error> {
    let mut file =
        CsvFile::new(to, Path::new("standard output"), "kind,name,index,x,y,z,tile_x,tile_y")?;
    let map = &scenario.maps[0];
    let mut row = |kind: &str, name: &str, index: usize, at: DVec3, tile: Option<[i64; 2]>| {
        let [x, y, z] = at.to_array().map(|value| Decimal(value, 9));
        let [column, row] = [0, 1].map(|axis| Maybe(tile.map(|tile| tile[axis])));
        file.row(&[&kind, &Text(name), &index, &x, &y, &z, &column, &row])
    };
    for waypoint in map.waypoints.all() {
        row("waypoint", &waypoint.name, 0, waypoint.position.into(), Some(waypoint.tile))?;
    }
    for route in 0..map.routes.len() as u32 {
        let name = map.route_name(route);
        nodes(scenario, map, route)
            .enumerate()
            .try_for_each(|(index, at)| row("route", &name, index, at, None))?;
    }
    for (index, checkpoint) in scenario.checkpoints.iter().enumerate() {
        row("checkpoint", &checkpoint.name, index, checkpoint.at, None)?;
    }
    if let Some(MapWalls { grid, first_tile: [x, y], .. }) = &map.walls {
        let blocked = grid.walls.open_cells().iter().enumerate().filter(|(_, is_open)| !**is_open);
        for (index, cell) in blocked.map(|(cell, _)| grid.walls.cell(cell)).enumerate() {
            let tile = [i64::from(*x) + i64::from(cell.x), i64::from(*y) + i64::from(cell.y)];
            row("wall", "", index, grid.centre(cell).extend(0.0), Some(tile))?;
        }
    }
    file.flush()
}

fn nodes<'a>(scenario: &'a Scenario, map: &'a Map, route: u32) -> impl Iterator<Item = DVec3> {
    let (drawn, simulated) =
        (map.drawn_nodes(route), map.routes.nodes(route as usize).iter().enumerate());
    simulated.map(move |(index, &node)| {
        drawn.map_or_else(|| scenario.space.to_user(node), |drawn| drawn[index])
    })
}

fn list(page: &mut Page, label: &str, items: impl ExactSizeIterator<Item = String>) {
    if items.len() > 0 {
        page.line(label, grouped(items.len() as u64));
        page.lines("", shown(items));
    }
}

fn shown(items: impl ExactSizeIterator<Item = String>) -> impl Iterator<Item = String> {
    let more = (items.len() > SHOWN).then(|| and_more(items.len() - SHOWN));
    items.take(SHOWN).map(|item| printable(&item)).chain(more)
}

fn grid(walls: &Walls) -> String {
    let cells = (0..walls.open_cells().len()).map(|index| walls.region(walls.cell(index)));
    let blocked = grouped(cells.clone().filter(Option::is_none).count() as u64);
    let regions = counted(cells.flatten().max().map_or(0, |last| last + 1).into(), "region");
    let [width, height] = [walls.width(), walls.height()].map(|side| grouped(side as u64));
    let moves = if walls.has_diagonals() { 8 } else { 4 };
    format!("{width} by {height} cells, {blocked} blocked · {regions} · {moves} moves")
}

fn shape(checkpoint: &Checkpoint) -> String {
    let radius = Decimal(checkpoint.radius.into(), 3);
    let size = checkpoint
        .half_size
        .map(|half| (half * 2.0).to_array().map(|side| Decimal(side.into(), 3)));
    match (checkpoint.normal, size) {
        (None, None) => format!("a sphere of radius {radius}"),
        (Some(_), None) => format!("a gate of radius {radius}"),
        (Some(_), Some([_, width, height])) => format!("a gate {width} wide and {height} high"),
        (None, Some([x, y, z])) if z.0.is_finite() => format!("a box {x} by {y} by {z}"),
        (None, Some([x, y, _])) => format!("a box {x} by {y}, of any height,"),
    }
}

fn race(course: &Course) -> String {
    let laps = match course.laps {
        _ if course.is_stage => "a stage".into(),
        0 => "endless laps".into(),
        laps => counted(laps.into(), "lap"),
    };
    let start = if course.rolling { "rolling" } else { "standing" };
    let (up_to, branches) = match course.branching {
        true => ("up to ", format!(" · branches: {}", printable(&course.branch_names.join(", ")))),
        false => ("", String::new()),
    };
    let ends = match course.ends {
        Ends::All => "",
        Ends::First => " · ends at the first finish",
        Ends::Flag => " · ends with the chequered flag",
    };
    format!("{laps} of {up_to}{:.1} · {start} start{ends}{branches}", course.lap_length)
}

fn describe(scenario: &Scenario, group: &Group) -> String {
    let range = |[least, most]: [f64; 2]| match least == most {
        true => Decimal(least, 3).to_string(),
        false => format!("{} to {}", Decimal(least, 3), Decimal(most, 3)),
    };
    let details = match &group.params {
        GroupKind::Agent { speed, hold: None, .. } => {
            format!("speed {}, holding for ever", range(*speed))
        }
        GroupKind::Agent { speed, hold: Some(hold), rest } => {
            format!("speed {}, hold {} s, rest {} s", range(*speed), range(*hold), range(*rest))
        }
        GroupKind::Vehicle { control: Control::Driver { speed, spread, .. }, .. } => {
            format!("speed {}, spread {spread}", range(*speed))
        }
        GroupKind::Vehicle { control: Control::Recorded(recordings), .. } => {
            let ticks = recordings.iter().map(|recording| recording.ticks()).max().unwrap_or(0);
            format!("recorded, {} s", Decimal(f64::from(ticks) / scenario.tick_rate, 3))
        }
        GroupKind::Vehicle { control: Control::Caller, .. } => "posed by the caller".into(),
        GroupKind::Trigger { area, follow } => {
            let following =
                follow.map(|who| format!(", following {}", scenario.group(who.group()).name));
            let [width, depth] = [area.size().x, area.size().y].map(|side| Decimal(side, 3));
            format!("{width} by {depth}{}", following.unwrap_or_default())
        }
    };
    let rules = (group.kind() == EntityKind::Agent).then(|| agent_rules(scenario, group));
    format!(
        "{} × {}: {details}{}",
        grouped(group.count.into()),
        group.name,
        rules.unwrap_or_default()
    )
}

/// Each rule that is not the default, after a comma.
fn route_rules(map: &Map, route: u32) -> String {
    let (rules, tags) = (map.routes.rules(route as usize), map.tag_names(route));
    let parts = [
        rules.is_back_and_forth.then(|| ", back and forth".into()),
        (rules.capacity > 1).then(|| format!(", capacity {}", rules.capacity)),
        (!tags.is_empty()).then(|| format!(", tags `{}`", tags.join("`, `"))),
    ];
    parts.into_iter().flatten().collect()
}

/// As [`route_rules`].
fn agent_rules(scenario: &Scenario, group: &Group) -> String {
    let rules = scenario.agent_rules[group.rules as usize];
    let radius = Decimal(rules.search_radius.into(), scenario.space.decimals() - 1);
    let parts = [
        (rules.needs.bits() != 0).then(|| format!(", needs {}", scenario.tag_list(rules.needs))),
        rules.search_radius.is_finite().then(|| format!(", search radius {radius}")),
        (rules.priority != 0).then(|| format!(", priority {}", rules.priority)),
        rules.preempts.then(|| ", preempts".into()),
    ];
    parts.into_iter().flatten().collect()
}

fn point(at: DVec3) -> String {
    let [x, y, z] = at.to_array().map(|value| Decimal(value, 4));
    if at.z == 0.0 { format!("({x}, {y})") } else { format!("({x}, {y}, {z})") }
}
