//! `waybench audit`: our own logs, and logs as games write them.

use crate::support::{Ended, Sandbox};

const HEADER: &str = "tick,time,event,entity,target,detail\n";

/// How it ended, and each violation as `LINE RULE`.
pub fn judge(sandbox: &Sandbox, log: &str, flags: &str) -> (Ended, Vec<String>) {
    sandbox.write("log.csv", log);
    let ended = sandbox.waybench(&format!("audit log.csv --out found --force {flags}"));
    assert_ne!(ended.status, 2, "{}", ended.stderr);
    let rows = sandbox.csv("found/violations.csv");
    let found: Vec<_> = rows.iter().map(|row| format!("{} {}", row["line"], row["rule"])).collect();
    assert_eq!(ended.status == 1, !found.is_empty());
    (ended, found)
}

/// `rows` are `tick,event,entity,target`, parted by spaces. The first is on line 2.
fn claims(rows: &str, flags: &str) -> (Ended, Vec<String>) {
    let log = format!("tick,event,entity,target,detail\n{}\n", rows.replace(' ', "\n"));
    judge(&Sandbox::new(), &log, flags)
}

#[test]
fn our_own_logs_pass() {
    let sandbox = Sandbox::new();
    let mut seen = String::new();
    for (scenario, flags) in [
        ("village", "--ticks 7200"),
        ("churn", "--agents 300 --routes 200"),
        ("scarce", "--agents 300 --claims atomic --threads 2"),
        ("open-world", "--agents 300 --routes 300"),
    ] {
        sandbox.waybench(&format!("run {scenario} {flags} --trace --out {scenario}")).exits(0);
        sandbox.waybench(&format!("audit {scenario}/events.csv")).exits(0);
        seen += &std::fs::read_to_string(sandbox.path(&format!("{scenario}/events.csv"))).unwrap();
    }
    assert!([",map\n", ",removed\n", ",hold\n"].iter().all(|reason| seen.contains(reason)));

    sandbox.waybench("run rally --vehicles 30 --trace --out rally").exits(0);
    sandbox
        .waybench("audit rally/events.csv --scenario rally --vehicles 30 --tolerance 0")
        .exits(0);
    sandbox.waybench("audit rally/events.csv --scenario rally --vehicles 30 --seed 9").exits(1);
}

#[test]
fn the_logs_of_odd_runs_pass() {
    let agents = "agents = [{ name = 'guard', count = 2, speed = 1 }]";
    let spheres = "checkpoints = [{ name = 'A', at = [10, 0], radius = 5 }, { name = 'A ', at = [12, 0], radius = 5 }]
        vehicles = [{ name = ' car', poses = [{ at = [10, 0] }, { at = [11, 0] }, { at = [12, 0] }, { at = [13, 0] }] }]";
    for (scenario, flags) in [
        (
            format!(
                "{agents}\nroutes = [{{ name = 'wall', nodes = [[0, 0]] }}, {{ name = 'wall ', nodes = [[5, 0]] }}]"
            ),
            "",
        ),
        // A route has the name of an entity that is removed.
        (
            format!(
                "{agents}\nroutes = [{{ name = 'door', nodes = [[0, 0]] }}]
            triggers = [{{ name = 'door', at = [90, 0], size = [1, 1] }}]
            scripts = [{{ on = {{ tick = 1 }}, do = [{{ action = 'remove', entity = 'door' }}] }}]"
            ),
            "",
        ),
        // The next map's route of that name has more room, and its new holders are listed before the old one.
        (
            "waypoints = { w = [0, 0] }
            routes = [{ name = 'bench', nodes = [[0, 0]] }]
            agents = [{ name = 'late', count = 2, speed = 1, hidden = true }, { name = 'early', speed = 1 }]
            [[scripts]]
            on = { tick = 1 }
            [[scripts.do]]
            action = 'show'
            entity = 'late'
            [[scripts.do]]
            action = 'change_map'
            spawn_waypoint = 'w'
            waypoints = { w = [0, 0] }
            routes = [{ name = 'bench', nodes = [[0, 0]], capacity = 3 }]"
                .into(),
            "",
        ),
        // Several laps pass at one instant, and the next would at the instant at which the run ends.
        (
            format!("{spheres}\nrace = {{ lap = ['A', 'A '], laps = 9 }}"),
            "--scenario s.toml --tolerance 0",
        ),
        (
            format!("{spheres}\nrace = {{ lap = ['A', 'A '], laps = 9 }}"),
            "--scenario s.toml --order-only",
        ),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("s.toml", scenario).waybench("run s.toml --ticks 2 --trace --out o").exits(0);
        sandbox.waybench(&format!("audit o/events.csv {flags}")).exits(0);
    }
}

#[test]
fn the_log_of_a_short_or_resumed_run_is_judged_on_its_own_ticks() {
    let sandbox = Sandbox::new();
    for (scenario, flags) in [
        ("churn --agents 50 --routes 30", ""),
        ("rally --vehicles 3", "--scenario rally --vehicles 3"),
    ] {
        sandbox
            .waybench(&format!("run {scenario} --ticks 500 --save half --trace --out one --force"))
            .exits(0);
        sandbox
            .waybench(&format!(
                "run {scenario} --ticks 1200 --resume half --trace --out two --force"
            ))
            .exits(0);
        for log in ["one", "two"] {
            sandbox.waybench(&format!("audit {log}/events.csv {flags}")).exits(0);
        }
    }
}

#[test]
fn clock_times_dates_and_grouped_ticks_are_read() {
    for (header, [claim, release]) in [
        ("time", ["12:03:59.000", "12:04:01.500"]),
        ("time", ["23:59:59", "00:00:01.5"]),
        ("time", ["11:59:59 AM", "12:00:01.5 PM"]),
        ("time", ["59.0", "1:01.5"]),
        ("time", ["\"100:59:59,0\"", "\"101:00:01,5\""]),
        ("timestamp", ["2025-02-28T23:59:59.12Z", "2025-03-01T01:00:01.62+01:00"]),
        ("timestamp", ["2025-03-01 12:03:45.120", "2025/03/01 12:03:47.620"]),
        ("timestamp", ["20250301T120345Z", "20250301T120347.5Z"]),
        ("tick", ["1000", "\"1,250\""]),
        ("tick,time", ["120,2.25", "\"1,000\",4.75"]),
        ("tick,time", ["120,\"2,25\"", "1.310,\"4,75\""]),
    ] {
        let log =
            format!("{header},event,entity,target\n{claim},claim,a,r\n{release},release,a,r\n");
        let shown =
            judge(&Sandbox::new(), &log, "--tick-rate 100 --max-hold 2.5").0.exits(0).stdout;
        assert!(shown.contains("max 2.5 s"), "{log}{shown}");
    }
    for (times, complaint) in [
        (["12:03", "12:04"], "one of the forms"),
        (["01/03/2025 12:03:45", "01/03/2025 12:03:46"], "one of the forms"),
        (["12:03:45", "2025-03-01T12:03:46Z"], "same form"),
    ] {
        let [claim, release] = times;
        let (sandbox, log) = (
            Sandbox::new(),
            format!("time,event,entity,target\n{claim},claim,a,r\n{release},release,a,r\n"),
        );
        let said = sandbox.write("log.csv", log).waybench("audit log.csv").exits(2).stderr;
        assert!(said.contains(complaint), "{said}");
    }
}

#[test]
fn names_that_print_alike_are_pointed_out() {
    let said = claims("0,claim,a,café 1,release,a,cafe\u{301}", "").0.exits(1).stderr;
    assert!(said.contains(r#""cafe\u{301}""#) && said.contains("print alike"), "{said}");
    let log = "tick,event,entity,target\n0,claim,a,wall\n1,release,a,wall \n";
    assert!(
        judge(&Sandbox::new(), log, "").0.exits(0).stderr.contains("spaces round a name on line 3")
    );
    assert_eq!(judge(&Sandbox::new(), &log.replace(',', ", "), "").0.exits(0).stderr, "");
}

#[test]
fn guarded_names_are_read_back_and_guarded_again() {
    let sandbox = Sandbox::new();
    let scenario = r#"
        routes = [{ name = "=1+1", nodes = [[0, 0]] }, { name = "'=1+1", nodes = [[1, 0]] }]
        agents = [{ name = "@a,\"b", count = 3, speed = 1, hold = 0.1 }]"#;
    sandbox.write("odd.toml", scenario).waybench("run odd.toml --trace --out sound").exits(0);
    sandbox.waybench("audit sound/events.csv").exits(0);
    sandbox.waybench("run odd.toml --claims faulty-greedy --trace --out greedy").exits(1);
    sandbox.waybench("audit greedy/events.csv --out found").exits(1);
    let first = &sandbox.csv("found/violations.csv")[0];
    assert_eq!([&first["rule"], &first["entity"]], ["two-routes", "'@a,\"b#0"]);
}

#[test]
fn each_fault_is_named_once_with_its_line() {
    for (rows, expected) in [
        ("0,claim,a,r 1,claim,b,r 2,release,a,r 3,release,b,r", "3 double-claim"),
        ("0,claim,a,r 0,claim,b,r 0,release,a,r", "3 double-claim"),
        ("0,claim,a,r 1,claim,b,r", "3 double-claim"),
        ("0,claim,a,r 1,claim,a,r 2,release,a,r 3,claim,b,r", "3 double-claim"),
        ("0,claim,a,r 1,claim,a,s", "3 two-routes"),
        ("0,claim,a,r 1,release,b,r 2,release,a,r", "3 wrong-release"),
        ("0,claim,a,r 1,release,a,r 2,release,a,r", "4 wrong-release"),
        ("0,claim,a,r 1,status,a,,removed", "3 leak"),
        ("0,claim,a,r 1,removed,a 2,release,a,r 3,claim,b,r", "3 leak"),
        ("0,claim,a,r 1,removed,a 1,spawn,a 2,claim,a,s", "3 leak"),
        ("0,removed,a 1,claim,a,r", "3 not-waiting"),
    ] {
        let (ended, found) = claims(rows, "");
        assert_eq!(found, [expected], "{rows}");
        assert!(ended.stdout.contains(&format!("line {expected}")), "{}", ended.stdout);
    }
}

#[test]
fn a_hand_over_within_one_tick_may_be_in_either_order() {
    for rows in [
        "0,claim,a,r 5,release,a,r 5,claim,b,r",
        "0,claim,a,r 5,status,a,,removed 5,release,a,r",
        "0,claim,a,r 5,release,a,r 5,removed,a 6,spawn,a 6,claim,a,r",
    ] {
        assert_eq!(claims(rows, "").0.exits(0).stderr, "", "{rows}");
    }
    for rows in ["0,claim,a,r 5,claim,b,r 5,release,a,r", "0,claim,a,r 5,claim,a,s 5,release,a,r"] {
        assert!(claims(rows, "").0.exits(0).stderr.contains("line 3"), "{rows}");
    }
    let finer = format!("{HEADER}0,0,claim,a,r\n5,0.081,claim,b,r\n5,0.082,release,a,r\n");
    assert_eq!(judge(&Sandbox::new(), &finer, "").1, ["3 double-claim"]);
}

#[test]
fn a_log_that_begins_late_is_trusted_only_when_it_says_so_and_only_once() {
    let rows = "900,claim,b,r 900,release,a,r 901,release,c,s";
    let (ended, found) = claims(rows, "");
    assert!(found.len() == 2 && ended.stderr.contains("--mid-game"));
    claims(rows, "--mid-game").0.exits(0);
    for last in ["902,release,d,s", "902,release,c,t", "902,release,d,r"] {
        assert_eq!(claims(&format!("{rows} {last}"), "--mid-game").1, ["5 wrong-release"]);
    }
}

#[test]
fn hold_times_are_measured_and_can_be_limited() {
    let rows = "0,claim,a,r 0,claim,b,s 30,release,a,r 30,claim,a,r 150,release,a,r 600,jump,b";
    let shown = claims(rows, "").0.exits(0).stdout;
    assert!(shown.contains("min 30 ticks") && shown.contains("max 120 ticks (line 5)"), "{shown}");
    assert!(shown.contains("1 still held at the end, the oldest for 600 ticks (line 3)"));
    assert_eq!(claims(rows, "--tick-rate 60 --max-hold 2").1, ["3 leak"]);
    assert_eq!(claims(rows, "--tick-rate 60 --max-hold 1.9").1, ["3 leak", "5 leak"]);
}

#[test]
fn a_games_own_dialect_is_read() {
    let log = "Godot Engine v4.4\r\nTime (ms);Event;Actor;Route\r\n1500,5;Claim;Guard (1);wall\r\n\
               ?;Footstep;;\r\n2000,5;Removed;Guard (1);\r\n2001,5;Release;Guard (1);wall\r\n";
    let sandbox = Sandbox::new();
    assert_eq!(judge(&sandbox, log, "").1, ["5 leak"]);
    let shown = judge(&sandbox, log, "--tolerance 1").0.exits(0).stdout;
    assert!(shown.contains("max 0.501 s") && shown.contains("1 `Footstep`"), "{shown}");
}

#[test]
fn nothing_judged_is_no_pass() {
    for rows in ["", "0,Claimed,a,r", "0,checkpoint,car,A", "0,removed,a", "9,release,a,r"] {
        claims(rows, "--mid-game").0.exits(3);
    }
}

#[test]
fn a_log_that_cannot_be_read_is_refused_with_its_line() {
    let sandbox = Sandbox::new();
    for (log, flags, complaint) in [
        ("", "", "empty"),
        ("event,entity,target\nclaim,a,r\n", "", "neither a `tick` nor a `time`"),
        ("tick,event,entity\n0,claim,a\n", "", "no `target` column"),
        ("tick,event,entity,target\n5,claim,a,r\n4,claim,b,s\n", "", "log.csv:3"),
        ("time,event,entity,target\n5,claim,a,r\n4,claim,b,s\n", "", "log.csv:3"),
        ("tick,event,entity,target\n0,claim,a,r\nx,claim,b,s\n", "", "log.csv:3"),
        ("tick,event,entity,target\n0,claim,a,r\n1,claim,b", "", "log.csv:3"),
        ("tick,event,entity,target\n0,claim,a,r\n", "--max-hold 1", "--tick-rate"),
        (HEADER, "--laps 2", "--scenario"),
        (HEADER, "--scenario village", "no vehicles"),
    ] {
        let ended = sandbox.write("log.csv", log).waybench(&format!("audit log.csv {flags}"));
        assert!(ended.stderr.contains(complaint), "{log}: {}", ended.stderr);
        ended.exits(2);
    }
}

/// A point of a car that goes twice round a square at 10 m/s, through a gate in two of its sides.
pub fn circuit() -> Sandbox {
    let sandbox = Sandbox::new();
    let corners = ["0,0", "100,0", "100,100", "0,100"];
    let poses = (0..=8).map(|turn| format!("{},{}\n", turn * 10, corners[turn % 4]));
    sandbox.write("drive.csv", format!("time,x,y\n{}", poses.collect::<String>())).write(
        "race.toml",
        r#"checkpoints = [
             { name = "A", at = [50, 0], radius = 5, normal = [1, 0] },
             { name = "S", at = [50, 100], radius = 5, normal = [-1, 0] },
           ]
           race = { lap = ["A", "S"], laps = 2 }
           vehicles = [{ name = "car", drive = "drive.csv", wheelbase = 2 }]"#,
    );
    sandbox
}

/// Its front wheels are a metre, and so 0.1 s, ahead of its centre.
pub const LAPS: &str = "time,event,entity,target,detail\n4.9,checkpoint,car,A,1\n\
    24.9,checkpoint,car,S,1\n24.9,lap,car,S,1\n44.9,checkpoint,car,A,2\n\
    64.9,checkpoint,car,S,2\n64.9,lap,car,,2\n64.9,finish,car\n";

#[test]
fn missed_phantom_and_mistimed_rows_are_told_apart() {
    let sandbox = circuit();
    let race = |log: &str| judge(&sandbox, log, "--scenario race.toml --tolerance 20");
    race(LAPS).0.exits(0);
    race(&LAPS.replace("44.9,", "44.919,")).0.exits(0);
    for (right, wrong, expected) in [
        ("44.9,", "44.921,", "5 mistimed-checkpoint"),
        ("44.9,", "44.879,", "5 mistimed-checkpoint"),
        ("\n4.9,checkpoint,car,A,1", "", " missed-checkpoint"),
        ("64.9,finish,car\n", "", " missed-checkpoint"),
        ("44.9,", "40,checkpoint,car,A,2\n44.9,", "5 phantom-checkpoint"),
        ("44.9,", "24.9,lap,car,S,1\n44.9,", "5 phantom-checkpoint"),
        ("44.9,", "30,checkpoint,car,B,2\n44.9,", "5 phantom-checkpoint"),
        (",2\n", ",3\n", "5 lap-count"),
    ] {
        assert_eq!(race(&LAPS.replace(right, wrong)).1, [expected], "{wrong}");
    }
    assert_eq!(race(HEADER).1.len(), 7);
    race(&format!("{LAPS}70,lap,rival\n")).0.exits(3);
}

#[test]
fn a_race_log_may_have_its_own_clock_and_leave_things_out() {
    let sandbox = circuit();
    let race = |log: &str, flags| judge(&sandbox, log, &format!("--scenario race.toml {flags}")).0;
    let ticks = "frame,event,vehicle\n1494,lap,car\n3893,lap,car\n3893,finish,car\n";
    assert!(race(ticks, "--tolerance 1").exits(0).stderr.contains("checkpoints were not judged"));
    race(&ticks.replace("1494", "1495"), "--tolerance 1").exits(1);

    let late = "time,event,entity\n1024.9,lap,car\n1064.9,lap,car\n";
    let advice = race(late, "").exits(1).stderr;
    assert!(advice.contains("off by 1000 s") && advice.contains("--only lap"), "{advice}");
    race(late, "--time-origin 1000 --only lap").exits(0);

    let tail = "time,event,entity\n64.9,lap,car\n64.9,finish,car\n";
    race(tail, "").exits(1);
    race(tail, "--mid-game").exits(0);
}

#[test]
fn a_faulty_detectors_log_fails() {
    let sandbox = circuit();
    sandbox.waybench("run race.toml --detector faulty-centre --trace --out centre").exits(1);
    let shown = sandbox.waybench("audit centre/events.csv --scenario race.toml").exits(1).stdout;
    assert!(shown.contains("7 mistimed-checkpoint"), "{shown}");
}

#[test]
fn a_route_has_room_for_its_capacity_and_an_agent_for_its_holds() {
    let bench = "1,claim,ann,bench 2,claim,bob,bench 5,release,ann,bench 6,claim,cat,bench 7,claim,dan,bench";
    let (ended, found) = claims(bench, "--capacity 2");
    assert_eq!(found, ["6 double-claim"]);
    assert!(ended.stdout.contains("room for 2, and is held by `cat` (line 5), `bob` (line 3)"));
    let with_column =
        format!("tick,event,entity,target,Capacity\n{},2\n", bench.replace(' ', ",2\n"));
    assert_eq!(judge(&Sandbox::new(), &with_column, "--capacity 9").1, ["6 double-claim"]);
    assert_eq!(claims("1,claim,ann,bench 2,claim,ann,bench", "--capacity 2").1, ["3 double-claim"]);
    let early = "1,claim,ann,bench 1,claim,bob,bench 2,claim,cat,bench 2,release,ann,bench";
    assert_eq!(claims(early, "--capacity 2").1, [""; 0]);

    let things =
        "1,claim,ann,bed 2,claim,ann,anvil 3,release,ann,bed 4,claim,ann,axe 5,claim,ann,cart";
    assert_eq!(claims(things, "--holds 2").1, ["6 two-routes"]);
    let late = "1,release,ann,bench 2,release,bob,bench 3,release,cat,bench 4,claim,ann,bed";
    assert_eq!(claims(late, "--capacity 2 --mid-game").1, ["4 wrong-release"]);

    let sandbox = Sandbox::new();
    sandbox.write("log.csv", with_column.replacen(",2\n", ",0\n", 1));
    assert!(sandbox.waybench("audit log.csv").exits(2).stderr.contains("log.csv:2"));
    sandbox.waybench("audit log.csv --holds 0").exits(2);
}

#[test]
fn a_ring_of_waits_that_lasts_is_one_deadlock() {
    let ring = "1,claim,ann,east 1,claim,bob,west 5,wait,ann,west 6,wait,bob,east";
    let (ended, found) =
        claims(&format!("{ring} 7,wait,dan,east 7,claim,cat,yard 9000,release,cat,yard"), "");
    assert_eq!(found, ["5 deadlock"]);
    let said = "`ann` holds `east` and waits for `west`; `bob` holds `west` and waits for `east`; so \
                from tick 6 until the log ends, at tick 9000";
    assert!(ended.stdout.contains(said), "{}", ended.stdout);
    for way_out in ["8,cancel,bob,", "8,release,ann,east", "8,wait,ann,yard"] {
        assert_eq!(claims(&format!("{ring} {way_out}"), "").1, [""; 0], "{way_out}");
    }
    // A free seat, or a holder that waits for nothing, lets the ring move.
    assert_eq!(claims(ring, "--capacity 2").1, [""; 0]);
    let full = format!("{ring} 7,claim,cat,east 7,claim,dan,west 8,wait,cat,west");
    assert_eq!(claims(&full, "--capacity 2").1, [""; 0]);
    assert_eq!(claims(&format!("{full} 9,wait,dan,east"), "--capacity 2").1, ["9 deadlock"]);

    let long =
        (0..30_000).map(|it| format!("1,claim,a{it},r{it} 1,wait,a{it},r{}", (it + 1) % 30_000));
    let (ended, found) = claims(&Vec::from_iter(long).join(" "), "");
    assert!(found == ["60001 deadlock"] && ended.stdout.contains("and 29980 more"));
}

#[test]
fn a_wait_that_is_too_long_is_starvation_even_if_it_is_repeated() {
    let flags = "--max-wait 5 --tick-rate 1";
    let log = "0,claim,ann,bed 1,wait,bob,bed 4,wait,bob,bed 4,wait,cat,bed 7,release,ann,bed 7,claim,bob,bed";
    assert_eq!(claims(log, flags).1, ["3 starvation"]);
    assert_eq!(claims(&format!("{log} 10,other,,"), flags).1, ["3 starvation", "5 starvation"]);
    assert_eq!(claims(&format!("{log} 8,removed,cat, 10,other,,"), flags).1, ["3 starvation"]);
    let (ended, found) = claims("0,claim,ann,bed 1,wait,bob, 9,release,ann,bed", flags);
    assert!(found.is_empty() && ended.stdout.contains("1 `wait`"), "a pause is no request");
}

#[test]
fn a_removed_target_can_be_neither_kept_nor_claimed() {
    let log =
        "1,claim,ann,bed 10,removed,bed, 500,release,ann,bed 600,claim,bob,bed 700,release,bob,bed";
    assert_eq!(claims(log, "").1, ["3 leak", "5 not-open"]);
    assert_eq!(
        claims(&log.replace("removed,bed,", "removed,,bed"), "").1,
        ["3 leak", "5 not-open"]
    );
    assert_eq!(claims("1,removed,bed, 2,claim,ann,bed", "").1, ["3 not-open"]);
    let rebuilt = "1,claim,ann,bed 2,removed,bed, 2,release,ann,bed 3,spawn,bed, 4,claim,ann,bed";
    assert_eq!(claims(rebuilt, "").1, [""; 0]);
    // Agents and routes are both numbered from 1, so a number alone is an agent.
    assert_eq!(
        claims("1,claim,1,2 1,claim,2,3 2,removed,3, 3,release,2,3 4,claim,2,3", "").1,
        [""; 0]
    );
}

#[test]
fn a_number_that_may_be_a_removed_route_draws_a_warning() {
    let (ended, found) = claims("1,claim,1,202 2,removed,202, 5,release,1,202", "");
    assert!(found.is_empty() && ended.stderr.contains("removal on line 3 for an agent's"));
}

#[test]
fn only_a_holder_may_use_a_target() {
    let log = "1,claim,ann,bed 5,node,ann,bed 6,node,bob,bed 7,Use,cat,cot 9,release,ann,bed";
    assert_eq!(claims(log, "").1, ["4 use-without-claim", "5 use-without-claim"]);
    assert_eq!(claims(log, "--mid-game").1, ["4 use-without-claim"]);
    let one_tick = "1,use,ann,bed 1,claim,ann,bed 2,release,ann,bed 2,use,ann,bed 3,use,ann,bed";
    assert_eq!(claims(one_tick, "").1, ["6 use-without-claim"]);
}

#[test]
fn rows_that_say_little_do_not_fail_a_sound_log() {
    for log in [
        "1,claim,1,2 2,removed,2, 5,release,1,2",
        "1,removed,7, 2,claim,1,7",
        "1,claim,ann,bed 2,wait,ann,bed",
        "1,claim,ann,bed 3,release,ann,bed 2,node,ann,bed",
    ] {
        assert_eq!(claims(log, "").1, [""; 0], "{log}");
    }
    let log = "tick,time,event,entity,target,capacity 0,0,spawn,bench,,2 1,0.1,claim,ann,bed, 1,0.1,claim,cat,bench, \
               1,0.1,claim,dan,bench, 5,0.5,claim,bob,bed, 5,0.51,node,cat,bench, 5,0.5,release,ann,bed, 5,0.503,node,ann,bed,";
    assert_eq!(judge(&Sandbox::new(), &log.replace(' ', "\n"), "").1, [""; 0]);
    let full = "1,claim,ann,bench 2,claim,bob,bench 9,use,cat,bench";
    assert_eq!(claims(full, "--capacity 2 --mid-game").1, ["4 use-without-claim"]);
}

#[test]
fn a_clock_may_pass_many_midnights_and_may_not_lose_its_hours() {
    let sandbox = Sandbox::new();
    let log = |times: &str| {
        let events = ["claim", "release"].into_iter().cycle();
        let rows =
            times.split(' ').zip(events).map(|(time, event)| format!("{time},{event},a,r\n"));
        format!("time,event,entity,target\n{}", String::from_iter(rows))
    };
    let days = log("18:00:00 23:00:00 05:00:00 07:00:00 16:00:00 01:00:00");
    assert!(judge(&sandbox, &days, "").0.exits(0).stdout.contains("max 32400 s"));
    let said =
        sandbox.write("l.csv", log("59:59.0 00:01.5")).waybench("audit l.csv").exits(2).stderr;
    assert!(said.contains("write the hours") && !said.contains("sort"), "{said}");
    judge(&sandbox, &log("59:59.0 1:00:01.5"), "").0.exits(0);

    let epoch = log("1740830625120 1740830627620");
    assert!(judge(&sandbox, &epoch, "").0.stderr.contains("`time_ms`"));
    let ended = judge(&sandbox, &epoch.replace("time", "time_ms"), "").0;
    assert!(ended.stderr.is_empty() && ended.stdout.contains("max 2.5 s"), "{ended:?}");
}

#[test]
fn race_rows_and_columns_do_not_spoil_a_log_of_claims() {
    let log = "tick,time,event,entity,target,best_lap_time,fastest_lap\n0,,restart,game,\n1,0.1,claim,a,r\n";
    judge(&Sandbox::new(), log, "").0.exits(0);
}

#[test]
fn every_pair_of_names_that_print_alike_is_named_or_counted() {
    let pair = |at| format!("1,claim,a{at},r{at} \u{e9}\n1,claim,b{at},r{at} e\u{301}\n");
    let log = format!("tick,event,entity,target\n{}", String::from_iter((1..=7).map(pair)));
    let said = judge(&Sandbox::new(), &log, "").0.stderr;
    assert!(said.contains("\"r5 ") && said.contains("; 2 more)"), "{said}");
}
