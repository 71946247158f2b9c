//! What the targets share. Each writes its input to a file, and has waybench read that as a user would.
//! Any result or error is fine. A panic, a hang or 2 GiB of memory is a finding.

use std::{env, fs};

use waybench::{Blueprint, Cli, Scenario};

/// Writes into the folder that `run.sh` makes for the target, and works in that from then on.
pub fn write(name: &str, content: impl AsRef<[u8]>) {
    env::set_current_dir(env::var("FUZZ_FOLDER").expect("run.sh sets it")).unwrap();
    fs::write(name, content).unwrap();
}

/// Opens a file as `waybench run FILE` does.
pub fn open(name: &str, content: &[u8]) {
    write(name, content);
    Scenario::load(name).ok();
}

/// Builds a scenario that names files.
pub fn build(toml: &str) {
    Blueprint::from_toml(toml).expect("the target's own scenario is sound").build().ok();
}

/// Runs a command, whose arguments are separated by `|`.
pub fn command(arguments: &str) {
    Cli::new().call(&Vec::from_iter(arguments.split('|')));
}
