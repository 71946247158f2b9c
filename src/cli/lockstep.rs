//! `waybench lockstep`, which `compare` runs in each build, and the options forwarded to it.

use std::path::PathBuf;
use std::time::Duration;

use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command, FromArgMatches, Parser};

use super::args::{ScenarioArgs, SimulationArgs};
use super::console::Exit;
use crate::harness::serve;
use crate::model::{Error, InputError};
use crate::plugin::Registry;

/// The arguments that a `start` request may carry.
#[derive(Parser)]
#[command(no_binary_name = true)]
struct StartArgs {
    input: PathBuf,
    #[command(flatten)]
    scenario: ScenarioArgs,
    #[command(flatten)]
    simulation: SimulationArgs,
}

pub(super) fn execute(registry: &Registry) -> Result<Exit, Error> {
    serve(&|arguments| {
        let start = StartArgs::try_parse_from(arguments).map_err(|error| {
            let text = error.to_string();
            InputError::new(text.lines().next().unwrap_or_default().trim_start_matches("error: "))
        })?;
        // `compare` has a time limit of its own.
        let registry = start.simulation.programs.start(registry, Some(Duration::MAX), false)?;
        let options = start.simulation.options(&registry)?;
        let scenario = start.scenario.open(&start.input)?.build()?;
        registry.check_programs_are_called([&scenario].into_iter())?;
        Ok((scenario, options))
    })?;
    Ok(Exit::Fine)
}

/// The scenario and simulation options, as they were typed. Each build parses them itself, so it
/// keeps its own defaults, and may know plug-in names that this binary does not.
pub(super) struct ForwardedArgs {
    pub arguments: Vec<String>,
}

impl Args for ForwardedArgs {
    fn augment_args(command: Command) -> Command {
        SimulationArgs::augment_args(ScenarioArgs::augment_args(command))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for ForwardedArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut arguments = Vec::new();
        for option in Self::augment_args(Command::default()).get_arguments() {
            let (id, long) = (option.get_id().as_str(), option.get_long().unwrap_or_default());
            if matches.value_source(id) == Some(ValueSource::CommandLine) {
                let values = matches.get_raw(id).into_iter().flatten();
                arguments.extend(values.map(|value| format!("--{long}={}", value.display())));
            }
        }
        Ok(Self { arguments })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|parsed| *self = parsed)
    }
}
