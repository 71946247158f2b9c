//! Real circuits and maps through the command line, from the folder that `WAYBENCH_CORPUS` names.

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use waybench::{Blueprint, EventKind, Run, VehicleGroup};

use crate::support::{Ended, Row, Sandbox, cells, files_under, number};

fn corpus() -> Option<PathBuf> {
    let folder = std::env::var_os("WAYBENCH_CORPUS").filter(|folder| !folder.is_empty());
    if folder.is_none() {
        // Not `eprintln!`, which the test runner hides.
        writeln!(std::io::stderr(), "skipped: WAYBENCH_CORPUS is not set").ok();
    }
    Some(std::path::absolute(folder?).unwrap())
}

fn waybench(sandbox: &Sandbox, command: &str, input: &Path, options: &[&str]) -> Ended {
    sandbox.waybench_with([&[command, input.to_str().unwrap()], options].concat())
}

#[test]
fn every_track_is_finished_with_no_violation() {
    let Some(corpus) = corpus() else { return };
    let tracks = files_under(&corpus.join("tracks"), &["csv"]);
    assert!(tracks.len() >= 8);
    for track in tracks {
        let sandbox = Sandbox::new();
        let options = ["--vehicles", "10", "--audit", "full", "--out", "out"];
        waybench(&sandbox, "run", &track, &options).exits(0);
        let summary = sandbox.csv("out/summary.csv");
        assert_eq!(cells(&summary, "finished checkpoints violations"), ["10 1500 0"], "{track:?}");
    }
}

#[test]
fn real_stages_run_as_they_are_with_their_lengths() {
    let Some(corpus) = corpus() else { return };
    for (file, race) in [
        ("races/aipacenotes/pikes-peak.race.json", "a stage of 12446.1"),
        ("races/aipacenotes/echo-canyon.race.json", "a stage of 5009.4"),
        ("lines/autoware_mini/wp_utm_raadi_to_delta.csv", "a stage of 3089.1"),
    ] {
        let (sandbox, file) = (Sandbox::new(), corpus.join(file));
        let shown = waybench(&sandbox, "inspect", &file, &[]).exits(0).stdout;
        assert!(shown.contains(race), "{shown}");
        waybench(&sandbox, "run", &file, &["--vehicles", "10", "--out", "out"]).exits(0);
        assert_eq!(cells(&sandbox.csv("out/summary.csv"), "finished violations"), ["10 0"]);
    }
}

#[test]
fn a_second_lap_takes_the_tracks_length_over_the_speed() {
    let Some(corpus) = corpus() else { return };
    let mut worst: f64 = 0.0;
    for (track, length) in [
        ("tumftm/Monza", 5790.2),
        ("tumftm/Spa", 7000.1),
        ("tumftm/Suzuka", 5802.9),
        ("tumftm/Norisring", 2295.8),
        ("tumftm/IMS", 4022.3),
        ("f1tenth/Monza_centerline", 446.1),
    ] {
        // Quick enough that the lengths' rounding is worth under a millisecond.
        let speeds = [51.0, 63.7, 77.0, 95.3];
        let file = corpus.join(format!("tracks/{track}.csv"));
        let mut blueprint = Blueprint::new(track).track(file.to_str().unwrap(), 50).laps(2);
        for speed in speeds {
            blueprint = blueprint.vehicles(VehicleGroup::driven(&speed.to_string(), speed));
        }
        let mut laps: HashMap<String, Vec<f64>> = HashMap::new();
        let summary = Run::new(blueprint.build().unwrap()).watch(|simulation, _| {
            for event in simulation.events() {
                if let EventKind::Lap { .. } = event.kind {
                    laps.entry(simulation.name(event.entity)).or_default().push(event.time);
                }
            }
        });
        assert_eq!(summary.unwrap().violations, Some(0));
        for speed in speeds {
            let ends = &laps[&speed.to_string()];
            let error = (ends[1] - ends[0] - length / speed).abs();
            assert!(error <= 0.002, "{track} at {speed}: {error} s");
            worst = worst.max(error);
        }
    }
    println!("the worst second lap is {:.3} ms off", worst * 1000.0);
}

#[test]
fn a_gps_loggers_lap_takes_the_time_that_it_states() {
    let Some(corpus) = corpus() else { return };
    let file = corpus.join("telemetry/racechrono/session_20251231_111318_tianma_lap9_v3.csv");
    // The logger times its own position, across a line that it passes on a bearing of 291 degrees.
    let scenario = format!(
        "tick_rate = 100
         geo_origin = [31.078922, 121.115125]
         checkpoints = [
           {{ name = 'west', at = [-300, 0], radius = 200 }},
           {{ name = 'line', at = [0, 0], radius = 15, normal = [-0.934, 0.358] }},
         ]
         race = {{ lap = ['west', 'line'], rolling_start = 'line' }}
         [[vehicles]]
         name = 'car'
         drive = {file:?}
         wheelbase = 0
         axle = 0
         telemetry.time_origin = 'first'"
    );
    let sandbox = Sandbox::new();
    sandbox.write("lap.toml", scenario).waybench("run lap.toml --out out").exits(0);
    let lap = number(&sandbox.csv("out/standings.csv")[0], "best_lap");
    assert!((lap - 76.329).abs() < 5e-4, "{lap}");
}

#[test]
fn maps_are_inspected_with_their_points_and_routes() {
    let Some(corpus) = corpus() else { return };
    let layered = "dottiled/map-with-many-layers/map-with-many-layers";
    let (tmx, tmj) = (format!("{layered}.tmx"), format!("{layered}.tmj"));
    let (demo, objects) = ("bevy_ecs_tiled/demo_platformer/demo.tmx", ["--layer", "Objects"]);
    for (map, layer, point, [x, y]) in [
        ("fxglgames/td5.tmx", &[][..], "route way1 0", [0.0, 64.0]),
        ("pixelwheels/country.tmx", &[], " 0", [622.8182, 1276.697]),
        ("tmxlite/platform.tmx", &objects, "#8 0", [769.0, 1150.0]),
        ("tmxlite/platform.tmx", &objects, "#8 1", [653.034, 1172.627]),
        (&tmx, &objects, "waypoint P1 0", [117.667, 48.6667]),
        (&tmj, &objects, "waypoint P1 0", [117.667, 48.6667]),
        (&tmx, &objects, "route Poly 0", [20.6667, 114.667]),
        (&tmj, &objects, "route Poly 0", [20.6667, 114.667]),
        (demo, &objects, "route Patrol route n°1 0", [815.152, 972.727]),
    ] {
        let (sandbox, file) = (Sandbox::new(), corpus.join("maps").join(map));
        let ended = waybench(&sandbox, "inspect", &file, &[layer, &["--csv"]].concat()).exits(0);
        let rows = sandbox.write("points.csv", ended.stdout).csv("points.csv");
        let named = |row: &&Row| cells([*row], "kind name index")[0].ends_with(point);
        let row = rows.iter().find(named).unwrap_or_else(|| panic!("{map} lacks {point}"));
        assert!((number(row, "x") - x).hypot(number(row, "y") - y) < 2e-3, "{map}: {row:?}");
        waybench(&sandbox, "run", &file, &[layer, &["--agents", "50"]].concat()).exits(0);
    }
}

#[test]
fn every_map_loads_or_says_which_layers_to_choose() {
    let Some(corpus) = corpus() else { return };
    let mut maps = files_under(&corpus.join("maps"), &["tmx", "tmj", "json"]);
    maps.retain(|map| !map.file_name().unwrap().to_str().unwrap().starts_with("template"));
    assert!(maps.len() >= 25);
    for map in maps {
        let ended = waybench(&Sandbox::new(), "inspect", &map, &[]);
        assert!(ended.status == 0 || ended.stderr.contains("no object layer"), "{ended:?}");
    }
}

/// To be quick, it takes an even sample of each set.
#[test]
fn every_moving_ai_set_has_the_lengths_that_it_states() {
    let Some(corpus) = corpus() else { return };
    let sets = files_under(&corpus.join("grids"), &["scen"]);
    assert!(sets.len() >= 6);
    for set in sets {
        let (sandbox, text) = (Sandbox::new(), std::fs::read_to_string(&set).unwrap());
        let rows = Vec::from_iter(text.lines().step_by(text.lines().count().div_ceil(200)));
        sandbox.write("set.map", std::fs::read(set.with_extension("")).unwrap());
        sandbox
            .write("set.map.scen", rows.join("\n"))
            .waybench("run set.map.scen --out out")
            .exits(0);
        let summary = &sandbox.csv("out/summary.csv")[0];
        assert_eq!(number(summary, "audited_paths"), number(summary, "agents"), "{set:?}");
        assert!(number(summary, "agents") > 100.0);
    }
}
