//! Parses the command line and dispatches to a command.

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use super::console::{Console, Exit};
use super::names::with_names;
use super::{
    audit, check, compare, completions, init, inspect, lockstep, merge, report, run, schema,
    signals, stress, sweep,
};
use crate::model::Error;
use crate::plugin::{Claims, Detection, Pathfinding, Registry};

/// The whole `waybench` command line, for a binary of your own with your own algorithms in it.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     waybench::Cli::new().main()
/// }
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Cli {
    registry: Registry,
}

/// A headless, deterministic benchmark harness for route claiming and checkpoint detection.
///
/// With no command it runs the built-in scenario `default`.
#[derive(Parser)]
#[command(version, max_term_width = 100)]
#[command(after_help = "Examples:
  waybench run                  simulate and audit a built-in scenario
  waybench init                 write a scenario of your own to start from
  waybench help stress          one command's options and examples

Exit status: 0 fine; 1 a violation, mismatch or regression; 2 could not run; 3 inconclusive;
130 interrupted. Set NO_COLOR=1 for plain text.")]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// Print nothing but errors; the exit status and the files tell the result
    #[arg(long, short, global = true, help_heading = "Output")]
    quiet: bool,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Arguments),
    Inspect(inspect::Arguments),
    Check(check::Arguments),
    Compare(compare::Arguments),
    /// Take turns with another build, for `compare`
    #[command(hide = true)]
    Lockstep,
    Audit(audit::Arguments),
    Sweep(sweep::Arguments),
    Merge(merge::Arguments),
    Stress(stress::Arguments),
    Report(report::Arguments),
    Init(init::Arguments),
    Schema(schema::Arguments),
    Completions(completions::Arguments),
}

impl Cli {
    /// A command line with only the built-in strategies, detectors and pathfinders.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a claim strategy, and makes it the default for every command.
    pub fn claims(mut self, claims: Claims) -> Self {
        self.registry.claims.insert(0, claims);
        self
    }

    /// Adds a checkpoint detector, and makes it the default for every command.
    pub fn detection(mut self, detection: Detection) -> Self {
        self.registry.detections.insert(0, detection);
        self
    }

    /// Adds a pathfinder, and makes it the default for every command.
    pub fn pathfinding(mut self, pathfinding: Pathfinding) -> Self {
        self.registry.pathfinders.insert(0, pathfinding);
        self
    }

    /// Does what the process's arguments ask, and returns its exit status.
    ///
    /// It installs handlers for Ctrl-C and SIGTERM. Nothing else in this crate handles signals.
    pub fn main(self) -> ExitCode {
        // If this fails, a signal ends the process as `kill -9` would, which corrupts no file.
        signals::listen().ok();
        // The shells of Windows leave `*` for the program to expand.
        let matches = self.command().get_matches_from(wild::args_os());
        let arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
        self.execute(arguments).into()
    }

    /// As [`main`](Self::main), for the targets in `fuzz/`.
    #[cfg(fuzzing)]
    pub fn call(self, arguments: &[&str]) {
        self.execute(Arguments::parse_from([&["waybench"], arguments].concat()));
    }

    fn execute(&self, arguments: Arguments) -> Exit {
        let console = Console { quiet: arguments.quiet };
        let exit = super::args::REPLACED.settle(self.dispatch(arguments.command, console));
        exit.unwrap_or_else(|error| console.fail(&error))
    }

    fn command(&self) -> clap::Command {
        with_names(Arguments::command(), &self.registry)
    }

    fn dispatch(&self, command: Option<Command>, console: Console) -> Result<Exit, Error> {
        match command.unwrap_or_else(|| Command::Run(run::Arguments::parse_from(["run"]))) {
            Command::Run(arguments) => arguments.execute(&self.registry, console),
            Command::Check(arguments) => arguments.execute(&self.registry, console),
            Command::Stress(arguments) => arguments.execute(&self.registry, console),
            Command::Inspect(arguments) => arguments.execute(console),
            Command::Compare(arguments) => arguments.execute(console),
            Command::Schema(arguments) => arguments.execute(),
            Command::Lockstep => lockstep::execute(&self.registry),
            Command::Audit(arguments) => arguments.execute(console),
            Command::Sweep(arguments) => arguments.execute(&self.registry, console),
            Command::Merge(arguments) => arguments.execute(console),
            Command::Report(arguments) => arguments.execute(console),
            Command::Init(arguments) => arguments.execute(console),
            Command::Completions(arguments) => arguments.execute(&self.command()),
        }
    }
}
