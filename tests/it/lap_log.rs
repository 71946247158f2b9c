//! `waybench audit` on lap logs: restarts, lap numbers and times, and courses with no drives.

use crate::audit_log::{LAPS, circuit, judge};
use crate::support::Sandbox;

const NONE: [&str; 0] = [];

/// The circuit, with its car's table replaced by `vehicles` and its laps by `race`.
fn course(race: &str, vehicles: &str) -> Sandbox {
    let sandbox = circuit();
    let scenario = String::from_utf8(sandbox.read("race.toml")).unwrap().replace("laps = 2", race);
    let course = scenario.split("vehicles").next().unwrap();
    sandbox.write("race.toml", format!("{course}vehicles = [{vehicles}]"));
    sandbox
}

/// Each row is `time event entity target lap`, and `A1` and `S1` stand for `checkpoint car A 1` and its like.
fn violations(sandbox: &Sandbox, rows: &str, flags: &str) -> Vec<String> {
    let row = |row: &str| {
        let cells = Vec::from_iter(row.split_whitespace());
        match cells[..] {
            [time, word] if word.len() <= 2 => {
                format!("{time},checkpoint,car,{},{}\n", &word[..1], &word[1..])
            }
            [time, "lap", lap] => format!("{time},lap,car,,{lap}\n"),
            [time, word] => format!("{time},{word},car\n"),
            _ => cells.join(",").replace('_', "") + "\n",
        }
    };
    let log =
        format!("time,event,entity,target,lap\n{}", String::from_iter(rows.split(',').map(row)));
    judge(sandbox, &log, &format!("--scenario race.toml --tolerance 20 {flags}")).1
}

#[test]
fn a_lap_number_is_judged_wherever_it_stands() {
    let sandbox = circuit();
    for (column, before, after) in
        [("lap", "", ""), ("Lap Number", "", ".0"), ("lap", "", "/2"), ("detail", "Lap ", "")]
    {
        let log = |second| {
            let log =
                LAPS.replace("detail", column).replace(",1\n", &format!(",{before}1{after}\n"));
            log.replace(",2\n", &format!(",{before}{second}{after}\n"))
        };
        let ended = judge(&sandbox, &log(2), "--scenario race.toml").0.exits(0);
        assert!(
            ended.stdout.contains("6 lap numbers") && !ended.stdout.contains("Not judged"),
            "{ended:?}"
        );
        assert_eq!(judge(&sandbox, &log(7), "--scenario race.toml").1, ["5 lap-count"], "{column}");
    }
}

#[test]
fn lap_times_and_best_laps_are_held_against_the_drive() {
    let sandbox = circuit();
    let race = |first: &str, second: &str, finish: &str| {
        let log = format!(
            "time,event,entity,lap_time,best_lap\n24.91,lap,car,{first}\n64.885,lap,car,{second}\n64.9,finish,car,{finish}\n"
        );
        judge(&sandbox, &log, "--scenario race.toml --tolerance 20")
    };
    assert_eq!(race("24.9,24.9", "40,24.9", "64.9,24.9").1, NONE);
    // The rows' own errors add up to more than the tolerance.
    assert_eq!(race("0:24.91,0:24.91", "0:39.975,0:24.91", "39.975,").1, NONE);
    assert_eq!(race("24.9,24.9", "40.021,24.9", ",").1, ["3 lap-time"]);
    assert_eq!(race("24.9,24.9", "40,40", ",40").1, ["3 lap-time"]);
    assert_eq!(race("24.9,24.9", "40,24.9", "50,").1, ["4 lap-time"]);
    let shown = race("24.9,24.9", "2,2", ",").0.stdout;
    assert!(shown.contains("lap 2 took 40 s, not 2, and the best lap is 24.9 s, not 2"), "{shown}");
}

#[test]
fn what_was_not_judged_is_named() {
    let log = "time,event,entity,target,detail,speed,Best Lap\n24.9,lap,car,1,24.9 s,10,--:--\n64.9,finish,car\n9,reset,car\n";
    let shown = judge(&circuit(), log, "--scenario race.toml --only lap").0.stdout;
    let (_, named) = shown.split_once("Not judged").unwrap();
    for words in [
        "`speed`",
        "`Best Lap` in 1 row",
        "`detail` in 1 row",
        "`target` in 1 row",
        "1 `finish` row",
        "1 `reset` row",
        "`checkpoint` events",
    ] {
        assert!(named.contains(words), "{words}: {shown}");
    }
    let claims = "tick,event,entity,target,lap\n0,claim,a,r\n1,restart,game\n2,lap,car,,1\n";
    let shown = judge(&Sandbox::new(), claims, "").0.exits(0).stdout;
    assert!(
        ["1 `restart`", "`lap` in 1 row", "1 row of a race"].iter().all(|it| shown.contains(it)),
        "{shown}"
    );
}

/// The circuit's car, which is put back on the grid at `restart` and then drives two laps.
fn restarted(restart: usize, race: &str) -> Sandbox {
    let sandbox = course(race, "{ name = 'car', drive = 'drive.csv', wheelbase = 2 }");
    let corners = ["0,0", "100,0", "100,100", "0,100"];
    let before = (0..=restart / 10).map(|turn| format!("{},{},0\n", turn * 10, corners[turn % 4]));
    let after = (0..=8)
        .map(|turn| format!("{},{},{}\n", restart + turn * 10, corners[turn % 4], turn == 0));
    sandbox.write(
        "drive.csv",
        format!("time,x,y,teleport\n{}", String::from_iter(before.chain(after))),
    );
    sandbox
}

#[test]
fn a_restart_begins_lap_1_again() {
    let (sandbox, again) = (
        restarted(11, "laps = 2"),
        "15.9 A1, 35.9 S1, 35.9 lap 1, 55.9 A2, 75.9 S2, 75.9 lap 2, 75.9 finish",
    );
    for flags in ["", "--order-only"] {
        for restart in ["11 restart", "11.004 restart", "11 restart _"] {
            assert_eq!(
                violations(&sandbox, &format!("4.9 A1, {again}, {restart}"), flags),
                NONE,
                "{restart}"
            );
        }
        assert_eq!(violations(&sandbox, &format!("4.9 A1, {again}"), flags).len(), 1);
    }
    // A game that forgets to put the target back.
    let kept = again.replace("15.9 A1,", "4.9 A1, 11 restart,");
    assert_eq!(violations(&sandbox, &kept, ""), [" missed-checkpoint"]);
    assert_eq!(violations(&sandbox, &kept, "--order-only"), ["4 checkpoint-order"]);
}

#[test]
fn a_race_that_is_over_can_be_restarted() {
    for ends in ["all", "first", "flag"] {
        let sandbox = restarted(31, &format!("laps = 2, ends = '{ends}'"));
        let log = |time| {
            format!(
                "time,event,entity,lap,lap_time\n24.9,lap,car,1,24.9\n31,restart,car\n55.9,lap,car,1,{time}\n95.9,lap,car,2,40\n95.9,finish,car\n"
            )
        };
        assert_eq!(judge(&sandbox, &log(24.9), "--scenario race.toml").1, NONE, "{ends}");
        assert_eq!(judge(&sandbox, &log(31.0), "--scenario race.toml").1, ["4 lap-time"], "{ends}");
        let twice = "24.9 lap 1, 64.9 lap 2, 64.9 finish, 71 restart, 95.9 lap 1, 135.9 lap 2, 135.9 finish";
        let sandbox = restarted(71, &format!("laps = 2, ends = '{ends}'"));
        for flags in ["", "--order-only"] {
            assert_eq!(violations(&sandbox, twice, flags), NONE, "{ends} {flags}");
        }
    }
}

#[test]
fn with_no_drive_each_fault_of_order_or_count_is_named_once() {
    let sandbox = course("laps = 3", "{ name = 'car', external = true }");
    let sound = "1 A1, 2 S1, 2 lap 1, 3 A2, 4 S2, 4 lap 2, 5 A3, 6 S3, 6 lap 3, 6 finish";
    for (right, wrong, expected) in [
        ("", "", ""),
        ("6 S3, 6 lap 3, 6 finish", "6 finish, 6 lap 3, 6 S3", ""),
        ("4 lap 2", "4.5 lap 2", ""),
        ("3 A2,", "", "5 checkpoint-order"),
        ("3 A2,", "3 A2, 3.5 A2,", "6 checkpoint-order"),
        ("3 A2,", "2.5 S1, 3 A2,", "5 checkpoint-order"),
        ("3 A2,", "3 B2, 3 A2,", "5 phantom-checkpoint"),
        ("4 S2,", "", "6 lap-count"),
        ("4 lap 2,", "", " missed-checkpoint"),
        ("4 lap 2,", "4 lap 2, 4.5 lap 2,", "8 lap-count"),
        ("6 lap 3", "6 lap 4", "10 lap-count"),
        ("5 A3, 6 S3, 6 lap 3", "5 A4, 6 S4, 6 lap 4", "8 lap-count"),
        ("4 lap 2,", "4 lap 2, 4 finish,", "8 lap-count"),
        ("6 finish", "6 finish, 7 A4", "12 checkpoint-order"),
    ] {
        assert_eq!(
            violations(&sandbox, &sound.replacen(right, wrong, 1), "").join(", "),
            expected,
            "{wrong}"
        );
    }
    assert_eq!(violations(&sandbox, "1 lap 1, 2 lap 3", ""), ["3 lap-count"]);
    let tail = "4 S2, 4 lap 2, 5 A3, 6 S3, 6 lap 3, 6 finish";
    assert_ne!(violations(&sandbox, tail, ""), NONE);
    assert_eq!(violations(&sandbox, tail, "--mid-game"), NONE);
    for beyond_the_last in ["5 A4", "6 lap 4"] {
        assert_eq!(violations(&sandbox, beyond_the_last, "--mid-game"), ["2 lap-count"]);
    }

    let log =
        "time,event,entity,lap_time,best_lap\n1,lap,car,30,30\n2,lap,car,29,29\n3,lap,car,31,29\n";
    let shown = judge(&sandbox, log, "--scenario race.toml").0.exits(0).stdout;
    assert!(
        ["times of 3 rows", "`lap_time` in 3 rows", "`finish` events"]
            .iter()
            .all(|it| shown.contains(it)),
        "{shown}"
    );
    assert_eq!(
        judge(&sandbox, &log.replace("31,29", "31,31"), "--scenario race.toml").1,
        ["4 lap-time"]
    );
    judge(&sandbox, "time,event,entity\n1,finish,car\n", "--scenario race.toml").0.exits(3);

    let rival = "time,event,entity\n1,lap,rival\n";
    assert!(
        judge(&sandbox, rival, "--scenario race.toml").0.exits(3).stderr.contains("--order-only")
    );
    judge(&sandbox, rival, "--scenario race.toml --order-only").0.exits(0);
    judge(&course("laps = 3", ""), rival, "--scenario race.toml").0.exits(0);
}

#[test]
fn with_no_drive_the_winner_ends_the_race_as_the_scenario_says() {
    let won = "1 lap 1, 2 lap 2, 2 finish";
    for (ends, rival, expected) in [
        ("all", "3 lap van _ 1, 4 lap van _ 2, 4 finish van", ""),
        ("all", "3 lap van _ 1, 3 finish van", "6 lap-count"),
        ("flag", "3 lap van _ 1, 3 finish van", ""),
        ("flag", "1.5 lap van _ 1, 1.5 finish van", "6 lap-count"),
        ("flag", "3 lap van _ 1", " missed-checkpoint"),
        ("flag", "3 lap van _ 1, 3 finish van, 4 lap van _ 2", "7 lap-count"),
        // Too close to call.
        ("flag", "2.01 lap van _ 1, 2.01 finish van", ""),
        ("flag", "2.01 lap van _ 1, 4 lap van _ 2, 4 finish van", ""),
        ("first", "1.5 lap van _ 1", ""),
        ("first", "3 lap van _ 1", "5 lap-count"),
    ] {
        let sandbox = course(&format!("laps = 2, ends = '{ends}'"), "");
        let rows = format!("{won}, {rival}").replace("finish van", "finish van _");
        assert_eq!(violations(&sandbox, &rows, "").join(", "), expected, "{ends}: {rival}");
    }
    // The whole last lap lies within the tolerance of the win.
    let rows = "1 A1, 2 S1, 2 lap 1, 2 A2, 2.01 S2, 2.01 lap 2, 2.01 finish";
    assert_eq!(violations(&course("laps = 2, ends = 'flag'", ""), rows, ""), NONE);
}

#[test]
fn a_runs_log_passes_with_and_without_its_drives_and_fails_with_a_row_less() {
    let sandbox = Sandbox::new();
    let cars = "vehicles = [{ name = 'fast', speed = 400 }, { name = 'slow', speed = 150 }]";
    sandbox.write("line.csv", "x,y\n0,0\n100,0\n100,100\n0,100\n");
    for (name, race) in [
        ("stage", "closed = false"),
        ("flag", "laps = 3, ends = 'flag'"),
        ("first", "laps = 3, ends = 'first'"),
    ] {
        sandbox.write(
            &format!("{name}.toml"),
            format!("race = {{ track = 'line.csv', gates = 4, {race} }}\n{cars}"),
        );
    }
    for scenario in ["stage.toml", "flag.toml", "first.toml", "rally --vehicles 2"] {
        sandbox.waybench(&format!("run {scenario} --trace --out run --force")).exits(0);
        let log = String::from_utf8(sandbox.read("run/events.csv")).unwrap();
        let third = log.lines().filter(|row| row.contains(",checkpoint,")).nth(2).unwrap();
        for flags in ["", "--order-only"] {
            let flags = format!("--scenario {scenario} {flags}");
            judge(&sandbox, &log, &flags).0.exits(0);
            assert_eq!(judge(&sandbox, &log.replacen(third, "", 1), &flags).1.len(), 1, "{flags}");
        }
    }
}

#[test]
fn crossings_closer_than_the_logs_clock_take_their_rows_in_order() {
    let sandbox = Sandbox::new();
    sandbox.write("drive.csv", "time,x,y\n0,0,0\n1,10,0\n2,0,0\n3,10,0\n").write(
        "race.toml",
        "checkpoints = [{ name = 'A', at = [10, 0], radius = 1 }, { name = 'S', at = [0, 0], radius = 1 }]
         race = { lap = ['A', 'S'], laps = 2 }
         vehicles = [{ name = 'car', drive = 'drive.csv', wheelbase = 0, axle = 0 }]",
    );
    let log = "time,event,entity,target,lap\n3,checkpoint,car,A,2\n3,checkpoint,car,A,1\n3,checkpoint,car,S,1\n";
    judge(&sandbox, log, "--scenario race.toml --only checkpoint --tolerance 3000").0.exits(0);
}

#[test]
fn a_lap_log_may_have_dates() {
    let log =
        "timestamp,event,entity\n2025-03-01T12:00:24.9Z,lap,car\n2025-03-01T12:01:04.9Z,lap,car\n";
    let (sandbox, flags) = (circuit(), "--scenario race.toml --only lap --tolerance 1");
    let advice = judge(&sandbox, log, flags).0.exits(1).stderr;
    let offset = advice.split("off by ").nth(1).unwrap().split(' ').next().unwrap();
    for origin in [offset, "2025-03-01T13:00:00+01:00"] {
        judge(&sandbox, log, &format!("{flags} --time-origin {origin}")).0.exits(0);
    }
}

#[test]
fn a_win_before_a_restart_brings_out_no_flag() {
    let sandbox = course("laps = 2, ends = 'flag'", "");
    let won = "10 lap 1, 20 lap 2, 20 finish";
    for restart in ["40 restart _", "40 restart"] {
        let rows = format!("{won}, {restart}, 50 lap 1, 50 finish");
        assert_eq!(violations(&sandbox, &rows, ""), ["7 lap-count"]);
    }
    // The winner has not restarted.
    let rows = format!("{won}, 40 restart van, 50 lap van _ 1, 50 finish van");
    assert_eq!(violations(&sandbox, &rows, ""), NONE);
}

#[test]
fn restarts_of_all_reach_each_of_many_vehicles() {
    let pair = |at| format!("{at}0 restart _, {at}5 lap p{at} _ 1, ");
    let rows = String::from_iter((1..3000).map(pair)) + "30000 lap p1 _ 1, 30001 lap p2 _ 2";
    assert_eq!(violations(&course("laps = 2", ""), &rows, ""), ["6001 lap-count"]);
}

#[test]
fn a_restart_leaves_a_crossing_just_before_it() {
    let sandbox = Sandbox::new();
    sandbox.write("drive.csv", "time,x,y\n0,0,0\n10,100,0\n").write(
        "race.toml",
        "tick_rate = 60
         checkpoints = [{ name = 'A', at = [40, 0], radius = 5, normal = [1, 0] }, { name = 'S', at = [90.05, 0], radius = 5, normal = [1, 0] }]
         race = { lap = ['A', 'S'], laps = 1 }
         vehicles = [{ name = 'car', drive = 'drive.csv', wheelbase = 0, axle = 0 }]",
    );
    assert_eq!(violations(&sandbox, "9.005 lap 1, 9.005 finish, 9.006 restart", ""), NONE);
}

#[test]
fn a_clock_that_a_restart_resets_is_refused() {
    let sandbox = course("laps = 2", "");
    for restart in ["2.5,restart,car", "0,restart,"] {
        let log = format!("time,event,entity,lap\n2,lap,car,1\n{restart}\n2.1,lap,car,1\n");
        let said = sandbox
            .write("l.csv", log)
            .waybench("audit l.csv --scenario race.toml --tolerance 9000")
            .exits(2);
        assert!(said.stderr.contains("goes back") && said.stderr.contains("l.csv:3"), "{said:?}");
    }
    assert_eq!(violations(&sandbox, "1 lap 1, 9 restart, 2 lap 2", ""), NONE);
}

#[test]
fn a_number_in_another_column_is_a_lap_only_if_the_log_shows_it() {
    let sandbox = circuit();
    for (column, [first, second], expected) in [
        ("detail", ["1/2", "7/2"], "3 lap-count"),
        ("detail", ["3/8", "1/8"], "unjudged"),
        ("detail", ["24.9", "40"], "unjudged"),
        ("detail", ["25", "39.9"], "unjudged"),
        ("lap", ["Lap 1 of 2", "Lap 7 of 2"], "3 lap-count"),
        ("target", ["1", "2"], ""),
        ("target", ["1", "7"], "3 lap-count"),
        ("target", ["1", "1"], "unjudged"),
        ("lap_no,lap_nr", ["5,5", "5,5"], "unjudged"),
        ("fastest_lap", ["1", "1"], "unjudged"),
    ] {
        let log =
            format!("time,event,entity,{column}\n24.9,lap,car,{first}\n64.9,lap,car,{second}\n");
        let (ended, mut found) = judge(&sandbox, &log, "--scenario race.toml --only lap");
        found.extend(ended.stdout.contains("the column").then(|| "unjudged".into()));
        assert_eq!(found.join(", "), expected, "{log}");
    }
}

#[test]
fn lap_times_may_be_in_the_unit_of_time_or_in_seconds_and_0_is_none() {
    let sandbox = circuit();
    for flags in ["--scenario race.toml", "--scenario race.toml --order-only"] {
        for (best, first, second, expected) in [
            ("best_lap", "24900,24900", "40000,24900", ""),
            ("best_lap", "24.9,24.9", "40,24.9", ""),
            ("best_lap", "0:24.9,0", "0,24.9", ""),
            ("best_lap_s", "24900,24.9", "40000,24.9", ""),
            ("best_lap", "24900,24900", "40000,40000", "3 lap-time"),
        ] {
            let log = format!(
                "time_ms,event,entity,lap,lap_time,{best}\n24900,lap,car,1,{first}\n64900,lap,car,2,{second}\n64900,finish,car,0,0,0\n"
            );
            assert_eq!(judge(&sandbox, &log, flags).1.join(", "), expected, "{log} {flags}");
        }
    }
}

#[test]
fn a_clock_passes_midnight_after_its_origin() {
    let log = "time,event,entity\n00:00:22.9,lap,car\n00:01:02.9,lap,car\n";
    let (sandbox, flags) = (circuit(), "--scenario race.toml --only lap --time-origin");
    judge(&sandbox, log, &format!("{flags} 23:59:58")).0.exits(0);
    sandbox.waybench(&format!("audit log.csv {flags} 2025-03-01T23:59:58")).exits(2);
}

#[test]
fn names_that_print_alike_in_a_race_are_pointed_out() {
    let log = "time,event,entity,target\n1,checkpoint,car,A\n2,checkpoint,c\u{430}r,\u{410}\n";
    let said = judge(&course("laps = 2", ""), log, "--scenario race.toml").0.stderr;
    assert!(
        said.contains("the vehicles \"car\"") && said.contains("the checkpoints \"A\""),
        "{said}"
    );
}
