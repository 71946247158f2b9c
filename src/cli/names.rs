//! Lists the registered strategies and detectors, and their defaults, in `--help`.

use clap::{Arg, Command};

use crate::plugin::{Claims, Detection, Registry};

/// Fills in `{claims}`, `{default_for_stress}` and `{detectors}` in the help of every command's options.
pub(super) fn with_names(command: Command, registry: &Registry) -> Command {
    let claims: Vec<&str> = registry.claims.iter().map(Claims::name).collect();
    let detectors: Vec<&str> = registry.detections.iter().map(Detection::name).collect();
    let default_for_stress = registry.default_for_stress();
    let default_for_stress: Vec<&str> = default_for_stress.iter().map(Claims::name).collect();
    let choice = |default: &[&str], all: &[&str]| {
        format!("[default: {}] [possible values: {}]", default.join(","), all.join(", "))
    };
    let placeholders = [
        ("{claims}", choice(&claims[..1], &claims)),
        ("{default_for_stress}", choice(&default_for_stress, &claims)),
        ("{detectors}", choice(&detectors[..1], &detectors)),
    ];
    let fill = |option: Arg| {
        let help = option.get_help().map(ToString::to_string).unwrap_or_default();
        match placeholders.iter().find(|(placeholder, _)| help.contains(placeholder)) {
            Some((placeholder, names)) => option.help(help.replace(placeholder, names)),
            None => option,
        }
    };
    command.mut_subcommands(|command| command.mut_args(fill))
}
