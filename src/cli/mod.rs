//! Arguments and exit codes: a file for each command.

mod app;
mod args;
mod check;
mod ci;
mod compare;
mod console;
mod inspect;
mod lockstep;
mod run;

pub use app::Cli;
