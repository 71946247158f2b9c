//! waybench beside what a Rust game programmer would otherwise use:
//!
//!     cd peers && cargo bench [-- WORKLOAD... FOLDER]
//!
//! The `path` workloads read the Moving AI sets in FOLDER, or in `$WAYBENCH_CORPUS/grids/movingai`.

mod check;
mod claims;
mod figures;
mod game;
mod paths;
mod plot;
mod sides;
mod strategies;
mod ticks;
#[path = "../../benches/common/workloads.rs"]
mod workloads;

use std::error::Error;
use std::path::{Path, PathBuf};

use figures::Figure;
use paths::Set;
use waybench::{AuditLevel, Blueprint, Output, Run};
use workloads::Crowd;

const RESULTS: &str = "results/bench";

type Workload = (&'static str, fn() -> Vec<Figure>);
type PathWorkload = (&'static str, fn(&[Set]) -> Vec<Figure>);

const WORKLOADS: [Workload; 18] = [
    // First, while the process's peak is still its own.
    ("memory", || memory(1_000_000)),
    ("patrol-1k", || ticks::patrol(1000)),
    ("patrol-10k", || ticks::patrol(10_000)),
    ("patrol-100k", || ticks::patrol(100_000)),
    ("patrol-1m", || ticks::patrol(1_000_000)),
    ("detect", || ticks::detect(100_000)),
    ("tick-1k", || ticks::tick(1000)),
    ("tick-10k", || ticks::tick(10_000)),
    ("tick-100k", || ticks::tick(100_000)),
    ("tick-1m", || ticks::tick(1_000_000)),
    ("scaling", || ticks::scaling(&[100_000, 1_000_000, 10_000_000])),
    ("claim-spread", || claims::mass(Crowd::Spread, 100_000)),
    ("claim-cluster", || claims::mass(Crowd::Cluster, 100_000)),
    ("claim-spawn", || claims::mass(Crowd::Spawn, 100_000)),
    ("point", || claims::spawn_point(100_000)),
    ("steady-ample", || claims::steady(100_000, 200_000)),
    ("steady-scarce", || claims::steady(100_000, 90_000)),
    ("everywhere", claims::everywhere),
];

const PATH_WORKLOADS: [PathWorkload; 4] = [
    ("path-sets", paths::sets),
    ("path-prepare", paths::prepare),
    ("path-crowd", paths::crowd),
    ("path-patrol", paths::patrol),
];

fn main() -> Result<(), Box<dyn Error>> {
    if option_env!("BUILT_FOR_THIS_MACHINE").is_none() {
        eprintln!("warning: the peers lack this machine's instructions: run cargo in `peers`");
    }
    let words = std::env::args().skip(1).filter(|word| word != "--bench");
    let (folders, wanted): (Vec<_>, Vec<_>) = words.partition(|word| Path::new(word).is_dir());
    let names = [&WORKLOADS.map(|it| it.0)[..], &PATH_WORKLOADS.map(|it| it.0)].concat();
    if let Some(word) = wanted.iter().find(|&word| !names.iter().any(|it| it.starts_with(word))) {
        return Err(
            format!("`{word}` is no folder, and the workloads are {}", names.join(", ")).into()
        );
    }
    let is_wanted =
        |name: &str| wanted.is_empty() || wanted.iter().any(|start| name.starts_with(start));

    let mut on_paths = Vec::from_iter(PATH_WORKLOADS.iter().filter(|(name, _)| is_wanted(name)));
    let corpus =
        std::env::var_os("WAYBENCH_CORPUS").map(|it| Path::new(&it).join("grids/movingai"));
    let mut sets = Vec::new();
    match folders.first().map(PathBuf::from).or(corpus) {
        _ if on_paths.is_empty() => {}
        Some(folder) => sets = Set::read_all(&std::path::absolute(folder)?)?,
        None => {
            eprintln!("skipping the path workloads: name the folder of the Moving AI sets");
            on_paths.clear();
        }
    }
    std::env::set_current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(".."))?;

    println!(
        "work                       size  side        threads     cost each  over the first (10th to 90th percentile)"
    );
    let chosen = WORKLOADS.iter().filter(|(name, _)| is_wanted(name));
    let track = workloads::track();
    let track = Path::new(&track).file_stem().unwrap_or_default().to_string_lossy();
    let figures = record(chosen.map(|(_, workload)| workload()), &track, "peers.csv")?;
    if wanted.is_empty() {
        plot::draw(&figures, &Path::new(RESULTS).join("peers.svg"))?;
    }
    record(on_paths.iter().map(|(_, workload)| workload(&sets)), "", "paths.csv")?;
    Ok(())
}

/// Prints each workload's figures as they come, and saves them all if there are any.
fn record(
    workloads: impl Iterator<Item = Vec<Figure>>,
    track: &str,
    file: &str,
) -> Result<Vec<Figure>, Box<dyn Error>> {
    let figures =
        Vec::from_iter(workloads.inspect(|_| println!()).flatten().inspect(Figure::print));
    if !figures.is_empty() {
        let path = Path::new(RESULTS).join(file);
        std::fs::create_dir_all(RESULTS)?;
        figures::save(&figures, track, &path)?;
        println!("\nThe figures are in {}", path.display());
    }
    Ok(figures)
}

/// The peak resident bytes of a whole run, from loading it to writing its files. Only on Linux.
fn memory(size: u64) -> Vec<Figure> {
    let scenario =
        Blueprint::from_toml(&workloads::mixed(size)).unwrap().ticks(300).build().unwrap();
    let folder = tempfile::tempdir().unwrap();
    let run = Run::new(scenario).audit(AuditLevel::Off).output(Output::to(folder.path()));
    let figure = |bytes: u64| {
        let (costs, side) =
            ([bytes as f64 / size as f64], ("waybench", rayon::current_num_threads()));
        Figure { unit: "bytes", ..Figure::new("memory", size, side, &costs, &costs) }
    };
    run.execute().unwrap().peak_memory.map(figure).into_iter().collect()
}
