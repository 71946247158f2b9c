//! The whole command line, with the two plug-ins that cargo-mutants plants bugs in.

mod culling;
mod grid;

use std::process::ExitCode;

use waybench::{Claims, Cli, Detection};

fn main() -> ExitCode {
    Cli::new()
        .claims(Claims::new("grid", grid::Grid::default))
        .detection(Detection::new("culling", culling::Culling))
        .main()
}
