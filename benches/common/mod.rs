//! What the criterion benchmarks share: their settings, and the CSV file that they write.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use criterion::Criterion;
use serde_json::Value;

static STARTED: OnceLock<SystemTime> = OnceLock::new();

/// Call this first: [`save_csv`] saves only the figures measured after it.
pub fn criterion() -> Criterion {
    STARTED.get_or_init(SystemTime::now);
    Criterion::default()
        .output_directory(&figures_folder())
        .sample_size(20)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_millis(1500))
        .configure_from_args()
}

fn figures_folder() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("criterion")
}

/// Writes this run's medians, with their 95% intervals, to `results/bench/NAME.csv`.
pub fn save_csv(name: &str) {
    let mut rows = Vec::new();
    gather(&figures_folder(), &mut rows);
    if rows.is_empty() {
        return;
    }
    rows.sort();
    let path = Path::new("results/bench").join(name).with_extension("csv");
    fs::create_dir_all("results/bench").unwrap();
    let mut file = csv::Writer::from_path(&path).unwrap();
    let header = "group,case,size,median_ns,low_ns,high_ns,elements,elements_per_s,version,machine";
    file.write_record(header.split(',')).unwrap();
    for row in rows {
        file.write_record(
            row.into_iter().chain([env!("CARGO_PKG_VERSION").into(), waybench::machine()]),
        )
        .unwrap();
    }
    file.flush().unwrap();
    println!("The figures are in {}", path.display());
}

fn gather(folder: &Path, rows: &mut Vec<Vec<String>>) {
    rows.extend(row(&folder.join("new")));
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        gather(&entry.path(), rows);
    }
}

/// `None` unless `folder` holds figures from this run.
fn row(folder: &Path) -> Option<Vec<String>> {
    let measured = fs::metadata(folder.join("estimates.json")).ok()?.modified().ok()?;
    if measured < *STARTED.get().expect("the benchmark begins with `common::criterion()`") {
        return None;
    }
    let read = |file| serde_json::from_slice::<Value>(&fs::read(folder.join(file)).ok()?).ok();
    let (id, estimates) = (read("benchmark.json")?, read("estimates.json")?);
    let (median, interval) =
        (&estimates["median"]["point_estimate"], &estimates["median"]["confidence_interval"]);
    let elements = id["throughput"]["Elements"].as_f64();
    let rate =
        elements.zip(median.as_f64()).map(|(elements, nanoseconds)| elements * 1e9 / nanoseconds);
    let names = ["group_id", "function_id", "value_str"]
        .map(|key| id[key].as_str().unwrap_or_default().to_owned());
    let figures = [
        median.as_f64(),
        interval["lower_bound"].as_f64(),
        interval["upper_bound"].as_f64(),
        elements,
        rate,
    ];
    Some(
        names
            .into_iter()
            .chain(
                figures
                    .map(|figure| figure.map(|figure| format!("{figure:.0}")).unwrap_or_default()),
            )
            .collect(),
    )
}
