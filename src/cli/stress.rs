//! `waybench stress`.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{env, panic};

use clap::builder::RangedU64ValueParser;
use clap::{Args, value_parser};

use super::args::{HangArgs, OutputArgs, ProgramArgs, ScenarioArgs, SetupArgs, amount, seconds};
use super::console::{Console, Exit};
use super::signals;
use super::stress_selection::{Selection, distinct};
use crate::audit::AuditLevel;
use crate::harness::{Campaign, Length, Pattern, WorkloadOptions};
use crate::model::{Error, InputError, cores};
use crate::plugin::Registry;
use crate::report::stress_summary;
use crate::results::{ResultKind, Shard};
use crate::scenario::{Amount, limits};

/// Hunt for bugs in claim strategies, detectors and pathfinders, and rank the strategies under contention
#[derive(Args)]
#[command(after_help = "Examples:
  waybench stress                                         every sound strategy on every pattern
  waybench stress --claims mutex,atomic --threads 1,2,8   how do these two scale?
  waybench stress --claims faulty-race                    watch a planted fault being caught
  waybench stress --detector mine                         aim wheels at the edges of checkpoints
  waybench stress --pathfinder faulty-cut-corner          watch a bad path shrink to a few cells
  waybench stress level.tmx --agents 50000                the patterns on your own routes
  waybench stress --pattern swarm --seconds 600           hunt for a rare failure")]
pub(super) struct Arguments {
    /// A Tiled map or scenario whose routes, or walls, to use [default: generated ones]
    input: Option<PathBuf>,
    /// The strategies to run {stress_claims}
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    claims: Vec<String>,
    /// The detectors to run [default: your own, unless another plug-in is named]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    detector: Vec<String>,
    /// The pathfinders to run [default: your own, unless another plug-in is named]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pathfinder: Vec<String>,
    #[command(flatten)]
    programs: ProgramArgs,
    /// The thread counts to run; more than the cores is allowed [default: 1, 2 and the cores]
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    #[arg(value_parser = RangedU64ValueParser::<usize>::from(1..=limits::THREADS as u64))]
    threads: Vec<usize>,
    /// The patterns to run [default: all; with INPUT or a Scenario option, not `mixed` or `sizes`]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', value_enum)]
    pattern: Vec<Pattern>,
    /// How many seeds to run everything with
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = value_parser!(u64).range(1..))]
    seeds: u64,
    /// Go through seeds for this long instead
    #[arg(long, value_name = "S", conflicts_with = "seeds", value_parser = seconds)]
    seconds: Option<Duration>,
    /// The first seed
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Run only every Nth run, from the Ith, for `merge` to join
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// How much to check
    #[arg(long, value_enum, default_value = "full")]
    audit: AuditLevel,
    /// Count the ticks that take more milliseconds than this
    #[arg(long, value_name = "MS", default_value = "16.7", value_parser = seconds)]
    budget_ms: Duration,
    #[command(flatten)]
    hang: HangArgs,
    #[command(flatten)]
    workloads: WorkloadArgs,
    #[command(flatten)]
    output: OutputArgs,
}

#[derive(Args)]
#[command(
    next_help_heading = "Scenario (for the ranked patterns, each of which has its own defaults)"
)]
struct WorkloadArgs {
    /// Agents in all
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(..=limits::ENTITIES))]
    agents: Option<u64>,
    /// Generated routes in all
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(..=limits::ROUTES))]
    routes: Option<u64>,
    /// Ticks in each run, at 50 a second
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    /// Seconds for which every agent holds a route: a number, or LEAST,MOST
    #[arg(long, value_name = "S", value_parser = amount)]
    hold: Option<Amount>,
    /// Seconds for which every agent rests after its hold: a number, or LEAST,MOST
    #[arg(long, value_name = "S", value_parser = amount)]
    rest: Option<Amount>,
    /// The waypoint of INPUT at which `spawn`, `cluster` and `chain` begin
    #[arg(long, value_name = "WAYPOINT", requires = "input")]
    spawn: Option<String>,
    /// An object layer to read from the Tiled map; may be repeated
    #[arg(long = "layer", value_name = "NAME", requires = "input")]
    layers: Vec<String>,
    /// A layer of the Tiled map whose tiles and shapes are walls, for `crowds`; may be repeated
    #[arg(long, value_name = "LAYER", requires = "input")]
    walls: Vec<String>,
}

impl Arguments {
    pub fn execute(self, registry: &Registry, console: Console) -> Result<Exit, Error> {
        let workloads = self.workloads.load(self.input, console)?;
        let (claims, detectors, patterns) = (&self.claims, &self.detector, &self.pattern);
        let timeout = self.hang.timeout;
        let registry = &self.programs.start(registry, timeout, false)?;
        let selection = Selection {
            claims,
            detectors,
            pathfinders: &self.pathfinder,
            patterns,
            registry,
            workloads: &workloads,
            timeout,
            console,
        };
        let (plug_ins, patterns) = selection.resolve()?;
        // Every shard must number the runs alike, whatever its machine's core count.
        let max_threads = if self.shard.is_some() { 8 } else { cores() };
        let program = env::args_os().next().unwrap_or_else(|| "waybench".into());
        let campaign = Campaign {
            plug_ins,
            patterns,
            // A thread race needs two threads, even on one core.
            threads: distinct(if self.threads.is_empty() {
                vec![1, 2, max_threads]
            } else {
                self.threads
            }),
            first_seed: self.seed,
            length: self.seconds.map_or(Length::Seeds(self.seeds), Length::Time),
            workloads,
            audit: self.audit,
            budget: self.budget_ms / 1000,
            timeout,
            shard: self.shard.unwrap_or(Shard::WHOLE),
            output: self.output.output(),
            program: program.to_string_lossy().into(),
            interrupt: signals::defer(),
        };
        if campaign.runs() == Some(0) {
            console.warn_of_empty_shard(campaign.shard);
        }
        console.warn_if_unoptimised();
        show_each_panic_once();

        let bar = console.progress(campaign.runs(), "runs");
        let summary = campaign.execute(move || bar.inc(1))?;
        console.print(&stress_summary(&summary))?;
        if let Some(folder) = &summary.folder {
            self.output.report(folder, ResultKind::Stress, console)?;
        }
        if summary.interrupted {
            return console
                .interrupted("the runs that had ended are kept, as an unfinished campaign");
        }
        Ok(summary.verdict().into())
    }
}

impl WorkloadArgs {
    fn load(self, input: Option<PathBuf>, console: Console) -> Result<WorkloadOptions, InputError> {
        let Self { agents, routes, ticks, hold, rest, spawn, layers, walls } = self;
        let workloads = WorkloadOptions { agents, routes, ticks, hold, rest, ..Default::default() };
        let Some(input) = input else { return Ok(workloads) };
        let setup = SetupArgs { layers, walls, ..Default::default() };
        let map = ScenarioArgs { routes, setup, ..Default::default() }.open(&input)?.build()?;
        console.warn(map.warnings());
        if map.maps[0].routes.is_empty() && map.maps[0].grid.is_none() {
            let help = "give a map or scenario that has routes, or none to generate them";
            return Err(InputError::about(&input, "there is no route to claim", help));
        }
        let spawn = spawn.map(|name| map.waypoints().get(&name).map(|at| at.position.into()));
        Ok(WorkloadOptions { spawn: spawn.transpose()?, map: Some(Arc::new(map)), ..workloads })
    }
}

/// Shrinking makes a plug-in panic at the same line hundreds of times.
fn show_each_panic_once() {
    let (show, shown) = (panic::take_hook(), Mutex::new(HashSet::new()));
    panic::set_hook(Box::new(move |panic| {
        let place = panic.location().map(ToString::to_string);
        if shown.lock().is_ok_and(|mut shown| shown.insert(place)) {
            show(panic);
        }
    }));
}
