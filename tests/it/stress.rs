//! `waybench stress`, and the assertions for plug-ins.

use std::panic::{AssertUnwindSafe, catch_unwind};

use waybench::{Claims, Detection, assert_sound_claims, assert_sound_detection};

use crate::support::{Row, Sandbox};

fn column<'a>(rows: &'a [Row], name: &str) -> Vec<&'a str> {
    rows.iter().map(|row| row[name].as_str()).collect()
}

#[test]
fn sound_strategies_pass_every_pattern_and_exact_ones_agree() {
    let sandbox = Sandbox::new();
    sandbox.waybench("stress --agents 150 --ticks 12 --seeds 1 --threads 3 --out out").exits(0);
    let rows = sandbox.csv("out/stress.csv");
    assert_eq!(rows.len(), 9 * 5);
    for pattern in rows.chunks(5) {
        assert_eq!(column(pattern, "claims"), ["scan", "indexed", "parallel", "mutex", "atomic"]);
        assert_eq!(column(pattern, "outcome"), ["pass"; 5]);
        assert_eq!(column(pattern, "grants"), column(pattern, "grants_checked"));
        for name in ["grants", "fairness", "mean_distance", "wait_max_ticks"] {
            assert_eq!(column(&pattern[..3], name), [&pattern[0][name]; 3]);
        }
    }
}

#[test]
fn waits_fairness_and_distance_are_as_worked_out_by_hand() {
    let sandbox = Sandbox::new();
    let map = "waypoints = { gate = [3, 4] }\nroutes = [{ name = 'post', nodes = [[0, 0]] }]";
    let options = "--pattern spawn --spawn gate --agents 4 --hold 0.04 --rest 0 --ticks 6";
    let command = format!("stress map.toml {options} --claims scan --budget-ms 1e-6 --out out");
    sandbox.write("map.toml", map).waybench(&command).exits(0);
    // Three are served, in ticks 0, 2 and 4. The fourth waits for all six.
    let row = &sandbox.csv("out/stress.csv")[0];
    let names = ["grants", "wait_max_ticks", "fairness", "mean_distance", "ticks_over_budget"];
    assert_eq!(names.map(|name| &row[name]), ["3", "6", "0.75", "5", "6"]);
}

#[test]
fn each_deterministic_fault_shrinks_to_a_scenario_that_fails_again() {
    for (fault, outcome, rule) in [
        ("leak", "liveness", "idle-route"),
        ("starve", "liveness", "queue-order"),
        ("farthest", "safety", "not-nearest"),
        ("idle", "liveness", "idle-route"),
        ("greedy", "safety", "two-routes"),
    ] {
        let sandbox = Sandbox::new();
        sandbox
            .waybench(&format!("stress --claims faulty-{fault} --agents 400 --out out"))
            .exits(1);
        let row = sandbox.csv("out/stress.csv").pop().unwrap();
        assert_eq!([&row["outcome"], &row["rule"]], [outcome, rule]);
        let repro = std::fs::read_to_string(sandbox.path("out/repro.toml")).unwrap();
        for table in ["[[agents]]", "[[routes]]"] {
            assert!((1..=5).contains(&repro.matches(table).count()), "{repro}");
        }
        let replay = "run out/repro.toml --audit full --claims";
        assert!(
            sandbox.waybench(&format!("{replay} faulty-{fault}")).exits(1).stdout.contains(rule)
        );
        sandbox.waybench(&format!("{replay} indexed")).exits(0);
    }
}

#[test]
fn a_race_is_caught_and_keeps_its_events() {
    if std::thread::available_parallelism().unwrap().get() < 2 {
        return eprintln!("skipped: a race of a few nanoseconds needs two cores");
    }
    let sandbox = Sandbox::new();
    // It stops at the first failure.
    let command = "stress --claims faulty-race --pattern spawn --threads 2 --seconds 300";
    let ended = sandbox.waybench(&format!("{command} --agents 500 --out out")).exits(1);
    assert!(ended.stdout.contains("not seen on one thread"), "{}", ended.stdout);
    let events = sandbox.csv("out/repro-events.csv");
    let claims = events.iter().filter(|event| event["event"] == "claim");
    let routes: Vec<_> = claims.map(|claim| &claim["target"]).collect();
    assert!((1..routes.len()).any(|later| routes[..later].contains(&routes[later])));
}

#[test]
fn the_other_strategies_go_on_after_a_failure() {
    let sandbox = Sandbox::new();
    let command = "stress --claims faulty-idle,indexed --pattern spawn --agents 20 --seeds 5";
    sandbox.waybench(&format!("{command} --out out")).exits(1);
    let last = sandbox.csv("out/stress.csv").pop().unwrap();
    assert_eq!([&last["claims"], &last["seed"]], ["indexed", "4"]);
}

#[test]
fn a_default_campaign_reaches_every_situation_and_a_narrow_one_says_what_it_missed() {
    let stress = |options: &str| {
        let command = format!("stress --seeds 1 --threads 2 {options}");
        Sandbox::new().waybench(&command).exits(0).stdout
    };
    let all = stress("--claims indexed --detector swept");
    // A busy machine may leave out the case that takes longest.
    let missed = all.lines().filter(|line| line.contains("Not reached"));
    assert!(missed.clone().all(|line| line.ends_with("reached 2¹⁶ grants in a tick")), "{all}");
    assert_eq!(all.matches("situations of a").count(), 2, "{all}");
    let narrow = stress("--claims indexed --pattern herd --agents 9");
    assert!(narrow.split_once("Not reached").unwrap().1.contains("resume"), "{narrow}");
}

#[test]
fn a_detectors_fault_shrinks_to_one_vehicle_and_names_the_wheel() {
    for fault in ["faulty-centre", "faulty-unswept", "faulty-once"] {
        let sandbox = Sandbox::new();
        let ended =
            sandbox.waybench(&format!("stress --detector {fault} --pattern forks --out out"));
        let shown = ended.exits(1).stdout;
        assert!(shown.contains("Reproducer  1 vehicle") && shown.contains("wheel "), "{shown}");
        let row = sandbox.csv("out/stress.csv").pop().unwrap();
        assert_eq!([&row["claims"], &row["detector"]], ["", fault]);
        sandbox.waybench(&format!("run out/repro.toml --detector {fault}")).exits(1);
        sandbox.waybench("run out/repro.toml").exits(0);
        sandbox.waybench("report out").exits(0);
    }
}

#[test]
fn a_fault_at_the_corners_of_shapes_is_found_by_their_pattern_alone() {
    let sandbox = Sandbox::new();
    sandbox.waybench("stress --detector faulty-round --pattern edges --seeds 1").exits(0);
    let ended = sandbox.waybench("stress --detector faulty-round --pattern shapes --out out");
    assert!(ended.exits(1).stdout.contains("Reproducer  1 vehicle"));
    sandbox.waybench("run out/repro.toml --detector faulty-round").exits(1);
    sandbox.waybench("run out/repro.toml").exits(0);
}

#[test]
fn a_reproducer_needs_no_map() {
    let sandbox = Sandbox::new();
    sandbox.write("level.tmx", include_str!("../../scenarios/village.tmx"));
    sandbox.waybench("stress level.tmx --claims faulty-leak --pattern churn --out out").exits(1);
    std::fs::remove_file(sandbox.path("level.tmx")).unwrap();
    sandbox.waybench("run out/repro.toml --claims faulty-leak --audit full").exits(1);
}

#[test]
fn what_proves_nothing_is_inconclusive() {
    for options in ["--agents 0", "--routes 0 --agents 5", "--agents 5 --audit off"] {
        Sandbox::new().waybench(&format!("stress --claims atomic --seeds 1 {options}")).exits(3);
    }
}

#[test]
fn shards_take_turns() {
    let sandbox = Sandbox::new();
    let command = "stress --claims scan --pattern zipf --threads 1 --agents 9 --seeds 5 --shard";
    sandbox.waybench(&format!("{command} 2/3 --out out")).exits(0);
    assert_eq!(column(&sandbox.csv("out/stress.csv"), "seed"), ["1", "4"]);
    assert!(sandbox.waybench(&format!("{command} 6/6")).exits(0).stderr.contains("has no run"));
}

#[test]
fn a_timed_campaign_gives_every_strategy_the_same_seeds() {
    let sandbox = Sandbox::new();
    let lines = "--claims scan,indexed,mutex,atomic --threads 1,2,3";
    sandbox.waybench(&format!("stress --pattern swarm {lines} --agents 9 --seconds 0.5 --out out"));
    let rows = sandbox.csv("out/stress.csv");
    assert!(rows.chunk_by(|one, next| one["seed"] == next["seed"]).all(|seed| seed.len() == 12));
}

#[test]
fn a_shard_that_had_no_time_for_its_strategy_is_no_pass_when_merged() {
    let sandbox = Sandbox::new();
    let command = "stress --claims scan --agents 9 --seconds 1e-9 --shard";
    sandbox.waybench(&format!("{command} 1/2 --out a")).exits(3);
    sandbox.waybench(&format!("{command} 2/2 --out b")).exits(3);
    sandbox.waybench("merge a b").exits(3);
}

#[test]
fn bad_input_costs_no_earlier_result() {
    let sandbox = Sandbox::new();
    sandbox.waybench("stress --claims scan --pattern herd --agents 5 --out out").exits(0);
    let rows = sandbox.csv("out/stress.csv");
    for bad in [
        "--claims scna",
        "--threads 0",
        "--ticks 0",
        "--hold=-1",
        "--seconds nan",
        "race",
        "--detector swpt",
        "--detector swept --pattern herd",
    ] {
        sandbox.waybench(&format!("stress {bad} --out out --force")).exits(2);
    }
    sandbox.waybench("stress --out out").exits(2);
    assert_eq!(sandbox.csv("out/stress.csv"), rows);
}

#[test]
fn the_assertions_fail_on_planted_faults() {
    let message = |check: &dyn Fn()| {
        *catch_unwind(AssertUnwindSafe(check)).unwrap_err().downcast::<String>().unwrap()
    };
    let leak = message(&|| assert_sound_claims(Claims::named("faulty-leak").unwrap()));
    assert!(leak.contains("idle-route") && leak.contains("[[agents]]"), "{leak}");
    for fault in ["faulty-centre", "faulty-unswept", "faulty-once"] {
        let found = message(&|| assert_sound_detection(Detection::named(fault).unwrap()));
        assert!(found.contains("-checkpoint "), "{found}");
    }
}
