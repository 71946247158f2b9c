//! `waybench completions`.

use std::path::Path;

use clap::{Args, Command};
use clap_complete::Shell;

use super::console::{Console, Exit};
use crate::model::Error;

/// Print a script that makes a shell complete commands and options
#[derive(Args)]
#[command(after_help = "Examples:
  source <(waybench completions bash)                                     in ~/.bashrc
  source <(waybench completions zsh)                                      in ~/.zshrc, after compinit
  waybench completions fish > ~/.config/fish/completions/waybench.fish    once")]
pub(super) struct Arguments {
    /// The shell
    shell: Shell,
}

impl Arguments {
    pub fn execute(self, all: &Command) -> Result<Exit, Error> {
        // A plug-in's binary has a name of its own.
        let program = std::env::args_os().next().unwrap_or_default();
        let program = Path::new(&program).file_stem().and_then(|name| name.to_str());
        // The generator would offer hidden commands too.
        let mut shown = Command::new("waybench")
            .version(env!("CARGO_PKG_VERSION"))
            .args(all.get_arguments())
            .subcommands(all.get_subcommands().filter(|command| !command.is_hide_set()));
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut shown, program.unwrap_or("waybench"), &mut script);
        // The script is the command's only output, so --quiet does not suppress it.
        Console { quiet: false }.print(&String::from_utf8_lossy(&script))?;
        Ok(Exit::Fine)
    }
}
