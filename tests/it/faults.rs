//! A full disk, an unwritable folder, a closed pipe, and names that a spreadsheet would run.

use std::fs::File;

use crate::support::{Sandbox, cells};

const SCENARIO: &str = r#"
name = "=level"
ticks = 90
waypoints = { "+gate" = [0, 0] }
routes = [{ name = "-route", count = 20, area = [[0, 0], [9, 9]] }]
agents = [{ name = "@guard", count = 30, at = "+gate", speed = 9, hold = 0.2 }]
checkpoints = [{ name = "=a", at = [0, 0], radius = 2 }, { name = "'+b", at = [9, 0], radius = 2 }]
race = { lap = ["'+b", "=a"], laps = 0 }
vehicles = [{ name = "-car", speed = 30 }]
"#;

/// Every command that writes files, with its status. They can be run again in the same folder.
const WRITERS: [(&str, i32); 8] = [
    ("run =level.toml --trace --report --out run --force --save run/s --junit run/j.xml", 0),
    ("check =level.toml --bless --baseline check/b.csv", 0),
    ("run =level.toml --claims faulty-greedy --trace --out faulty --force", 1),
    ("audit faulty/events.csv --out audit --force", 1),
    ("sweep =level.toml --seeds 6 --report --out sweep --force", 0),
    ("merge sweep --out merge --force", 0),
    ("stress =level.toml --claims faulty-greedy --agents 9 --threads 1 --out stress --force", 1),
    ("compare ./waybench ./waybench =level.toml --threshold 1000 --out compare --force", 0),
];

fn after_every_writer() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("=level.toml", SCENARIO);
    sandbox
        .shell(r#"printf '#!/bin/sh\nexec "%s" "$@"' "$WAYBENCH" > waybench; chmod +x waybench"#);
    for (command, status) in WRITERS {
        sandbox.waybench(command).exits(status);
    }
    sandbox
}

/// The exit status when no file may grow past this many blocks of 512 bytes.
fn with_room(sandbox: &Sandbox, blocks: u32, command: &str) -> String {
    sandbox.shell(&format!("ulimit -f {blocks}; $WAYBENCH {command} 2>&1 || echo status $?"))
}

#[test]
fn a_full_disk_costs_no_earlier_file() {
    let sandbox = after_every_writer();
    let earlier = sandbox.files();
    let commands = WRITERS.iter().map(|&(command, _)| (0, command));
    let part_way = [
        (0, "init"),
        (1, "init"),
        (1, WRITERS[0].0),
        (9, "report run"),
        (2, "sweep =level.toml --seeds 30 --out sweep --force"),
        (2, "stress --claims scan --pattern zipf --agents 9 --seeds 30 --out stress --force"),
        // Only the report is too large.
        (99, "run =level.toml --seed 9 --ticks 5 --report --out run --force --junit run/j.xml"),
        (99, "sweep =level.toml --seeds 2 --report --out sweep --force"),
        (99, "sweep =level.toml --seeds 2 --report --out stress --force"),
        (99, "run =level.toml --seed 9 --ticks 5 --report --out sweep --force"),
    ];
    for (blocks, command) in commands.chain(part_way) {
        let said = with_room(&sandbox, blocks, command);
        assert!(said.contains("cannot write") && said.ends_with("status 2\n"), "{command}: {said}");
        assert!(sandbox.files() == earlier, "{command}");
    }
}

#[test]
fn a_campaign_that_fills_the_disk_keeps_whole_rows_and_is_unfinished() {
    for (command, file) in [
        ("sweep patrol --agents 9 --ticks 9", "out/sweep.csv"),
        ("stress --claims scan --pattern zipf --agents 9", "out/stress.csv"),
    ] {
        let sandbox = Sandbox::new();
        let said = with_room(&sandbox, 3, &format!("{command} --seeds 30 --out out"));
        assert!(said.ends_with("status 2\n"), "{said}");
        assert!(sandbox.read(file).ends_with(b"\n") && !sandbox.csv(file).is_empty());
        assert!(sandbox.waybench("merge out").exits(2).stderr.contains("unfinished"));
    }
}

#[test]
fn a_snapshot_or_a_summary_that_does_not_fit_is_not_written_in_part() {
    let sandbox = Sandbox::new();
    let run = "run patrol --agents 500 --ticks 2";
    sandbox.write("m.md", "x".repeat(2040)).waybench(&format!("{run} --save s")).exits(0);
    for (option, file) in [("--save", "s"), ("--markdown", "m.md")] {
        let earlier = sandbox.read(file);
        let said = with_room(&sandbox, 4, &format!("{run} --seed 5 {option} {file}"));
        assert!(said.contains(&format!("cannot write {file}")), "{said}");
        assert_eq!(sandbox.read(file), earlier);
    }
}

#[test]
fn a_folder_that_cannot_be_written_is_named() {
    let sandbox = after_every_writer();
    // Not even root can write there.
    let commands = WRITERS.map(|(command, _)| {
        command.replace("--out ", "--out /proc/").replace("--baseline ", "--baseline /proc/")
    });
    for command in commands.iter().map(String::as_str).chain(["init /proc/s.toml"]) {
        assert!(sandbox.waybench(command).exits(2).stderr.contains("cannot write /proc/"));
    }
}

#[test]
fn a_closed_pipe_changes_no_exit_status() {
    let sandbox = after_every_writer();
    let others = [
        ("run =level.toml --markdown /dev/stdout", 0),
        ("run --list", 0),
        ("inspect default", 0),
        ("inspect default --csv", 0),
        ("init", 0),
        ("schema", 0),
        ("report run", 0),
        ("completions bash", 0),
        ("--help", 0),
        ("run missing.toml", 2),
        ("run --unknown", 2),
    ];
    for (arguments, status) in WRITERS.into_iter().chain(others) {
        let (_, closed) = std::io::pipe().unwrap();
        let mut command = sandbox.command(arguments);
        command.stdout(closed.try_clone().unwrap()).stderr(closed);
        assert_eq!(command.status().unwrap().code(), Some(status), "{arguments}");
    }
    for arguments in ["inspect village", "inspect village --csv", "completions bash"] {
        let full = File::create("/dev/full").unwrap();
        let output = sandbox.command(arguments).stdout(full).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{arguments}");
    }
}

#[test]
fn no_cell_is_a_formula_and_names_come_back_as_they_were() {
    let sandbox = after_every_writer();
    sandbox.shell("WAYBENCH_MACHINE==m $WAYBENCH sweep =level.toml --out machine");
    sandbox.write("inspect.csv", sandbox.waybench("inspect =level.toml --csv").stdout);
    let files: Vec<_> = sandbox.files().into_keys().filter(|name| name.ends_with(".csv")).collect();
    for file in &files {
        let rows = sandbox.csv(file);
        let is_formula =
            |cell: &&String| cell.starts_with(['=', '+', '-', '@']) && cell.parse::<f64>().is_err();
        assert_eq!(rows.iter().flat_map(|row| row.values()).find(is_formula), None, "{file}");
    }
    assert!(files.len() > 20, "{files:?}");

    assert_eq!(cells(&sandbox.csv("merge/sweep.csv"), "scenario")[0], "'=level");
    assert_eq!(cells(&sandbox.csv("audit/violations.csv"), "entity")[0], "'@guard#0");
    sandbox.waybench("audit run/events.csv --scenario =level.toml").exits(0);
    let baseline = sandbox.read("check/b.csv");
    sandbox.waybench(WRITERS[1].0).exits(0);
    assert_eq!(sandbox.read("check/b.csv"), baseline);
    for command in ["audit faulty/events.csv", "sweep =level.toml patrol --agents 9 --ticks 9"] {
        let said = sandbox.waybench(command).stdout;
        assert!(
            said.contains(['=', '@']) && !said.contains("'=") && !said.contains("'@"),
            "{said}"
        );
    }
}
