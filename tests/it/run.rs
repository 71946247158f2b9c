//! `waybench run`: its files, its verdict and its inputs.

use std::fs;

use crate::support::{Sandbox, cells, number};

/// Everything happens at a whole or half second, so that much of it is simultaneous.
const YARD: &str = r#"
tick_rate = 1
ticks = 4
routes = [{ name = "post", nodes = [[10, 0]] }]
agents = [{ name = "guard", count = 2, at = [0, 0], speed = 20, hold = 2 }]
checkpoints = [
  { name = "A", at = [10, 50], radius = 5, normal = [1, 0] },
  { name = "S", at = [30, 50], radius = 5, normal = [1, 0] },
]
race = { lap = ["A", ["only"]], branches = { only = ["S"] } }
vehicles = [
  { name = "parked", at = [0, 50], speed = 0 },
  { name = "car", at = [-1, 50], speed = 20, wheelbase = 2 },
]
triggers = [{ name = "door", area = [[10, -1], [12, 1]] }]
scripts = [{ on = { finish = true }, do = [{ action = "hide" }] }]
"#;

fn yard() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("yard.toml", YARD);
    sandbox
}

#[test]
fn the_files_have_their_promised_columns() {
    let sandbox = yard();
    sandbox.waybench("run yard.toml --trace --out out").exits(0);
    for (file, promised) in [
        (
            "summary",
            "scenario,seed,engine,claims,threads,simd,agents,vehicles,ticks,total_ns,tick_p50_ns,\
             tick_p99_ns,tick_max_ns,grants,conflicts,checkpoints,laps,finished,audited,violations,\
             digest,version,machine",
        ),
        (
            "ticks",
            "tick,total_ns,claim_ns,patrol_ns,drive_ns,detect_ns,active,waiting,grants,conflicts,\
             checkpoints,violations",
        ),
        ("violations", "tick,rule,entity,target,detail"),
        ("standings", "rank,vehicle,status,laps,total_time,best_lap"),
        ("events", "tick,time,event,entity,target,detail"),
        ("entities", "name,kind,status,x,y,z,route,lap,cur,next,markers"),
    ] {
        let text = fs::read_to_string(sandbox.path(&format!("out/{file}.csv"))).unwrap();
        let header: Vec<&str> = text.lines().next().unwrap().split(',').collect();
        assert!(promised.split(',').all(|column| header.contains(&column)), "{file}: {header:?}");
    }
}

#[test]
fn the_files_tell_what_happened() {
    let sandbox = yard();
    sandbox.waybench("run yard.toml --trace --out out --seed 7 --threads 1").exits(0);
    let shown = |file: &str, columns| cells(&sandbox.csv(&format!("out/{file}.csv")), columns);
    assert_eq!(
        shown("events", "tick time event entity target detail"),
        [
            "0 0 claim guard#0 post 0",
            "0 0.5 node guard#0 post 0",
            "0 0.5 checkpoint car A 1",
            "0 0.5 trigger guard#0 door ",
            "1 1.5 branch car only ",
            "1 1.5 checkpoint car S 1",
            "1 1.5 lap car S 1",
            "1 1.5 finish car S ",
            "2 2 status car  inactive",
            "2 2 release guard#0 post hold",
            "2 2 claim guard#1 post 0",
            "2 2.5 node guard#1 post 0",
            "2 2.5 trigger guard#1 door ",
        ]
    );
    assert_eq!(
        shown("summary", "scenario seed engine claims threads agents vehicles ticks"),
        ["yard 7 batch indexed 1 2 2 4"]
    );
    assert_eq!(shown("summary", "grants checkpoints laps finished violations"), ["2 2 1 1 0"]);
    assert_eq!(
        shown("ticks", "tick active waiting grants checkpoints violations"),
        ["0 5 1 1 1 0", "1 5 1 0 1 0", "2 4 1 1 0 0", "3 4 1 0 0 0"]
    );
    assert_eq!(
        shown("standings", "rank vehicle status laps total_time best_lap owes"),
        ["1 car finished 1 1.5 1.5 ", "2 parked unfinished 0   A"]
    );
    assert_eq!(
        shown("entities", "name kind status x y route"),
        [
            "guard#0 agent active 10 0 ",
            "guard#1 agent active 10 0 post",
            "parked vehicle active 0 50 ",
            "car vehicle inactive 39 50 ",
            "door trigger active 11 0 ",
        ]
    );
    assert_eq!(shown("entities", "lap cur next markers")[2], "1 0 1 A:default S:next");
    let total: f64 = sandbox.csv("out/ticks.csv").iter().map(|row| number(row, "total_ns")).sum();
    assert_eq!(total, number(&sandbox.csv("out/summary.csv")[0], "total_ns"));
}

#[test]
fn with_no_audit_there_is_no_verdict() {
    let sandbox = yard();
    sandbox.waybench("run yard.toml --audit off --claims faulty-leak --out out").exits(0);
    assert_eq!(cells(&sandbox.csv("out/summary.csv"), "audited violations"), ["0 "]);
    assert_eq!(cells(&sandbox.csv("out/ticks.csv"), "violations"), [""; 4]);
    assert!(!sandbox.path("out/events.csv").exists());
}

#[test]
fn a_violation_is_written_down_and_exits_1() {
    let sandbox = yard();
    let ended = sandbox.waybench("run yard.toml --claims faulty-leak --out out").exits(1);
    assert!(ended.stdout.contains("idle-route"), "{}", ended.stdout);
    assert_eq!(
        cells(&sandbox.csv("out/violations.csv"), "tick rule entity target"),
        ["2 idle-route guard#1 post", "3 idle-route guard#1 post"]
    );
    assert_eq!(sandbox.csv("out/summary.csv")[0]["violations"], "2");
}

#[test]
fn earlier_results_are_replaced_only_by_force() {
    let sandbox = yard();
    let seed = |folder: &str| sandbox.csv(&format!("{folder}/summary.csv"))[0]["seed"].clone();
    sandbox.waybench("run yard.toml --seed 1 --out out --trace").exits(0);
    assert!(
        sandbox.waybench("run yard.toml --seed 2 --out out").exits(2).stderr.contains("--force")
    );
    assert_eq!(seed("out"), "1");
    sandbox
        .write("out/notes.txt", "mine")
        .waybench("run yard.toml --seed 2 --out out --force")
        .exits(0);
    assert_eq!(seed("out"), "2");
    assert!(sandbox.path("out/notes.txt").exists() && !sandbox.path("out/events.csv").exists());

    sandbox.waybench("run yard.toml --seed 3").exits(0);
    sandbox.waybench("run yard.toml --seed 4").exits(0);
    assert_eq!(["results/yard-001", "results/yard-002"].map(seed), ["3", "4"]);
}

#[test]
fn every_built_in_scenario_runs_clean() {
    let sandbox = Sandbox::new();
    let list = sandbox.waybench("run --list").exits(0).stdout;
    let names: Vec<&str> = list.lines().filter_map(|line| line.split(' ').next()).collect();
    for name in
        "default patrol race crowd scarce million village rally churn open-world colony town"
            .split(' ')
    {
        assert!(names.contains(&name), "{list}");
    }
    for name in names {
        assert_eq!(sandbox.waybench(&format!("inspect {name}")).exits(0).stderr, "", "{name}");
        let smaller = match name {
            "village" => "",
            "race" | "rally" => "--vehicles 20",
            "default" | "million" => "--agents 200 --routes 150 --vehicles 20",
            "patrol" | "crowd" | "scarce" | "churn" | "open-world" => "--agents 200 --routes 150",
            _ => "--ticks 10",
        };
        let run = |engine| {
            let out = format!("{name}-{engine}");
            let options = format!("{smaller} --audit full --engine {engine} --out {out}");
            let ended = sandbox.waybench(&format!("run {name} {options}")).exits(0);
            assert!(ended.stderr.lines().all(|line| line.contains("debug build")), "{ended:?}");
            sandbox.csv(&format!("{out}/summary.csv"))[0]["digest"].clone()
        };
        assert_eq!(run("batch"), run("reference"), "{name}");
    }
}

#[test]
fn a_bare_map_keeps_claims_turning_over_at_any_scale() {
    for size in [0.01, 30.0, 50_000.0] {
        let routes = (1..=4).map(|id| {
            let (x, line) = (size * f64::from(3 * id), format!("0,0 {size},0 {size},{size}"));
            format!(r#"<object id="{id}" x="{x}" y="0"><polygon points="{line}"/></object>"#)
        });
        let routes: String = routes.collect();
        let sandbox = Sandbox::new();
        sandbox.write(
            "level.tmx",
            format!(r#"<map><objectgroup name="paths">{routes}</objectgroup></map>"#),
        );
        sandbox.waybench("run level.tmx --agents 500 --trace --audit full --out out").exits(0);
        let events = sandbox.csv("out/events.csv");
        let count = |kind: &str| events.iter().filter(|row| row["event"] == kind).count();
        assert!(count("claim") >= 12 && count("node") >= count("claim"), "at {size}");
        assert_eq!(sandbox.csv("out/summary.csv")[0]["agents"], "500");
    }
}

#[test]
fn with_no_routes_each_waypoint_is_a_post() {
    let sandbox = Sandbox::new();
    sandbox.write("spots.csv", "name,x,y\nwell,0,0\nmill,90,0\n");
    sandbox.waybench("run spots.csv --agents 3 --spawn well --hold 99 --trace --out out").exits(0);
    let entities = sandbox.csv("out/entities.csv");
    assert_eq!(cells(&entities, "x y route"), ["0 0 well", "90 0 mill", "0 0 "]);
}

#[test]
fn a_bare_track_is_raced_to_the_finish() {
    let sandbox = Sandbox::new();
    let corner = |step: u32| (f64::from(step) * 10.0).to_radians().sin_cos();
    let rows = (0..36).map(corner).map(|(y, x)| format!("{},{}\n", 200.0 * x, 100.0 * y));
    sandbox.write("oval.csv", format!("x,y\n{}", rows.collect::<String>()));
    sandbox.waybench("run oval.csv --vehicles 7 --laps 2 --audit full --out out").exits(0);
    let summary = sandbox.csv("out/summary.csv");
    assert_eq!(cells(&summary, "vehicles finished laps checkpoints"), ["7 7 14 700"]);
}
