//! `waybench sweep` and `waybench merge`.

use std::collections::HashSet;
use std::fs;
use std::process::Stdio;

use crate::support::{Sandbox, cells, number};

const LEVEL: &str = r#"name = "=a,\"b"
    ticks = 20
    routes = [{ name = "block", count = 20, area = [[0, 0], [200, 200]] }]
    agents = [{ name = "guard", count = 30, speed = 3, hold = 0.1 }]"#;
/// Eight runs.
const GRID: &str = "sweep level.toml --agents 10,30 --threads 1,2 --seeds 2";

fn level() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("level.toml", LEVEL);
    sandbox
}

fn columns(sandbox: &Sandbox, file: &str, names: &str) -> Vec<String> {
    let rows = sandbox.csv(file).into_iter();
    rows.map(|row| names.split(',').map(|name| format!("{} ", row[name])).collect()).collect()
}

/// What does not depend on the clock.
fn steady(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    columns(sandbox, &format!("{folder}/sweep.csv"), "job,scenario,seed,agents,threads,digest")
}

#[track_caller]
fn refuses(sandbox: &Sandbox, command: &str, complaint: &str) {
    let said = sandbox.waybench(command).exits(2).stderr;
    assert!(said.contains(complaint), "{command}: {said}");
}

#[test]
fn each_combination_is_one_row_and_equals_its_own_run() {
    let sandbox = level();
    let grid = format!("{GRID} --claims scan,parallel --engine batch,reference --routes 5,9");
    sandbox.waybench(&format!("{grid} --out all")).exits(0);
    let distinct = |names| HashSet::<_>::from_iter(columns(&sandbox, "all/sweep.csv", names)).len();
    assert_eq!(distinct("agents,routes,engine,claims,threads,seed"), 64);
    assert_eq!((distinct("job"), distinct("digest")), (64, 8));

    sandbox.waybench("run level.toml --agents 30 --routes 9 --seed 1 --out one").exits(0);
    let (rows, run) = (sandbox.csv("all/sweep.csv"), &sandbox.csv("one/summary.csv")[0]);
    for column in ["scenario", "digest", "grants", "machine"] {
        assert_eq!(rows[63][column], run[column]);
    }
    assert!(rows.len() == 64 && !rows[0]["host"].is_empty());
}

#[test]
fn a_file_torn_anywhere_is_resumed_with_its_whole_rows_untouched() {
    let sandbox = level();
    sandbox.waybench(&format!("{GRID} --out s")).exits(0);
    let (whole, expected) = (fs::read(sandbox.path("s/sweep.csv")).unwrap(), steady(&sandbox, "s"));
    let ends: Vec<usize> = (1..=whole.len()).filter(|&end| whole[end - 1] == b'\n').collect();
    let in_quotes = ends[2] + 6;
    for cut in [0, 9, ends[0], in_quotes, ends[3] - 2, ends[3] - 1, ends[3], whole.len()] {
        sandbox.write("s/sweep.csv", &whole[..cut]).waybench(&format!("{GRID} --out s")).exits(0);
        assert_eq!(steady(&sandbox, "s"), expected, "{cut}");
        let kept = ends.iter().rfind(|&&end| end <= cut).unwrap_or(&0);
        assert!(fs::read(sandbox.path("s/sweep.csv")).unwrap().starts_with(&whole[..*kept]));
    }
    let doubled = [&whole, &whole[ends[0]..ends[1]]].concat();
    let cut_inside = [&whole[..ends[1] + 20], &whole[ends[2] - 1..]].concat();
    for damaged in [doubled, cut_inside] {
        refuses(sandbox.write("s/sweep.csv", &damaged), &format!("{GRID} --out s"), "cannot go on");
        assert_eq!(fs::read(sandbox.path("s/sweep.csv")).unwrap(), damaged);
    }
}

#[test]
fn a_killed_sweep_is_unfinished_until_it_is_resumed() {
    let sandbox = level();
    // The second run is long enough to be under way still when the sweep is killed.
    let grid = "sweep level.toml --agents 10,200000,20 --ticks 200 --threads 1 --out s";
    let read = |file: &str| fs::read_to_string(sandbox.path(file)).unwrap_or_default();
    let killed = |options: &str, file| {
        let mut child =
            sandbox.command(&format!("{grid} {options}")).stderr(Stdio::null()).spawn().unwrap();
        while read(file).matches('\n').count() < 2 && child.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        child.kill().unwrap();
        assert!(!child.wait().unwrap().success());
        read(file)
    };

    let before = killed("", "s/sweep.csv");
    refuses(&sandbox, "merge s --out m", "unfinished");
    sandbox.waybench(grid).exits(0);
    let whole = read("s/sweep.csv");
    assert!(whole.starts_with(&before));

    // One that was replacing another resumes its own rows.
    let before = killed("--force", "s/sweep.csv.partial");
    assert_eq!(read("s/sweep.csv"), whole);
    sandbox.waybench(grid).exits(0);
    assert!(read("s/sweep.csv").starts_with(&before) && !whole.starts_with(&before));
    assert_eq!(columns(&sandbox, "s/sweep.csv", "job,agents"), ["0 10 ", "1 200000 ", "2 20 "]);
}

#[test]
fn only_the_same_grid_is_resumed_and_by_one_process() {
    let sandbox = level();
    sandbox.waybench(&format!("{GRID} --out s")).exits(0);
    let before = fs::read(sandbox.path("s/sweep.csv")).unwrap();
    for (change, complaint) in [
        ("--agents 50", "`--agents` is 10,30, not 10,30,50"),
        ("--claims scan", "`--claims`"),
        ("--audit off", "`--audit`"),
        ("--ticks 21", "`scenario`"),
        ("--hold 1", "`scenario`"),
        ("--shard 1/2", "shard 1/1"),
    ] {
        refuses(&sandbox, &format!("{GRID} --out s {change}"), complaint);
    }
    let held = fs::File::open(sandbox.path("s/sweep.csv")).unwrap();
    held.lock().unwrap();
    refuses(&sandbox, &format!("{GRID} --out s --force"), "another sweep");
    // Wine reports an error, though it unlocks the file.
    held.unlock().ok();
    sandbox.write("level.toml", LEVEL.replace("speed = 3", "speed = 4"));
    refuses(&sandbox, &format!("{GRID} --out s"), "`scenario`");
    fs::remove_file(sandbox.path("s/shard.json")).unwrap();
    refuses(&sandbox, &format!("{GRID} --out s"), "earlier results");
    assert_eq!(fs::read(sandbox.path("s/sweep.csv")).unwrap(), before);

    sandbox.waybench("sweep level.toml --seed 7 --out s --force").exits(0);
    assert_eq!(columns(&sandbox, "s/sweep.csv", "seed"), ["7 "]);
}

#[test]
fn a_bad_grid_fails_before_any_run() {
    let sandbox = level();
    for (flags, complaint) in [
        ("--claims scan,indxed", "did you mean `indexed`"),
        ("--agents 10,99999999999", "agents"),
        ("--threads 1,0", "--threads"),
        ("--seeds 18446744073709551615", "more than"),
        ("--shard 0/2", "I from 1 to N"),
    ] {
        refuses(&sandbox, &format!("sweep level.toml {flags} --out s"), complaint);
        assert!(!sandbox.path("s").exists());
    }
}

#[test]
fn merged_shards_equal_the_unsplit_sweep_even_if_some_are_empty() {
    let sandbox = level();
    sandbox.waybench(&format!("{GRID} --out whole")).exits(0);
    for count in [3, 9] {
        let mut merge = format!("merge --out all-{count}");
        for shard in (1..=count).rev() {
            sandbox
                .waybench(&format!("{GRID} --shard {shard}/{count} --out {count}/{shard}"))
                .exits(0);
            merge += &format!(" {count}/{shard}{}", if shard == 2 { "/sweep.csv" } else { "" });
        }
        sandbox.waybench(&merge).exits(0);
        assert_eq!(steady(&sandbox, &format!("all-{count}")), steady(&sandbox, "whole"));
        refuses(&sandbox, &merge, "earlier results");
    }
}

#[test]
fn merge_refuses_what_is_not_one_whole_campaign() {
    let sandbox = level();
    for flags in ["1/2 --out a", "2/2 --out b", "2/3 --out third", "2/2 --ticks 5 --out other"] {
        sandbox.waybench(&format!("{GRID} --shard {flags}")).exits(0);
    }
    refuses(&sandbox, "merge a b --out b --force", "one of the shards");
    let merge =
        |shards, complaint| refuses(&sandbox, &format!("merge {shards} --out m"), complaint);
    merge("a", "shard 2/2 is missing");
    merge("third", "shards 1/3, 3/3 are missing");
    merge("a b a", "shard 1/2 is repeated");
    merge("a third", "one of 3 shards, not 2");
    merge("a other", "does not match");
    merge("a nowhere", "does not exist");
    merge("a .", "no shard");
    let rows = fs::read_to_string(sandbox.path("b/sweep.csv")).unwrap();
    sandbox.write("b/sweep.csv", &rows[..=rows.trim_end().rfind('\n').unwrap()]);
    merge("a b", "it had 4 rows, and has 3");
    sandbox.write("other/shard.json", r#"{"format": 2}"#).write("third/shard.json", "{");
    merge("other", "format 2");
    merge("third", "damaged");
    assert!(!sandbox.path("m").exists());
    sandbox.write("b/sweep.csv", rows.replace('\n', "\r\n")).waybench("merge a b --out m").exits(0);
}

#[test]
fn a_violation_fails_its_shard_on_resuming_too_and_the_merge() {
    let sandbox = level();
    let grid = "sweep level.toml --claims indexed,faulty-greedy";
    sandbox.waybench(&format!("{grid} --shard 2/2 --out a")).exits(0);
    for _ in 0..2 {
        sandbox.waybench(&format!("{grid} --shard 1/2 --out b")).exits(1);
    }
    sandbox.waybench("merge a b --out m").exits(1);
    assert_eq!(sandbox.csv("m/sweep.csv").len(), 2);
}

#[test]
fn the_runs_that_are_compared_share_a_shard() {
    let sandbox = level();
    let both = "--claims scan,indexed --threads 1,2 --agents 9 --seeds 3 --shard 2/2";
    sandbox.waybench(&format!("sweep level.toml {both} --out sweep")).exits(0);
    sandbox.waybench(&format!("stress --pattern zipf {both} --out stress")).exits(0);
    let rows = |file| cells(&sandbox.csv(file), "seed claims threads");
    assert_eq!(rows("sweep/sweep.csv"), ["1 scan 1", "1 scan 2", "1 indexed 1", "1 indexed 2"]);
    assert_eq!(rows("stress/stress.csv"), ["1 scan 1", "1 indexed 1", "1 scan 2", "1 indexed 2"]);
}

#[cfg(windows)]
#[test]
fn a_wildcard_that_no_shell_has_expanded_names_the_shards() {
    let sandbox = level();
    for shard in 1..=2 {
        let sweep = format!("sweep level.toml --seeds 2 --shard {shard}/2 --out shards/{shard}");
        sandbox.waybench(&sweep).exits(0);
    }
    for (shards, out) in [("shards/*", "a"), (r"shards\*\sweep.csv", "b")] {
        sandbox.waybench(&format!("merge {shards} --out {out}")).exits(0);
        assert_eq!(sandbox.csv(&format!("{out}/sweep.csv")).len(), 2);
    }
    refuses(&sandbox, "merge nothing/* --out c", "nothing/* does not exist");
}

#[test]
fn the_shards_of_a_stress_campaign_are_merged_too() {
    let sandbox = level();
    let stress =
        "stress --claims scan,indexed --pattern zipf,spread,herd --threads 1 --seeds 2 --agents 50";
    for flags in ["--out whole", "--shard 1/2 --out a", "--shard 2/2 --out b"] {
        sandbox.waybench(&format!("{stress} {flags}")).exits(0);
    }
    sandbox.waybench("merge b a --out m").exits(0);
    let rows = |file| columns(&sandbox, file, "claims,pattern,seed,agents,grants");
    assert_eq!(rows("m/stress.csv").len(), 12);
    assert_eq!(rows("m/stress.csv"), rows("whole/stress.csv"));

    sandbox.waybench(&format!("{stress} --seed 5 --shard 2/2 --out other")).exits(0);
    sandbox.waybench("sweep level.toml --shard 2/2 --out swept").exits(0);
    refuses(&sandbox, "merge a other --out n", "does not match");
    refuses(&sandbox, "merge a swept --out n", "from `sweep`, not `stress`");
}

#[test]
fn a_merge_does_not_vouch_for_shards_that_were_not_audited() {
    let sandbox = level();
    for (audit, said) in [("off", "nothing was checked"), ("full", "no shard found a violation")] {
        sandbox.waybench(&format!("sweep level.toml --audit {audit} --out {audit}")).exits(0);
        assert!(sandbox.waybench(&format!("merge {audit}")).exits(0).stdout.contains(said));
    }
}

#[test]
fn routes_follow_agents_and_the_summary_has_the_trends() {
    let sandbox = level();
    let command = format!("{GRID} --routes-per-agent 0.5 --out o");
    let said = sandbox.waybench(&command).exits(0).stdout;
    let rows = sandbox.csv("o/sweep.csv");
    assert_eq!(cells([&rows[0], &rows[7]], "agents routes"), ["10 5", "30 15"]);
    assert_eq!(said.matches("a tick takes entities^").count(), 2, "{said}");
    assert_eq!(said.matches("times as fast on 2 threads as on 1").count(), 2, "{said}");
    refuses(&sandbox, &command.replace("0.5", "2"), "--routes-per-agent");
    refuses(&sandbox, &command.replace("0.5", "0"), "above 0");
}

#[test]
fn detectors_are_an_axis_and_the_phases_add_up() {
    let sandbox = Sandbox::new();
    let command = "sweep rally village --detector swept,faulty-unswept --audit off --ticks 600";
    sandbox.waybench(&format!("{command} --out o")).exits(0);
    let rows = sandbox.csv("o/sweep.csv");
    assert_eq!(cells(&rows[..2], "detector"), ["swept", "faulty-unswept"]);
    for row in &rows {
        let phases = waybench::TickStats::default().phases();
        let sum: f64 = phases.map(|(phase, _)| number(row, &format!("{phase}_ns"))).sum();
        assert_eq!(sum, number(row, "total_ns"));
    }
}
