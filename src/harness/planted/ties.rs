//! Faults that rounding must not excuse.

use super::{judge, planted};
use crate::audit::AuditLevel;
use crate::model::{CheckpointId, EventKind, Rule};
use crate::sim::Options;

/// A vehicle with its wheels at its centre, which visits `places` one a tick.
fn drive(checkpoint: &str, places: &[[f64; 2]]) -> String {
    let poses: Vec<_> = places.iter().map(|at| format!("{{ at = {at:?} }}")).collect();
    format!(
        r#"
checkpoints = [{{ name = "A", {checkpoint} }}, {{ name = "B", at = [50, 50], radius = 1 }}]
race = {{ lap = ["A", "B"] }}
agents = [{{ name = "frame", count = 0, speed = 0, area = [[-64, -64, -64], [64, 64, 64]] }}]
vehicles = [{{ name = "car", wheelbase = 0, axle = 0, poses = [{}] }}]
"#,
        poses.join(", ")
    )
}

const GATE: &str = "at = [0, 0], radius = 4, normal = [1, 0]";

fn never_credited(scenario: &str) -> Vec<Rule> {
    judge(scenario, &Options::default(), AuditLevel::Full, 4, |tick| tick.events.clear()).rules
}

#[test]
fn a_crossing_on_a_ticks_boundary_must_be_credited_in_one_of_the_two() {
    // Slanted, so that which tick it is depends on rounding.
    let slanted = "at = [0.1, 0.1], radius = 4, normal = [3, 1]";
    for (gate, middle) in [(GATE, [0.0, 0.0]), (slanted, [0.1, 0.1])] {
        let scenario = drive(gate, &[[-1.3, 0.2], middle, [1.7, 0.3]]);
        assert_eq!(never_credited(&scenario), [Rule::MissedCheckpoint], "{gate}");
    }
}

#[test]
fn an_exact_touch_is_a_hit() {
    for checkpoint in [GATE, "at = [0, 0], radius = 4"] {
        let scenario = drive(checkpoint, &[[-2.0, 4.0], [2.0, 4.0]]);
        assert_eq!(never_credited(&scenario), [Rule::MissedCheckpoint], "{checkpoint}");
    }
    let to_the_plane_and_back = drive(GATE, &[[-2.0, 0.0], [0.0, 0.0], [-2.0, 0.0]]);
    assert_eq!(never_credited(&to_the_plane_and_back), [Rule::MissedCheckpoint]);
}

#[test]
fn a_touch_after_a_rounded_credit_passes_either_way() {
    let scenario = drive("at = [-2, 5], radius = 1.5", &[[-4.0, 4.0], [4.0, 4.0]]);
    let scenario = scenario.replace("at = [50, 50], radius = 1", "at = [2, 0], radius = 4");
    let rules = planted(&scenario, 0, |tick| {
        assert_eq!(tick.events.len(), if tick.moved { 4 } else { 0 });
        tick.events.truncate(1);
    });
    assert!(!rules.contains(&Rule::MissedCheckpoint), "{rules:?}");
}

#[test]
fn leaving_a_gates_plane_is_no_hit() {
    let credit = EventKind::Checkpoint { checkpoint: CheckpointId(0), lap: 1, place: 1 };
    let scenario = drive(GATE, &[[0.0, 0.0], [2.0, 0.0]]);
    assert_eq!(planted(&scenario, 0, |tick| tick.add(0.0, 0, credit)), [Rule::PhantomCheckpoint]);
}

#[test]
fn a_trigger_entered_on_a_ticks_boundary_must_fire_in_one_of_the_two() {
    let walk = r#"
routes = [{ name = "post", nodes = [[100.3, 0]] }]
agents = [{ name = "a", at = [0.1, 0], speed = 10 }]
triggers = [{ name = "door", area = [[20.1, -1], [60, 1]] }]
"#;
    let outcome =
        judge(walk, &Options::default(), AuditLevel::Full, 5, |tick| tick.omit("trigger"));
    assert_eq!(outcome.rules, [Rule::MissedTrigger]);
}
