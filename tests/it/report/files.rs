//! Which folders get a report, and what it is made from.

use std::fs;

use super::{HOSTILE, list, results, yard};
use crate::support::{Sandbox, number};

#[track_caller]
fn assert_refused(sandbox: &Sandbox, folder: &str, words: &[&str]) {
    let said = sandbox.waybench(&format!("report {folder}")).exits(2).stderr;
    assert!(words.iter().chain(&["help"]).all(|word| said.contains(word)), "{said}");
}

fn compare(sandbox: &Sandbox) {
    let this = env!("CARGO_BIN_EXE_waybench");
    let options = "yard.toml --ticks 9 --threshold 1000 --out compare --report".split(' ');
    sandbox.waybench_with(["compare", this, this].into_iter().chain(options)).exits(0);
}

#[test]
fn a_folder_without_a_report_in_it_says_what_it_holds_instead() {
    let sandbox = yard();
    fs::create_dir(sandbox.path("empty")).unwrap();
    assert_refused(&sandbox, "empty", &["empty holds no results"]);
    assert_refused(&sandbox, "nowhere", &["does not exist"]);
    assert_refused(&sandbox, "yard.toml", &["not a folder"]);

    sandbox.waybench("run yard.toml --trace --out all/run").exits(0);
    assert_refused(&sandbox, "all", &["such as all", "run"]);
    sandbox.waybench("audit all/run/events.csv --out audit").exits(0);
    assert_refused(&sandbox, "audit", &["findings of `audit`"]);
    sandbox.waybench("check yard.toml --bless").exits(0);
    assert_refused(&sandbox, "results", &["baseline of `check`"]);
    fs::remove_file(sandbox.path("all/run/summary.csv")).unwrap();
    assert_refused(&sandbox, "all/run", &["without its summary.csv"]);
}

#[test]
fn a_file_that_is_cut_off_anywhere_is_refused_by_name() {
    let sandbox = yard();
    sandbox.waybench("run yard.toml --claims faulty-starve --out run --report").exits(1);
    sandbox.waybench("sweep yard.toml --seeds 2 --out sweep").exits(0);
    sandbox.waybench("stress --claims scan --pattern spread --agents 9 --out stress").exits(0);
    compare(&sandbox);

    let files = "run/summary.csv run/ticks.csv run/violations.csv run/standings.csv run/splits.csv \
                 run/replay.json sweep/sweep.csv stress/stress.csv compare/compare.csv";
    for file in files.split_whitespace() {
        let (whole, (folder, name)) = (sandbox.read(file), file.split_once('/').unwrap());
        let last_row = whole[..whole.len() - 1].iter().rposition(|&byte| byte == b'\n');
        for length in [0, whole.len() / 2, last_row.map_or(1, |end| end + 1), whole.len() - 2] {
            assert_refused(sandbox.write(file, &whole[..length]), folder, &[name, "cut off"]);
        }
        sandbox.write(file, whole).waybench(&format!("report {folder}")).exits(0);
    }
}

#[test]
fn damaged_foreign_and_newer_files_are_refused() {
    let sandbox = yard();
    sandbox.waybench("run yard.toml --out run --report").exits(0);
    for (file, from, to, said) in [
        ("run/ticks.csv", "\n7,", "\nseven,", "ticks.csv:9"),
        ("run/ticks.csv", "total_ns", "sum_ns", "missing column `total_ns`"),
        ("run/summary.csv", "format,peak_memory_bytes", "peak_memory_bytes,format", "has format"),
        ("run/replay.json", r#""format":1"#, r#""format":2"#, "has format 2"),
        ("run/replay.json", r#""digest":"v1-"#, r#""digest":"v1-0"#, "of another run"),
    ] {
        let whole = String::from_utf8(sandbox.read(file)).unwrap();
        assert_refused(sandbox.write(file, whole.replace(from, to)), "run", &[said]);
        sandbox.write(file, whole);
    }
}

#[test]
fn a_report_never_outlives_its_results_or_replaces_another_page() {
    let sandbox = yard();
    for command in ["run yard.toml --out run", "sweep yard.toml --out sweep"] {
        let folder = sandbox.path(command.rsplit(' ').next().unwrap());
        let said = sandbox.waybench(&format!("{command} --report")).exits(0).stdout;
        assert!(said.trim_end().ends_with("report.html"), "{said}");
        sandbox.waybench(&format!("{command} --force --seed 2")).exits(0);
        assert!(!folder.join("report.html").exists() && !folder.join("replay.json").exists());
    }
    sandbox.write("run/report.html", "mine").waybench("run yard.toml --out run --force").exits(0);
    assert_refused(&sandbox, "run", &["not a waybench report"]);
    assert_eq!(sandbox.read("run/report.html"), b"mine");
}

#[test]
fn merge_and_compare_draw_what_they_wrote() {
    let sandbox = yard();
    for shard in [1, 2] {
        sandbox
            .waybench(&format!("sweep yard.toml --seeds 3 --shard {shard}/2 --out {shard}"))
            .exits(0);
    }
    sandbox.waybench("merge 1 2 --out all --report").exits(0);
    assert_eq!(list(&results(&sandbox, "all")["rows"]).len(), 3);

    compare(&sandbox);
    let rows = sandbox.csv("compare/compare.csv");
    assert_eq!(list(&results(&sandbox, "compare")["rows"]).len(), rows.len());
}

#[test]
fn no_name_can_end_the_pages_data() {
    let sandbox = yard();
    sandbox.waybench("run yard.toml --out run --report").exits(0);
    assert_eq!(results(&sandbox, "run")["replay"]["entities"][0]["name"], HOSTILE);
    let page = String::from_utf8(sandbox.read("run/report.html")).unwrap();
    assert_eq!((page.matches("</script").count(), page.matches("<!--").count()), (2, 0));
}

#[test]
fn a_long_run_is_boiled_down_with_its_one_spike_kept() {
    let sandbox = yard();
    sandbox.waybench("run yard.toml --ticks 20000 --out run").exits(0);
    let ticks = String::from_utf8(sandbox.read("run/ticks.csv")).unwrap();
    let spiked = ticks.replace("\n12346,", "\n12346,987654321");
    sandbox.write("run/ticks.csv", spiked).waybench("report run").exits(0);

    let timeline = &results(&sandbox, "run")["timeline"];
    let buckets = list(&timeline["buckets"]);
    let slowest = buckets.iter().max_by_key(|bucket| bucket["total_ns"].as_u64()).unwrap();
    let spike = number(&sandbox.csv("run/ticks.csv")[12346], "total_ns");
    assert_eq!((&slowest["tick"], slowest["total_ns"].as_f64()), (&12346.into(), Some(spike)));
    let counts = timeline["histogram"].as_object().unwrap().values();
    assert_eq!((buckets.len(), counts.filter_map(|it| it.as_u64()).sum()), (4000, 20_000_u64));
}

#[test]
fn waits_and_lap_times_are_the_true_ones() {
    let sandbox = yard();
    sandbox.waybench("run yard.toml --out run --report").exits(0);
    let run = results(&sandbox, "run");
    // Three take turns of 60 ticks: grants after 0, 60, 120 and 120, and two still wait.
    let waits = &run["replay"]["waits"];
    let figures = ["count", "unended", "p50", "max"].map(|key| waits[key].as_u64().unwrap());
    assert_eq!(figures, [6, 2, 60, 120]);
    assert_eq!(&run["timeline"]["waits"], waits);

    let (car, standing) = (&run["race"]["standings"][0], &sandbox.csv("run/standings.csv")[0]);
    let [first, second] = [0, 1].map(|lap| car["timed"][lap][1].as_f64().unwrap() / 1000.0);
    assert!((first + second - number(standing, "total_time")).abs() <= 0.001);
    assert!((first.min(second) - number(standing, "best_lap")).abs() <= 0.0005);
}

#[test]
fn inputs_that_share_a_name_are_refused_or_kept_apart() {
    let sandbox = Sandbox::new();
    for (folder, ticks) in [("x", 5), ("y", 6)] {
        fs::create_dir(sandbox.path(folder)).unwrap();
        let level = format!(
            "ticks = {ticks}\nroutes = [{{ name = 'r', nodes = [[0, 0], [9, 0]] }}]\nagents = [{{ name = 'a', speed = 1 }}]"
        );
        sandbox.write(&format!("{folder}/level.toml"), level);
    }
    let this = env!("CARGO_BIN_EXE_waybench");
    for command in [&["sweep"][..], &["compare", this, this]] {
        let inputs = ["x/level.toml", "y/level.toml", "--out", "out"];
        let said = sandbox.waybench_with(command.iter().chain(&inputs)).exits(2).stderr;
        assert!(said.contains("inputs 1 and 2 are both named `level`"), "{said}");
    }
    let said = sandbox.waybench("check x/level.toml y/level.toml --bless").exits(0).stdout;
    assert!(["x/level.toml", "y/level.toml", "2 inputs"].iter().all(|it| said.contains(it)));
}
