//! `waybench check`, and its baseline.

use std::fs;

use crate::support::{Ended, Sandbox};

const BASELINE: &str = "results/baseline.csv";
const YARD: &str = r#"
name = "yard"
ticks = 200
routes = [{ name = "r", count = 30, area = [[0, 0], [100, 100]] }]
agents = [{ name = "a", count = 40, area = [[0, 0], [100, 100]], speed = 9, hold = 1.5 }]
"#;

fn blessed() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("yard.toml", YARD).waybench("check yard.toml --bless").exits(0);
    sandbox
}

fn baseline(sandbox: &Sandbox) -> String {
    fs::read_to_string(sandbox.path(BASELINE)).unwrap()
}

#[track_caller]
fn says(ended: Ended, phrases: &[&str]) {
    let text = ended.stdout + &ended.stderr;
    phrases.iter().for_each(|phrase| assert!(text.contains(phrase), "no `{phrase}` in:\n{text}"));
}

#[test]
fn the_baseline_holds_what_run_reports() {
    let sandbox = blessed();
    sandbox.waybench("run yard.toml --trace --out all").exits(0);
    sandbox.waybench("run yard.toml --ticks 64 --out part").exits(0);
    let (rows, events) = (sandbox.csv(BASELINE), sandbox.csv("all/events.csv"));
    let ends: Vec<_> = rows.iter().map(|row| row["to_tick"].as_str()).collect();
    assert_eq!(ends, ["1", "16", "64", "128", "192", "200"]);
    assert_eq!(rows[2]["digest"], sandbox.csv("part/summary.csv")[0]["digest"]);
    assert_eq!(rows[5]["digest"], sandbox.csv("all/summary.csv")[0]["digest"]);
    let count = |kind: &str| {
        let within = events.iter().filter(|it| (64..128).contains(&it["tick"].parse().unwrap()));
        format!("{kind}={}", within.filter(|it| it["event"] == kind).count())
    };
    assert_eq!(rows[3]["events"], ["claim", "node", "release"].map(count).join(" "));
    assert_eq!([&rows[0]["claims"], &rows[0]["detector"]], ["indexed", "swept"]);
}

#[test]
fn what_must_not_matter_does_not() {
    let sandbox = blessed();
    let before = baseline(&sandbox);
    for options in ["--threads 2 --claims parallel", "--engine reference", "--simd baseline"] {
        sandbox.waybench(&format!("check ./yard.toml {options}")).exits(0);
    }
    sandbox.write("moved.toml", format!("# A comment\n{YARD}"));
    sandbox.waybench("check moved.toml").exits(0);
    sandbox.waybench("check ./yard.toml yard.toml --bless --threads 1").exits(0);
    assert_eq!(baseline(&sandbox), before);
    sandbox.write(BASELINE, before.replace('\n', "\r\n")).waybench("check yard.toml").exits(0);
}

#[test]
fn a_change_of_behaviour_is_placed_and_counted() {
    let ended = blessed().waybench("check yard.toml --claims faulty-farthest").exits(1);
    says(ended, &["behaviour changed", "in tick 0", "node events: ", "with indexed"]);
}

#[test]
fn a_faulty_detector_changes_behaviour() {
    let sandbox = Sandbox::new();
    sandbox.waybench("check rally --vehicles 5 --ticks 900 --bless").exits(0);
    let ended = sandbox.waybench("check rally --vehicles 5 --ticks 900 --detector faulty-centre");
    says(ended.exits(1), &["behaviour changed", "swept detector"]);
}

#[test]
fn a_digest_a_count_or_an_ending_alone_is_a_mismatch() {
    let sandbox = blessed();
    let (text, rows) = (baseline(&sandbox), sandbox.csv(BASELINE));
    let cut = text.lines().take(6).map(|line| format!("{line}\n")).collect();
    for (planted, phrases) in [
        (
            text.replace(&rows[2]["digest"], &rows[1]["digest"]),
            ["ticks 16 to 63", "no event count"],
        ),
        (text.replacen("claim=30", "claim=31", 1), ["in tick 0", "claim events: 91 → 90 (-1)"]),
        (cut, ["in tick 192", "ticks run: 192 → 200"]),
    ] {
        says(sandbox.write(BASELINE, planted).waybench("check yard.toml").exits(1), &phrases);
    }
}

#[test]
fn a_change_of_scenario_is_not_called_one_of_behaviour() {
    let sandbox = blessed();
    sandbox.write("yard.toml", YARD.replace("speed = 9", "speed = 8"));
    says(sandbox.waybench("check yard.toml").exits(1), &["the scenario changed"]);
    sandbox.write("yard.toml", YARD);
    for options in ["--seed 5", "--ticks 100", "--ticks 128", "--ticks 300"] {
        let ended = sandbox.waybench(&format!("check yard.toml {options}")).exits(1);
        assert!(!ended.stdout.contains("behaviour changed"), "{options}");
        says(ended, &["the scenario changed"]);
    }
    let ended = sandbox.waybench("check yard.toml --ticks 300 --claims faulty-farthest").exits(1);
    says(ended, &["behaviour changed", "length changed too"]);
}

#[test]
fn blessing_one_input_keeps_the_others() {
    let sandbox = blessed();
    let yard = baseline(&sandbox);
    // It has the same `name`, and a path that a spreadsheet would run.
    for speed in ["speed = 1", "speed = 2"] {
        sandbox.write("=a,b.toml", YARD.replace("speed = 9", speed));
        sandbox.waybench("check =a,b.toml --bless").exits(0);
        sandbox.waybench("check =a,b.toml yard.toml").exits(0);
        assert!(baseline(&sandbox).ends_with(yard.split_once('\n').unwrap().1));
        assert_eq!(sandbox.csv(BASELINE).len(), 12);
    }
}

#[test]
fn commands_that_bless_at_once_lose_nothing() {
    let sandbox = &blessed();
    std::thread::scope(|scope| {
        for name in ["a.toml", "b.toml", "c.toml", "d.toml"] {
            let command = format!("check {name} --bless");
            scope.spawn(move || sandbox.write(name, YARD).waybench(&command).exits(0));
        }
    });
    assert_eq!(sandbox.csv(BASELINE).len(), 5 * 6);
}

#[test]
fn a_violation_is_never_blessed() {
    let sandbox = blessed();
    let before = baseline(&sandbox);
    says(
        sandbox.waybench("check yard.toml --bless --claims faulty-leak").exits(1),
        &["Not blessed"],
    );
    sandbox.waybench("check yard.toml --bless --claims faulty-leak --audit off").exits(2);
    assert_eq!(baseline(&sandbox), before);
}

#[test]
fn a_racing_strategy_is_gated_by_its_audit() {
    let sandbox = blessed();
    let before = baseline(&sandbox);
    sandbox.waybench("check yard.toml --claims atomic --bless").exits(0);
    assert_eq!(baseline(&sandbox), before, "the exact digests are kept");
    sandbox.write(BASELINE, before.replace("claim=", "claim=9"));
    says(
        sandbox.waybench("check yard.toml --claims atomic --threads 2").exits(0),
        &["is not exact"],
    );
    let idle = sandbox.waybench("check yard.toml --claims faulty-idle --threads 2");
    says(idle.exits(1), &["idle-route"]);

    sandbox.waybench("check yard.toml --claims atomic --bless --baseline b.csv").exits(0);
    let rows = sandbox.csv("b.csv");
    assert_eq!((rows.len(), &*rows[0]["claims"], &*rows[0]["digest"]), (1, "atomic", ""));
    sandbox.waybench("check yard.toml --claims atomic --baseline b.csv").exits(0);
    says(sandbox.waybench("check yard.toml --baseline b.csv").exits(2), &["no digests"]);
}

#[test]
fn in_an_empty_folder_a_built_in_scenario_is_held_against_our_own_baseline() {
    let sandbox = Sandbox::new();
    says(sandbox.waybench("check village").exits(0), &["as in the baseline", "own baseline"]);
    says(sandbox.waybench("check rally --detector faulty-centre").exits(1), &["behaviour changed"]);
    assert!(sandbox.files().is_empty());
}

#[test]
fn what_is_missing_cannot_be_checked() {
    for unknown in ["patrol", "village --seed 9", "village --baseline results/baseline.csv"] {
        let ended = Sandbox::new().waybench(&format!("check {unknown}"));
        says(ended.exits(2), &[BASELINE, "--bless"]);
    }
    says(blessed().waybench("check").exits(2), &["nothing for `default`", "`yard.toml`"]);
}

#[test]
fn a_damaged_baseline_is_refused_and_left_alone() {
    let sandbox = blessed();
    let text = baseline(&sandbox);
    let line = |number| format!("{}\n", text.lines().nth(number).unwrap());
    for (damaged, phrase) in [
        (text.replace(&line(2), ""), "baseline.csv:3"),
        (text.clone() + &line(6), "baseline.csv:8"),
        (text.replace(&line(2), "<<<<<<< HEAD\n"), "baseline.csv:3"),
        (text.replace("\n1,", "\n2,"), "format"),
        (text.replace("claim=30", "claim=x"), "events"),
        (text.replace(",192,200,", ",192,7,"), "to_tick"),
        (text.replace(",v1-", ",v1-0"), "no digest"),
        (YARD.into(), "--baseline"),
    ] {
        sandbox.write(BASELINE, &damaged);
        says(sandbox.waybench("check yard.toml").exits(2), &[phrase]);
        sandbox.waybench("check yard.toml --bless").exits(2);
        assert_eq!(baseline(&sandbox), damaged);
    }
    sandbox.write(BASELINE, text.replace(",v1-", ",v0-"));
    says(sandbox.waybench("check yard.toml").exits(2), &["v0 digests"]);
    sandbox.waybench("check yard.toml --bless").exits(0);
    assert_eq!(baseline(&sandbox), text);
}
