//! `waybench inspect`.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;

use super::args::ScenarioArgs;
use super::console::{Console, Exit, unless_closed};
use crate::formats::AtomicFile;
use crate::harness::follow_agent;
use crate::model::{Error, InputError};
use crate::report::{file_line, inspection, inspection_csv, inspection_svg};

/// Check an input and show what was understood, without running it
#[derive(Args)]
#[command(after_help = "Examples:
  waybench inspect my.toml                                is it valid, and what is in it?
  waybench inspect level.tmx --layer Objects --csv        every waypoint and node of one layer
  waybench inspect Monza.csv --svg Monza.svg              was it read as you meant?
  waybench inspect town --svg town.svg --agent courier    the walls, and one path round them")]
pub(super) struct Arguments {
    /// A scenario file, a built-in scenario's name, a Tiled map, a Moving AI .map or .scen, a track CSV or a BeamNG .race.json
    input: PathBuf,
    /// Print a CSV row for each waypoint, route node, checkpoint and wall
    #[arg(long)]
    csv: bool,
    /// Draw the map or course, from above
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Also draw where this agent walks, which takes a run
    #[arg(long, value_name = "NAME", requires = "svg")]
    agent: Option<String>,
    #[command(flatten)]
    scenario: ScenarioArgs,
}

impl Arguments {
    pub fn execute(self, console: Console) -> Result<Exit, Error> {
        let blueprint = self.scenario.open(&self.input)?;
        let scenario = Arc::new(blueprint.build()?);
        console.warn(scenario.warnings());
        if let Some(file) = &self.svg {
            let walk =
                self.agent.as_deref().map(|name| follow_agent(&scenario, name)).transpose()?;
            save_svg(file, &inspection_svg(&scenario, blueprint.y_points_down(), walk.as_ref()))?;
        }
        if self.csv {
            unless_closed(inspection_csv(&scenario, std::io::stdout().lock()))?;
        } else {
            let saved = self.svg.map(|file| file_line("Picture", &file));
            console.print(&(inspection(&scenario) + &saved.unwrap_or_default()))?;
        }
        Ok(Exit::Fine)
    }
}

fn save_svg(path: &Path, svg: &str) -> Result<(), Error> {
    // Keeps a mistake such as `--svg level.tmx` from destroying the map.
    if path.metadata().is_ok_and(|file| file.is_dir() || file.len() > 0) && !holds_svg(path) {
        let cause = "this is there already, and is not an SVG picture";
        return Err(InputError::about(path, cause, "give the picture a file of its own").into());
    }
    // A rename would replace a link, pipe or device.
    if path.symlink_metadata().is_ok_and(|file| !file.is_file()) {
        return unless_closed(fs::write(path, svg).map_err(Error::writing(path)));
    }
    fs::create_dir_all(path.parent().unwrap_or(path)).map_err(Error::writing(path))?;
    AtomicFile::save(path, svg)
}

fn holds_svg(path: &Path) -> bool {
    let mut start = [0; 4];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *b"<svg"
}
