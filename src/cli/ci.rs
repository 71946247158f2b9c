//! The options that ask for CI reports, and the writing of those reports.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;

use super::console::{Exit, unless_closed};
use crate::formats::{AtomicFile, append_whole};
use crate::model::{Error, InputError};
use crate::report::CiFormat;
use crate::results::{Scorecard, Verdict};

/// No report is larger, so a larger file is not read to find out whether it is one.
const MAX_BYTES: u64 = 64 << 20;

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "CI reports")]
pub(super) struct CiArgs {
    /// Append a Markdown summary to this file, such as "$GITHUB_STEP_SUMMARY"
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Write the verdicts as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write the metrics in version 0 of Bencher Metric Format
    #[arg(long, value_name = "FILE")]
    bencher: Option<PathBuf>,
    /// Write the metrics in version 1 of Bencher Metric Format, which new projects take
    #[arg(long, value_name = "FILE")]
    bencher_v1: Option<PathBuf>,
    /// Write the metrics as github-action-benchmark's customSmallerIsBetter
    #[arg(long, value_name = "FILE")]
    github_benchmark: Option<PathBuf>,
}

impl CiArgs {
    /// Checks that every report can be written. Call it first, so that a long job is not wasted.
    pub fn prepare(&self) -> Result<(), Error> {
        for (format, path) in self.requested() {
            if self.requested().any(|(other, same)| other != format && same == path) {
                return Err(refusal(path, "two reports would go to this one file"));
            }
            check_replaceable(format, path)?;
            fs::create_dir_all(path.parent().unwrap_or(path)).map_err(Error::writing(path))?;
            if !is_written_in_place(format, path) || !path.exists() {
                AtomicFile::create(path)?;
            }
        }
        Ok(())
    }

    /// Every report is ready before any is in place, so that a failure leaves no verdict.
    pub fn write(&self, scorecard: &Scorecard) -> Result<(), Error> {
        let (mut staged, mut in_place) = (Vec::new(), Vec::new());
        for (format, path) in self.requested() {
            // The command itself may have written a file there since `prepare`.
            check_replaceable(format, path)?;
            let text = format.render(scorecard);
            if is_written_in_place(format, path) {
                in_place.push((format == CiFormat::Markdown, path, text));
                continue;
            }
            let mut file = AtomicFile::create(path)?;
            file.write_all(text.as_bytes()).map_err(Error::writing(path))?;
            file.sync()?;
            staged.push(file);
        }
        for (appends, path, text) in in_place {
            let mut options = File::options();
            options.create(true).write(true).append(appends).truncate(!appends);
            let written =
                options.open(path).and_then(|mut to| append_whole(&mut to, text.as_bytes()));
            unless_closed(written.map_err(Error::writing(path)))?;
        }
        staged.into_iter().try_for_each(AtomicFile::commit)
    }

    fn requested(&self) -> impl Iterator<Item = (CiFormat, &Path)> {
        let all = [
            (CiFormat::Junit, &self.junit),
            (CiFormat::Bencher, &self.bencher),
            (CiFormat::BencherV1, &self.bencher_v1),
            (CiFormat::Action, &self.github_benchmark),
            // Last, since what is appended cannot be taken back.
            (CiFormat::Markdown, &self.markdown),
        ];
        all.into_iter().filter_map(|(format, path)| Some((format, path.as_deref()?)))
    }
}

impl From<Verdict> for Exit {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Skipped | Verdict::Pass => Self::Fine,
            Verdict::Inconclusive => Self::Inconclusive,
            Verdict::Fail => Self::Found,
        }
    }
}

/// Other commands append to the same summary, and a rename would replace a link, pipe or device.
fn is_written_in_place(format: CiFormat, path: &Path) -> bool {
    format == CiFormat::Markdown || path.symlink_metadata().is_ok_and(|file| !file.is_file())
}

/// Keeps a mistake such as `--junit my.toml` from destroying the scenario.
fn check_replaceable(format: CiFormat, path: &Path) -> Result<(), Error> {
    let Ok(file) = path.metadata() else { return Ok(()) };
    if file.is_dir() {
        return Err(refusal(path, "this is a folder, not a file"));
    }
    let is_summary = format == CiFormat::Markdown && path.extension().is_none_or(|it| it == "md");
    let holds_report = || {
        file.len() < MAX_BYTES && fs::read_to_string(path).is_ok_and(|it| format.recognises(&it))
    };
    match !file.is_file() || file.len() == 0 || is_summary || holds_report() {
        true => Ok(()),
        false => Err(refusal(path, "this file holds something other than such a report")),
    }
}

fn refusal(path: &Path, cause: &str) -> Error {
    InputError::about(path, cause, "give the report a file of its own").into()
}
