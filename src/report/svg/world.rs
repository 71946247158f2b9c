//! Drawing a scenario on a [`Canvas`].

use glam::{DVec2, Vec2};

use super::canvas::Canvas;
use crate::model::Area;
use crate::report::units::{counted, grouped};
use crate::results::{Backdrop, DrawnCheckpoint, Walk, thinned};
use crate::scenario::{Control, EntityKind, Recording, Scenario};

/// The most routes, and the most triggers, that are drawn. Beyond this, every nth is drawn.
const MAX_SHAPES: usize = 10_000;
/// More routes than this are drawn thin, with no arrows or names.
const FEW_ROUTES: usize = 300;
const DRIVE_POINTS: u32 = 2000;
const MAX_DRIVES: usize = 50;
/// A trigger over this many times as wide as the rest of the map is cut off, not fitted in.
const MAX_TRIGGER_RATIO: f32 = 20.0;

/// The first map, the course, and perhaps where one agent walks.
pub(crate) fn inspection_svg(scenario: &Scenario, y_down: bool, walk: Option<&Walk>) -> String {
    let (backdrop, map) = (Backdrop::of(scenario, y_down), &scenario.maps[0]);
    let (drives, triggers) = (recordings(scenario).take(MAX_DRIVES), fixed_triggers(scenario));
    let drives: Vec<_> = drives.map(|(name, drive)| (name, path(scenario, drive))).collect();
    let discs = backdrop.checkpoints.iter().flat_map(|it| [it.at - it.radius, it.at + it.radius]);
    let (walls, walked) =
        (backdrop.walls.first().and_then(Option::as_ref), walk.iter().flat_map(|it| &it.lines));
    let points = (map.routes.all_nodes().iter().map(|node| node.truncate()))
        .chain(backdrop.waypoints[0].iter().map(|waypoint| waypoint.at))
        .chain(backdrop.track.iter().flatten().copied())
        .chain(drives.iter().flat_map(|(_, drive)| drive).copied())
        .chain(walls.into_iter().flat_map(|walls| walls.corners))
        .chain(walked.clone().flatten().copied())
        .chain(discs);
    let (corners, cut_off) = frame(points, &triggers);
    let is_in_pixels = map.grid.as_ref().is_none_or(|grid| grid.side() != 1.0);
    let mut canvas = Canvas::around(corners.into_iter(), &backdrop, is_in_pixels);
    walls.into_iter().for_each(|walls| canvas.walls(walls));

    let route_labels = draw_routes(&mut canvas, scenario);
    draw_course(&mut canvas, &backdrop);
    for (name, area) in &triggers {
        canvas.line("trigger", outline(&canvas, *area), name);
    }
    let observers: Vec<_> = scenario.observers.iter().filter(|it| it.follow.is_none()).collect();
    for observer in &observers {
        canvas.line("observer", outline(&canvas, observer.area), "observer");
    }
    for (name, drive) in &drives {
        let pixels: Vec<_> = drive.iter().map(|&at| canvas.pixel(at)).collect();
        canvas.line("drive", pixels, name);
    }
    if let Some(Walk { agent, .. }) = walk {
        for line in walked {
            let pixels: Vec<_> = line.iter().map(|&at| canvas.pixel(at)).collect();
            canvas.circle("path", pixels[0], 5.0, agent);
            canvas.line("path", pixels, agent);
        }
        canvas.add_legend("path", format!("the path of {agent}, from its ring"));
    }
    draw_checkpoints_and_waypoints(&mut canvas, &backdrop);
    let trigger_labels = triggers.iter().filter(|_| triggers.len() <= FEW_ROUTES);
    let trigger_labels: Vec<_> = trigger_labels
        .map(|(name, it)| (canvas.pixel(it.centre().truncate()), name.clone()))
        .collect();
    for (at, name) in route_labels.into_iter().chain(trigger_labels) {
        canvas.label(at, 8.0, &name);
    }

    for (class, noun, count) in [
        ("drive", "recorded drive", drives.len()),
        ("trigger", "trigger", triggers.len()),
        ("observer", "observer", observers.len()),
    ] {
        if count > 0 {
            canvas.add_legend(class, noun.into());
        }
    }
    let mut parts = subtitle(scenario, &backdrop, triggers.len(), drives.len());
    parts.extend((cut_off > 0).then(|| format!("{} cut off", counted(cut_off, "vast trigger"))));
    canvas.finish(scenario.name(), &parts.join(" · "))
}

/// The points that the frame must contain, and how many triggers are cut off.
fn frame(points: impl Iterator<Item = Vec2>, triggers: &[(String, Area)]) -> (Vec<Vec2>, u64) {
    let width = |[min, max]: [Vec2; 2]| (max - min).max_element();
    let boxes = triggers.iter().map(|(_, area)| [area.min.truncate(), area.max.truncate()]);
    let rest = points.map(|at| [at, at]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
    let smallest = || boxes.clone().min_by(|&a, &b| width(a).total_cmp(&width(b)));
    let core = rest.filter(|&rest| width(rest) > 0.0).or_else(smallest).unwrap_or_default();
    let (vast, whole): (Vec<_>, Vec<_>) =
        boxes.partition(|&it| width(it) > MAX_TRIGGER_RATIO * width(core));
    let nearest = vast.iter().map(|&[min, max]| core[0].max(min).min(max));
    (rest.into_iter().chain(whole).flatten().chain(nearest).collect(), vast.len() as u64)
}

/// `triggers` and `drives` count those that are drawn.
fn subtitle(
    scenario: &Scenario,
    backdrop: &Backdrop,
    triggers: usize,
    drives: usize,
) -> Vec<String> {
    let map = &scenario.maps[0];
    let counts = [
        ("waypoint", map.waypoints.all().len(), backdrop.waypoints[0].len()),
        ("route", map.routes.len(), sampled(map.routes.len()).count()),
        ("checkpoint", scenario.checkpoints.len(), backdrop.checkpoints.len()),
        ("trigger", scenario.count(EntityKind::Trigger), triggers),
        ("recorded drive", recordings(scenario).count(), drives),
    ];
    let counts = counts.into_iter().filter(|&(_, all, _)| all > 0).map(|(noun, all, drawn)| {
        match drawn == all {
            true => counted(all as u64, noun),
            false => format!("{} of {}", grouped(drawn as u64), counted(all as u64, noun)),
        }
    });
    let lap = scenario.course.iter().map(|course| {
        let (what, up_to) = (
            if course.is_stage { "stage" } else { "lap" },
            if course.branching { "up to " } else { "" },
        );
        format!("a {what} of {up_to}{:.1}", course.lap_length)
    });
    let later = Some(scenario.maps.len() as u64 - 1).filter(|&later| later > 0);
    let later = later.map(|later| format!("{} not drawn", counted(later, "later map")));
    counts.chain(lap).chain(later).collect()
}

fn sampled(count: usize) -> impl Iterator<Item = usize> {
    (0..count).step_by(count.div_ceil(MAX_SHAPES).max(1))
}

fn draw_course(canvas: &mut Canvas, backdrop: &Backdrop) {
    if !backdrop.track.is_empty() {
        let [left, right]: [Vec<DVec2>; 2] = [0, 2].map(|side| {
            let round =
                backdrop.track.iter().chain(backdrop.track.first().filter(|_| !backdrop.is_stage));
            round.map(|across| canvas.pixel(across[side])).collect()
        });
        canvas.line("track", left.iter().chain(right.iter().rev()).copied(), "");
        [left, right].into_iter().for_each(|edge| canvas.line("edge", edge, ""));
        canvas.add_legend("track", "track".into());
    }
    for link in &backdrop.links {
        let [from, to] = link.map(|checkpoint| canvas.pixel(backdrop.checkpoints[checkpoint].at));
        canvas.line("link", [from, to], "");
        canvas.arrowhead("link", from.midpoint(to), (to - from).normalize_or(DVec2::X));
    }
}

/// Gives the place and text of each route's label.
fn draw_routes(canvas: &mut Canvas, scenario: &Scenario) -> Vec<(DVec2, String)> {
    let (map, mut labels) = (&scenario.maps[0], Vec::new());
    // Walls leave room for fewer.
    let is_dense = map.routes.len() > if map.grid.is_some() { FEW_ROUTES / 4 } else { FEW_ROUTES };
    for route in sampled(map.routes.len()) {
        let nodes = thinned(map.routes.nodes(route)).map(|node| canvas.pixel(node.truncate()));
        let (nodes, name): (Vec<_>, _) = (nodes.collect(), map.route_name(route as u32));
        let is_loop = !map.routes.rules(route).is_back_and_forth;
        if is_dense {
            canvas.line("dense", nodes.iter().chain(is_loop.then_some(&nodes[0])).copied(), &name);
        } else if map.posts[route] {
            canvas.circle("post", nodes[0], 8.0, &name);
            let is_named = map.waypoints.all().iter().any(|waypoint| waypoint.name == name);
            labels.extend((!is_named).then_some((nodes[0], name)));
        } else {
            if is_loop {
                canvas.line("back", [nodes[nodes.len() - 1], nodes[0]], &name);
            }
            canvas.line("route", nodes.iter().copied(), &name);
            for &[from, to] in nodes.array_windows().filter(|[from, to]| from.distance(*to) > 36.0)
            {
                canvas.arrowhead("route", from.midpoint(to), (to - from).normalize());
            }
            for (index, &node) in nodes.iter().enumerate().take(FEW_ROUTES) {
                let radius = if index == 0 { 4.5 } else { 2.2 };
                canvas.circle("node", node, radius, &format!("{name}, node {index}"));
            }
            canvas.reserve(nodes[0], 4.5);
            labels.push((nodes[0], name));
        }
    }
    if is_dense {
        canvas.add_legend("route", "route".into());
        return labels;
    }
    if map.posts.contains(&false) {
        canvas.add_legend("route", "route, from its large dot".into());
        canvas.add_legend("back", "back to its first node".into());
    }
    if map.posts.contains(&true) {
        canvas.add_legend("post", "post".into());
    }
    labels
}

fn draw_checkpoints_and_waypoints(canvas: &mut Canvas, backdrop: &Backdrop) {
    let mut labels = Vec::new();
    for DrawnCheckpoint { name, at, radius, normal, half_size, ends_lap } in &backdrop.checkpoints {
        let area = half_size
            .map(|half| Area { min: (at - half).extend(0.0), max: (at + half).extend(0.0) });
        let (at, radius) = (canvas.pixel(*at), canvas.pixels(*radius).max(5.0));
        let class = if *ends_lap { "finish" } else { "checkpoint" };
        match (normal.map(|normal| canvas.facing(normal)), area) {
            (Some(facing), _) => {
                let across = facing.perp() * radius;
                canvas.line(class, [at - across, at + across], name);
                canvas.arrowhead(class, at + facing * 10.0, facing);
            }
            (None, Some(area)) if radius > 5.0 => canvas.line(class, outline(canvas, area), name),
            (None, _) => canvas.circle(class, at, radius, name),
        }
        labels.push((!ends_lap, at, radius.min(24.0) + 5.0, name));
    }
    for waypoint in &backdrop.waypoints[0] {
        let at = canvas.pixel(waypoint.at);
        let corners = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y, DVec2::X];
        canvas.line("waypoint", corners.map(|corner| at + corner * 5.0), &waypoint.name);
        labels.push((true, at, 9.0, &waypoint.name));
    }
    labels.sort_by_key(|&(is_minor, ..)| is_minor);
    labels.truncate(MAX_SHAPES / 10);
    labels.iter().for_each(|&(_, at, ..)| canvas.reserve(at, 6.0));
    labels.into_iter().for_each(|(_, at, gap, name)| canvas.label(at, gap, name));

    for (class, meaning, is_there) in [
        ("waypoint", "waypoint", !backdrop.waypoints[0].is_empty()),
        ("checkpoint", "checkpoint", backdrop.checkpoints.iter().any(|it| !it.ends_lap)),
        (
            "finish",
            if backdrop.is_stage { "finish" } else { "end of the lap" },
            backdrop.checkpoints.iter().any(|it| it.ends_lap),
        ),
    ] {
        if is_there {
            canvas.add_legend(class, meaning.into());
        }
    }
}

fn outline(canvas: &Canvas, Area { min, max }: Area) -> [DVec2; 5] {
    let corners = [(min.x, min.y), (max.x, min.y), (max.x, max.y), (min.x, max.y), (min.x, min.y)];
    corners.map(|corner| canvas.pixel(corner.into()))
}

/// The triggers that follow no entity.
fn fixed_triggers(scenario: &Scenario) -> Vec<(String, Area)> {
    let groups = scenario.groups.iter().filter(|group| group.kind() == EntityKind::Trigger);
    let members = groups.flat_map(|group| (0..group.count).map(move |index| (group, index)));
    let members = members.step_by(scenario.count(EntityKind::Trigger).div_ceil(MAX_SHAPES).max(1));
    let fixed = members.filter(|(group, index)| group.followed(*index).is_none());
    let placed = fixed.map(|(group, index)| {
        let at = group.start_position(index, group.placement, &scenario.maps[0]);
        (group.member_name(index), scenario.volume(group, at).area)
    });
    placed.collect()
}

fn recordings(scenario: &Scenario) -> impl Iterator<Item = (String, &Recording)> {
    scenario.groups.iter().flat_map(|group| {
        let recordings = match group.control() {
            Some(Control::Recorded(recordings)) => &recordings[..],
            _ => &[],
        };
        (0..).zip(recordings).map(|(index, drive)| (group.member_name(index), drive))
    })
}

fn path(scenario: &Scenario, drive: &Recording) -> Vec<Vec2> {
    let ticks = (0..drive.ticks()).step_by((drive.ticks() / DRIVE_POINTS + 1) as usize);
    let poses = ticks.chain([drive.ticks()]).map(|tick| drive.pose(tick, &scenario.space));
    poses.map(|pose| pose.position.truncate()).collect()
}
