//! Arguments and exit codes: a file for each command.

mod app;
mod args;
mod audit;
mod check;
mod ci;
mod compare;
mod completions;
mod console;
mod init;
mod inspect;
mod lockstep;
mod merge;
mod names;
mod report;
mod run;
mod schema;
mod signals;
mod stress;
mod stress_selection;
mod sweep;

pub use app::Cli;
