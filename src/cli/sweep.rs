//! `waybench sweep`.

use std::path::PathBuf;

use clap::{Args, value_parser};

use super::args::{HangArgs, OutputArgs, ProgramArgs, ScenarioArgs, SetupArgs};
use super::console::{Console, Exit};
use super::signals;
use crate::audit::AuditLevel;
use crate::harness::{Seeds, SweepGrid, SweepPlan};
use crate::model::{Error, InputError, Simd};
use crate::plugin::Registry;
use crate::report::sweep_summary;
use crate::results::{ResultKind, Shard, SweepFile, shell_word};
use crate::scenario::limits;
use crate::sim::Engine;

/// Run every combination of sizes, engines, strategies, threads and seeds, into one CSV file
///
/// To resume a sweep that was stopped, repeat its command with --out naming its folder.
#[derive(Args)]
#[command(after_help = "Examples:
  waybench sweep patrol --agents 1000,10000,100000 --routes-per-agent 2 --threads 1,2 --out scaling
  waybench sweep crowd --claims indexed,parallel,atomic --seeds 5
  waybench sweep race --engine batch,reference --seeds 8 --shard 2/4 --out shards/2")]
pub(super) struct Arguments {
    /// Scenario files, built-in scenarios' names, Tiled maps or track CSVs
    #[arg(default_value = "default", value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Run only the Ith of N parts, from 1; `waybench merge` joins them
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// How much to check
    #[arg(long, value_enum, default_value = "sampled")]
    audit: AuditLevel,
    #[command(flatten)]
    programs: ProgramArgs,
    #[command(flatten)]
    hang: HangArgs,
    #[command(flatten)]
    axes: GridArgs,
    #[command(flatten)]
    fixed: FixedArgs,
    #[command(flatten)]
    output: OutputArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Grid")]
struct GridArgs {
    /// Agents in all
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    agents: Vec<u64>,
    /// Vehicles in all
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    vehicles: Vec<u64>,
    /// Generated routes in all
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    routes: Vec<u64>,
    /// Generate this many routes for each of --agents
    #[arg(long, value_name = "X", requires = "agents", conflicts_with = "routes")]
    #[arg(value_parser = positive)]
    routes_per_agent: Option<f64>,
    /// Engines
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', default_value = "batch")]
    engine: Vec<Engine>,
    /// Vector instructions
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', default_value = "auto")]
    simd: Vec<Simd>,
    /// Claim strategies {claims}
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    claims: Vec<String>,
    /// Checkpoint detectors {detectors}
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    detector: Vec<String>,
    /// Pathfinders {pathfinders}
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pathfinder: Vec<String>,
    /// Threads [default: one for each core]
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    #[arg(value_parser = value_parser!(u64).range(1..=limits::THREADS as u64))]
    threads: Vec<u64>,
    /// Seeds, one by one
    #[arg(long, value_name = "N,...", value_delimiter = ',', conflicts_with = "seeds")]
    seed: Vec<u64>,
    /// How many seeds, counting up from the scenario's own
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u64).range(1..))]
    seeds: u64,
}

#[derive(Args)]
#[command(next_help_heading = "Every run")]
struct FixedArgs {
    /// How many ticks to run
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    /// Ticks in a simulated second
    #[arg(long, value_name = "HZ")]
    tick_rate: Option<f64>,
    #[command(flatten)]
    setup: SetupArgs,
}

impl Arguments {
    pub fn execute(self, registry: &Registry, console: Console) -> Result<Exit, Error> {
        let (output, shard) = (self.output.clone(), self.shard.unwrap_or(Shard::WHOLE));
        let sweep = SweepPlan::new(self.grid(registry)?, shard)?;
        console.warn_if_unoptimised();
        console.warn(&sweep.warnings);

        let interrupt = signals::defer();
        let mut file = SweepFile::open(&output.output(), sweep.manifest.clone(), |job| {
            sweep.is_in_shard(job)
        })?;
        let path = file.folder().join(sweep.manifest.csv_name());
        let (done, all) = (file.done().len() as u64, sweep.shard_jobs().count() as u64);
        if all == 0 {
            console.warn_of_empty_shard(shard);
        } else if done > 0 {
            console.warn(&[format!(
                "kept the {done} of {all} runs that {} already has; --force starts afresh",
                path.display()
            )]);
        }
        let bar = console.progress(Some(all - done), "runs");
        bar.set_message(format!("· {}", path.display()));
        sweep.complete(&mut file, &interrupt, move || bar.inc(1))?;

        let (rows, folder) = (file.rows()?, file.folder().to_owned());
        let verdict = file.finish(&rows, all)?;
        console.print(&sweep_summary(&rows, shard, &path))?;
        output.report(&folder, ResultKind::Sweep, console)?;
        let Some(verdict) = verdict else {
            let (done, folder) = (rows.len(), shell_word(&folder.to_string_lossy()));
            return console.interrupted(&format!(
                "{done} of {all} runs are done; to go on, repeat the command with --out {folder} and no --force"
            ));
        };
        Ok(verdict.into())
    }

    fn grid(self, registry: &Registry) -> Result<SweepGrid, InputError> {
        let registry = self.programs.start(registry, self.hang.timeout, false)?;
        let FixedArgs { ticks, tick_rate, setup } = self.fixed;
        let changes = ScenarioArgs { ticks, tick_rate, setup, ..Default::default() };
        let inputs = self.inputs.iter().map(|input| changes.open(input));
        let GridArgs { agents, vehicles, routes, engine, simd, threads, seed, seeds, .. } =
            self.axes;
        let claims = or_default(&self.axes.claims).map(|name| registry.claims(name));
        let detections = or_default(&self.axes.detector).map(|name| registry.detection(name));
        let pathfinders = or_default(&self.axes.pathfinder).map(|name| registry.pathfinding(name));
        Ok(SweepGrid {
            inputs: inputs.collect::<Result<_, _>>()?,
            agents,
            vehicles,
            routes,
            routes_per_agent: self.axes.routes_per_agent,
            engines: engine,
            simd,
            claims: claims.collect::<Result<_, _>>()?,
            threads,
            seeds: if seed.is_empty() { Seeds::Counted(seeds) } else { Seeds::Listed(seed) },
            detections: detections.collect::<Result<_, _>>()?,
            pathfinders: pathfinders.collect::<Result<_, _>>()?,
            audit: self.audit,
            on_hang: self.hang.policy(),
        })
    }
}

/// With no name given, the one entry is `None`, for the default plug-in.
fn or_default(names: &[String]) -> impl Iterator<Item = Option<&str>> {
    (0..names.len().max(1)).map(|at| names.get(at).map(String::as_str))
}

fn positive(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|number: &f64| *number > 0.0 && number.is_finite());
    number.ok_or("give one number above 0, such as 0.9")
}
