//! The scenarios in `tests/cases`, each with the events that it must give.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Row, Sandbox, cells, files_under, number, read_csv};

const ENGINES: [&str; 2] = ["batch", "reference"];

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")
}

fn run(case: &Path, engine: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let options = ["--trace", "--audit", "full", "--out", "out", "--engine", engine];
    sandbox.waybench_with(["run", case.to_str().unwrap()].into_iter().chain(options)).exits(0);
    sandbox
}

#[test]
fn every_case_gives_its_events_on_both_engines() {
    let cases = files_under(&folder(), &["toml"]);
    assert!(cases.len() >= 16);
    for case in cases {
        let text = fs::read_to_string(&case).unwrap();
        let kinds = text.lines().find_map(|line| line.strip_prefix("# Compare: ")).unwrap();
        let compared = |path: &Path| {
            let mut rows: Vec<Row> = read_csv(path);
            rows.retain(|row| kinds.split(' ').any(|kind| kind == row["event"]));
            rows.sort_by_key(|row| row["entity"].clone());
            rows
        };
        let expected = compared(&case.with_extension("expected.csv"));
        for engine in ENGINES {
            let found = compared(&run(&case, engine).path("out/events.csv"));
            let [found_cells, expected_cells] =
                [&found, &expected].map(|rows| cells(rows, "entity event target detail"));
            assert_eq!(found_cells, expected_cells, "{case:?} on {engine}");
            for (found, expected) in found.iter().zip(&expected) {
                let error = number(found, "time") - number(expected, "time");
                assert!(error.abs() <= 1e-4, "{case:?} on {engine}: {found:?}");
            }
        }
    }
}

#[test]
fn the_lowest_total_time_wins() {
    for (case, expected) in [
        ("race/photo-finish.toml", [("q", 1.03), ("p", 1.07)]),
        ("courses/rolling-start.toml", [("far", 1.0), ("near", 2.0)]),
    ] {
        for engine in ENGINES {
            let standings = run(&folder().join(case), engine).csv("out/standings.csv");
            assert_eq!(cells(&standings, "rank status"), ["1 finished", "2 finished"]);
            for (row, (vehicle, time)) in standings.iter().zip(expected) {
                assert_eq!(row["vehicle"], vehicle);
                assert!((number(row, "total_time") - time).abs() <= 1e-4, "{row:?}");
            }
        }
    }
}
