//! Files stored by earlier releases still open, and give what they gave then.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use serde_json::Value;
use waybench::{AuditLevel, Options, Run, Scenario, Simulation};

use crate::support::{Sandbox, cells, files_under, read_csv};

const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored");
const FEATURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/v1/features");
const DIGEST_V1: &str = "v1-9ef6c403ae4e9de4";
/// Where a snapshot's body begins.
const BODY: usize = "waybench snapshot\n".len() + 20;

/// A snapshot's mark and version, scenario name, seed, and all that follows the fingerprint.
fn state(snapshot: &[u8]) -> (&[u8], &str, u64, &[u8]) {
    let ((name, seed, _), rest) =
        postcard::take_from_bytes::<(&str, u64, u64)>(&snapshot[BODY..]).unwrap();
    (&snapshot[..BODY - 16], name, seed, rest)
}

fn world_v1() -> Run {
    Run::new(Scenario::load(format!("{STORED}/world-v1.toml")).unwrap()).audit(AuditLevel::Full)
}

#[test]
fn a_format_1_scenario_keeps_its_digest() {
    let summary = world_v1().execute().unwrap();
    assert_eq!((summary.digest.to_string().as_str(), summary.violations), (DIGEST_V1, Some(0)));
}

#[test]
fn a_format_1_snapshot_resumes_to_the_same_digest() {
    let summary = world_v1().resume(format!("{STORED}/world-v1.snapshot")).execute().unwrap();
    assert_eq!(summary.first_tick, 100);
    assert_eq!((summary.digest.to_string().as_str(), summary.violations), (DIGEST_V1, Some(0)));
}

#[test]
fn scenarios_that_use_every_format_1_key_keep_their_digests() {
    let inputs = "town forks track windows-1252 utf-16".split(' ');
    let inputs = inputs.map(|name| format!("{FEATURES}/{name}.toml"));
    let baseline = format!("--baseline={FEATURES}/baseline.csv");
    for engine in ["--engine=batch", "--engine=reference"] {
        let options = ["check", "--audit=full", engine, &baseline].map(String::from);
        Sandbox::new().waybench_with(options.into_iter().chain(inputs.clone())).exits(0);
    }
}

#[test]
fn blessing_their_baseline_again_changes_no_row() {
    let sandbox = Sandbox::new();
    for file in files_under(FEATURES.as_ref(), &["toml", "csv", "tmx"]) {
        if file.parent() == Some(FEATURES.as_ref()) {
            fs::copy(&file, sandbox.path("").join(file.file_name().unwrap())).unwrap();
        }
    }
    let before = sandbox.read("baseline.csv");
    for claims in ["indexed", "atomic"] {
        let inputs = "town.toml forks.toml track.toml";
        sandbox
            .waybench(&format!("check {inputs} --baseline baseline.csv --bless --claims {claims}"))
            .exits(0);
        assert!(sandbox.read("baseline.csv") == before, "{claims}");
    }
}

#[test]
fn their_snapshots_resume_and_are_written_again_byte_for_byte_but_for_the_fingerprint() {
    let snapshots = files_under(FEATURES.as_ref(), &["snapshot"]);
    assert_eq!(snapshots.len(), 10);
    for snapshot in snapshots {
        let (name, digest) = match snapshot.file_stem().unwrap().to_str().unwrap().split_once('-') {
            // Saved just after `reset_vehicle`, `choose_branches` and `supply_pose`.
            Some(("library", _)) => ("forks", "v1-37094d235596eb66".into()),
            parts => {
                let name = parts.unwrap().0;
                let summary = read_csv(format!("{FEATURES}/runs/{name}/summary.csv").as_ref());
                (name, summary[0]["digest"].clone())
            }
        };
        let scenario = Arc::new(Scenario::load(format!("{FEATURES}/{name}.toml")).unwrap());
        let summary = Run::new(scenario.clone()).resume(&snapshot).execute().unwrap();
        assert_eq!((summary.digest.to_string(), summary.violations), (digest, Some(0)));

        let (sandbox, options) = (Sandbox::new(), Options::default());
        let resumed = Simulation::resume(scenario, &options, &snapshot).unwrap();
        resumed.save(sandbox.path("again")).unwrap();
        let [again, stored] = [sandbox.read("again"), fs::read(&snapshot).unwrap()];
        assert!(state(&again) == state(&stored), "{}", snapshot.display());
    }
}

#[test]
fn their_runs_write_what_they_wrote_then() {
    const MAY_DIFFER: [&str; 7] =
        ["threads", "simd", "debug_build", "version", "machine", "audited", "detail"];
    for (folder, options) in [
        ("town", "town.toml --trace"),
        ("forks", "forks.toml --trace"),
        ("track", "track.toml --trace"),
        ("town-faulty-farthest", "town.toml --ticks 40 --claims faulty-farthest"),
        ("town-faulty-greedy", "town.toml --ticks 40 --claims faulty-greedy"),
        ("town-faulty-starve", "town.toml --ticks 40 --claims faulty-starve"),
        ("forks-faulty-centre", "forks.toml --ticks 60 --detector faulty-centre"),
    ] {
        let (sandbox, stored) = (copies(), format!("v1/features/runs/{folder}"));
        let run = format!("run v1/features/{options} --audit full --report --out today");
        sandbox.waybench(&run).exits(folder.contains("faulty").into());
        sandbox.waybench(&format!("report {stored}")).exits(0);
        for file in files_under(&sandbox.path(&stored), &["csv"]) {
            let name = file.file_name().unwrap().to_str().unwrap();
            let (then, today) = (read_csv(&file), sandbox.csv(&format!("today/{name}")));
            assert_eq!(then.len(), today.len(), "{folder}/{name}");
            let is_fixed = |column: &&String| {
                name == "events.csv"
                    || !column.ends_with("_ns") && !MAY_DIFFER.contains(&&***column)
            };
            for (then, today) in then.iter().zip(&today) {
                for column in then.keys().filter(is_fixed) {
                    assert_eq!(then[column], today[column], "{folder}/{name}: {column}");
                }
            }
        }
        let [then, today] = [&*stored, "today"].map(|folder| {
            serde_json::from_slice::<Value>(&sandbox.read(&format!("{folder}/replay.json")))
                .unwrap()
        });
        for (key, value) in then.as_object().unwrap() {
            assert!(today[key] == *value, "{folder}/replay.json: {key}");
        }
    }
}

/// A copy of the stored files, since commands write beside them.
pub fn copies() -> Sandbox {
    let sandbox = Sandbox::new();
    for file in files_under(STORED.as_ref(), &["toml", "csv", "json", "tmx", "snapshot"]) {
        let copy = sandbox.path("").join(file.strip_prefix(STORED).unwrap());
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::copy(file, copy).unwrap();
    }
    sandbox
}

const CHECK: &str = "check world-v1.toml --baseline v1/baseline.csv";
const AUDIT: &str = "audit v1/run/events.csv";
const REPLAY: &str = "run v1/stress-2/repro.toml --claims faulty-greedy --audit full";

#[test]
fn a_snapshot_that_is_wrong_under_a_right_checksum_is_no_panic() {
    let scenario = Scenario::load(format!("{STORED}/world-v1.toml"));
    let (scenario, sandbox) = (Arc::new(scenario.unwrap()), Sandbox::new());
    let sound = std::fs::read(format!("{STORED}/world-v1.snapshot")).unwrap();
    let (mut options, mut misfits) = (Options::default(), 0);
    options.threads = 1;
    for (at, flip) in (BODY..sound.len()).flat_map(|at| [(at, 0x01), (at, 0x74)]) {
        let mut bytes = sound.clone();
        bytes[at] ^= flip;
        let checksum = xxhash_rust::xxh3::xxh3_64(&bytes[BODY..]);
        bytes[BODY - 8..BODY].copy_from_slice(&checksum.to_le_bytes());
        let path = sandbox.write("wrong", bytes).path("wrong");
        match Simulation::resume(scenario.clone(), &options, path) {
            Ok(mut simulation) => drop((0..20).try_for_each(|_| simulation.step().map(drop))),
            Err(error) => misfits += usize::from(error.to_string().contains("does not fit")),
        }
    }
    assert!(misfits > 0);
}

#[test]
fn a_format_1_baseline_still_holds() {
    assert!(copies().waybench(CHECK).exits(0).stdout.contains(DIGEST_V1));
}

#[test]
fn a_format_1_event_log_is_judged() {
    copies().waybench(&format!("{AUDIT} --scenario world-v1.toml")).exits(0);
}

#[test]
fn a_format_1_reproducer_fails_again() {
    assert!(copies().waybench(REPLAY).exits(1).stdout.contains("two-routes"));
}

#[test]
fn format_1_shards_are_merged() {
    let sandbox = copies();
    sandbox.waybench("merge v1/sweep-1 v1/sweep-2 --out sweep").exits(0);
    let rows = sandbox.csv("sweep/sweep.csv");
    assert_eq!(cells(&rows, "job seed"), ["0 7", "1 8", "2 9"]);
    assert_eq!(rows[0]["digest"], DIGEST_V1);
    sandbox.waybench("merge v1/stress-1 v1/stress-2 --out stress").exits(1);
    assert_eq!(cells(&sandbox.csv("stress/stress.csv"), "outcome"), ["pass", "safety", "pass"]);
}

#[test]
fn format_1_results_are_drawn() {
    let sandbox = copies();
    for (folder, value) in [
        ("run", DIGEST_V1),
        ("sweep-1", "world-v1"),
        ("stress-2", "two-routes"),
        ("compare", DIGEST_V1),
        ("calibration", "a machine"),
    ] {
        sandbox.waybench(&format!("report v1/{folder}")).exits(0);
        let page = String::from_utf8(sandbox.read(&format!("v1/{folder}/report.html"))).unwrap();
        assert!(page.contains(value), "{folder}");
    }
}

#[test]
fn what_is_written_today_has_every_column_of_format_1() {
    let sandbox = copies();
    let compare = "compare --threshold 1000 world-v1.toml --ticks 9";
    sandbox.waybench("run world-v1.toml --trace --out run").exits(0);
    sandbox.waybench("sweep world-v1.toml --out sweep-1").exits(0);
    sandbox.waybench("stress --claims faulty-greedy --agents 9 --out stress-2").exits(1);
    sandbox.waybench(&format!("{compare} --calibrate --trials 1 --out calibration")).exits(0);
    let binaries = [env!("CARGO_BIN_EXE_waybench"); 2];
    let options = compare.split(' ').skip(1).chain(["--out", "compare"]);
    sandbox.waybench_with(["compare"].into_iter().chain(binaries).chain(options)).exits(0);

    let header = |file: &Path| csv::Reader::from_path(file).unwrap().headers().unwrap().clone();
    for folder in ["run", "sweep-1", "stress-2", "compare", "calibration"] {
        for stored in files_under(&sandbox.path("v1").join(folder), &["csv"]) {
            let today = header(&sandbox.path(folder).join(stored.file_name().unwrap()));
            for column in &header(&stored) {
                assert!(today.iter().any(|it| it == column), "{}: {column}", stored.display());
            }
        }
    }
}

#[test]
fn a_later_format_is_refused_as_such() {
    for (file, format_1, format_2, command) in [
        ("world-v1.toml", "version = 1", "version = 2", "run world-v1.toml"),
        ("world-v1.snapshot", "t\n\x01", "t\n\x20", "run world-v1.toml --resume world-v1.snapshot"),
        ("v1/baseline.csv", "\n1,", "\n2,", CHECK),
        ("v1/run/summary.csv", ",1\n", ",2\n", AUDIT),
        ("v1/run/summary.csv", ",1\n", ",2\n", "report v1/run"),
        ("v1/run/replay.json", "\"format\":1", "\"format\":2", "report v1/run"),
        ("v1/sweep-1/sweep.csv", ",1\n", ",2\n", "report v1/sweep-1"),
        ("v1/stress-1/stress.csv", ",1\n", ",2\n", "report v1/stress-1"),
        ("v1/compare/compare.csv", ",1\n", ",2\n", "report v1/compare"),
        ("v1/calibration/calibration.csv", ",1\n", ",2\n", "report v1/calibration"),
        ("v1/stress-2/repro.toml", "version = 1", "version = 2", REPLAY),
        ("v1/sweep-2/shard.json", "\"format\": 1", "\"format\": 2", "merge v1/sweep-1 v1/sweep-2"),
    ] {
        let sandbox = copies();
        let mut bytes = sandbox.read(file);
        let at = bytes.windows(format_1.len()).position(|it| it == format_1.as_bytes()).unwrap();
        bytes[at..][..format_2.len()].copy_from_slice(format_2.as_bytes());
        let said = sandbox.write(file, bytes).waybench(command).exits(2).stderr;
        let cause = said.lines().find(|line| line.starts_with("error")).unwrap();
        assert!(["format", "2", "reads"].iter().all(|it| cause.contains(it)), "{file}: {said}");
    }
}
