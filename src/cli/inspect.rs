//! `waybench inspect`.

use std::path::PathBuf;

use clap::Args;

use super::args::ScenarioArgs;
use super::console::{Console, Exit, unless_closed};
use crate::model::Error;
use crate::report::{inspection, inspection_csv};

/// Check an input and show what was understood, without running it
#[derive(Args)]
#[command(after_help = "Examples:
  waybench inspect my.toml                            is it valid, and what is in it?
  waybench inspect level.tmx --layer Objects --csv    every waypoint and node of one layer")]
pub(super) struct Arguments {
    /// A scenario file, a built-in scenario's name, a Tiled map or a track CSV
    input: PathBuf,
    /// Print a CSV row for each waypoint, route node and checkpoint
    #[arg(long)]
    csv: bool,
    #[command(flatten)]
    scenario: ScenarioArgs,
}

impl Arguments {
    pub fn execute(self, console: Console) -> Result<Exit, Error> {
        let scenario = self.scenario.open(&self.input)?.build()?;
        console.warn(scenario.warnings());
        match self.csv {
            true => unless_closed(inspection_csv(&scenario, std::io::stdout().lock()))?,
            false => console.print(&inspection(&scenario))?,
        }
        Ok(Exit::Fine)
    }
}
