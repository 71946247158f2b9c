//! The parts of a world that never move, seen from above.

use std::collections::BTreeSet;

use glam::{DVec2, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::model::{Checkpoint, Grid};
use crate::scenario::{Course, Scenario};

/// The most points drawn of a line or list. A longer one is thinned.
const MAX_POINTS: usize = 4000;
/// A grid with more cells than this is drawn coarser.
const MAX_CELLS: usize = 1 << 20;

/// Positions are relative to `origin`, so that survey coordinates keep their precision.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Backdrop {
    pub origin: [f64; 3],
    pub y_down: bool,
    /// The left edge, the centre and the right edge at each point. Empty without a track.
    pub track: Vec<[Vec2; 3]>,
    /// Whether the track does not return to its first point.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_stage: bool,
    pub checkpoints: Vec<DrawnCheckpoint>,
    /// Which checkpoint leads to which, on a course without a track.
    pub links: Vec<[usize; 2]>,
    /// One list for each map.
    pub waypoints: Vec<Vec<DrawnWaypoint>>,
    /// One for each map. Empty if none has walls.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub walls: Vec<Option<DrawnWalls>>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct DrawnCheckpoint {
    pub name: String,
    pub at: Vec2,
    pub radius: f32,
    pub normal: Option<Vec2>,
    /// Of a box: half its width and depth.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub half_size: Option<Vec2>,
    pub ends_lap: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct DrawnWaypoint {
    pub name: String,
    pub at: Vec2,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct DrawnWalls {
    /// The outer corners of the first cell and of the last.
    pub corners: [Vec2; 2],
    /// Columns and rows.
    pub size: [usize; 2],
    /// Row after row, the lengths of the runs of open and of blocked cells, in turn.
    pub runs: Vec<usize>,
}

/// Where one agent goes on a scenario's first map.
pub(crate) struct Walk {
    pub agent: String,
    /// A teleport begins another.
    pub lines: Vec<Vec<Vec2>>,
}

impl DrawnWalls {
    fn of(grid: &Grid) -> Self {
        let (width, open) = (grid.walls.width(), grid.walls.open_cells());
        let side = (1..).find(|side| open.len() <= side * side * MAX_CELLS).expect("one fits");
        let size = [width, grid.walls.height()].map(|cells| cells.div_ceil(side));
        let mut blocked = vec![0; size[0] * size[1]];
        for cell in (0..open.len()).filter(|&cell| !open[cell]) {
            blocked[cell / width / side * size[0] + cell % width / side] += 1;
        }
        // A square is drawn if it has enough blocked cells for a thin wall across it.
        let runs = blocked.chunk_by(|&one, &next| (one >= side) == (next >= side)).map(<[_]>::len);
        let corners = [DVec2::ZERO, DVec2::from(size.map(|squares| (squares * side) as f64))];
        let corners = corners.map(|corner| grid.position(corner).as_vec2());
        Self {
            corners,
            size,
            runs: (blocked[0] >= side).then_some(0).into_iter().chain(runs).collect(),
        }
    }
}

impl Backdrop {
    pub fn of(scenario: &Scenario, y_down: bool) -> Self {
        let course = scenario.course.as_ref();
        let nodes = course.iter().flat_map(|course| &course.nodes[1..]);
        let ends: BTreeSet<_> = nodes.filter(|it| it.ends_lap).map(|it| it.checkpoint.id).collect();
        let checkpoints = scenario.checkpoints.iter().map(|named| {
            let Checkpoint { id, centre, radius, normal, half_size } = named.shape;
            // A rectangle has no depth, so this is half its width.
            let half_size = half_size.map(Vec3::truncate);
            DrawnCheckpoint {
                name: named.name.clone(),
                at: centre.truncate(),
                radius: half_size.map_or(radius, Vec2::max_element),
                // From above, a gate that lies flat is a disc like a sphere.
                normal: normal.and_then(|normal| normal.truncate().try_normalize()),
                half_size: half_size.filter(|_| normal.is_none()),
                ends_lap: ends.contains(&id),
            }
        });
        let waypoints = scenario.maps.iter().map(|map| {
            let drawn = thinned(map.waypoints.all()).map(|waypoint| DrawnWaypoint {
                name: waypoint.name.clone(),
                at: scenario.space.to_simulation(waypoint.position.into()).truncate(),
            });
            drawn.collect()
        });
        let line = course.map_or(&[][..], Course::centre_line);
        let track = thinned(line).map(|point| [1.0, 0.0, -1.0].map(|it| point.at(it).truncate()));
        Self {
            origin: scenario.space.to_user(Vec3::ZERO).to_array(),
            y_down,
            track: track.collect(),
            is_stage: course.is_some_and(|course| course.is_stage),
            checkpoints: checkpoints.collect(),
            links: course.filter(|course| !course.is_track()).map(links).unwrap_or_default(),
            waypoints: waypoints.collect(),
            walls: Vec::from_iter(
                scenario
                    .maps
                    .iter()
                    .filter(|_| scenario.has_walls())
                    .map(|map| map.grid.as_ref().map(DrawnWalls::of)),
            ),
        }
    }
}

fn links(course: &Course) -> Vec<[usize; 2]> {
    let checkpoint = |node| course.node(node).checkpoint.id.index();
    let goes_on = |&node: &u32| !(course.is_stage && course.node(node).ends_lap);
    let links = (1..course.nodes.len() as u32).filter(goes_on).flat_map(|from| {
        course.node(from).targets.iter().map(move |&to| [checkpoint(from), checkpoint(to)])
    });
    links.collect::<BTreeSet<_>>().into_iter().take(MAX_POINTS).collect()
}

/// All of `items`, or every nth if there are more than [`MAX_POINTS`].
pub(crate) fn thinned<T>(items: &[T]) -> impl Iterator<Item = &T> {
    items.iter().step_by(items.len().div_ceil(MAX_POINTS).max(1))
}
