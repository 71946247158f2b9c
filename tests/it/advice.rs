//! Files that could mean two things: each gets a message, and its advice works when it is followed.

use std::f64::consts::TAU;

use crate::support::{Sandbox, cells, number};

const SQUARE: [[i32; 2]; 8] =
    [[0, 0], [100, 0], [200, 0], [200, 50], [200, 100], [100, 100], [0, 100], [0, 50]];
const GATES: &str = "checkpoints = [
      { name = 'A', at = [21, 0], radius = 5, normal = [1, 0] },
      { name = 'F', at = [51, 0], radius = 5, normal = [1, 0] },
    ]
    race = { lap = ['A', 'F'] }";

/// The text of `message` between `start` and the next `end`.
#[track_caller]
fn between<'a>(message: &'a str, start: &str, end: &str) -> &'a str {
    let found = message.split_once(start).and_then(|(_, rest)| rest.split_once(end));
    found.unwrap_or_else(|| panic!("no `{start}` in: {message}")).0
}

/// What `inspect` warns of, and where it puts the checkpoint `name`.
fn inspect(sandbox: &Sandbox, input: &str, name: &str) -> (String, [f64; 3]) {
    let ended = sandbox.waybench(&format!("inspect {input} --csv")).exits(0);
    let rows = sandbox.write("points.csv", ended.stdout).csv("points.csv");
    let row = rows.iter().find(|row| row["name"] == name).unwrap();
    (ended.stderr, ["x", "y", "z"].map(|axis| number(row, axis)))
}

/// Races `drive` through two gates. Returns the warnings, and the checkpoints credited and the finishes.
fn race(drive: &str, tick_rate: &str, keys: &str) -> (String, String) {
    let sandbox = Sandbox::new();
    let car = format!("[[vehicles]]\nname = 'car'\ndrive = 'drive.csv'\n{keys}");
    sandbox
        .write("drive.csv", drive)
        .write("race.toml", format!("tick_rate = {tick_rate}\n{GATES}\n{car}"));
    let warned = sandbox.waybench("inspect race.toml").exits(0).stderr;
    sandbox.waybench("run race.toml --out out").exits(0);
    (warned, cells(&sandbox.csv("out/summary.csv"), "checkpoints finished").remove(0))
}

fn rows<T>(header: &str, items: impl IntoIterator<Item = T>, row: impl Fn(T) -> String) -> String {
    format!("{header}\n{}\n", Vec::from_iter(items.into_iter().map(row)).join("\n"))
}

#[test]
fn a_track_or_drive_with_y_up_is_noticed_and_can_be_turned() {
    let sandbox = Sandbox::new();
    sandbox.write("track.csv", rows("x,y,z", SQUARE, |[x, z]| format!("{x},{},{z}", x / 100)));
    let said = inspect(&sandbox, "track.csv", "gate-25").0;
    assert!(said.contains("y looks like the height"), "{said}");
    let [up, left, as_it_is] = [("set ", ", and"), ("and handedness", " for"), ("; or ", " if")]
        .map(|(start, end)| between(&said, start, end));
    for (keys, expected) in [
        (up.into(), [200.0, -100.0, 2.0]),
        (format!("{up}\nhandedness{left}"), [200.0, 100.0, 2.0]),
        (as_it_is.into(), [200.0, 2.0, 100.0]),
    ] {
        sandbox.write("race.toml", format!("[race]\ntrack = 'track.csv'\n{keys}"));
        assert_eq!(inspect(&sandbox, "race.toml", "gate-25"), (String::new(), expected));
    }

    let drive = rows("time,x,y,z", (0..).zip(SQUARE), |(time, [x, z])| format!("{time},{x},0,{z}"));
    let said = race(&drive, "60", "").0;
    assert_eq!(race(&drive, "60", between(&said, "set ", ", with")), (String::new(), "2 1".into()));
}

#[test]
fn degrees_are_projected_once_the_header_says_so() {
    // At 45 degrees north, a degree is 78,846.8 m of longitude and 111,131.8 m of latitude.
    let place = |[x, y]: [i32; 2]| {
        format!("{:.8},{:.8}", 7.0 + f64::from(x) / 78_846.8, 45.0 + f64::from(y) / 111_131.8)
    };
    let sandbox = Sandbox::new();
    let said =
        inspect(sandbox.write("lap.csv", rows("x,y", SQUARE, place)), "lap.csv", "gate-25").0;
    assert!(said.contains("name the columns `latitude` and `longitude`"), "{said}");
    for header in ["longitude,latitude", "Lon (deg),Lat (deg)"] {
        let (said, [x, y, _]) =
            inspect(sandbox.write("lap.csv", rows(header, SQUARE, place)), "lap.csv", "gate-25");
        assert!(said.is_empty() && (x - 200.0).hypot(y - 100.0) < 0.02, "{said} {x} {y}");
    }
    sandbox.write("lap.csv", rows("lon,lat", SQUARE, place) + "0,0\n");
    assert!(sandbox.waybench("inspect lap.csv").exits(2).stderr.contains("lap.csv:10"));

    let drive =
        rows("time,lon,lat", (0..).zip(SQUARE), |(time, at)| format!("{time},{}", place(at)));
    let (said, result) = race(&drive, "60", "");
    let origin = format!("60\n{}", between(&said, "set ", "\n"));
    assert_eq!(race(&drive, &origin, ""), (String::new(), result));
    assert_eq!(race(&drive, "60\ngeo_origin = [45.001, 7]", "").1, "0 0");
}

#[test]
fn cones_and_edges_are_no_centre_line() {
    let ring = |tag: &str, radius: f64| {
        let at = |step| (f64::from(step) * TAU / 12.0).sin_cos();
        Vec::from_iter(
            (0..12)
                .map(|step| format!("{tag},{:.2},{:.2}", radius * at(step).1, radius * at(step).0)),
        )
    };
    let sandbox = Sandbox::new();
    let track = |cones: Vec<String>| {
        sandbox.write("cones.csv", rows("tag,x,y", cones, |it| it)).waybench("inspect cones.csv")
    };
    let said = track([ring("blue", 18.0), ring("Yellow_Cone", 22.0)].concat()).exits(2).stderr;
    assert!(said.contains("list of cones") && said.contains("keep only the `blue` rows"), "{said}");
    for followed in [ring("blue", 18.0), ring("", 20.0)] {
        assert_eq!(track(followed).exits(0).stderr, "");
    }
    let in_pairs = ring("1", 10.0).into_iter().zip(ring("2", 22.0)).flat_map(<[_; 2]>::from);
    for (cones, words) in [
        ([ring("left", 18.0), ring("right", 22.0)].concat(), "the track's edges"),
        ([ring("1", 18.0), ring("2", 22.0)].concat(), "round more than once"),
        ((0..16).map(|at| format!("cone,{},{}", at % 8 * 5, at / 8 * 4)).collect(), "jumps back"),
        (in_pairs.collect(), "as a list of cones would"),
    ] {
        let said = track(cones).exits(0).stderr;
        assert!(said.contains(words), "{said}");
    }
}

#[test]
fn unnamed_columns_are_named_by_a_header() {
    let sandbox = Sandbox::new();
    let track = |header: &str, more: &str, gap| {
        sandbox.write(
            "line.csv",
            rows(header, SQUARE, |[x, y]| format!("{x},{y},{more}").replace(',', gap)),
        )
    };
    let said = inspect(track("", "0.3,0", ","), "line.csv", "gate-1").0;
    let header = between(&said, "such as `", "`");
    assert_eq!(
        inspect(track(header, "0.3,0", ","), "line.csv", "gate-1"),
        (String::new(), [12.0, 0.0, 0.3])
    );
    for gap in [";", "  "] {
        let said = track("", "7,8,9", gap).waybench("inspect line.csv").exits(2).stderr;
        assert!(said.contains("its 5 columns"), "{said}");
        let header = between(&said, "such as `", "`");
        assert_eq!(
            inspect(track(header, "7,8,9", gap), "line.csv", "gate-1"),
            (String::new(), [12.0, 0.0, 0.0])
        );
    }
}

#[test]
fn further_header_rows_are_skipped_beside_units_and_else_named() {
    let drive = |header| rows(header, 0..8, |time| format!("{time},{},0", time * 10));
    for header in [
        "time,x,y\ns,m,m\nclock,gps,gps",
        "time,x,y\n,100: gps,100: gps\ns,m,m",
        "time,x,y\n# clock,gps,gps",
    ] {
        assert_eq!(race(&drive(header), "60", ""), (String::new(), "2 1".into()), "{header}");
    }
    let sandbox = Sandbox::new();
    let said = sandbox
        .write("d.csv", drive("time,x,y\nclock,gps,gps"))
        .waybench("inspect d.csv")
        .exits(2)
        .stderr;
    assert!(said.contains("d.csv:2") && said.contains("begin it with `#`"), "{said}");
}

#[test]
fn a_jump_is_pointed_out_until_it_is_marked() {
    let drive = |header, mark: &str| {
        rows(header, 0..10, |step| {
            let x = step + if step < 5 { 0 } else { 100 };
            format!("0.{step},{x},0,{}", if step == 5 { mark } else { "" })
        })
    };
    let (said, result) = race(&drive("time,x,y", ""), "'drive'", "");
    assert!(
        said.contains("drive.csv line 7") && said.contains("`teleport` column") && result == "2 1",
        "{said}"
    );
    assert_eq!(
        race(&drive("time,x,y,teleport", "1"), "'drive'", ""),
        (String::new(), "0 0".into())
    );
    // Rows that were dropped leave a long step, at the usual speed.
    let gapped = rows("time,x,y", (0..20).filter(|it| !(5..15).contains(it)), |time| {
        format!("{time},{},0", time * 4)
    });
    assert_eq!(race(&gapped, "60", "").0, "");
}

#[test]
fn a_recording_that_misses_the_ticks_gets_advice_that_ends_the_warning() {
    let drive = |start: f64, steps: &[f64]| {
        let times = steps
            .iter()
            .cycle()
            .take(40)
            .scan(start, |time, step| Some(std::mem::replace(time, *time + step)));
        rows("time,x,y", times, |time| format!("{time:.4},{},0", time * 20.0))
    };
    let uneven = drive(0.0, &[0.1, 0.13, 0.25, 0.17]);
    let said = race(&uneven, "'drive'", "").0;
    assert!(said.contains("0.100 to 0.250 s") && !said.contains("time_origin"), "{said}");
    assert_eq!(between(&said, "tick_rate = ", " every row falls"), "100");
    assert_eq!(race(&uneven, "100", ""), (String::new(), "2 1".into()));

    let late = drive(0.03, &[0.1]);
    let said = race(&late, "'drive'", "").0;
    assert_eq!(race(&late, "'drive'", between(&said, "set ", "\n")), (String::new(), "2 1".into()));
}

#[test]
fn a_drive_by_the_clock_needs_an_origin() {
    for (day, zone) in [("", ""), ("2025-03-01T", "Z")] {
        let drive =
            rows("time,x,y", 0..8, |time| format!("{day}12:00:0{time}{zone},{},0", time * 10));
        let (sandbox, car) = (Sandbox::new(), "vehicles = [{ name = 'car', drive = 'd.csv' }]");
        sandbox.write("d.csv", &drive).write("race.toml", format!("{GATES}\n{car}"));
        let said = sandbox.waybench("inspect race.toml").exits(2).stderr;
        for origin in [between(&said, "time_origin = ", " }"), &format!("'{day}11:59:58{zone}'")] {
            assert_eq!(
                race(&drive, "'drive'", &format!("telemetry.time_origin = {origin}")),
                (String::new(), "2 1".into())
            );
        }
    }
}

#[test]
fn a_run_with_nothing_to_claim_says_where_the_routes_are() {
    let sandbox = Sandbox::new();
    let guards = "agents = [{ name = 'guard', count = 3, at = [0, 0], speed = 10 }]";
    sandbox.write("bare.toml", guards).write("patrol.toml", format!("{guards}\n[map]\nfile = 'level.tmx'\n")).write(
        "level.tmx",
        "<map><objectgroup name='Waypoints'/><objectgroup name='Guards'>
         <object id='1' name='yard'><polygon points='0,0 64,0 64,64'/></object></objectgroup></map>",
    );
    assert!(
        sandbox.waybench("run bare.toml --ticks 1").exits(0).stderr.contains("nothing to claim")
    );
    let script = "scripts = [{ on = { tick = 0 }, do = [{ action = 'hide', entity = 'guard' }] }]";
    sandbox.write("script.toml", format!("{guards}\n{script}\n[map]\nfile = 'level.tmx'"));
    assert!(
        sandbox.waybench("run script.toml --ticks 1").exits(0).stderr.contains("nothing to claim")
    );
    for command in ["run level.tmx", "run patrol.toml", "sweep patrol.toml"] {
        let said = sandbox.waybench(command).exits(2).stderr;
        assert!(
            said.contains("`Waypoints` holds no") && said.contains("`--layer Guards`"),
            "{said}"
        );
    }
    let said = sandbox.waybench("inspect patrol.toml").exits(0).stderr;
    let layers = between(&said, "or `layers", "`");
    sandbox.write("fixed.toml", format!("{guards}\n[map]\nfile = 'level.tmx'\nlayers{layers}"));
    for input in ["level.tmx --layer Guards", "fixed.toml"] {
        sandbox.waybench(&format!("run {input} --ticks 1 --out out --force")).exits(0);
        assert_eq!(sandbox.csv("out/summary.csv")[0]["grants"], "1");
    }
}

#[test]
fn names_that_print_alike_are_pointed_out() {
    let sandbox = Sandbox::new();
    let warned = |other: &str| {
        let routes = format!(
            "routes = [{{ name = 'café 1', nodes = [[0, 0]] }}, {{ name = '{other}', nodes = [[5, 0]] }}]"
        );
        sandbox
            .write("s.toml", routes)
            .waybench("inspect s.toml")
            .exits(0)
            .stderr
            .contains("print alike")
    };
    for other in ["café 1 ", "café\u{a0}1", "cafe\u{301} 1", "caf\u{200b}é 1", "c\u{430}fé 1"] {
        assert!(warned(other), "{other:?}");
    }
    assert!(!warned("cafe 1") && !warned("café 2"));
}

#[test]
fn a_format_that_is_not_read_is_named() {
    let sandbox = Sandbox::new();
    for (file, text, words) in [
        ("a.ldtk", r#"{ "__header__": { "fileType": "LDtk Project JSON" } }"#, "an LDtk project"),
        ("a.json", r#"{ "__header__": { "fileType": "LDtk Project JSON" } }"#, "an LDtk project"),
        ("a.world", r#"{ "maps": [{ "fileName": "west.tmx" }] }"#, "such as `west.tmx`"),
        ("a.gpx", "<?xml version='1.0'?>\n<gpx></gpx>", "`latitude,longitude`"),
        ("a.xml", "<gpx></gpx>", "GPX"),
        ("a.csv", "<kml></kml>", "KML"),
        ("a.tscn", "[gd_scene format=3]\n", "a Godot scene"),
        ("a.level", "{ \"rooms\": [] }", "JSON"),
        ("a.yaml", "rooms:\n  - hall\n", "it was read as a scenario"),
        ("a.xlsx", "PK\x03\x04\x14\0\x06\0\x08\0\0\0!\0", "CSV"),
    ] {
        let said = sandbox.write(file, text).waybench(&format!("inspect {file}")).exits(2).stderr;
        assert!(said.contains(words), "{file}: {said}");
    }
}

#[test]
fn a_waypoints_tile_follows_a_hexagonal_or_staggered_map() {
    let sandbox = Sandbox::new();
    let hex = "orientation='hexagonal' tilewidth='32' tileheight='32' hexsidelength='16'";
    let diamonds = "orientation='staggered' tilewidth='64' tileheight='32'";
    for (map, axis, index, [x, y], tile) in [
        (hex, "y", "odd", [176, 256], "5 10"),
        (hex, "y", "odd", [32, 40], "0 1"),
        (hex, "y", "even", [32, 16], "0 0"),
        (hex, "y", "even", [40, 40], "1 1"),
        (hex, "x", "odd", [256, 176], "10 5"),
        // The corner of a tile's box belongs to its neighbour.
        (hex, "y", "odd", [1, 1], "-1 -1"),
        // Tiled picks the nearest centre, though it draws 1,1 here.
        (&hex.replace("width='32'", "width='64'"), "y", "odd", [153, 45], "2 2"),
        (diamonds, "y", "odd", [64, 32], "0 1"),
        (diamonds, "y", "odd", [96, 48], "1 2"),
        (diamonds, "y", "odd", [55, 27], "0 1"),
        (diamonds, "x", "even", [64, 16], "1 0"),
    ] {
        let point = format!(
            "<objectgroup name='Waypoints'><object name='well' x='{x}' y='{y}'><point/></object></objectgroup>"
        );
        sandbox.write(
            "m.tmx",
            format!("<map {map} staggeraxis='{axis}' staggerindex='{index}'>{point}</map>"),
        );
        let listed = sandbox.waybench("inspect m.tmx --csv").exits(0).stdout;
        assert_eq!(
            cells(&sandbox.write("p.csv", listed).csv("p.csv"), "tile_x tile_y")[0],
            tile,
            "{map} {x} {y}"
        );
    }
}

#[test]
fn the_header_is_found_between_spaces_and_under_a_place_in_degrees() {
    let sandbox = Sandbox::new();
    let spaced = |header| rows(header, SQUARE, |[x, y]| format!("{x}  {y}  7"));
    let under = rows("origin,lat,lon\n,48.1,11.5\nx,y", SQUARE, |[x, y]| format!("{x},{y}"));
    for track in [spaced("x [m]  y [m]  speed [m/s]"), under] {
        let read = inspect(sandbox.write("t.csv", track), "t.csv", "gate-25");
        assert_eq!(read, (String::new(), [200.0, 100.0, 0.0]));
    }
    let said = sandbox.write("t.csv", spaced("top speed x y")).waybench("inspect t.csv").exits(2);
    assert!(said.stderr.contains("3 cells between spaces"), "{said:?}");

    sandbox.write("t.csv", rows("x,z", SQUARE, |[x, z]| format!("{x},{z}")));
    let said = sandbox.waybench("inspect t.csv").exits(2).stderr;
    sandbox.write("r.toml", format!("[race]\ntrack = 't.csv'\n{}", between(&said, "set ", " in")));
    assert_eq!(inspect(&sandbox, "r.toml", "gate-25").1, [200.0, -100.0, 0.0]);
}

#[test]
fn a_short_stage_that_is_closed_is_pointed_out_and_a_small_loop_is_not() {
    let sandbox = Sandbox::new();
    let warned = |points: &str, keys: &str| {
        sandbox.write("t.csv", rows("x,y", points.split(' '), Into::into));
        inspect(
            sandbox.write("r.toml", format!("[race]\ntrack = 't.csv'\n{keys}")),
            "r.toml",
            "gate-1",
        )
        .0
    };
    let stage = "0,0 100,10 200,0 300,10 400,0 600,10";
    assert!(warned(stage, "").contains("raced as a circuit"));
    assert_eq!(warned(stage, "closed = false") + &warned(stage, "closed = true"), "");
    for small in
        ["0,0 9,0 9,9 0,9", "0,0 0,9 99,9 99,0", "0,0 50,5 100,0", "0,0 -5,5 0,9 99,9 104,5 99,0"]
    {
        assert_eq!(warned(small, ""), "", "{small}");
    }
}

#[test]
fn a_jump_is_seen_across_a_pause_from_a_standstill_and_among_many() {
    let poses: [fn(i32) -> [i32; 2]; 3] = [
        |at| if at > 10 { [at + 30, 4 * at + 400] } else { [at, 4 * at] },
        |at| [at, if at > 10 { 400 } else { 0 }],
        |at| [at, 2 * at + at / 6 * 100],
    ];
    for pose in poses {
        let drive = rows("time,x,y", (0..30).map(pose), |[time, x]| format!("{time}e-1,{x},0"));
        assert!(race(&drive, "60", "").0.contains("if it respawned"), "{drive}");
    }
}

#[test]
fn a_drives_other_vehicles_and_unit_of_time_and_degrees_are_pointed_out() {
    let two = rows("time,x,y,driver", 0..16, |at| format!("{at},{},{},{}", at * 5, at % 2, at % 2));
    let advice = race(&two, "60", "").0;
    assert_eq!(race(&two, "60", between(&advice, "set ", "\n")), (String::new(), "4 2".into()));

    let epoch = rows("timestamp,x,y", 0..8, |at| format!("1740830625{at}00,{at}0,0"));
    let first = "telemetry.time_origin = 'first'";
    let keys = format!("{first}\n{}", between(&race(&epoch, "1", first).0, "set ", "\n"));
    assert_eq!(race(&epoch, "60", &keys), (String::new(), "2 1".into()));

    let both = rows("time,x,y,lat,long", 0..8, |at| format!("{at},{at}0,0,48,11"));
    assert!(race(&both, "60", "").0.contains("from `x` and `y`, not from `lat` and `long`"));
    assert_eq!(race(&both.replace("lat", "other"), "60", "").0, "");
}
