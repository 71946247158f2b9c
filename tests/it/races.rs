//! Splits, markers, ends and recorded drives, as the files show them.

use crate::support::{Sandbox, cells, number};

/// Gates across the x axis, at 10, 20 and 30.
const GATES: &str = r#"
checkpoints = [
  { name = "A", at = [10, 0], radius = 2, normal = [1, 0] },
  { name = "B", at = [20, 0], radius = 2, normal = [1, 0] },
  { name = "C", at = [20, 0.5], radius = 0.1, normal = [1, 0] },
  { name = "S", at = [30, 0], radius = 2, normal = [1, 0] },
]
"#;

const TWO_CARS: &str = r#"
tick_rate = 1
vehicles = [
  { name = "slow", at = [0, 0], speed = 4, wheelbase = 0, axle = 0 },
  { name = "quick", at = [0, 0], speed = 8, wheelbase = 0, axle = 0 },
]
"#;

const FORKED: &str = r#"lap = ["A", ["l", "r"], "S"], branches = { l = ["B"], r = ["C"] }"#;

fn race(keys: &str, rest: &str, drive: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("race.toml", format!("{GATES}race = {{ {keys} }}\n{rest}"));
    sandbox
        .write("lap.csv", drive)
        .waybench("run race.toml --trace --audit full --out out")
        .exits(0);
    sandbox
}

/// One lap through `A` and `S` by the vehicles of a drive.
fn replay(top: &str, keys: &str, drive: &str) -> Sandbox {
    let vehicles = format!(r#"vehicles = [{{ name = "car", drive = "lap.csv", {keys} }}]"#);
    race(r#"lap = ["A", "S"]"#, &format!("{top}\n{vehicles}"), drive)
}

fn shown(sandbox: &Sandbox, file: &str, columns: &str) -> Vec<String> {
    cells(&sandbox.csv(&format!("out/{file}.csv")), columns)
}

#[track_caller]
fn assert_splits(sandbox: &Sandbox, expected: &[f64]) {
    let splits = sandbox.csv("out/splits.csv");
    let times: Vec<f64> = splits.iter().map(|row| number(row, "time")).collect();
    let near = times.iter().zip(expected).all(|(time, expected)| (time - expected).abs() < 1e-4);
    assert!(near && times.len() == expected.len(), "{times:?}");
}

#[test]
fn splits_have_gaps_only_on_a_course_without_branches() {
    assert_eq!(
        shown(
            &race(r#"lap = ["A", "S"]"#, TWO_CARS, ""),
            "splits",
            "vehicle lap checkpoint time gap"
        ),
        ["quick 1 A 1.25 0", "slow 1 A 2.5 1.25", "quick 1 S 3.75 0", "slow 1 S 7.5 3.75"]
    );
    assert_eq!(shown(&race(FORKED, TWO_CARS, ""), "splits", "gap"), [""; 6]);
}

#[test]
fn after_a_rolling_start_splits_are_on_each_vehicles_own_clock() {
    let sandbox = race(r#"lap = ["B", "S"], rolling_start = "A""#, TWO_CARS, "");
    assert_eq!(
        shown(&sandbox, "splits", "vehicle checkpoint time gap"),
        ["quick B 1.25 0", "quick S 2.5 0", "slow B 2.5 1.25", "slow S 5 2.5"]
    );
}

#[test]
fn markers_follow_the_targets() {
    let slow_car = |keys: &str, ticks: u32| {
        let sandbox = race(keys, &format!("ticks = {ticks}{TWO_CARS}"), "");
        shown(&sandbox, "entities", "lap cur next markers").remove(0)
    };
    assert_eq!(slow_car(FORKED, 1), "1 0 1 A:default B:next C:next");
    assert_eq!(slow_car(FORKED, 3), "1 1 2 B:branch C:branch S:next");
    assert_eq!(slow_car(FORKED, 6), "1 2 3 S:final");
    assert_eq!(slow_car(FORKED, 9), "1 0 1 ");
    let endless = format!("{FORKED}, laps = 0");
    assert_eq!(slow_car(&endless, 6), "1 2 3 S:lap A:next");
    assert_eq!(slow_car(r#"lap = ["A", "B"], laps = 2"#, 6), "2 0 1 A:default B:next");
    assert_eq!(slow_car(r#"lap = ["B", "S"], rolling_start = "A""#, 1), "1 -2 -1 A:start B:next");
}

#[test]
fn a_run_lasts_its_ticks_or_until_its_race_is_over() {
    let ticks = |keys: &str, top: &str| {
        let sandbox = race(&format!(r#"lap = ["A", "S"]{keys}"#), &format!("{top}{TWO_CARS}"), "");
        shown(&sandbox, "summary", "ticks finished").remove(0)
    };
    assert_eq!(ticks("", ""), "8 2");
    assert_eq!(ticks("", "ticks = 20"), "20 2");
    assert_eq!(ticks(", ends = \"first\"", ""), "4 1");
    assert_eq!(ticks(", laps = 0", ""), "600 0");
}

#[test]
fn the_first_finish_voids_later_crossings_in_its_own_tick() {
    let cars = TWO_CARS.replace("speed = 4", "speed = 7.9");
    let sandbox = race(r#"lap = ["A", "S"], ends = "first""#, &cars, "");
    assert_eq!(
        shown(&sandbox, "standings", "vehicle status laps owes"),
        ["quick finished 1 ", "slow unfinished 0 S"]
    );
}

#[test]
fn a_driver_that_misses_a_gate_gives_up_with_a_warning() {
    let sandbox = Sandbox::new();
    let backwards = TWO_CARS.replace("[0, 0]", "[15, 0]");
    let gates = GATES
        .replace("[10, 0], radius = 2, normal = [1, 0]", "[10, 0], radius = 2, normal = [0, 1]");
    sandbox.write("race.toml", format!("{gates}race = {{ lap = [\"A\", \"S\"] }}{backwards}"));
    let ended = sandbox.waybench("run race.toml --audit full --out out").exits(0);
    assert!(ended.stderr.contains("`slow` missed `A`"), "{ended:?}");
    assert_eq!(shown(&sandbox, "standings", "status owes"), ["unfinished A"; 2]);
    assert!(number(&sandbox.csv("out/summary.csv")[0], "ticks") < 30.0);
}

#[test]
fn a_checkpoint_still_owed_has_its_closest_approach() {
    let columns = "owes closest_distance closest_time closest_heading closest_direction";
    let point = "wheelbase = 0, axle = 0";
    let wide = replay("", point, "time,x,y\n0,0,5\n2,20,5\n");
    let row = &wide.csv("out/standings.csv")[0];
    assert_eq!(
        cells([row], "owes closest_distance closest_heading closest_direction"),
        ["A 3 0 forward"]
    );
    assert!((number(row, "closest_time") - 1.0).abs() < 0.005, "{row:?}");
    let backwards = replay("", point, "time,x,y\n0,20,0\n2,0,0\n");
    assert_eq!(shown(&backwards, "standings", columns), ["A 0 1 180 backward"]);
}

#[test]
fn at_the_recordings_own_rate_every_sample_is_swept() {
    // The car darts through the gate for a single sample, between two ticks of 60 Hz.
    let rows = (0..100)
        .map(|row| format!("{},{},0\n", f64::from(row) / 200.0, if row == 5 { 11 } else { 9 }));
    let drive = format!("time,x,y\n{}", rows.collect::<String>());
    assert_splits(&replay("", "wheelbase = 0, axle = 0", &drive), &[]);
    let sandbox = replay("tick_rate = \"drive\"", "wheelbase = 0, axle = 0", &drive);
    assert_splits(&sandbox, &[0.0225]);
    assert_eq!(shown(&sandbox, "summary", "tick_rate ticks"), ["200 99"]);
}

#[test]
fn one_drive_holds_many_vehicles() {
    let drive = "vehicle,time,x,y\nann,0,0,0\nbob,0,0,1\nbob,2,40,1\nann,4,40,0\n";
    let standings = replay("", "wheelbase = 4", drive).csv("out/standings.csv");
    assert_eq!(cells(&standings, "vehicle status"), ["bob finished", "ann finished"]);
    assert!((number(&standings[1], "total_time") - 2.8).abs() < 1e-4);
    assert_splits(&replay("", "wheelbase = 4, vehicle = \"bob\"", drive), &[0.4, 1.4]);
}

#[test]
fn wheels_turn_with_the_recorded_yaw_or_quaternion() {
    let wheels = "wheels = [[1, 0], [0, -2], [0, 0, 3], [0, 0]]";
    let half = std::f64::consts::FRAC_1_SQRT_2;
    for (columns, turn, lead) in [
        ("yaw", "0".into(), 1.0),
        ("yaw", std::f64::consts::FRAC_PI_2.to_string(), 2.0),
        ("qx,qy,qz,qw", format!("0,0,{half},{half}"), 2.0),
        ("qx,qy,qz,qw", format!("0,{half},0,{half}"), 3.0),
    ] {
        let drive = format!("time,x,y,{columns}\n0,0,0,{turn}\n4,40,0,{turn}\n");
        assert_splits(&replay("", wheels, &drive), &[1.0 - lead / 10.0, 3.0 - lead / 10.0]);
    }
}

#[test]
fn a_games_own_columns_axes_units_and_clock_are_mapped() {
    let telemetry = r#"wheelbase = 0, axle = 0, telemetry = {
        columns = { time = "stamp", x = "px", y = "py", z = "pz" },
        up = "y", length_unit = "cm", time_unit = "ms", time_origin = "first" }"#;
    let drive = "stamp,px,py,pz\n1700000000000,0,150,0\n1700000004000,4000,150,0\n";
    let sandbox = replay("", telemetry, drive);
    assert_splits(&sandbox, &[1.0, 3.0]);
    assert_eq!(shown(&sandbox, "entities", "y z"), ["0 1.5"]);
}

/// Each new move order sets off from a rounded position, so a driver can outrun its speed a little.
#[test]
fn a_driver_that_is_sent_anew_in_every_tick_is_credited_in_time() {
    let world = "ticks = 2600
        waypoints = { far = [2500, 0] }
        checkpoints = [{ name = 'A', at = [200, 0], radius = 5, normal = [1, 0] },
                       { name = 'B', at = [10000, 0], radius = 5 }]
        race = { lap = ['A', 'B'] }
        vehicles = [{ name = 'car', count = 20, at = [0, 0], speed = [4.8, 5] }]
        scripts = [{ on = { tick = 0, every = 1 }, do = [{ action = 'move_to', entity = 'car', waypoint = 'far' }] }]";
    let sandbox = Sandbox::new();
    sandbox.write("sent.toml", world).waybench("run sent.toml --audit full --out out").exits(0);
    assert_eq!(sandbox.csv("out/summary.csv")[0]["checkpoints"], "20");
}
