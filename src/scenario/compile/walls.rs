//! Reads a `[walls]` table, and checks what is placed among the walls.

use std::collections::HashSet;

use glam::{DVec2, DVec3};

use super::raw_map::{RawMap, RawRoute};
use super::{Compiled, Compiler};
use crate::formats::{MAX_CELLS, WallSelection, read_walls};
use crate::model::{Features, InputError, Walls};
use crate::scenario::blueprint::{Key, MapSpec, WallsSpec};
use crate::scenario::group::{EntityKind, Placement};
use crate::scenario::script::{Action, EntityAction, Scripts};
use crate::scenario::space::{Bounds, Space};
use crate::scenario::walls::MapWalls;

/// A cell must be this many f32 spacings wide, for rounding not to decide which one an agent is in.
const SPACINGS_IN_A_CELL: f64 = 64.0;

impl MapWalls {
    /// `key` is that of the table. Also returns the size of a tile.
    pub(super) fn read(
        spec: &WallsSpec,
        map: &MapSpec,
        key: &Key<'_>,
        warnings: &mut Vec<String>,
    ) -> Compiled<(Self, DVec2)> {
        let has_diagonals = match spec.moves.unwrap_or(8) {
            moves @ (4 | 8) => moves == 8,
            moves => return key.field("moves").cannot_be(moves, "give 4 or 8"),
        };
        let (width, open, first_tile, tile_size) = if let Some(rows) = &spec.rows {
            let for_files = [
                ("file", spec.file.is_some()),
                ("layers", spec.layers.is_some()),
                ("property", spec.property.is_some()),
                ("tile_shapes", spec.tile_shapes.is_some()),
            ];
            key.excludes("rows", &for_files)?;
            let open = open_cells(rows, key)?;
            (open.len() / rows.len(), open, [0, 0], DVec2::ONE)
        } else {
            let help = "name a Moving AI map or a Tiled map, or draw the walls as `rows`";
            let file = key.needs(spec.file.as_ref().or(map.file.as_ref()), "`file`", help)?;
            let selection = WallSelection {
                layers: spec.layers.clone().unwrap_or_default(),
                property: spec.property.clone(),
                tile_shapes: spec.tile_shapes == Some(true),
            };
            let read = read_walls(&key.file(file), &selection);
            let read = read.map_err(|error| key.field("file").blame_file(error))?;
            warnings.extend(read.warnings);
            let open = read.blocked.into_iter().map(|is_blocked| !is_blocked).collect();
            (read.width, open, read.first_tile, read.tile_size.into())
        };
        let sign = DVec2::new(1.0, if map.flip_y == Some(true) { -1.0 } else { 1.0 });
        let walls = Self::new(Walls::new(width, open, has_diagonals), first_tile, tile_size * sign);
        key.point(&walls.bounds().size().to_array())?;
        warnings
            .extend((walls.open_cells() == 0).then(|| "every cell of the walls is blocked".into()));
        Ok((walls, tile_size))
    }

    /// Refuses a drawn route that cannot be walked.
    pub(super) fn check_route(&self, name: &str, nodes: &[DVec3]) -> Result<(), InputError> {
        for (node, &at) in nodes.iter().enumerate() {
            if self.region(at).is_none() {
                return Err(self.misplaced(&format!("node {node} of route `{name}`"), at));
            } else if self.region(at) != self.region(nodes[0]) {
                let cause = format!("walls cut node {node} of route `{name}` off from node 0");
                return Err(InputError::new(cause).with_help("open a way, or split the route"));
            }
        }
        Ok(())
    }

    /// Refuses a place, or a box, in which `what` cannot be put.
    pub(super) fn check_room(&self, what: &str, within: Bounds) -> Result<(), InputError> {
        if self.has_room(within) {
            Ok(())
        } else if within.min == within.max {
            Err(self.misplaced(what, within.min))
        } else {
            let cause = format!("the area of {what} has no open cell");
            Err(InputError::new(cause).with_help(self.way_out()))
        }
    }

    fn misplaced(&self, what: &str, at: DVec3) -> InputError {
        let (Bounds { min, max }, cell) = (self.bounds(), self.grid.cell_at(at.truncate()));
        let what = format!("{what}, at ({}, {}),", at.x as f32, at.y as f32);
        if at.clamp(min, max).truncate() != at.truncate() {
            return InputError::new(format!("{what} is outside the walls' grid"))
                .with_help(self.way_out());
        }
        let size = [self.grid.walls.width(), self.grid.walls.height()];
        let [x, y] = [0, 1].map(|axis| {
            i64::from(self.first_tile[axis])
                + i64::from([cell.x, cell.y][axis].min(size[axis] as i32 - 1))
        });
        InputError::new(format!("{what} is inside a wall"))
            .with_help(format!("move it, or open tile ({x}, {y})"))
    }

    fn way_out(&self) -> String {
        let Bounds { min, max } = self.bounds();
        format!("move it: the grid goes from ({}, {}) to ({}, {})", min.x, min.y, max.x, max.y)
    }
}

fn open_cells(rows: &[String], key: &Key<'_>) -> Compiled<Vec<bool>> {
    let width = rows.first().map_or(0, |row| row.chars().count());
    if !(1..=MAX_CELLS).contains(&(width * rows.len())) {
        let cause = format!("the walls are {width} by {} cells", rows.len());
        return key.field("rows").fail(cause, &format!("the limits are 1 and {MAX_CELLS} cells"));
    }
    let mut open = Vec::new();
    for (key, row) in key.items("rows", rows) {
        if let Some(other) = row.chars().find(|it| !".#@".contains(*it)) {
            let help = "write `.` for an open cell, and `#` or `@` for a blocked one";
            return key.fail(format!("a row of the walls has `{other}`"), help);
        } else if row.len() != width {
            let cause = format!("this row has {} cells, and the first has {width}", row.len());
            return key.fail(cause, "make them all as long");
        }
        open.extend(row.chars().map(|cell| cell == '.'));
    }
    Ok(open)
}

/// Somewhere that agents are put.
struct Start<'a> {
    who: String,
    /// False if it is whoever sets a script off, and the scenario has vehicles.
    is_agent: bool,
    placement: Placement,
    /// `None` for any.
    map: Option<usize>,
    key: Key<'a>,
}

impl<'a> Compiler<'a> {
    /// Refuses agents that are put inside a wall. Returns the feature if claims must heed regions.
    pub(super) fn check_walls(&mut self, scripts: &Scripts, space: &Space) -> Compiled<Features> {
        let mut all = self.raw_maps.iter().filter_map(|map| map.walls.as_ref()).peekable();
        if all.peek().is_none() {
            return Ok(Features::NONE);
        } else if all.any(|walls| walls.grid.side() < SPACINGS_IN_A_CELL * space.spacing) {
            let cause = "the walls' cells are too small for f32 in so large a world";
            return self.root.field("walls").fail(cause, "bring everything nearer to the grid");
        }
        let starts = self.starts(scripts);
        for start in &starts {
            let checks = self.raw_maps.iter().enumerate().filter_map(|(number, map)| {
                let within = self.box_of(start, number)?;
                Some(
                    map.walls.as_ref().map_or(Ok(()), |walls| walls.check_room(&start.who, within)),
                )
            });
            let (suited, errors): (Vec<_>, Vec<_>) = checks.partition(Result::is_ok);
            match errors.into_iter().find_map(Result::err).map(|error| start.key.blame(error)) {
                Some(error) if start.is_agent && suited.is_empty() => return Err(error),
                // It may only ever happen on another map, or to a vehicle.
                Some(error) => {
                    self.warnings.push(format!("{error}; an agent that is put there is stuck"))
                }
                None => {}
            }
        }
        let is_divided = |(number, map): (usize, &RawMap)| {
            let Some(walls) = map.walls.as_ref().filter(|_| map.size().0 > 0) else { return false };
            let of_routes = map.routes.iter().map(|route| match route.shape {
                RawRoute::Drawn(ref nodes) => Bounds::around([nodes[0]]),
                RawRoute::Generated { middles, .. } => middles,
            });
            let boxes = starts.iter().filter_map(|start| self.box_of(start, number));
            let mut seen = HashSet::new();
            let boxes = boxes.chain(of_routes);
            let boxes = boxes
                .filter(|it| seen.insert(it.corners().map(|at| at.to_array().map(f64::to_bits))));
            let mut regions = boxes.flat_map(|within| walls.regions(within));
            regions.next().is_some_and(|first| regions.any(|region| region != first))
        };
        let has_agents = self.groups.iter().any(|group| group.kind() == EntityKind::Agent);
        Ok(Features::WALLS.when(has_agents && self.raw_maps.iter().enumerate().any(is_divided)))
    }

    fn starts(&self, scripts: &Scripts) -> Vec<Start<'a>> {
        let agents = |group: u32| {
            let group = &self.groups[group as usize];
            (group.kind() == EntityKind::Agent).then(|| format!("`{}`", group.name))
        };
        let has_vehicles = self.groups.iter().any(|group| group.kind() == EntityKind::Vehicle);
        let mut starts = Vec::new();
        for (number, (group, key)) in (0..).zip(self.groups.iter().zip(&self.group_keys)) {
            if let Some(who) = agents(number).filter(|_| group.count > 0) {
                let is_area = matches!(group.placement, Placement::Within(it) if it.min != it.max);
                let (placement, key) =
                    (group.placement, key.field(if is_area { "area" } else { "at" }));
                starts.push(Start { who, is_agent: true, placement, map: Some(0), key });
            }
        }
        for (key, script) in self.root.items("scripts", &scripts.list) {
            for (key, action) in key.items("do", &script.actions) {
                let (who, placement, map) = match *action {
                    Action::Spawn { group, placement, .. } if agents(group).is_some() => {
                        (agents(group), placement, None)
                    }
                    Action::ChangeMap { map, spawn } => {
                        let who = Some("the `spawn_waypoint`".into());
                        (who, Placement::Waypoint(spawn), Some(map as usize))
                    }
                    Action::Each(whom, EntityAction::Teleport(to))
                        if whom.is_none_or(|it| agents(it.group()).is_some()) =>
                    {
                        (whom.and_then(|it| agents(it.group())), Placement::Waypoint(to), None)
                    }
                    _ => continue,
                };
                let is_agent = who.is_some() || !has_vehicles;
                let who = who.unwrap_or_else(|| "the end of the teleport".into());
                starts.push(Start { who, is_agent, placement, map, key });
            }
        }
        starts
    }

    /// `None` if that start cannot happen on this map.
    fn box_of(&self, start: &Start<'_>, number: usize) -> Option<Bounds> {
        let map =
            Some(&self.raw_maps[number]).filter(|_| start.map.is_none_or(|it| it == number))?;
        match start.placement {
            Placement::Usual => Some(map.usual_area()),
            Placement::Within(bounds) => Some(bounds),
            Placement::Waypoint(id) => {
                let at = map.waypoints.position(&self.names.waypoints.keys()[id.index()])?;
                Some(Bounds::around([at]))
            }
            Placement::Waypoints(_) => None,
        }
    }
}
