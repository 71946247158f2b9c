//! Faults in claims and in walking.

use glam::Vec3;

use super::{TamperedTick, judge, planted, reported};
use crate::audit::AuditLevel;
use crate::model::{EventKind, ReleaseReason, RouteId, Rule};
use crate::plugin::Claims;
use crate::sim::Options;

/// The agent holds `near` in ticks 0 and 1, and rests until tick 7.
const ALONE: &str = r#"
routes = [{ name = "near", nodes = [[1, 0]] }, { name = "far", nodes = [[9, 0]] }]
agents = [{ name = "a", at = [0, 0], speed = 0, hold = 2, rest = 5 }]
"#;

/// The third agent waits until tick 2.
const QUEUE: &str = r#"
routes = [{ name = "near", nodes = [[1, 0]] }, { name = "far", nodes = [[9, 0]] }]
agents = [{ name = "a", count = 3, at = [0, 0], speed = 0, hold = 2 }]
"#;

/// Nodes 0 and 2 are in one place, which the agent reaches as tick 1 ends.
const WALK: &str = r#"
routes = [{ name = "eight", nodes = [[10, 0], [30, 0], [10, 0], [10, 20]] }]
agents = [{ name = "a", at = [0, 0], speed = 5 }]
"#;

fn claim(route: u32) -> EventKind {
    EventKind::Claim { route: RouteId(route), node: 0 }
}

fn release(route: u32, reason: ReleaseReason) -> EventKind {
    EventKind::Release { route: RouteId(route), reason }
}

fn with_strategy(scenario: &str, name: &str) -> Vec<Rule> {
    reported(scenario, &Options { claims: Claims::named(name).unwrap(), ..Options::default() })
}

#[test]
fn a_second_holder() {
    assert_eq!(planted(QUEUE, 1, |tick| tick.add(0.0, 2, claim(0))), [Rule::DoubleClaim]);
}

#[test]
fn a_second_route() {
    assert_eq!(planted(ALONE, 1, |tick| tick.add(0.0, 0, claim(1))), [Rule::TwoRoutes]);
    assert_eq!(with_strategy(ALONE, "faulty-greedy"), [Rule::TwoRoutes]);
}

#[test]
fn a_grant_to_a_resting_agent() {
    assert_eq!(planted(ALONE, 6, |tick| tick.add(0.0, 0, claim(0))), [Rule::NotWaiting]);
}

#[test]
fn a_release_by_another_or_too_soon_or_for_the_wrong_reason() {
    let (held, hidden) = (release(0, ReleaseReason::Hold), release(0, ReleaseReason::Hidden));
    assert_eq!(planted(QUEUE, 1, |tick| tick.add(0.0, 2, held)), [Rule::WrongRelease]);
    assert_eq!(planted(ALONE, 1, |tick| tick.add(0.0, 0, held)), [Rule::WrongRelease]);
    let misnamed = planted(&ALONE.replace(", rest = 5", ""), 2, |tick| {
        tick.alter("release", |event| event.kind = hidden)
    });
    assert_eq!(misnamed, [Rule::WrongRelease]);
}

#[test]
fn a_claim_that_outlives_its_hold_or_its_holder() {
    assert_eq!(planted(ALONE, 2, |tick| tick.omit("release")), [Rule::Leak]);
    for action in ["hide", "remove"] {
        let script = format!(r#"{{ action = "{action}", entity = "a" }}"#);
        let scenario = format!("{ALONE}scripts = [{{ on = {{ tick = 1 }}, do = [{script}] }}]");
        assert_eq!(planted(&scenario, 1, |tick| tick.omit("release")), [Rule::Leak]);
    }
}

#[test]
fn a_free_route_while_an_agent_waits() {
    assert_eq!(planted(ALONE, 7, |tick| tick.omit("claim")), [Rule::IdleRoute]);
    assert_eq!(with_strategy(QUEUE, "faulty-idle"), [Rule::IdleRoute]);
    assert_eq!(with_strategy(QUEUE, "faulty-leak"), [Rule::IdleRoute]);
}

#[test]
fn jumping_the_queue() {
    let newest_first = planted(QUEUE, 2, |tick| {
        tick.omit("claim");
        tick.add(0.0, 0, claim(0));
        tick.add(0.0, 2, claim(1));
    });
    assert_eq!(newest_first, [Rule::QueueOrder]);
    let one_route = QUEUE.replace(", { name = \"far\", nodes = [[9, 0]] }", "");
    assert_eq!(with_strategy(&one_route, "faulty-starve"), [Rule::QueueOrder]);
}

#[test]
fn a_further_route_or_the_later_of_two_as_near() {
    for scenario in [ALONE, &ALONE.replace("[9, 0]", "[-1, 0]")] {
        let rules = planted(scenario, 0, |tick| tick.alter("claim", |event| event.kind = claim(1)));
        assert_eq!(rules, [Rule::NotNearest]);
    }
    assert_eq!(with_strategy(ALONE, "faulty-farthest"), [Rule::NotNearest]);
}

#[test]
fn a_node_out_of_order() {
    let third = EventKind::Node { route: RouteId(0), node: 2 };
    let rules = planted(WALK, 1, |tick| tick.alter("node", |event| event.kind = third));
    assert_eq!(rules, [Rule::NodeOrder]);
}

#[test]
fn going_too_far_or_moving_with_no_speed() {
    assert_eq!(planted(WALK, 2, |tick| tick.shift(0, Vec3::X * 0.01)), [Rule::TooFast]);
    assert_eq!(planted(ALONE, 1, |tick| tick.shift(0, Vec3::X * 0.01)), [Rule::TooFast]);
    let early = planted(WALK, 1, |tick| tick.alter("node", |event| event.time -= 0.01));
    assert_eq!(early, [Rule::TooFast]);
}

#[test]
fn moving_too_slowly_or_off_the_path() {
    assert_eq!(planted(WALK, 2, |tick| tick.shift(0, Vec3::X * -0.01)), [Rule::OffPath]);
    assert_eq!(planted(WALK, 2, |tick| tick.shift(0, Vec3::new(-1.0, 3.0, 0.0))), [Rule::OffPath]);
}

#[test]
fn rounding_error_is_no_fault() {
    assert_eq!(planted(WALK, 2, |tick| tick.shift(0, Vec3::splat(2e-6))), []);
}

#[test]
fn racing_grants_that_use_up_every_route_and_fit_no_order() {
    let crossed = r#"
routes = [{ name = "west", nodes = [[0, 0]] }, { name = "east", nodes = [[10, 0]] }]
agents = [{ name = "a", at = [1, 0], speed = 0 }, { name = "b", at = [AT, 0], speed = 0 }]
"#;
    let swapped = |at: &str| {
        let options =
            Options { claims: Claims::named("atomic").unwrap(), threads: 1, ..Options::default() };
        let swap = |tick: &mut TamperedTick<'_>| {
            tick.alter("claim", |event| event.kind = claim(1 - event.entity.0))
        };
        judge(&crossed.replace("AT", at), &options, AuditLevel::Full, 1, swap).rules
    };
    assert_eq!(swapped("9"), [Rule::NotNearest]);
    // Here `b` may have come first, and taken `west`.
    assert!(!swapped("2").contains(&Rule::NotNearest));
}
