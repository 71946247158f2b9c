//! What cannot be run exits 2, says where and why, and leaves nothing behind.

use std::fs;

use crate::support::Sandbox;

const GOOD: &str = r#"ticks = 50
[waypoints]
gate = [0, 0]
[[routes]]
name = "wall"
nodes = ["gate", [40, 30]]
[[agents]]
name = "guard"
at = "gate"
speed = 2
[[checkpoints]]
name = "A"
at = [100, 0]
radius = 5
[[checkpoints]]
name = "S"
at = [0, 100]
radius = 6
[race]
lap = ["A", ["left"]]
branches = { left = ["S"] }
[[vehicles]]
name = "car"
speed = 40
[[scripts]]
on = { tick = 3 }
do = [{ action = "hide", entity = "guard" }]
"#;

#[track_caller]
fn assert_refused(sandbox: &Sandbox, arguments: &str, said: &[&str]) {
    let files = || fs::read_dir(sandbox.path("")).unwrap().count();
    let before = files();
    let ended = sandbox.waybench(arguments).exits(2);
    assert!(said.iter().all(|part| ended.stderr.contains(part)), "{said:?}:\n{}", ended.stderr);
    assert_eq!((&*ended.stdout, files()), ("", before));
}

#[test]
fn a_bad_scenario_is_refused_with_its_line_and_cause() {
    Sandbox::new().write("good.toml", GOOD).waybench("run good.toml").exits(0);
    for (good, bad, line, cause) in [
        ("speed = 2", "sped = 2", 10, "`speed`"),
        ("speed = 2", "speed = = 2", 10, ""),
        ("speed = 2", "speed = \"fast\"", 10, "a number"),
        ("speed = 2", "speed = -2", 10, "-2"),
        ("speed = 2", "speed = nan", 10, "NaN"),
        ("speed = 2", "speed = [5, 2]", 10, "write [2, 5]"),
        ("speed = 2", "speed = 1e-7", 10, "f32 spacings"),
        ("speed = 2", "speed = 1e12", 10, "in one tick"),
        ("radius = 5", "radius = -5", 14, "-5"),
        ("radius = 5", "radius = 5\nnormal = [0, 0]", 15, "no length"),
        ("at = [100, 0]", "at = [100, nan]", 13, "NaN"),
        ("at = [100, 0]", "at = [inf, 0]", 13, "inf"),
        ("at = \"gate\"", "at = \"Gate\"", 9, "no waypoint `Gate`"),
        ("[\"gate\", [40, 30]]", "[]", 6, "node"),
        ("name = \"car\"", "name = \"guard\"", 23, "`guard`"),
        ("lap = [\"A\",", "lap = [\"B\",", 20, "no checkpoint `B`"),
        ("lap = [\"A\",", "lap = [\"A\", \"A\",", 20, "follows itself"),
        ("left = [\"S\"]", "left = []", 21, "empty"),
        ("left = [\"S\"]", "left = [\"S\", [\"left\"]]", 21, "contains itself"),
        ("speed = 40", "drive = \"lost.csv\"", 24, "lost.csv"),
        ("speed = 40", "poses = []", 24, "at least one"),
        ("speed = 40", "poses = [{ at = [0, nan] }]", 24, "NaN"),
        ("speed = 40", "poses = [{ at = [0, 0], rotation = [0, 0, 0, 0] }]", 24, "quaternion"),
        ("\"hide\", entity = \"guard\"", "\"change_map\", spawn_waypoint = \"gate\"", 27, "`file`"),
        ("ticks = 50", "map = { file = \"lost.tmx\" }", 1, "lost.tmx"),
        ("ticks = 50", "tick_rate = 0", 1, "tick_rate"),
        ("entity = \"guard\"", "entity = \"gaurd\"", 27, "`guard`"),
        ("\"hide\"", "\"hid\"", 27, "`hide`"),
        ("\"hide\"", "\"teleport\", waypoint = \"moon\"", 27, "`moon`"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("bad.toml", GOOD.replace(good, bad));
        for command in ["run", "inspect"] {
            let place = format!("bad.toml:{line}:");
            assert_refused(&sandbox, &format!("{command} bad.toml"), &[&place, cause]);
        }
    }
}

#[test]
fn a_bad_map_track_or_drive_is_refused_with_its_own_line() {
    let sandbox = Sandbox::new();
    let map = |layer: &str, keys: &str| {
        let object = format!(r#"<object id="7" name="well" y="0" {keys}><point/></object>"#);
        format!("<map>\n<objectgroup name=\"{layer}\">\n{object}\n</objectgroup></map>")
    };
    sandbox.write("nan.tmx", map("Waypoints", r#"x="nan""#));
    assert_refused(&sandbox, "run nan.tmx", &["nan.tmx:3", "well"]);
    sandbox.write("template.tmx", map("Waypoints", r#"x="0" template="lost.tx""#));
    assert_refused(&sandbox, "run template.tmx", &["template.tmx:3", "well", "lost.tx"]);
    sandbox.write("layer.tmx", map("Things", r#"x="0""#));
    assert_refused(&sandbox, "run layer.tmx", &["layer.tmx", "Things", "--layer"]);
    sandbox.write("track.csv", "x,y\n0,0\n50,NaN\n50,50\n");
    assert_refused(&sandbox, "run track.csv", &["track.csv:3", "NaN"]);
    sandbox.write("lap.csv", "time,x,y\n0,0,0\n2,5,0\n1,9,0\n");
    sandbox.write("drive.toml", GOOD.replace("speed = 40", "drive = \"lap.csv\""));
    assert_refused(&sandbox, "run drive.toml", &["lap.csv:4"]);
}

#[test]
fn bad_arguments_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("good.toml", GOOD);
    for (arguments, cause) in [
        ("lost.toml", "lost.toml"),
        ("patrl", "`patrol`"),
        ("good.toml --claims indexd", "`indexed`"),
        ("good.toml --threads 0", "--threads"),
        ("good.toml --hold=-1", "--hold"),
        ("good.toml --spawn moon", "`moon`"),
        ("good.toml --out good.toml", "good.toml"),
        ("good.toml --save good.toml", "not a snapshot"),
    ] {
        assert_refused(&sandbox, &format!("run {arguments}"), &[cause]);
    }
    assert_eq!(fs::read_to_string(sandbox.path("good.toml")).unwrap(), GOOD);
}

#[test]
fn a_script_that_sets_itself_off_goes_round_once_a_tick() {
    let sandbox = Sandbox::new();
    let again = r#"{ action = "clear_flag", flag = "go" }, { action = "set_flag", flag = "go" }"#;
    let jump = r#"{ action = "teleport", entity = "guard", waypoint = "gate" }"#;
    let scripts = format!(
        "[[scripts]]\non = {{ tick = 0 }}\ndo = [{again}]\n\
         [[scripts]]\non = {{ flag = \"go\" }}\ndo = [{again}, {again}, {jump}]\n"
    );
    sandbox.write("loop.toml", GOOD.to_owned() + &scripts);
    sandbox.waybench("run loop.toml --trace --audit full --out out").exits(0);
    let events = sandbox.csv("out/events.csv");
    assert_eq!(events.iter().filter(|row| row["event"] == "teleport").count(), 49);
}

#[test]
fn scripts_that_multiply_without_end_are_stopped() {
    let sandbox = Sandbox::new();
    let stuck = r#"
        [[scripts]]
        on = { tick = 0, every = 1 }
        do = [{ action = "wait", seconds = 1e6 }, { action = "show", entity = "guard" }]
    "#;
    sandbox.write("pile.toml", GOOD.to_owned() + &stuck.repeat(200));
    assert_refused(&sandbox, "run pile.toml --ticks 9000 --audit off", &["under way at once"]);
    let flood = r#"{ action = "spawn", entity = "guard", count = 2000000 }"#;
    let (first, pause) = (flood.replace("2000000", "1"), r#"{ action = "wait", ticks = 1 }"#);
    let flood = GOOD.replace("do = [", &format!("do = [{first}, {pause}, {flood}, "));
    sandbox.write("flood.toml", flood);
    assert_refused(&sandbox, "run flood.toml", &["in tick 4", "spawn more than"]);
}

#[test]
fn a_snapshot_resumes_only_if_it_is_whole_and_of_this_scenario() {
    let sandbox = Sandbox::new();
    sandbox.write("good.toml", GOOD).write("other.toml", GOOD.replace("radius = 5", "radius = 4"));
    sandbox.waybench("run good.toml --out whole").exits(0);
    sandbox.waybench("run good.toml --ticks 20 --save saved --out early").exits(0);
    sandbox.waybench("run good.toml --resume saved --engine reference --out late").exits(0);
    let [whole, early, late] = ["whole", "early", "late"]
        .map(|folder| sandbox.csv(&format!("{folder}/summary.csv"))[0]["digest"].clone());
    assert!(whole == late && whole != early);
    assert_eq!(sandbox.csv("late/ticks.csv")[0]["tick"], "20");

    assert_refused(&sandbox, "run other.toml --resume saved", &["saved", "another scenario"]);
    assert_refused(&sandbox, "run good.toml --seed 1 --resume saved", &["another seed"]);
    assert_refused(&sandbox, "run good.toml --ticks 19 --resume saved", &["at tick 20"]);
    assert_refused(&sandbox, "run good.toml --resume other.toml", &["not a snapshot"]);
    assert_refused(&sandbox, "run good.toml --resume lost", &["lost", "cannot read"]);

    let saved = fs::read(sandbox.path("saved")).unwrap();
    for length in [0, 5, 25, saved.len() / 2, saved.len() - 1] {
        sandbox.write("broken", &saved[..length]);
        assert_refused(&sandbox, "run good.toml --resume broken", &["broken", "cut off"]);
    }
    for place in [19, 23, 33, saved.len() / 2, saved.len() - 1] {
        let mut damaged = saved.clone();
        damaged[place] ^= 1;
        sandbox.write("broken", damaged);
        assert_refused(&sandbox, "run good.toml --resume broken", &["broken", "damaged"]);
    }
}

#[test]
fn a_library_user_is_told_the_method_and_not_a_flag() {
    let error = waybench::Blueprint::open("patrol").unwrap().hold(-1.0).build().unwrap_err();
    assert_eq!(error.file(), Some("Blueprint::hold"));
}

#[test]
fn scenarios_that_differ_only_in_what_belongs_to_what_take_only_their_own_files() {
    const TWINS: &str = r#"name = "twin"
        ticks = 9
        waypoints = { door = [0, 0] }
        checkpoints = [
          { name = "a", at = [9, 0], radius = 1 },
          { name = "b", at = [9, 9], radius = 1 },
          { name = "line", at = [0, 20], radius = 1 },
        ]
        race = { lap = [["high", "low"], "line"], branches = { high = ["a"], low = ["b"] } }
        vehicles = [
          { name = "x", drive = "one.csv" },
          { name = "y", drive = "two.csv" },
          { name = "z", drive = "one.csv" },
        ]
        scripts = [
          { on = { lap = 1 }, do = [{ action = "set_flag", flag = "f" }] },
          { on = { tick = 5 }, do = [{ action = "change_map", file = "east.csv", spawn_waypoint = "door" }] },
          { on = { tick = 6 }, do = [{ action = "change_map", file = "west.csv", spawn_waypoint = "door" }] },
          { on = { tick = 7 }, do = [{ action = "change_map", file = "east.csv", spawn_waypoint = "door" }] },
        ]"#;
    let sandbox = Sandbox::new();
    sandbox
        .write("one.csv", "time,x,y\n0,0,0\n1,5,0")
        .write("two.csv", "time,x,y\n0,0,0\n1,0,5")
        .write("east.csv", "name,x,y\ndoor,1,1")
        .write("west.csv", "name,x,y\ndoor,2,2")
        .write("twin.toml", TWINS);
    sandbox.waybench("run twin.toml --ticks 2 --save saved").exits(0);
    sandbox.waybench("run twin.toml --resume saved").exits(0);
    sandbox.waybench("check twin.toml --bless").exits(0);
    for (from, to) in [
        (r#""z", drive = "one"#, r#""z", drive = "two"#),
        (
            r#"7 }, do = [{ action = "change_map", file = "east"#,
            r#"7 }, do = [{ action = "change_map", file = "west"#,
        ),
        (r#"high = ["a"], low = ["b"]"#, r#"low = ["b"], high = ["a"]"#),
        ("lap = 1", "lap = true"),
    ] {
        sandbox.write("other.toml", TWINS.replace(from, to));
        assert_refused(&sandbox, "run other.toml --resume saved", &["has changed since"]);
        assert_refused(&sandbox, "check other.toml", &["has nothing for"]);
    }
}
