//! Stages, the chequered flag, shapes and BeamNG's files.

use waybench::{
    Blueprint, Detection, Detector, Engine, EventKind, Options, Run, Scenario, Simulation, Sweeps,
};

use crate::support::{Sandbox, cells, number};

const CAR: &str = "vehicles = [{ name = 'car', speed = 10, wheelbase = 0, axle = 0 }]\n";

/// 140 long, with its ends 100 apart.
fn stage() -> String {
    let east = (0..12).map(|step| format!("{},0\n", step * 5));
    String::from_iter(east.chain((0..=16).map(|step| format!("60,{}\n", step * 5))))
}

/// Its standings, and what it warned of.
fn race(sandbox: &Sandbox, scenario: &str, columns: &str) -> (Vec<String>, String) {
    sandbox.write("race.toml", scenario);
    let [batch, reference] = ["batch", "reference"].map(|engine| {
        let run = format!("run race.toml --trace --engine {engine} --out out --force");
        let warnings = sandbox.waybench(&run).exits(0).stderr;
        (cells(&sandbox.csv("out/standings.csv"), columns), warnings)
    });
    assert_eq!(batch, reference);
    batch
}

#[test]
fn a_track_whose_ends_are_far_apart_is_a_stage_unless_it_is_told_otherwise() {
    let sandbox = Sandbox::new();
    sandbox.write("line.csv", stage());
    for (keys, result, notice) in [
        ("", "1 14", "raced as a stage"),
        (", closed = false", "1 14", ""),
        (", closed = true", "1 24", ""),
        (", laps = 2", "2 48", "raced as a circuit"),
    ] {
        let scenario = format!("{CAR}race = {{ track = 'line.csv', gates = 5{keys} }}");
        let (standings, warnings) = race(&sandbox, &scenario, "laps total_time");
        assert_eq!(standings, [result], "{keys}");
        let is_as_due = warnings.contains("raced as") != notice.is_empty();
        assert!(is_as_due && warnings.contains(notice), "{warnings}");
    }
    let bare = sandbox.waybench("inspect line.csv").exits(0);
    assert!(bare.stdout.contains("a stage of 140.0") && bare.stderr.contains("100.0"), "{bare:?}");
    let refused = sandbox
        .write(
            "laps.toml",
            format!("{CAR}race = {{ track = 'line.csv', closed = false, laps = 2 }}"),
        )
        .waybench("run laps.toml");
    assert!(refused.exits(2).stderr.contains("driven once"));
}

/// Laps of 40, whose end is hit 5 early.
const FLAGGED: &str = "tick_rate = RATE
checkpoints = [{ name = 'A', at = [20, 0], radius = 5 }, { name = 'S', at = [0, 0], radius = 5 }]
race = { lap = ['A', 'S'], laps = 3, ends = 'flag' }
vehicles = [
  { name = 'lapped', speed = 5, wheelbase = 0, axle = 0 },
  { name = 'close', speed = 12, wheelbase = 0, axle = 0 },
  { name = 'nearly', speed = 8, wheelbase = 0, axle = 0 },
  { name = 'winner', speed = 12.5, wheelbase = 0, axle = 0 },
]";

#[test]
fn under_the_flag_each_vehicle_finishes_its_lap_and_laps_count_before_time() {
    // At the lower rate `nearly` crosses the line in the winner's own tick.
    for rate in ["60", "2"] {
        let sandbox = Sandbox::new();
        let (standings, _) = race(&sandbox, &FLAGGED.replace("RATE", rate), "vehicle status laps");
        let expected =
            ["winner finished 3", "close finished 3", "nearly finished 2", "lapped finished 2"];
        assert_eq!(standings, expected);
        let times = [9.2, 115.0 / 12.0, 9.375, 15.0];
        for (row, time) in sandbox.csv("out/standings.csv").iter().zip(times) {
            assert!((number(row, "total_time") - time).abs() < 1e-4, "{row:?}");
        }
        assert!(sandbox.waybench("run race.toml").stdout.contains("+1 lap"));
    }
}

#[test]
fn a_detector_that_knows_no_shapes_is_refused_them_by_name() {
    struct Older;
    impl Detector for Older {
        fn detect(&self, _: &mut Sweeps<'_>) {}
    }
    for (shape, named) in [
        ("at = [9, 0], size = [4, 2], normal = [1, 0]", "rectangular gates"),
        ("area = [[9, -1], [10, 1]]", "boxes"),
    ] {
        let scenario = format!(
            "{CAR}race = {{ lap = ['A', 'S'] }}
             checkpoints = [{{ name = 'A', {shape} }}, {{ name = 'S', at = [0, 0], radius = 1 }}]"
        );
        let scenario = Blueprint::from_toml(&scenario).unwrap().build().unwrap();
        let mut options = Options::default();
        options.detection = Detection::new("older", Older);
        let error = Simulation::new(scenario, &options).err().unwrap().to_string();
        assert!(error.contains("`older`") && error.contains(named), "{error}");
    }
}

/// Nodes are `oldId`, name, x and y. The start position is 10 before the origin.
fn beamng(nodes: &[(u32, &str, i32, i32)], segments: &[(u32, u32)], end: i32) -> String {
    let nodes = nodes.iter().map(|(id, name, x, y)| {
        format!(
            r#"{{"oldId":{id},"name":"{name}","pos":[{x},{y},7],"radius":1,"normal":[0,0.5,0]}}"#
        )
    });
    let segments = segments.iter().map(|(from, to)| format!(r#"{{"from":{from},"to":{to}}}"#));
    let [nodes, segments] =
        [Vec::from_iter(nodes), Vec::from_iter(segments)].map(|it| it.join(",\n"));
    format!(
        r#"{{"startNode":3,"endNode":{end},"defaultStartPosition":1,"pacenotes":{{}},
"startPositions":[{{"oldId":1,"pos":[-10,0,7]}}],"pathnodes":[
{nodes}],"segments":[
{segments}]}}"#
    )
}

/// Out of order, as a file is after editing.
const NODES: [(u32, &str, i32, i32); 5] = [
    (8, "end", 80, 0),
    (3, "start", 0, 0),
    (5, "high", 40, 30),
    (6, "low", 40, 0),
    (9, "", 80, 50),
];

/// Each vehicle's checkpoints, and the time of its last.
fn crossings(file: &str, keys: &str, vehicles: &str) -> Vec<String> {
    let sandbox = Sandbox::new();
    let scenario = format!("race = {{ file = 'x.race.json'{keys} }}\nvehicles = [{vehicles}]");
    sandbox.write("x.race.json", file).write("race.toml", scenario);
    let [batch, reference] = [Engine::Batch, Engine::Reference].map(|engine| {
        let (mut options, mut seen) = (Options::default(), vec![(String::new(), 0.0); 2]);
        options.engine = engine;
        let run = Run::new(Scenario::load(sandbox.path("race.toml")).unwrap()).options(options);
        let summary = run.watch(|simulation, _| {
            for event in simulation.events() {
                if let EventKind::Checkpoint { checkpoint, .. } = event.kind {
                    let (names, time) = &mut seen[event.entity.index()];
                    *names += &format!("{} ", simulation.scenario().checkpoint_name(checkpoint));
                    *time = event.time;
                }
            }
        });
        assert_eq!(summary.unwrap().violations, Some(0));
        Vec::from_iter(
            seen.iter().filter(|it| it.1 > 0.0).map(|(names, at)| format!("{names}{at:.1}")),
        )
    });
    assert_eq!(batch, reference);
    batch
}

#[test]
fn a_beamng_course_is_open_or_closed_and_may_fork() {
    let car = |name: &str, way: &str| {
        format!("{{ name = '{name}', speed = 10, wheelbase = 0, axle = 0, branches = [{way}] }}")
    };
    let both = [car("a", "'high'"), car("b", "'low'")].join(", ");
    let forked = [(3, 5), (3, 6), (5, 8), (6, 8)];
    assert_eq!(
        crossings(&beamng(&NODES, &[(6, 8), (3, 6), (8, 9)], 8), "", &car("a", "")),
        ["start low end 8.9"]
    );
    assert_eq!(
        crossings(&beamng(&NODES, &forked, 8), "", &both),
        ["start high end 10.9", "start low end 8.9"]
    );
    let closed = beamng(&NODES, &[&forked[..], &[(8, 9), (9, 3)]].concat(), -1);
    assert_eq!(
        crossings(&closed, ", laps = 2", &car("b", "'low'")),
        ["low end pathnode 9 start low end pathnode 9 start 45.8"]
    );
}

#[test]
fn a_beamng_course_that_cannot_be_raced_says_why() {
    let whole = beamng(&NODES, &[(3, 6), (6, 8)], 8);
    for (file, said) in [
        (beamng(&NODES, &[(3, 6), (6, 7)], 8), "no pathnode has that `oldId`"),
        (beamng(&NODES, &[(3, 6), (3, 5), (6, 8)], 8), "no segment leads on from `high`"),
        (beamng(&NODES, &[(3, 6), (3, 5), (6, 8)], -1), "end at both `high` and `end`"),
        (beamng(&NODES, &[(3, 6), (6, 5), (5, 6), (5, 8)], 8), "go round in a loop"),
        (beamng(&NODES, &[], -1), "no segment leads from `start`"),
        (whole.replace(r#""oldId":5"#, r#""oldId":3"#), "x.race.json:5"),
        (whole.replace(r#""startNode":3"#, r#""startNode":-1"#), "no `startNode`"),
        (whole.replace(r#"Position":1"#, r#"Position":2"#), "no start position"),
        (whole[..99].into(), "not a course as BeamNG writes it"),
    ] {
        let ended = Sandbox::new().write("x.race.json", file).waybench("run x.race.json").exits(2);
        assert!(ended.stderr.contains(said), "{}", ended.stderr);
    }
}
