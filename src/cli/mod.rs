//! Arguments and exit codes: a file for each command.

mod app;
mod args;
mod ci;
mod console;
mod inspect;
mod run;

pub use app::Cli;
