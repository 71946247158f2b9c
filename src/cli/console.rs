//! Results to standard output; warnings, progress and errors to standard error.

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::model::{Error, InputError, QUOTE};
use crate::report::{BAD, WARNING, printable};
use crate::results::Shard;

/// A command's exit status.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Exit {
    Fine = 0,
    /// A violation, mismatch or regression.
    Found = 1,
    CouldNotRun = 2,
    Inconclusive = 3,
    /// What shells report for Ctrl-C.
    Interrupted = 130,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Console {
    pub quiet: bool,
}

impl Console {
    pub fn print(self, text: &str) -> Result<(), Error> {
        let written =
            if self.quiet { Ok(()) } else { anstream::stdout().write_all(text.as_bytes()) };
        unless_closed(written.map_err(Error::writing("standard output")))
    }

    /// Reports that the command was interrupted. `kept` says which results were kept.
    pub fn interrupted(self, kept: &str) -> Result<Exit, Error> {
        self.print(&format!("\n{WARNING}interrupted{WARNING:#}: {}\n", printable(kept)))?;
        Ok(Exit::Interrupted)
    }

    pub fn warn(self, warnings: &[String]) {
        for warning in warnings.iter().filter(|_| !self.quiet) {
            to_stderr(&format!("{WARNING}warning{WARNING:#}: {}", printable(warning)));
        }
    }

    /// Commands that report timings call this.
    pub fn warn_if_unoptimised(self) {
        if cfg!(debug_assertions) {
            let warning = "this is a debug build, so its timings mean little; build with --release";
            self.warn(&[warning.into()]);
        }
    }

    /// Not an error, since a job array of fixed size must be able to run a small campaign.
    pub fn warn_of_empty_shard(self, shard: Shard) {
        let why = "all the runs on one workload stay together, so give more --seeds";
        self.warn(&[format!("shard {shard} has no run: {why}")]);
    }

    /// A bar that shows only on a terminal, and clears itself. Without a `total` it only counts.
    pub fn progress(self, total: Option<u64>, unit: &str) -> ProgressBar {
        let template = match total {
            Some(_) => format!(
                "{{bar:30.cyan/dim}} {{human_pos}}/{{human_len}} {unit} · {{eta}} left {{msg}}"
            ),
            None => format!("{{spinner:.cyan}} {{human_pos}} {unit} {{msg}}"),
        };
        let bar = if self.quiet { ProgressBar::hidden() } else { ProgressBar::no_length() };
        total.into_iter().for_each(|total| bar.set_length(total));
        let style = ProgressStyle::with_template(&template).expect("the template is valid");
        bar.with_style(style).with_finish(ProgressFinish::AndClear)
    }

    pub fn fail(self, error: &Error) -> Exit {
        match error {
            Error::Input(error) => to_stderr(&render_input_error(error)),
            other => {
                let lines = Vec::from_iter(other.to_string().split(QUOTE).map(printable));
                to_stderr(&format!("{BAD}error{BAD:#}: {}", lines.join(QUOTE)));
            }
        }
        if matches!(error, Error::PlugIn(_)) { Exit::Found } else { Exit::CouldNotRun }
    }
}

/// How long a job runs before its progress bar is updated.
pub(super) const PROGRESS_DELAY: Duration = Duration::from_millis(500);

/// Ignores a broken pipe: a reader such as `head` may stop reading early.
pub(super) fn unless_closed(written: Result<(), Error>) -> Result<(), Error> {
    match written {
        Err(Error::Write { source, .. }) if source.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

fn to_stderr(line: &str) {
    // There is nowhere left to report a failure of standard error.
    writeln!(anstream::stderr(), "{line}").ok();
}

fn render_input_error(error: &InputError) -> String {
    let title = Group::with_title(Level::ERROR.primary_title(error.cause()));
    let group = match (error.file(), error.line(), error.excerpt()) {
        (file, Some(line), Some(excerpt)) => {
            let snippet = Snippet::source(&excerpt.text).line_start(line).path(file);
            title.element(snippet.annotation(AnnotationKind::Primary.span(excerpt.span.clone())))
        }
        (Some(file), Some(line), None) => title.element(Origin::path(file).line(line)),
        (Some(file), None, _) => title.element(Origin::path(file)),
        (None, ..) => title,
    };
    let help = error.help().map(printable);
    Renderer::styled().render(&[group.elements(help.map(|help| Level::HELP.message(help)))])
}
