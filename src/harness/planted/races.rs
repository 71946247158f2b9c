//! Faults in crediting checkpoints.

use glam::Vec3;

use super::{TamperedTick, planted, reported};
use crate::model::{BranchId, CheckpointId, EventKind, Rule};
use crate::plugin::Detection;
use crate::sim::Options;

/// The front wheels, 5 either side of the centre, reach `A` at 2.4 s and `S` at 5.4 s.
fn straight(radius: f64) -> String {
    format!(
        r#"
checkpoints = [
  {{ name = "A", at = [25, 0], radius = {radius}, normal = [1, 0] }},
  {{ name = "S", at = [55, 0], radius = 8, normal = [1, 0] }},
]
race = {{ lap = ["A", "S"] }}
vehicles = [{{ name = "car", at = [0, 0], speed = 10, wheelbase = 2, axle = 10 }}]
"#
    )
}

/// The car reaches the gate of `left` at 2.4 s, and that of `right` a `gap` further on.
fn fork(gap: f64) -> String {
    let x = 25.0 + gap;
    format!(
        r#"
checkpoints = [
  {{ name = "L", at = [25, 0], radius = 8, normal = [1, 0] }},
  {{ name = "R", at = [{x}, 0], radius = 8, normal = [1, 0] }},
  {{ name = "S", at = [55, 0], radius = 8, normal = [1, 0] }},
]
race = {{ lap = [["left", "right"], "S"], branches = {{ left = ["L"], right = ["R"] }} }}
vehicles = [{{ name = "car", at = [0, 0], speed = 10, wheelbase = 2 }}]
"#
    )
}

fn first_credit(checkpoint: u32) -> EventKind {
    EventKind::Checkpoint { checkpoint: CheckpointId(checkpoint), lap: 1, place: 1 }
}

fn credit_right_branch(fraction: f64) -> impl Fn(&mut TamperedTick<'_>) {
    move |tick| {
        tick.events.clear();
        tick.add(fraction, 0, EventKind::Branch(BranchId(1)));
        tick.add(fraction, 0, first_credit(1));
    }
}

fn with_detector(scenario: &str, name: &str) -> Vec<Rule> {
    let detection = Detection::named(name).unwrap();
    reported(scenario, &Options { detection, ..Options::default() })
}

#[test]
fn a_hit_with_no_credit() {
    let gate = straight(5.01);
    for scenario in [&gate, &straight(6.0).replace("6, normal = [1, 0]", "6")] {
        assert_eq!(planted(scenario, 2, |tick| tick.omit("checkpoint")), [Rule::MissedCheckpoint]);
    }
    assert_eq!(with_detector(&gate, "faulty-unswept"), [Rule::MissedCheckpoint]);
    let fast = gate.replace("speed = 10", "speed = 70");
    assert_eq!(with_detector(&fast, "swept"), []);
    assert_eq!(with_detector(&fast, "faulty-once"), [Rule::MissedCheckpoint]);
}

#[test]
fn a_credit_with_no_hit() {
    for (radius, tick) in [(8.0, 1), (4.99, 2)] {
        let rules = planted(&straight(radius), tick, |tick| tick.add(0.4, 0, first_credit(0)));
        assert_eq!(rules, [Rule::PhantomCheckpoint]);
    }
}

#[test]
fn a_graze_passes_either_way() {
    assert_eq!(planted(&straight(5.000001), 2, |tick| tick.omit("checkpoint")), []);
    assert_eq!(planted(&straight(4.999999), 2, |tick| tick.add(0.4, 0, first_credit(0))), []);
}

/// `straight`, with `A` a rectangle or a box whose corner the left wheels pass `inside` by this much.
fn corners(inside: f64) -> [String; 2] {
    let (half, round) = (5.0 + inside, "at = [25, 0], radius = 1, normal = [1, 0]");
    [
        format!("at = [25, 0, 3], size = [{}, 6.02], normal = [1, 0]", 2.0 * half),
        format!("area = [[25, -{half}, -0.01], [26, {half}, 6]]"),
    ]
    .map(|shape| straight(1.0).replace(round, &shape))
}

#[test]
fn a_wrong_answer_at_the_corner_of_a_rectangle_or_a_box() {
    for hit in corners(0.01) {
        assert_eq!(planted(&hit, 2, |tick| tick.omit("checkpoint")), [Rule::MissedCheckpoint]);
        assert_eq!(with_detector(&hit, "faulty-round"), [Rule::MissedCheckpoint]);
        let late = planted(&hit, 2, |tick| tick.alter("checkpoint", |hit| hit.time += 0.001));
        assert_eq!(late, [Rule::MistimedCheckpoint]);
    }
    for missed in corners(-0.01) {
        let rules = planted(&missed, 2, |tick| tick.add(0.4, 0, first_credit(0)));
        assert_eq!(rules, [Rule::PhantomCheckpoint]);
    }
}

#[test]
fn a_lap_under_the_chequered_flag_that_is_no_finish() {
    // `quick` wins at 3.75 s, and `slow` ends its first lap at 8.75 s.
    let scenario = r#"
checkpoints = [{ name = "A", at = [20, 0], radius = 5 }, { name = "S", at = [0, 0], radius = 5 }]
race = { lap = ["A", "S"], laps = 2, ends = "flag" }
vehicles = [
  { name = "slow", speed = 4, wheelbase = 0, axle = 0 },
  { name = "quick", speed = 20, wheelbase = 0, axle = 0 },
]"#;
    assert_eq!(planted(scenario, 8, |tick| tick.omit("finish")), [Rule::LapCount]);
}

#[test]
fn a_credit_too_early_or_too_late() {
    for error in [-0.001, 0.001] {
        let rules =
            planted(&straight(8.0), 2, |tick| tick.alter("checkpoint", |hit| hit.time += error));
        assert_eq!(rules, [Rule::MistimedCheckpoint]);
    }
    assert_eq!(with_detector(&straight(8.0), "faulty-centre"), [Rule::MistimedCheckpoint]);
}

#[test]
fn a_credit_for_a_checkpoint_that_is_not_next_or_was_not_hit_first() {
    let skipped = planted(&straight(8.0), 2, |tick| {
        tick.alter("checkpoint", |event| event.kind = first_credit(1));
    });
    assert_eq!(skipped, [Rule::CheckpointOrder]);
    assert_eq!(planted(&fork(1.0), 2, credit_right_branch(0.5)), [Rule::CheckpointOrder]);
}

#[test]
fn a_near_tie_passes_either_way() {
    assert_eq!(planted(&fork(4e-6), 2, credit_right_branch(0.400_000_4)), []);
}

#[test]
fn a_credit_after_the_first_finish_has_ended_the_race() {
    let scenario = straight(8.0)
        .replace(r#""S"] }"#, r#""S"], ends = "first" }"#)
        .replace("10 }]", r#"10 }, { name = "slow", at = [-31, 0], speed = 10, wheelbase = 2 }]"#);
    let rules = planted(&scenario, 5, |tick| tick.add(0.5, 1, first_credit(0)));
    assert_eq!(rules, [Rule::CheckpointOrder]);
}

#[test]
fn a_lap_finish_or_branch_that_does_not_follow() {
    for (scenario, tick, event) in
        [(straight(8.0), 5, "lap"), (straight(8.0), 5, "finish"), (fork(1.0), 2, "branch")]
    {
        assert_eq!(planted(&scenario, tick, |tick| tick.omit(event)), [Rule::LapCount]);
    }
    let lap = EventKind::Lap { checkpoint: CheckpointId(1), lap: 1 };
    assert_eq!(planted(&straight(8.0), 3, |tick| tick.add(0.5, 0, lap)), [Rule::LapCount]);
}

#[test]
fn a_driver_too_fast_or_moving_after_its_finish() {
    for tick in [0, 6] {
        let rules = planted(&straight(8.0), tick, |tick| tick.shift(0, Vec3::X * 0.01));
        assert_eq!(rules, [Rule::TooFast]);
    }
}
