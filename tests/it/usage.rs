//! What a new user meets first: help, `init`, completions, colour and `--quiet`.

use crate::support::{Ended, Sandbox, number};

fn commands() -> Vec<String> {
    let help = Sandbox::new().waybench("--help").exits(0).stdout;
    let list = help.split("Commands:\n").nth(1).unwrap().split("\n\n").next().unwrap();
    let names = list.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    names.filter(|name| !["", "help"].contains(name)).map(String::from).collect()
}

#[test]
fn every_command_has_examples_and_they_use_its_own_options() {
    assert!(commands().len() >= 10);
    for command in commands() {
        let help = Sandbox::new().waybench(&format!("{command} --help")).exits(0).stdout;
        let (options, examples) = help.split_once("Examples:").expect(&command);
        assert!(options.contains("--quiet") && !options.contains('{'), "{help}");
        let name = format!("waybench {command}");
        let own: Vec<&str> = examples.lines().filter(|line| line.contains(&name)).collect();
        assert!(!own.is_empty(), "{command}");
        for word in own.iter().flat_map(|line| line.split(' ')).filter(|it| it.starts_with("--")) {
            assert!(options.contains(word), "{command} has no {word}");
        }
    }
}

#[test]
fn the_starter_scenario_runs_clean_and_replaces_nothing() {
    let sandbox = Sandbox::new();
    assert!(sandbox.waybench("init").exits(0).stdout.contains("waybench run scenario.toml"));
    let ended = sandbox.waybench("run scenario.toml --audit full --out out").exits(0);
    assert!(ended.stderr.lines().all(|line| line.contains("debug build")), "{}", ended.stderr);
    let summary = sandbox.csv("out/summary.csv").remove(0);
    assert!(number(&summary, "grants") > 100.0 && summary["finished"] == summary["vehicles"]);

    sandbox.write("scenario.toml", "mine").waybench("init").exits(2);
    assert_eq!(sandbox.read("scenario.toml"), b"mine");
    for (given, written) in
        [("a/b", "a/b.toml"), ("a", "a/scenario.toml"), ("c/", "c/scenario.toml")]
    {
        sandbox.waybench(&format!("init {given}")).exits(0);
        assert!(sandbox.path(written).is_file(), "{given}");
    }
    sandbox.waybench("init level.tmx").exits(2);
}

#[test]
fn completions_offer_every_command_but_the_hidden_one() {
    let commands = commands();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = Sandbox::new().waybench(&format!("completions {shell} -q")).exits(0).stdout;
        assert!(commands.iter().all(|command| script.contains(command)), "{shell}");
        assert!(script.contains("github-benchmark") && !script.contains("lockstep"), "{shell}");
    }
}

#[test]
fn quiet_leaves_only_errors() {
    let sandbox = Sandbox::new();
    for command in [
        "init",
        "inspect scenario.toml",
        "run scenario.toml --ticks 9 --trace --out run",
        "audit run/events.csv",
        "report run",
        "check scenario.toml --ticks 9 --bless",
        "sweep scenario.toml --ticks 9 --out sweep",
        "merge sweep",
        "stress --claims scan --pattern zipf --agents 9",
    ] {
        let ended = sandbox.waybench(&format!("{command} --quiet")).exits(0);
        assert_eq!(ended.stdout + &ended.stderr, "", "{command}");
    }
    assert!(sandbox.waybench("--quiet run missing.toml").exits(2).stderr.contains("missing.toml"));
}

#[test]
fn no_color_wins_over_a_forced_colour() {
    let sandbox = Sandbox::new();
    for arguments in ["inspect village", "run missing.toml", "run --unknown", "--help"] {
        for no_color in ["", "1"] {
            let mut command = sandbox.command(arguments);
            command.env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color);
            let Ended { stdout, stderr, .. } = command.output().unwrap().into();
            assert_eq!((stdout + &stderr).contains('\x1b'), no_color.is_empty(), "{arguments}");
        }
    }
}
