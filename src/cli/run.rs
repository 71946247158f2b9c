//! `waybench run`.

use std::path::PathBuf;
use std::time::Instant;

use clap::Parser;

use super::args::{OutputArgs, ScenarioArgs, SimulationArgs};
use super::ci::CiArgs;
use super::console::{Console, Exit, PATIENCE};
use super::signals;
use crate::audit::AuditLevel;
use crate::harness::{Registry, Run};
use crate::model::Error;
use crate::report::{run_card, run_summary};
use crate::scenario::BUILT_IN;

/// Simulate, audit, and write timing and correctness to CSV
#[derive(Parser)]
#[command(after_help = "Examples:
  waybench run                                 the built-in scenario `default`
  waybench run crowd --agents 100000           a built-in scenario, resized
  waybench run Monza.csv --vehicles 1000       a race on a track's centre line
  waybench run level.tmx --agents 500          patrols on a Tiled map
  waybench run my.toml --audit full --trace    check everything, and log every event")]
pub(super) struct Arguments {
    /// A scenario file, a built-in scenario's name, a Tiled map or a track CSV
    #[arg(default_value = "default")]
    input: PathBuf,
    /// List the built-in scenarios
    #[arg(long)]
    list: bool,
    /// How much to check
    #[arg(long, value_enum, default_value_t)]
    audit: AuditLevel,
    /// Start from this snapshot instead of tick 0
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,
    /// Write a snapshot when the run ends
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    #[command(flatten)]
    scenario: ScenarioArgs,
    #[command(flatten)]
    simulation: SimulationArgs,
    #[command(flatten)]
    output: OutputArgs,
    /// Also write every event, and each entity's final state
    #[arg(long)]
    trace: bool,
    #[command(flatten)]
    ci: CiArgs,
}

impl Arguments {
    pub fn execute(self, registry: &Registry, console: Console) -> Result<Exit, Error> {
        if self.list {
            let lines =
                BUILT_IN.iter().map(|(name, description)| format!("{name:<12}{description}\n"));
            return console.print(&lines.collect::<String>()).map(|()| Exit::Fine);
        }
        let options = self.simulation.options(registry)?;
        let scenario = self.scenario.open(&self.input)?.build()?;
        self.ci.prepare()?;
        console.warn_if_unoptimised();
        console.warn(scenario.warnings());

        let bar = console
            .progress((!scenario.ends_with_race()).then(|| scenario.most_ticks().into()), "ticks");
        let mut run = Run::new(scenario)
            .options(options)
            .audit(self.audit)
            .output(self.output.output())
            .trace(self.trace)
            .stop_on(signals::defer().0);
        run = self.resume.into_iter().fold(run, Run::resume);
        run = self.save.into_iter().fold(run, Run::save);
        let started = Instant::now();
        let summary = run.watch(move |simulation, _| {
            if started.elapsed() > PATIENCE {
                bar.set_position(simulation.tick().into());
            }
        })?;

        console.warn(&summary.warnings);
        console.print(&run_summary(&summary))?;
        if summary.interrupted {
            return console.interrupted("the figures and files are of the ticks so far");
        }
        let card = run_card(&summary);
        self.ci.write(&card)?;
        Ok(card.verdict().into())
    }
}
