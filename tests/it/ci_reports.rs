//! The options that write CI reports. The formats themselves are tested beside their code.

use std::fs;

use serde_json::Value;

use crate::support::Sandbox;

const ALL: &str =
    "--markdown summary --junit ci/j.xml --bencher ci/b.json --github-benchmark ci/g.json";

fn read(sandbox: &Sandbox, file: &str) -> String {
    fs::read_to_string(sandbox.path(file)).unwrap()
}

fn json(sandbox: &Sandbox, file: &str) -> Value {
    serde_json::from_str(&read(sandbox, file)).unwrap()
}

/// The report's tests, failures and skips.
fn junit(sandbox: &Sandbox) -> [u32; 3] {
    let text = read(sandbox, "ci/j.xml");
    let xml = roxmltree::Document::parse(&text).unwrap();
    let suites = || xml.descendants().filter(|node| node.has_tag_name("testsuite"));
    ["tests", "failures", "skipped"]
        .map(|key| suites().map(|it| it.attribute(key).unwrap().parse::<u32>().unwrap()).sum())
}

#[test]
fn run_reports_its_audit_and_its_timings() {
    let sandbox = Sandbox::new();
    let run =
        |options| sandbox.waybench(&format!("run patrol --agents 50 --ticks 9 {ALL} {options}"));
    run("--out out").exits(0);
    assert_eq!(junit(&sandbox), [1, 0, 0]);
    let p50: f64 = sandbox.csv("out/summary.csv")[0]["tick_p50_ns"].parse().unwrap();
    assert_eq!(json(&sandbox, "ci/b.json")["patrol/tick-p50"]["latency"]["value"], p50);
    assert_eq!(json(&sandbox, "ci/g.json")[2]["value"], p50);

    run("--claims faulty-farthest").exits(1);
    assert_eq!(junit(&sandbox), [1, 1, 0]);
    run("--audit off").exits(0);
    assert_eq!(junit(&sandbox), [1, 0, 1]);
    let summary = read(&sandbox, "summary");
    let verdicts: Vec<_> =
        summary.lines().filter_map(|it| it.strip_prefix("### waybench run: ")).collect();
    assert_eq!(verdicts, ["✅ pass", "❌ fail", "not checked"]);
}

#[test]
fn check_reports_a_mismatch() {
    let sandbox = Sandbox::new();
    sandbox.waybench("check village --ticks 9 --bless").exits(0);
    for (seed, status) in [("", 0), ("--seed 99", 1)] {
        sandbox.waybench(&format!("check village --ticks 9 -q {ALL} {seed}")).exits(status);
        assert_eq!(junit(&sandbox), [2, status as u32, 0]);
        let metrics = json(&sandbox, "ci/b.json");
        assert_eq!(metrics["village/behaviour"]["mismatches"]["value"], f64::from(status));
    }
}

#[test]
fn a_report_never_takes_another_files_place() {
    let sandbox = Sandbox::new();
    sandbox.write("my.toml", "ticks = 1").write("map.json", r#"{"width": 3}"#);
    for flag in ["--markdown", "--junit", "--bencher", "--github-benchmark"] {
        for file in ["my.toml", "map.json", ".", "my.toml/below"] {
            sandbox.waybench(&format!("run village {flag} {file}")).exits(2);
        }
    }
    sandbox.waybench("run village --junit same --bencher same").exits(2);
    assert_eq!(read(&sandbox, "my.toml") + &read(&sandbox, "map.json"), r#"ticks = 1{"width": 3}"#);
    assert!(!sandbox.path("results").exists(), "it is refused before the run");
}

#[cfg(unix)]
#[test]
fn a_link_is_written_through() {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink("real", sandbox.write("real", "").path("link")).unwrap();
    sandbox.waybench("run village --ticks 1 --bencher link").exits(0);
    assert!(json(&sandbox, "real")["village/tick"].is_object());
}

#[cfg(unix)]
#[test]
fn a_command_that_fails_at_its_last_step_leaves_no_verdict() {
    let sandbox = Sandbox::new();
    let run = "run village --ticks 20 --report --out o --junit j.xml --markdown m.md -q";
    assert_eq!(
        sandbox.shell(&format!("ulimit -f 80; $WAYBENCH {run} >/dev/null || echo $?")),
        "2\n"
    );
    assert!(sandbox.path("o/summary.csv").exists());
    assert!(!sandbox.path("j.xml").exists() && !sandbox.path("m.md").exists());
}
