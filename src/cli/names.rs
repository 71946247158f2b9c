//! Lists the registered plug-ins, and their defaults, in `--help`.

use clap::{Arg, Command};

use crate::plugin::{Claims, Detection, Pathfinding, Registry};

/// Fills in placeholders such as `{claims}` in the help of every command's options.
pub(super) fn with_names(command: Command, registry: &Registry) -> Command {
    let claims: Vec<&str> = registry.claims.iter().map(Claims::name).collect();
    let detectors: Vec<&str> = registry.detections.iter().map(Detection::name).collect();
    let pathfinders: Vec<&str> = registry.pathfinders.iter().map(Pathfinding::name).collect();
    let stress_claims = registry.stress_claims();
    let stress_claims: Vec<&str> = stress_claims.iter().map(Claims::name).collect();
    let choice = |default: &[&str], all: &[&str]| {
        format!("[default: {}] [possible values: {}]", default.join(","), all.join(", "))
    };
    let placeholders = [
        ("{claims}", choice(&claims[..1], &claims)),
        ("{stress_claims}", choice(&stress_claims, &claims)),
        ("{detectors}", choice(&detectors[..1], &detectors)),
        ("{pathfinders}", choice(&pathfinders[..1], &pathfinders)),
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
