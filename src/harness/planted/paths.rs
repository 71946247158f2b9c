//! Faults in finding paths, and in following them.

use glam::Vec3;

use super::{planted, reported};
use crate::model::{Cell, EventKind, Rule, Walls, WaypointId};
use crate::path::Pathfinder;
use crate::plugin::{Claims, Pathfinding};
use crate::sim::Options;

/// The shortest way is 6 long, and turns as ticks 1 and 3 end.
const ROUND: &str = r#"
walls = { rows = [".#..", ".#..", "....", "...."] }
waypoints = { goal = [2.5, 0.5] }
agents = [{ name = "a", at = [0.5, 0.5], speed = 1 }]
scripts = [{ on = { tick = 0 }, do = [{ action = "move_to", entity = "a", waypoint = "goal" }] }]
"#;

/// Gives one answer to every question.
#[derive(Clone)]
struct Fixed(&'static [(i32, i32)], f64);

impl Pathfinder for Fixed {
    fn find(&mut self, _: &Walls, _: Cell, _: Cell, path: &mut Vec<Cell>) {
        path.extend(self.0.iter().map(|&(x, y)| Cell::new(x, y)));
    }

    fn factor(&self) -> f64 {
        self.1
    }
}

fn answered(scenario: &str, path: &'static [(i32, i32)], factor: f64) -> Vec<Rule> {
    let pathfinding = Pathfinding::new("fixed", move || Fixed(path, factor));
    reported(scenario, &Options { pathfinding, ..Options::default() })
}

#[test]
fn a_sound_path_may_list_every_cell_or_only_its_corners() {
    assert_eq!(answered(ROUND, &[(0, 0), (0, 2), (2, 2), (2, 0)], 1.0), []);
    let all = &[(0, 0), (0, 1), (0, 2), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0)];
    assert_eq!(answered(ROUND, all, 1.0), []);
}

#[test]
fn a_step_through_a_wall() {
    assert_eq!(answered(ROUND, &[(0, 0), (0, 1), (2, 1), (2, 0)], 1.0), [Rule::ThroughWall]);
    assert_eq!(answered(ROUND, &[(0, 0), (0, 2), (2, 3), (2, 0)], 9.0), [Rule::ThroughWall]);
}

#[test]
fn a_cut_corner() {
    assert_eq!(answered(ROUND, &[(0, 0), (0, 1), (1, 2), (2, 2), (2, 0)], 1.0), [Rule::CutCorner]);
    let (on_four, diagonal) =
        (ROUND.replace("rows", "moves = 4, rows"), &[(0, 0), (0, 2), (1, 3), (2, 2), (2, 0)]);
    assert_eq!(answered(&on_four, diagonal, 9.0), [Rule::CutCorner]);
}

#[test]
fn a_path_that_is_longer_than_promised() {
    // It is 4 + 2√2 long, which is 1.138 times the shortest.
    let detour = &[(0, 0), (0, 2), (1, 3), (2, 2), (2, 0)];
    assert_eq!(answered(ROUND, detour, 1.0), [Rule::NotShortest]);
    assert_eq!(answered(ROUND, detour, 1.138), [Rule::NotShortest]);
    assert_eq!(answered(ROUND, detour, 1.139), []);
}

#[test]
fn a_false_unreachable() {
    assert_eq!(answered(ROUND, &[], f64::INFINITY), [Rule::FalseUnreachable]);
    let sealed = ROUND.replace(r#""....", "....""#, r##""#...", "....""##);
    assert_eq!(answered(&sealed, &[], 1.0), []);
}

#[test]
fn a_wrong_or_missing_event() {
    let path = |length| EventKind::Path { waypoint: WaypointId(0), length };
    assert_eq!(
        planted(ROUND, 0, |tick| tick.alter("path", |it| it.kind = path(6.0001))),
        [Rule::PathLength]
    );
    assert_eq!(planted(ROUND, 0, |tick| tick.omit("path")), [Rule::Script]);
    assert_eq!(planted(ROUND, 2, |tick| tick.add(0.0, 0, path(4.0))), [Rule::Script]);
}

#[test]
fn an_agent_that_leaves_its_path() {
    assert_eq!(
        planted(ROUND, 2, |tick| tick.shift(0, Vec3::new(-0.01, -0.01, 0.0))),
        [Rule::OffPath]
    );
    let early = ROUND.replace("speed = 1", "speed = 1.5");
    assert_eq!(planted(&early, 1, |tick| tick.turns.clear()), [Rule::OffPath]);
    assert_eq!(
        planted(&early, 1, |tick| tick.turns.iter_mut().for_each(|it| it.fraction += 0.01)),
        [Rule::OffPath]
    );
    assert_eq!(
        planted(&early, 1, |tick| tick.turns.iter_mut().for_each(|it| it.corner.0 -= 1)).first(),
        Some(&Rule::OffPath)
    );
}

#[test]
fn a_route_behind_a_wall() {
    let scenario = r#"
    walls = { rows = [".#..."] }
    routes = [{ name = "sealed", nodes = [[0.5, 0.5]] }, { name = "far", nodes = [[4.9, 0.5]] }]
    agents = [{ name = "a", at = [2.5, 0.5], speed = 1 }]"#;
    let claims = Claims::named("faulty-walls").unwrap();
    assert_eq!(reported(scenario, &Options::default()), []);
    assert_eq!(reported(scenario, &Options { claims, ..Options::default() }), [Rule::NotOpen]);
}
