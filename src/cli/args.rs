//! The options that several commands share.

use std::path::{Path, PathBuf};
use std::process;
use std::time::Duration;

use clap::Args;

use super::console::Console;
use crate::harness::HangPolicy;
use crate::model::{InputError, Simd};
use crate::plugin::{Launch, Pathfinding, Registry};
use crate::results::{Output, Replaced};
use crate::scenario::{Amount, Blueprint, Scenario};
use crate::sim::{Engine, Options};

/// Changes to whatever scenario is loaded.
#[derive(Args, Clone, Debug, Default, PartialEq)]
#[command(next_help_heading = "Scenario", allow_negative_numbers = true)]
pub(super) struct ScenarioArgs {
    /// The seed from which every random value is drawn
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// How many ticks to run, counted from tick 0
    #[arg(long, value_name = "N")]
    pub ticks: Option<u64>,
    /// Ticks in a simulated second
    #[arg(long, value_name = "HZ")]
    pub tick_rate: Option<f64>,
    /// Agents in all; groups keep their proportions
    #[arg(long, value_name = "N")]
    pub agents: Option<u64>,
    /// Vehicles in all; groups keep their proportions
    #[arg(long, value_name = "N")]
    pub vehicles: Option<u64>,
    /// Generated routes in all
    #[arg(long, value_name = "N")]
    pub routes: Option<u64>,
    #[command(flatten)]
    pub setup: SetupArgs,
}

/// The scenario options that `sweep` also takes as single values.
#[derive(Args, Clone, Debug, Default, PartialEq)]
pub(super) struct SetupArgs {
    /// Laps in the race; 0 is endless
    #[arg(long, value_name = "N")]
    pub laps: Option<u64>,
    /// Seconds for which every agent holds a route: a number, or LEAST,MOST
    #[arg(long, value_name = "S", value_parser = amount)]
    pub hold: Option<Amount>,
    /// Seconds for which every agent rests after its hold: a number, or LEAST,MOST
    #[arg(long, value_name = "S", value_parser = amount)]
    pub rest: Option<Amount>,
    /// Start every agent at this waypoint
    #[arg(long, value_name = "WAYPOINT")]
    pub spawn: Option<String>,
    /// An object layer to read from the Tiled map; may be repeated
    #[arg(long = "layer", value_name = "NAME")]
    pub layers: Vec<String>,
    /// A layer of the Tiled map whose tiles and shapes are walls; may be repeated
    #[arg(long, value_name = "LAYER")]
    pub walls: Vec<String>,
}

impl ScenarioArgs {
    pub fn open(&self, input: &Path) -> Result<Blueprint, InputError> {
        let SetupArgs { laps, hold, rest, spawn, layers, walls } = &self.setup;
        let mut blueprint = Blueprint::open(input)?.set_by_flags();
        // Each fold calls its setter only if the option was given.
        blueprint = self.seed.into_iter().fold(blueprint, Blueprint::seed);
        blueprint = self.ticks.into_iter().fold(blueprint, Blueprint::ticks);
        blueprint = self.tick_rate.into_iter().fold(blueprint, Blueprint::tick_rate);
        blueprint = self.agents.into_iter().fold(blueprint, Blueprint::agent_count);
        blueprint = self.vehicles.into_iter().fold(blueprint, Blueprint::vehicle_count);
        blueprint = self.routes.into_iter().fold(blueprint, Blueprint::route_count);
        blueprint = laps.iter().copied().fold(blueprint, Blueprint::laps);
        blueprint = hold.iter().copied().fold(blueprint, Blueprint::hold);
        blueprint = rest.iter().copied().fold(blueprint, Blueprint::rest);
        blueprint = spawn.as_deref().into_iter().fold(blueprint, Blueprint::spawn);
        blueprint = if walls.is_empty() { blueprint } else { blueprint.wall_layers(walls) };
        Ok(if layers.is_empty() { blueprint } else { blueprint.layers(layers) })
    }
}

pub(super) fn amount(text: &str) -> Result<Amount, &'static str> {
    let numbers: Result<Vec<f64>, _> =
        text.split(',').map(|number| number.trim().parse()).collect();
    match numbers.as_deref() {
        Ok(&[value]) => Ok(value.into()),
        Ok(&[least, most]) => Ok([least, most].into()),
        _ => Err("give a number, or two as in 2,5"),
    }
}

/// How to simulate.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Simulation")]
pub(super) struct SimulationArgs {
    /// Threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub threads: Option<u64>,
    /// Which engine moves the entities
    #[arg(long, value_enum, default_value_t)]
    pub engine: Engine,
    /// Which vector instructions to use
    #[arg(long, value_enum, default_value_t)]
    pub simd: Simd,
    /// The claim strategy {claims}
    #[arg(long, value_name = "NAME")]
    pub claims: Option<String>,
    /// The checkpoint detector {detectors}
    #[arg(long, value_name = "NAME")]
    pub detector: Option<String>,
    /// The pathfinder {pathfinders}
    #[arg(long, value_name = "NAME")]
    pub pathfinder: Option<String>,
    #[command(flatten)]
    pub programs: ProgramArgs,
}

impl SimulationArgs {
    /// The scenario's own warnings, and any about these options on it.
    pub fn warnings(&self, scenario: &Scenario) -> Vec<String> {
        let unused = self.pathfinder.as_ref().and_then(|_| Pathfinding::notice(scenario));
        scenario.warnings().iter().cloned().chain(unused).collect()
    }

    pub fn options(&self, registry: &Registry) -> Result<Options, InputError> {
        Ok(Options {
            engine: self.engine,
            threads: self.threads.unwrap_or(0) as usize,
            simd: self.simd,
            claims: registry.claims(self.claims.as_deref())?,
            detection: registry.detection(self.detector.as_deref())?,
            pathfinding: registry.pathfinding(self.pathfinder.as_deref())?,
            ..Options::default()
        })
    }
}

/// How long a program may take to start, unless `--timeout` is longer.
const START_TIME: Duration = Duration::from_secs(10);

#[derive(Args, Clone, Debug)]
pub(super) struct ProgramArgs {
    /// A program with plug-ins of your own, in C++, C# or Python, which become the default; may be
    /// repeated
    #[arg(long = "plugin", value_name = "COMMAND")]
    commands: Vec<String>,
}

impl ProgramArgs {
    /// Starts the programs, and adds their plug-ins to `registry`. With `echoes`, what they print
    /// goes to standard error.
    pub fn start(
        &self,
        registry: &Registry,
        timeout: Option<Duration>,
        echoes: bool,
    ) -> Result<Registry, InputError> {
        let (mut registry, timeout) =
            (registry.clone(), timeout.unwrap_or_default().max(START_TIME));
        for command in self.commands.iter().rev().cloned() {
            registry.add_program(Launch { command, timeout, echoes })?;
        }
        Ok(registry)
    }
}

/// Where results go.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Output")]
pub(super) struct OutputArgs {
    /// The folder for the results [default: a new one under results/]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Replace the results that are already in that folder
    #[arg(long)]
    pub force: bool,
    /// Also draw the results as report.html, one page that works offline
    #[arg(long)]
    pub report: bool,
}

/// What `--force` has replaced. The command's result decides whether that is final.
pub(super) static REPLACED: Replaced = Replaced::new();

impl OutputArgs {
    pub fn output(&self) -> Output {
        Output { folder: self.out.clone(), force: self.force, replaced: Some(&REPLACED) }
    }
}

#[derive(Args)]
pub(super) struct HangArgs {
    /// Seconds after which one call of a plug-in counts as a hang [default: 10, more on a large map]
    #[arg(long, value_name = "S", value_parser = seconds)]
    pub timeout: Option<Duration>,
}

impl HangArgs {
    /// A hung thread cannot be stopped, so the process ends.
    pub fn policy(&self) -> HangPolicy {
        let exit = |error: &_| process::exit(Console { quiet: false }.fail(error) as i32);
        HangPolicy { timeout: self.timeout, exit }
    }
}

pub(super) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|number| Duration::try_from_secs_f64(number).ok());
    seconds.filter(|seconds| !seconds.is_zero()).ok_or("give a number above 0")
}
