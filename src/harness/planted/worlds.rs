//! Faults in status, triggers and scripts.

use glam::Vec3;

use super::planted;
use crate::model::{EntityId, EventKind, Rule, Status, WaypointId};

/// The agent enters the door at 2.5 s, and is out of the observer's sight from tick 5.
const WALK: &str = r#"
waypoints = { home = [0, 0] }
routes = [{ name = "post", nodes = [[100, 0]] }]
agents = [{ name = "a", at = "home", speed = 10 }]
triggers = [{ name = "door", area = [[25, -1], [26, 1]] }]
observers = [{ area = [[-5, -5], [45, 5]] }]
"#;

const DOOR: EventKind = EventKind::Trigger(EntityId(1));

fn in_tick_1(action: &str) -> String {
    format!("{WALK}scripts = [{{ on = {{ tick = 1 }}, do = [{{ action = {action} }}] }}]")
}

#[test]
fn a_status_that_does_not_change_or_changes_for_nothing() {
    let inactive = EventKind::Status(Status::Inactive);
    assert_eq!(planted(WALK, 1, |tick| tick.add(0.0, 1, inactive)), [Rule::WrongStatus]);
    let hidden = in_tick_1(r#""hide", entity = "door""#);
    assert_eq!(planted(&hidden, 1, |tick| tick.omit("status")), [Rule::WrongStatus]);
    let standing = WALK.replace("[100, 0]", "[50, 0]");
    assert_eq!(planted(&standing, 5, |tick| tick.omit("status")), [Rule::WrongStatus]);
}

#[test]
fn an_entry_that_fires_nothing() {
    assert_eq!(planted(WALK, 2, |tick| tick.omit("trigger")), [Rule::MissedTrigger]);
}

#[test]
fn a_trigger_with_no_entry_or_twice_or_late_or_uncollidable() {
    let ignored = in_tick_1(r#""set_uncollidable", entity = "door""#);
    for (scenario, tick) in [(WALK, 1), (WALK, 2), (&ignored, 2)] {
        assert_eq!(planted(scenario, tick, |tick| tick.add(0.5, 0, DOOR)), [Rule::PhantomTrigger]);
    }
    let late = planted(WALK, 2, |tick| tick.alter("trigger", |event| event.time += 0.05));
    assert_eq!(late, [Rule::PhantomTrigger]);
}

#[test]
fn a_corner_that_is_cut_within_a_tick() {
    let there_and_back = WALK.replace("[[100, 0]]", "[[0, 0], [25.5, 0]]");
    assert_eq!(planted(&there_and_back, 2, |tick| tick.omit("trigger")), [Rule::MissedTrigger]);
}

#[test]
fn grazing_a_trigger_passes_either_way() {
    assert_eq!(planted(&WALK.replace("[25, -1]", "[25, 0]"), 2, |tick| tick.omit("trigger")), []);
    let beside = WALK.replace("[25, -1]", "[25, 1e-6]");
    assert_eq!(planted(&beside, 2, |tick| tick.add(0.5, 0, DOOR)), []);
}

#[test]
fn an_action_left_out_or_made_up() {
    for (action, event) in [
        (r#""teleport", entity = "a", waypoint = "home""#, "teleport"),
        (r#""move_to", entity = "a", waypoint = "home""#, "release"),
        (r#""spawn", entity = "a", at = "home""#, "spawn"),
    ] {
        assert_eq!(planted(&in_tick_1(action), 1, |tick| tick.omit(event)), [Rule::Script]);
    }
    let teleport = EventKind::Teleport(WaypointId(0));
    assert_eq!(planted(WALK, 1, |tick| tick.add(0.0, 0, teleport)), [Rule::Script]);
}

/// The agent, at the origin, reaches for one of two levers.
fn levers([first, second]: [[f64; 2]; 2]) -> String {
    format!(
        r#"routes = [{{ name = "post", nodes = [[0, 0]] }}]
        agents = [{{ name = "a", at = [0, 0], speed = 1 }}]
        triggers = [
          {{ name = "first", at = {first:?}, size = [1, 1] }},
          {{ name = "second", at = {second:?}, size = [1, 1] }},
        ]
        scripts = [
          {{ on = {{ tick = 1 }}, do = [{{ action = "interact", entity = "a", reach = 6 }}] }},
          {{ on = {{ interact = "first" }}, do = [{{ action = "show" }}] }},
          {{ on = {{ interact = "second" }}, do = [{{ action = "show" }}] }},
        ]"#
    )
}

#[test]
fn an_interaction_with_the_second_nearest_or_none_or_out_of_reach() {
    let second = EventKind::Interact(EntityId(2));
    let with_second = |places| {
        planted(&levers(places), 1, |tick| tick.alter("interact", |event| event.kind = second))
    };
    // Along x the second is the nearer, and on either side.
    for places in [[[4.0, 0.0], [1.0, 3.9]], [[-4.0, 0.0], [1.0, 3.9]], [[0.0, 4.0], [-4.01, 0.0]]]
    {
        assert_eq!(with_second(places), [Rule::Script]);
        assert_eq!(planted(&levers(places), 1, |tick| tick.omit("interact")), [Rule::Script]);
    }
    assert_eq!(with_second([[4.0, 0.0], [-4.0, 0.0]]), [], "a tie");
    let far = levers([[9.0, 0.0], [1.0, 5.93]]);
    assert_eq!(planted(&far, 1, |tick| tick.add(0.0, 0, second)), [Rule::Script]);
}

#[test]
fn one_of_many_removed_agents_that_has_moved_by_the_end() {
    let removed = in_tick_1(r#""remove", entity = "a""#).replace("speed", "count = 1024, speed");
    let rules = planted(&format!("ticks = 6\n{removed}"), 5, |tick| tick.shift(700, Vec3::X));
    assert_eq!(rules, [Rule::TooFast]);
}
