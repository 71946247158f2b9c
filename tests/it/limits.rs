//! Past a stated limit, or the memory that there is, comes a refusal that says so.

use std::fs::File;
use std::process::Command;

use crate::support::Sandbox;

const PATROL: &str =
    "[[routes]]\nname = 'r'\nnodes = [[0, 0], [9, 0]]\n[[agents]]\nname = 'a'\nspeed = 1\n";
const BLOCKS: &str = "[[routes]]\nname = 'b'\narea = [[0, 0], [900, 900]]\n";
const POSTS: &str = "checkpoints = [{ name = 'A', at = [0, 0], radius = 1 }, { name = 'B', at = [90, 0], radius = 1 }]\n";
const CARS: &str = "[race]\nlap = ['A', 'B']\nlaps = 0\n[[vehicles]]\nname = 'v'\n";

/// Runs a line of shell, in which `$0` is waybench, with 2 GB of addresses.
#[track_caller]
fn assert_refused(sandbox: &Sandbox, line: &str, said: &str) {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("ulimit -v 2000000; {line}"), env!("CARGO_BIN_EXE_waybench")]);
    let output = shell.current_dir(sandbox.path("")).output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(2) && stderr.contains(said), "{said}: {stderr}");
}

#[test]
fn a_scenario_that_is_too_large_is_refused() {
    let branches = |levels: usize, uses: &str| -> String {
        let branch = |at| format!("b{at} = {}\n", uses.replace('_', &format!("'b{}'", at + 1)));
        let all: String = (0..levels).map(branch).collect();
        format!("{POSTS}[race]\nlap = [['b0']]\n[race.branches]\n{all}b{levels} = ['A', 'B']")
    };
    let script = |on: &str, entity: &str| {
        format!(
            "[[scripts]]\non = {on}\ndo = [{{ action = 'spawn', entity = '{entity}', count = 99000 }}]"
        )
    };
    let engulfing = POSTS.replace("radius = 1 ", "radius = 900 ");
    let long_lap = CARS.replace("'A', 'B'", &"'A', 'B', ".repeat(5000));
    let observers = "[[observers]]\narea = [[0, 0], [1, 1]]\n".repeat(1001);
    let triggers = "[[triggers]]\nname = 't'\ncount = 9000\narea = [[1, -1], [2, 1]]";
    let stack = |at| format!("[[triggers]]\nname = 't{at}'\narea = [[0.01, -1], [2, 1]]\n");
    let stacked: String = (0..1000).map(stack).collect();
    let racers = format!("{POSTS}{CARS}speed = 9\nat = [0, 0]\ncount = 9000\n");
    let change = |size| {
        format!(
            "{{ action = 'change_map', file = 'map.csv', spawn_waypoint = 'w', tile_size = {size} }},"
        )
    };
    let changes: String = (1..=1001).map(change).collect();
    let sandbox = Sandbox::new();
    sandbox.write("map.csv", "name,x,y\nw,0,0").write("track.csv", "x,y\n0,0\n90,0\n0,90");
    for (text, said) in [
        (format!("{PATROL}count = 1000000000000"), "0 and 50000000"),
        (
            format!("{PATROL}count = 50000000\n[[agents]]\nname = 'b'\nspeed = 1"),
            "50000001 entities",
        ),
        (format!("{PATROL}count = 40000000"), "GB of memory"),
        (format!("{POSTS}{CARS}speed = 9\ncount = 9000000"), "GB of memory"),
        (format!("{BLOCKS}count = 1000000000000"), "0 and 50000000"),
        (format!("{BLOCKS}count = 40000000"), "GB of memory"),
        (format!("{BLOCKS}count = 1000\nnodes_each = 1000000"), "200000000 nodes"),
        ("ticks = 1000000000000".into(), "1 and 100000000"),
        ("tick_rate = 1e9".into(), "100000"),
        ("race = { track = 'track.csv', gates = 1000000000 }".into(), "2 and 50000"),
        ("race = { track = 'track.csv', laps = 1000000000 }".into(), "0 and 100000000"),
        (branches(40, "['A', 'B', [_], [_]]"), "too large once its branches are written out"),
        (branches(40, "[[_, _]]"), "too large once its branches are written out"),
        (branches(64, "[[_]]"), "64 levels"),
        (PATROL.replace("speed = 1", "speed = 1e30"), "at most 1e15"),
        (PATROL.replace("[9, 0]", "[1e-9, 0]"), "points each in one tick"),
        (format!("{POSTS}{CARS}speed = 1e7\ncount = 99000"), "points in all"),
        (format!("{POSTS}{CARS}speed = 1e7\ncount = 0\n{}", script("{ tick = 0 }", "v")), "in all"),
        (format!("{}{CARS}speed = 9\ncount = 9000", POSTS.replace("90", "0")), "points in all"),
        (format!("{engulfing}{long_lap}speed = 9\ncount = 9000"), "points in all"),
        (format!("[[scripts]]\non = {{ tick = 0 }}\ndo = [{changes}]"), "too many different maps"),
        (format!("{PATROL}count = 1000000\n{observers}"), "1001 observers"),
        (format!("{PATROL}count = 9000\n{triggers}"), "9000 triggers at once"),
        (racers + &stacked, "triggers are entered more than"),
        (format!("{PATROL}{}", script("{ tick = 0, every = 1 }", "a")), "spawn 59400000 entities"),
    ] {
        assert_refused(sandbox.write("big.toml", text), "\"$0\" run big.toml", said);
    }
}

#[test]
fn an_option_that_is_too_large_is_refused() {
    for (arguments, said) in [
        ("run --agents 1000000000000", "--agents"),
        ("run --threads 100000", "1024"),
        ("check patrol --ticks 1000000000000 --bless", "--ticks"),
        ("sweep patrol --agents 10,40000000", "GB of memory"),
        ("stress --agents 40000000", "GB of memory"),
        ("compare \"$0\" \"$0\" patrol --agents 40000000", "GB of memory"),
    ] {
        assert_refused(&Sandbox::new(), &format!("\"$0\" {arguments}"), said);
    }
}

#[test]
fn a_huge_or_endless_file_is_refused() {
    let sandbox = Sandbox::new();
    let rows = format!("x,y\n{}", "1,2\n".repeat(100_000));
    for (file, size, said) in [
        ("huge.toml", 65 << 20, "limit of 64 MiB"),
        ("huge.tmx", 2 << 30, "limit of 1024 MiB"),
        ("huge.csv", 2 << 30, "limit of 1024 MiB"),
        ("large.csv", 1 << 30, "GB of memory"),
    ] {
        sandbox.write(file, &rows);
        File::options().write(true).open(sandbox.path(file)).unwrap().set_len(size).unwrap();
        assert_refused(&sandbox, &format!("\"$0\" run {file}"), said);
    }
    sandbox.write("dense.toml", format!("x = [{}]", "[],".repeat(4_000_000)));
    for (line, said) in [
        ("\"$0\" run dense.toml", "GB of memory"),
        ("yes '# more' | \"$0\" run /dev/stdin", "limit of 16 MiB"),
        ("mkfifo pipe.csv; \"$0\" run pipe.csv", "a pipe"),
        ("\"$0\" audit /dev/zero", "binary"),
    ] {
        assert_refused(&sandbox, line, said);
    }
}

#[test]
fn what_only_looks_extreme_runs() {
    let post = PATROL.replace("[9, 0]", "[0, 0]").replace("speed = 1", "speed = 1e15");
    let sprint = CARS.replace("'A', 'B'", "'B'").replace("laps = 0", "laps = 1");
    let sprint = format!("ticks = 2\n{POSTS}{sprint}speed = 9\nat = [0, 0]\ncount = 9000");
    let flagged = |at| format!("[[agents]]\nname = 'a{at}'\nspeed = 1\nexistence_flag = 'f{at}'\n");
    let sandbox = Sandbox::new();
    sandbox.write("post.toml", post).waybench("run post.toml").exits(0);
    sandbox.write("sprint.toml", sprint).waybench("run sprint.toml").exits(0);
    sandbox.write("flags.toml", (0..100).map(flagged).collect::<String>());
    // One for each flag, and one for the lack of routes.
    assert!(sandbox.waybench("inspect flags.toml").exits(0).stderr.contains("81 more warnings"));
}

#[test]
fn paths_that_outgrow_the_memory_end_the_run() {
    // A staircase, on which a path turns in every cell.
    let (side, sandbox) = (1500, Sandbox::new());
    let row = |y: usize| format!("{}..{}\n", "@".repeat(y), "@".repeat(side - y - 1));
    let rows: String = (0..side).map(row).collect();
    sandbox.write("m.map", format!("type octile\nheight {side}\nwidth {}\nmap\n{rows}", side + 1));
    let cell = |at: usize| format!("{} {}", at.div_ceil(2), at / 2);
    let problem = |at: usize| {
        format!(
            "0 m.map {} {side} {} {} 1\n",
            side + 1,
            cell(at % 2 * 2999),
            cell(at / 2 % 2998 + 1)
        )
    };
    sandbox.write("m.scen", String::from_iter((0..5996).map(problem)));
    assert_refused(&sandbox, "$0 run m.scen --threads 2", "storing the agents' paths needs about");
}
