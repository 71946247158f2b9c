//! The parts of a world that never move, seen from above.

use std::collections::BTreeSet;

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::scenario::{Course, Scenario};

/// The most points drawn of a line or list. A longer one is thinned.
const MAX_POINTS: usize = 4000;

/// Positions are relative to `origin`, so that survey coordinates keep their precision.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Backdrop {
    pub origin: [f64; 3],
    pub y_down: bool,
    /// The left edge, the centre and the right edge at each point. Empty without a track.
    pub track: Vec<[Vec2; 3]>,
    pub checkpoints: Vec<DrawnCheckpoint>,
    /// Which checkpoint leads to which, on a course without a track.
    pub links: Vec<[usize; 2]>,
    /// One list for each map.
    pub waypoints: Vec<Vec<DrawnWaypoint>>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct DrawnCheckpoint {
    pub name: String,
    pub at: Vec2,
    pub radius: f32,
    pub normal: Option<Vec2>,
    pub ends_lap: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct DrawnWaypoint {
    pub name: String,
    pub at: Vec2,
}

impl Backdrop {
    pub fn of(scenario: &Scenario, y_down: bool) -> Self {
        let course = scenario.course.as_ref();
        let nodes = course.iter().flat_map(|course| &course.nodes[1..]);
        let ends: BTreeSet<_> = nodes.filter(|it| it.ends_lap).map(|it| it.checkpoint.id).collect();
        let checkpoints = scenario.checkpoints.iter().map(|named| DrawnCheckpoint {
            name: named.name.clone(),
            at: named.shape.centre.truncate(),
            radius: named.shape.radius,
            // From above, a gate that lies flat is a disc like a sphere.
            normal: named.shape.normal.and_then(|normal| normal.truncate().try_normalize()),
            ends_lap: ends.contains(&named.shape.id),
        });
        let waypoints = scenario.maps.iter().map(|map| {
            let drawn = thinned(map.waypoints.all()).map(|waypoint| DrawnWaypoint {
                name: waypoint.name.clone(),
                at: scenario.space.to_simulation(waypoint.position.into()).truncate(),
            });
            drawn.collect()
        });
        let line = course.map_or(&[][..], |course| &course.line[course.nodes.len()..]);
        let track = thinned(line).map(|point| [1.0, 0.0, -1.0].map(|it| point.at(it).truncate()));
        Self {
            origin: scenario.space.to_user(Vec3::ZERO).to_array(),
            y_down,
            track: track.collect(),
            checkpoints: checkpoints.collect(),
            links: course.filter(|course| !course.is_track()).map(links).unwrap_or_default(),
            waypoints: waypoints.collect(),
        }
    }
}

fn links(course: &Course) -> Vec<[usize; 2]> {
    let checkpoint = |node| course.node(node).checkpoint.id.index();
    let links = (1..course.nodes.len() as u32).flat_map(|from| {
        course.node(from).targets.iter().map(move |&to| [checkpoint(from), checkpoint(to)])
    });
    links.collect::<BTreeSet<_>>().into_iter().take(MAX_POINTS).collect()
}

/// All of `items`, or every nth if there are more than [`MAX_POINTS`].
pub(crate) fn thinned<T>(items: &[T]) -> impl Iterator<Item = &T> {
    items.iter().step_by(items.len().div_ceil(MAX_POINTS).max(1))
}
