//! `waybench report`, and the `--report` of other commands.

use std::path::{Path, PathBuf};

use clap::Args;

use super::args::OutputArgs;
use super::console::{Console, Exit};
use crate::model::Error;
use crate::report::{file_line, html_report};
use crate::results::{ResultKind, Stored, save_report};

/// Draw a folder of results as one offline report.html, in that folder
///
/// It exits 0 once the page is written, whatever the verdict on it.
#[derive(Args)]
#[command(after_help = "Examples:
  waybench report results/default-001    plots of a run, a stress campaign, a sweep or a comparison
  waybench run village --report          the same with a replay, which only `run` can record")]
pub(super) struct Arguments {
    /// The folder that `run`, `stress`, `sweep`, `merge` or `compare` wrote
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl Arguments {
    pub fn execute(self, console: Console) -> Result<Exit, Error> {
        let kinds = ResultKind::all_in(&self.folder)?;
        let skipped = kinds[1..].iter().map(|older| {
            format!("the report is of {}, not of the older {}", kinds[0].file(), older.file())
        });
        console.warn(&skipped.collect::<Vec<_>>());
        write_report(&self.folder, kinds[0], console).map(|()| Exit::Fine)
    }
}

impl OutputArgs {
    /// Does nothing without `--report`.
    pub fn report(&self, folder: &Path, kind: ResultKind, console: Console) -> Result<(), Error> {
        if self.report { write_report(folder, kind, console) } else { Ok(()) }
    }
}

fn write_report(folder: &Path, kind: ResultKind, console: Console) -> Result<(), Error> {
    let file = save_report(folder, &html_report(&Stored::read(folder, kind)?))?;
    console.print(&file_line("Report", &file))
}
