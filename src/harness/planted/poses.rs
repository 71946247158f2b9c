//! Faults in what a run reports besides its events: start positions, rotations, a driver's progress,
//! lap times and standings.

use glam::{Quat, Vec3};

use super::{TamperedTick, judge, planted};
use crate::audit::AuditLevel;
use crate::model::{EntityId, Rule, TickView};
use crate::sim::Options;

/// Both cars lap once, `fast` first.
const RACE: &str = r#"
ticks = 8
checkpoints = [
  { name = "A", at = [25, 0], radius = 8, normal = [1, 0] },
  { name = "S", at = [55, 0], radius = 8, normal = [1, 0] },
]
race = { lap = ["A", "S"], laps = 3 }
vehicles = [{ name = "slow", at = [0, 0], speed = 10 }, { name = "fast", at = [0, 0], speed = 11 }]
"#;

fn always(scenario: &str, tamper: impl Fn(&mut TamperedTick<'_>)) -> (u32, Vec<Rule>) {
    let outcome = judge(scenario, &Options::default(), AuditLevel::Full, 8, tamper);
    (outcome.tick, outcome.rules)
}

#[test]
fn an_entity_that_starts_beside_its_place() {
    let standing = r#"agents = [{ name = "a", count = 3, area = [[0, 0], [9, 9]], speed = 0 }]"#;
    assert_eq!(always(standing, |_| {}).1, []);
    for scenario in [standing, RACE] {
        let beside = always(scenario, |tick| tick.shifted = Some((EntityId(1), Vec3::Y * 0.01)));
        assert_eq!(beside, (0, vec![Rule::OffPath]));
    }
}

#[test]
fn a_vehicle_that_faces_a_degree_off() {
    let turn = Some((EntityId(0), Quat::from_rotation_z(0.017)));
    assert_eq!(
        planted(RACE, 1, |tick| tick.turned = turn.filter(|_| tick.moved)),
        [Rule::WrongRotation]
    );
}

#[test]
fn a_driver_that_stalls_or_lags() {
    for lag in [10.0, 0.01] {
        assert_eq!(planted(RACE, 1, |tick| tick.shift(0, Vec3::NEG_X * lag)), [Rule::OffPath]);
    }
}

#[test]
fn a_driver_that_stands_when_its_step_is_a_few_f32_spacings() {
    let slow = RACE.replace("speed = 10", "speed = 5e-5");
    let frozen = always(&slow, |tick| {
        let start = tick.simulation.scenario().space.to_simulation(glam::DVec3::ZERO);
        tick.shift(0, start - tick.simulation.pose(EntityId(0)).position);
    });
    assert_eq!((always(&slow, |_| {}).1, frozen), (vec![], (0, vec![Rule::OffPath])));
}

#[test]
fn a_best_lap_or_a_clock_that_is_a_millisecond_off() {
    assert_eq!(always(RACE, |_| {}).1, []);
    let best = always(RACE, |tick| {
        tick.change_lap_times = |it| it.best_lap = it.best_lap.map(|lap| lap - 1e-3)
    });
    assert_eq!(best.1, [Rule::LapTime]);
    let clock = always(RACE, |tick| tick.change_lap_times = |it| it.clock_start = Some(1e-3));
    assert_eq!(clock.1, [Rule::LapTime]);
}

#[test]
fn standings_in_the_wrong_order() {
    assert_eq!(always(RACE, |tick| tick.change_ranking = <[_]>::reverse).1, [Rule::Standings]);
}
