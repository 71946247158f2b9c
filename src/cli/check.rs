//! `waybench check`.

use std::path::PathBuf;

use clap::Args;

use super::args::{HangArgs, ScenarioArgs, SimulationArgs};
use super::ci::CiArgs;
use super::console::{Console, Exit, PROGRESS_DELAY};
use super::signals;
use crate::audit::AuditLevel;
use crate::harness::{Check, QUICK};
use crate::model::{Error, InputError};
use crate::plugin::Registry;
use crate::report::{check_scorecard, check_summary};

/// Hold behaviour against a stored baseline: a gate with no noise
#[derive(Args)]
#[command(after_help = "Examples:
  waybench check --bless                      record the quick built-in scenarios
  waybench check                              do they still do the same, bit for bit?
  waybench check --bless level.toml           add one input, or accept its change
  waybench check level.toml --junit out.xml   check it, and report to CI
  waybench check --claims atomic              a racing strategy is gated by its audit

Exit status: 0 as blessed; 1 a mismatch or a violation; 2 no baseline, or could not run.")]
pub(super) struct Arguments {
    /// Scenario files, built-in scenarios' names, Tiled maps or track CSVs
    #[arg(value_name = "INPUT", default_values = QUICK)]
    inputs: Vec<PathBuf>,
    /// The baseline [default: results/baseline.csv]
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Record these inputs in the baseline, unless the audit finds a violation
    #[arg(long)]
    bless: bool,
    /// How much to audit; `off` is refused
    #[arg(long, value_enum, default_value_t)]
    audit: AuditLevel,
    #[command(flatten)]
    hang: HangArgs,
    #[command(flatten)]
    scenario: ScenarioArgs,
    #[command(flatten)]
    simulation: SimulationArgs,
    #[command(flatten)]
    ci: CiArgs,
}

impl Arguments {
    pub fn execute(self, registry: &Registry, console: Console) -> Result<Exit, Error> {
        let Self { baseline, bless, audit, .. } = self;
        if audit == AuditLevel::Off {
            let error = InputError::new("`check` needs the audit, to know that a run is right");
            return Err(error.with_help("use --audit sampled or --audit full").into());
        }
        let registry = self.simulation.programs.start(registry, self.hang.timeout, false)?;
        let options = self.simulation.options(&registry)?;
        let mut inputs = Vec::new();
        for input in self.inputs {
            let scenario = self.scenario.open(&input)?.build()?;
            console.warn(&self.simulation.warnings(&scenario));
            inputs.push((input, scenario));
        }
        registry.check_programs_are_called(inputs.iter().map(|(_, scenario)| scenario))?;
        self.ci.prepare()?;

        let on_hang = self.hang.policy();
        let check = Check { baseline, bless, audit, options, on_hang, interrupt: signals::defer() };
        let bar = console.progress(None, "ticks");
        let runs = check.execute(inputs, move |input| {
            if bar.elapsed() > PROGRESS_DELAY {
                bar.set_message(format!("· {input}"));
                bar.inc(1);
            }
        })?;
        let Some(runs) = runs else {
            return console.interrupted("there is no verdict, and the baseline is as it was");
        };

        runs.iter().for_each(|run| console.warn(&run.summary.warnings));
        console.print(&check_summary(&runs, bless, check.baseline()))?;
        let scorecard = check_scorecard(&runs, bless);
        self.ci.write(&scorecard)?;
        Ok(scorecard.verdict().into())
    }
}
