//! waybench beside what a Rust game programmer would otherwise use:
//!
//!     cd peers && cargo bench [-- WORKLOAD...]

mod check;
mod claims;
mod figures;
mod game;
mod plot;
mod sides;
mod strategies;
mod ticks;
#[path = "../../benches/common/workloads.rs"]
mod workloads;

use std::error::Error;
use std::path::Path;

use figures::Figure;
use waybench::{AuditLevel, Blueprint, Output, Run};
use workloads::Crowd;

type Workload = (&'static str, fn() -> Vec<Figure>);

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

fn main() -> Result<(), Box<dyn Error>> {
    if option_env!("BUILT_FOR_THIS_MACHINE").is_none() {
        eprintln!("warning: the peers lack this machine's instructions: run cargo in `peers`");
    }
    std::env::set_current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(".."))?;
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let is_wanted =
        |name: &str| wanted.is_empty() || wanted.iter().any(|start| name.starts_with(start));
    let chosen: Vec<Workload> = WORKLOADS.into_iter().filter(|(name, _)| is_wanted(name)).collect();
    if chosen.is_empty() {
        return Err(
            format!("the workloads are {}", WORKLOADS.map(|(name, _)| name).join(", ")).into()
        );
    }

    println!(
        "work                 size  side      threads  cost each  over the first (10th to 90th percentile)"
    );
    let mut figures = Vec::new();
    for (_, workload) in chosen {
        println!();
        figures.extend(workload().into_iter().inspect(Figure::print));
    }
    let (folder, track) = (Path::new("results/bench"), workloads::track());
    let track = Path::new(&track).file_stem().unwrap_or_default().to_string_lossy();
    std::fs::create_dir_all(folder)?;
    figures::save(&figures, &track, &folder.join("peers.csv"))?;
    if wanted.is_empty() {
        plot::draw(&figures, &folder.join("peers.svg"))?;
    }
    println!("\nThe figures are in {}", folder.join("peers.csv").display());
    Ok(())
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
