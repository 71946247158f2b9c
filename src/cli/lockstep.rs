//! `waybench lockstep`, which `compare` runs in each build, and the options that it hands on.

use std::path::PathBuf;

use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command, FromArgMatches, Parser};

use super::args::{ScenarioArgs, SimulationArgs};
use super::console::Exit;
use crate::harness::serve;
use crate::model::{Error, InputError};
use crate::plugin::Registry;

/// What a `start` request's arguments may say.
#[derive(Parser)]
#[command(no_binary_name = true)]
struct Setup {
    input: PathBuf,
    #[command(flatten)]
    scenario: ScenarioArgs,
    #[command(flatten)]
    simulation: SimulationArgs,
}

pub(super) fn execute(registry: &Registry) -> Result<Exit, Error> {
    serve(|arguments| {
        let setup = Setup::try_parse_from(arguments).map_err(|error| {
            let text = error.to_string();
            InputError::new(text.lines().next().unwrap_or_default().trim_start_matches("error: "))
        })?;
        let options = setup.simulation.options(registry)?;
        Ok((setup.scenario.open(&setup.input)?.build()?, options))
    })?;
    Ok(Exit::Fine)
}

/// The scenario and simulation options, as they were typed. Each build reads them for itself, so it
/// keeps its own defaults, and may know names that this one does not.
pub(super) struct ForwardedArgs(pub Vec<String>);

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
        let mut words = Vec::new();
        for option in Self::augment_args(Command::default()).get_arguments() {
            let (id, long) = (option.get_id().as_str(), option.get_long().unwrap_or_default());
            if matches.value_source(id) == Some(ValueSource::CommandLine) {
                let values = matches.get_raw(id).into_iter().flatten();
                words.extend(values.map(|value| format!("--{long}={}", value.display())));
            }
        }
        Ok(Self(words))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|parsed| *self = parsed)
    }
}
