//! Capacities, tags, radii, priorities and walks: as users write them, and as they are stored.

use std::sync::Arc;

use waybench::{AgentGroup, AuditLevel, AuditedSimulation, Blueprint, Options, RouteGroup, Run};

use crate::support::{Sandbox, cells};

const SMALL: &str = "colony --agents 90 --routes 30 --ticks 900";

#[test]
fn the_colony_is_one_run_on_every_strategy_and_its_log_passes() {
    let sandbox = Sandbox::new();
    let mut digests = Vec::new();
    for (out, flags) in (0..).zip(["--engine reference", "--claims scan", "--claims atomic"]) {
        sandbox.waybench(&format!("run {SMALL} {flags} --trace --out {out}")).exits(0);
        digests.extend(cells(&sandbox.csv(&format!("{out}/summary.csv")), "digest"));
    }
    digests.dedup();
    assert_eq!(digests.len(), 1);
    assert!(cells(&sandbox.csv("0/events.csv"), "detail").contains(&"preempted".into()));
    sandbox.waybench("audit 0/events.csv").exits(0);
}

#[test]
fn a_resumed_run_has_the_same_victims_and_the_same_way_back() {
    let sandbox = Sandbox::new();
    let scenario = Blueprint::open("colony").unwrap().agent_count(120).route_count(24);
    let scenario = Arc::new(scenario.tick_rate(1.0).ticks(60).build().unwrap());
    let (options, file) = (&Options::default(), sandbox.path("snapshot"));
    let mut run = AuditedSimulation::new(scenario.clone(), options, AuditLevel::Full).unwrap();
    while !run.simulation().is_over() {
        assert_eq!(run.step().unwrap().first_violations, []);
        run.simulation().save(&file).unwrap();
        run =
            AuditedSimulation::resume(scenario.clone(), options, AuditLevel::Full, &file).unwrap();
    }
    assert_eq!(run.simulation().digest(), Run::new(scenario).execute().unwrap().digest);
    assert_eq!(sandbox.read("snapshot")[18], 2, "the version of a snapshot that has a section");
}

#[test]
fn the_builder_says_what_a_file_does() {
    let route = RouteGroup::drawn("hall", [[0.0, 0.0], [9.0, 0.0], [9.0, 9.0]]);
    let medic = AgentGroup::new("medic", 9.0).count(2).hold(1.0).rest(1.0);
    let built = Blueprint::new("ward")
        .routes(route.capacity(2).tags(["bed"]).back_and_forth())
        .agents(AgentGroup::new("cart", 9.0).count(3))
        .agents(medic.needs(["bed"]).search_radius(8.0).priority(3).preempts());
    let written = Blueprint::from_toml(
        "routes = [{ name = 'hall', nodes = [[0, 0], [9, 0], [9, 9]], capacity = 2, tags = ['bed'], walk = 'back-and-forth' }]
         agents = [{ name = 'cart', speed = 9, count = 3 },
           { name = 'medic', speed = 9, count = 2, hold = 1, rest = 1, needs = ['bed'], search_radius = 8, priority = 3, preempts = true }]",
    );
    let [built, written] = [built, written.unwrap()].map(|it| it.build().unwrap());
    assert_eq!(built.features(), waybench::Features::CLAIM_RULES);
    let [built, written] = [built, written].map(|it| Run::new(it).execute().unwrap().digest);
    assert_eq!(built, written);
}

#[test]
fn a_radius_reaches_its_edge_wherever_that_rounds_to() {
    for tenths in 1..60 {
        let at = f64::from(tenths) * 17.1;
        let grants = |radius: f64| {
            let world = Blueprint::new("edge")
                .routes(RouteGroup::drawn("r", [[at + 0.3, 0.4], [0.0, 900.0]]))
                .agents(AgentGroup::new("a", 0.0).at([at, 0.0]).search_radius(radius));
            Run::new(world.ticks(1).build().unwrap()).execute().unwrap().totals.grants
        };
        assert_eq!([grants(0.5), grants(0.499)], [1, 0]);
    }
}

#[test]
fn bad_values_are_refused_at_their_line() {
    let sandbox = Sandbox::new();
    let many = Vec::from_iter((0..65).map(|tag| format!("'t{tag}'"))).join(", ");
    for (route, agent, said) in [
        ("capacity = 0", "", ["s.toml:4", "`capacity` cannot be 0"]),
        ("capacity = 1.5", "", ["s.toml:4", "a whole number"]),
        ("walk = 'back-and-fourth'", "", ["s.toml:4", "did you mean `back-and-forth`?"]),
        ("tags = [' ']", "", ["s.toml:4", "a tag is blank"]),
        ("tags = ['hot']", "needs = ['Hot']", ["s.toml:8", "did you mean `hot`?"]),
        ("", "needs = ['hot']", ["s.toml:8", "no route has the tag `hot`"]),
        ("", "search_radius = -1", ["s.toml:8", "cannot be negative"]),
        ("", "search_radius = nan", ["s.toml:8", "cannot be NaN"]),
        ("", "priority = 1.5", ["s.toml:8", "a whole number"]),
        (
            &format!("tags = [{many}]"),
            &format!("needs = [{many}]"),
            ["s.toml:8", "the limit is 64"],
        ),
    ] {
        let text = format!(
            "[[routes]]\nname = 'r'\nnodes = [[0, 0]]\n{route}\n[[agents]]\nname = 'a'\nspeed = 1\n{agent}"
        );
        let stderr = sandbox.write("s.toml", text).waybench("run s.toml").exits(2).stderr;
        assert!(said.iter().all(|part| stderr.contains(part)), "{stderr}");
    }
}

const TMX: &str = r#"<map orientation="orthogonal" tilewidth="16" tileheight="16"><objectgroup name="Patrols">
<object id="1" name="hall"><polyline points="0,0 30,0 30,40"/></object>
<object id="2" name="yard" template="yard.tx"><properties><property name="Capacity" type="int" value="3"/></properties></object>
</objectgroup></map>"#;
const TX: &str = r#"<template><object><polygon points="0,0 9,0 9,9"/><properties>
<property name="capacity" value="2"/><property name="tags" value="hot, open air"/></properties></object></template>"#;
const TMJ: &str = r#"{"layers": [{"name": "Patrols", "objects": [
{"id": 1, "name": "hall", "polyline": [{"x": 0, "y": 0}, {"x": 30, "y": 0}, {"x": 30, "y": 40}]},
{"id": 2, "name": "yard", "template": "yard.tx", "properties": [{"name": "capacity", "type": "int", "value": 3}]}]}]}"#;

#[test]
fn tiled_objects_have_rules_only_on_request() {
    let sandbox = Sandbox::new();
    let old =
        TMJ.replace(r#"[{"name": "capacity", "type": "int", "value": 3}]"#, r#"{"capacity": "3"}"#);
    sandbox.write("yard.tx", TX);
    for (file, text) in [("m.tmx", TMX), ("m.tmj", TMJ), ("m.json", &old)] {
        let inspect = |keys: &str| {
            sandbox
                .write("s.toml", format!("map = {{ file = '{file}'{keys} }}"))
                .waybench("inspect s.toml")
        };
        sandbox.write(file, text);
        let bare = inspect("").exits(0);
        assert!(bare.stdout.contains("yard: 3 nodes from (0, 0)\n"), "{bare:?}");
        assert!(bare.stderr.contains("open polyline `hall` is walked as a loop"), "{bare:?}");
        assert!(bare.stderr.contains("set `properties` to true"), "{bare:?}");
        assert_eq!(inspect(", properties = false, polylines = 'loop'").exits(0).stderr, "");

        let read = inspect(", properties = true, polylines = 'back-and-forth'").exits(0);
        assert!(read.stdout.contains("hall: 3 nodes from (0, 0), back and forth\n"), "{read:?}");
        assert!(
            read.stdout.contains("yard: 3 nodes from (0, 0), capacity 3, tags `hot`, `open air`\n")
        );
        assert_eq!(read.stderr, "");

        sandbox.write(file, text.replace("3\"", "0\"").replace(": 3}", ": 0}"));
        let stderr = inspect(", properties = true").exits(2).stderr;
        assert!(
            stderr.contains(&format!("{file}:3")) && stderr.contains("`0` as its `capacity`"),
            "{stderr}"
        );
    }
}

#[test]
fn a_snapshot_is_of_a_maps_properties_too() {
    let sandbox = Sandbox::new();
    sandbox.write("yard.tx", TX).write("m.tmx", TMX);
    sandbox.write(
        "s.toml",
        "map = { file = 'm.tmx', properties = true }\nagents = [{ name = 'a', speed = 1 }]",
    );
    sandbox.waybench("run s.toml --ticks 5 --save snap").exits(0);
    sandbox.write("m.tmx", TMX.replace("\"3\"", "\"4\""));
    assert!(sandbox.waybench("run s.toml --resume snap").exits(2).stderr.contains("has changed"));
}

#[test]
fn stress_catches_and_shrinks_a_fault_in_each_rule() {
    let sandbox = Sandbox::new();
    for (fault, key) in [
        ("capacity", "capacity"),
        ("tags", "needs"),
        ("radius", "search_radius"),
        ("priority", "priority"),
        ("preempt", "priority"),
        ("victim", "preempts"),
    ] {
        let flags = format!("--claims faulty-{fault} --threads 1");
        sandbox.waybench(&format!("stress {flags} --pattern rules --out {fault}")).exits(1);
        let repro = String::from_utf8(sandbox.read(&format!("{fault}/repro.toml"))).unwrap();
        assert!(repro.contains(key) && repro.matches("[[agents]]").count() <= 5, "{repro}");
        sandbox.waybench(&format!("run {fault}/repro.toml {flags}")).exits(1);
        sandbox.waybench(&format!("run {fault}/repro.toml")).exits(0);
    }
}

#[test]
fn a_strategy_that_knows_no_rule_is_refused_and_not_blamed() {
    let sandbox = Sandbox::new();
    for command in ["run colony", "stress --pattern rules", "check colony --bless", "sweep colony"]
    {
        let stderr = sandbox.waybench(&format!("{command} --claims faulty-idle")).exits(2).stderr;
        assert!(
            stderr.contains("`capacity`, `needs`, `search_radius`, `priority`, `preempts`"),
            "{stderr}"
        );
    }
}

#[test]
fn the_replay_knows_a_routes_capacity_and_walk() {
    let sandbox = Sandbox::new();
    sandbox.waybench(&format!("run {SMALL} --report --out o")).exits(0);
    let replay: serde_json::Value = serde_json::from_slice(&sandbox.read("o/replay.json")).unwrap();
    let rules = |name: &str| {
        let route =
            replay["routes"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap();
        (route["capacity"].as_u64(), route["back_and_forth"].as_bool())
    };
    assert_eq!([rules("rampart"), rules("bed#0")], [(Some(12), Some(true)), (None, None)]);
}
