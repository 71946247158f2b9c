//! The pages of `stress`, `merge` and `compare` say what the terminal says.

use super::{NONE, open};
use crate::adapters::python_faults;
use crate::compare::{against, game};
use crate::report::chromium::Chromium;
use crate::stored::copies;
use crate::support::{Ended, Sandbox};

/// The rest of the terminal's line that begins with `label`.
#[track_caller]
fn after<'a>(said: &'a str, label: &str) -> &'a str {
    said.lines().find_map(|line| line.trim().strip_prefix(label)).expect(said).trim()
}

#[track_caller]
fn assert_says(browser: &mut Chromium, selector: &str, texts: &[&str]) {
    let shown = browser.text(selector);
    texts.iter().for_each(|text| assert!(shown.contains(text), "no `{text}` in\n{shown}"));
}

#[test]
fn failed_shards_have_their_details_and_commands_and_keep_them_when_merged() {
    let Some(browser) = &mut Chromium::start() else { return };
    let sandbox = Sandbox::new();
    let stress = "stress --claims faulty-idle --pattern scarce --threads 1 --agents 20 --seeds 2";
    let commands = [1, 2].map(|shard| {
        let command = format!("{stress} --shard {shard}/2 --out {shard} --report");
        let said = sandbox.waybench(&command).exits(1).stdout;
        open(browser, &sandbox, &shard.to_string());
        let detail = format!("tick {}", after(&said, "tick "));
        let warning = after(&said, "warning:").replace('`', "");
        let meanings = ["An agent was left waiting", "100 agents a route"];
        assert_says(browser, "main", &[&detail, meanings[0], meanings[1], &warning]);
        assert_says(
            browser,
            ".card:has(.command)",
            &[after(&said, "Reproducer").split(", for").next().unwrap()],
        );
        assert_eq!(browser.text(".command pre"), after(&said, "Replay"));
        assert_says(browser, "main", &[after(&said, "Events")]);
        browser.text(".command pre")
    });
    assert_ne!(commands[0], commands[1]);

    sandbox.waybench("merge 1 2 --out all --report").exits(1);
    open(browser, &sandbox, "all");
    assert_eq!(browser.text(".verdict strong"), "1 strategy failed");
    assert_eq!(browser.value("$$('tbody .prose').length"), 2);
    assert_says(browser, "main", &["of shard 2/2", &commands[0], &commands[1]]);
    assert_eq!(browser.complaints(), NONE);
}

/// Only a program with a plug-in of its own can panic or hang, so those folders are stored.
#[test]
fn a_panic_a_hang_and_a_crash_are_explained() {
    let Some(browser) = &mut Chromium::start() else { return };
    let sandbox = copies();
    for (fault, texts) in [
        ("panic", ["panic: no such <guard>", "The plug-in panicked.", "replays hit it"]),
        ("hang", ["did not return in 1 s", "raise --timeout", "since each try would hang"]),
    ] {
        let folder = format!("stress-{fault}");
        sandbox.waybench(&format!("report {folder}")).exits(0);
        open(browser, &sandbox, &folder);
        assert_says(browser, ".verdict", &["1 strategy failed", &format!("mine: {fault}")]);
        assert_says(browser, "section", &texts);
        assert_says(browser, ".command", &[&format!("run {folder}/repro.toml --claims mine")]);
    }

    let Some(program) = python_faults() else { return };
    let stress = "stress --claims indexed,mine --pattern churn --agents 40 --threads 1 --seeds 1";
    let plug_in = format!("--plugin={program} asserts");
    let words = stress.split(' ').chain(["--out=crash", "--report", &plug_in]);
    let said = sandbox.waybench_with(words).exits(1).stdout;
    let stderr = &sandbox.csv("crash/stress.csv").pop().unwrap()["stderr"];
    assert!(stderr.ends_with(r"assert(flags \| MASK) | in release"), "{stderr}");
    open(browser, &sandbox, "crash");
    assert_says(browser, ".prose pre", &["assert(flags | MASK)\nin release"]);
    assert_says(browser, "main", &[after(&said, "full:")]);
    let missed = format!("Not reached\n{}", after(&said, "Not reached"));
    assert_says(browser, "main", &[&format!("Reached {}", after(&said, "Reached")), &missed]);
    assert_eq!(browser.complaints(), NONE);
}

#[test]
fn a_comparison_names_its_builds_and_gives_the_terminals_reason() {
    let Some(browser) = &mut Chromium::start() else { return };
    for (changes, options, headline, why) in [
        ("digest=v1-1", "", "Mismatch", "the behaviour changed"),
        ("patrol=55000", "", "Regression", "the most time was lost in patrol"),
        ("", "--seconds 0.001", "Inconclusive", "raise --seconds"),
    ] {
        let (sandbox, ended) = against(changes, &format!("--report {options}"));
        let reason = format!("=mock: {}", after(&ended.stdout, "=mock:"));
        open(browser, &sandbox, "out");
        assert_says(browser, ".verdict", &[headline, why, &reason]);
        assert_eq!(browser.text("main > .card"), "OLD\nold\nNEW\nnew");
    }

    let change = "printf new > mock; mkdir .cargo; echo '[env]' > .cargo/config.toml";
    let sandbox = game("printf old > mock", "", "include_str!(\"../mock\")", change);
    let mut compare = sandbox.command("compare --git HEAD --out ../out --report");
    Ended::from(compare.current_dir(sandbox.path("game")).output().unwrap()).exits(1);
    open(browser, &sandbox, "out");
    let commit = sandbox.shell("cd game; git rev-parse HEAD");
    let builds = format!("OLD\nrevision HEAD ({commit:.12})\nNEW\nthe working tree");
    assert_eq!(browser.text("main > .card"), builds);
    assert_says(browser, "main", &["has another .cargo/config.toml"]);
    assert_eq!(browser.complaints(), NONE);
}
