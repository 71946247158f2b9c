//! Faults under capacities, tags, radii, priorities and preemption.

use super::{planted, reported};
use crate::model::{EventKind, ReleaseReason, RouteId, Rule};
use crate::plugin::Claims;
use crate::sim::Options;

/// In tick 2 the medic takes `near` from `b`, which takes `spare` in tick 3.
const WARD: &str = r#"
routes = [
  { name = "near", nodes = [[1, 0]], tags = ["bed"], capacity = 2 },
  { name = "far", nodes = [[9, 0]], tags = ["bed"] },
  { name = "spare", nodes = [[50, 0]], tags = ["bed"] },
]
agents = [
  { name = "a", at = [0, 0], speed = 0 },
  { name = "b", at = [0, 0], speed = 0 },
  { name = "c", at = [0, 0], speed = 0 },
  { name = "medic", at = [0, 0], speed = 0, priority = 1, preempts = true, search_radius = 10, hidden = true },
]
scripts = [{ on = { tick = 2 }, do = [{ action = "show", entity = "medic" }] }]
"#;

fn claim(route: u32) -> EventKind {
    EventKind::Claim { route: RouteId(route), node: 0 }
}

fn preempted(route: u32) -> EventKind {
    EventKind::Release { route: RouteId(route), reason: ReleaseReason::Preempted }
}

/// Puts these releases and claims in place of a tick's own.
#[track_caller]
fn instead(scenario: &str, tick: u32, events: &[(u32, EventKind)]) -> Vec<Rule> {
    planted(scenario, tick, |tick| {
        tick.omit("claim");
        tick.omit("release");
        events.iter().for_each(|&(agent, kind)| tick.add(0.0, agent, kind));
    })
}

#[test]
fn the_wrong_victim_or_route_or_none() {
    assert_eq!(instead(WARD, 2, &[(1, preempted(0)), (3, claim(0))]), []);
    assert_eq!(instead(WARD, 2, &[(0, preempted(0)), (3, claim(0))]), [Rule::WrongPreemption]);
    assert_eq!(instead(WARD, 2, &[(2, preempted(1)), (3, claim(1))]), [Rule::NotNearest]);
    assert_eq!(instead(WARD, 2, &[(3, claim(0))]), [Rule::DoubleClaim]);
    assert_eq!(instead(WARD, 2, &[(3, claim(2))]), [Rule::NotOpen]);
    assert_eq!(instead(WARD, 2, &[]), [Rule::IdleRoute]);
    assert_eq!(instead(WARD, 1, &[(1, preempted(0))]), [Rule::WrongPreemption]);
}

#[test]
fn a_preemption_of_an_equal_or_with_a_route_free() {
    let events = [(1, preempted(0)), (3, claim(0))];
    for changed in [WARD.replace("priority = 1", "priority = 0"), WARD.replace("= 10,", "= 50,")] {
        assert_eq!(instead(&changed, 2, &events), [Rule::WrongPreemption]);
    }
}

#[test]
fn a_victim_that_joins_too_soon_or_too_late() {
    let at_once = [(1, preempted(0)), (3, claim(0)), (1, claim(2))];
    assert_eq!(instead(WARD, 2, &at_once), [Rule::NotWaiting]);
    assert_eq!(instead(WARD, 3, &[]), [Rule::IdleRoute]);
}

#[test]
fn a_waiter_with_nothing_open_that_holds_the_others_up() {
    let scenario = r#"
    routes = [{ name = "post", nodes = [[9, 0]] }]
    agents = [
      { name = "stuck", at = [0, 0], speed = 0, search_radius = 1 },
      { name = "next", at = [0, 0], speed = 0 },
    ]"#;
    assert_eq!(instead(scenario, 0, &[]), [Rule::IdleRoute]);
}

#[test]
fn a_corridor_walked_as_a_loop() {
    let scenario = r#"
    routes = [{ name = "hall", nodes = [[0, 0], [10, 0], [10, 10]], walk = "back-and-forth" }]
    agents = [{ name = "a", at = [-5, 0], speed = 10 }]"#;
    let first = EventKind::Node { route: RouteId(0), node: 0 };
    let rules = planted(scenario, 3, |tick| tick.alter("node", |event| event.kind = first));
    assert!(rules.contains(&Rule::NodeOrder), "{rules:?}");
    let cut_across = planted(scenario, 2, |tick| tick.shift(0, glam::Vec3::new(-3.5, 1.5, 0.0)));
    assert_eq!(cut_across, [Rule::OffPath]);
}

#[test]
fn each_distorted_strategy_breaks_its_rule() {
    let post = "routes = [{ name = 'r', nodes = [[3, 4]], capacity = 2, tags = ['x'] }, \
                { name = 'q', nodes = [[60, 0]], tags = ['x', 'y'] }]";
    let late = "scripts = [{ on = { tick = 1 }, do = [{ action = 'show', entity = 'b' }] }, \
                { on = { tick = 2 }, do = [{ action = 'show', entity = 'c' }] }]";
    let (near, urgent) = ("search_radius = 9", "search_radius = 9, priority = 1");
    for (name, [a, b, c], rule) in [
        ("capacity", [near; 3], Rule::DoubleClaim),
        ("tags", ["needs = ['x', 'y']", near, near], Rule::NotOpen),
        ("radius", ["search_radius = 5", near, near], Rule::IdleRoute),
        (
            "priority",
            [&format!("{near}, count = 2, hold = 2"), near, &format!("{urgent}, count = 2")],
            Rule::QueueOrder,
        ),
        ("preempt", [near, near, urgent], Rule::WrongPreemption),
        ("victim", [near, near, &format!("{urgent}, preempts = true")], Rule::WrongPreemption),
    ] {
        let agents =
            [("a", a, false), ("b", b, true), ("c", c, true)].map(|(name, keys, hidden)| {
                format!("{{ name = '{name}', at = [0, 0], speed = 0, hidden = {hidden}, {keys} }}")
            });
        let scenario = format!("{post}\n{late}\nagents = [{}]", agents.join(", "));
        assert_eq!(reported(&scenario, &Options::default()), []);
        let claims = Claims::named(&format!("faulty-{name}")).unwrap();
        assert_eq!(
            reported(&scenario, &Options { claims, ..Options::default() }),
            [rule],
            "{name}"
        );
    }
}
