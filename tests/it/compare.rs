//! `waybench compare`. No verdict here depends on a clock: mock builds report made-up times, and
//! real ones are held only to what they did.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::{Ended, Sandbox, cells};

const WAYBENCH: &str = env!("CARGO_BIN_EXE_waybench");

/// Protocol 1, written out by hand so that a change to it fails here. Its scenario is one tick long.
/// `CHANGES` may set the variables and replace `run`.
const MOCK: &str = r#"#!/bin/sh
echo $$ >> pids
say() { echo "@waybench $1"; }
protocols=1 kinds= more= exact=true fingerprint=f digest=v1-0 violations=null patrol=50000
run() { say '{"ran":{"ticks":[[20000,'$patrol']],"over":true,"later":1}}'; }
CHANGES
say '{"hello":{"protocols":['$protocols']'$kinds'}}'
while read -r request; do case $request in
  '{"start":{"protocol":1,"arguments":['*) echo "$request" >> "$0.log"
    say '{"ready":{"scenario":"=mock","fingerprint":"'$fingerprint'","claims":"c","detector":"d","threads":1,"exact":'$exact',"phases":["claim","patrol"'$more']}}';;
  '{"run":{"ticks":'*) printf 'a plug-in prints'; run;;
  '{"prove":{}}') say '{"proof":{"digest":"'$digest'","violations":'$violations'}}';;
  *) exit 9;;
esac; done
"#;

fn script(sandbox: &Sandbox, name: &str, text: &str) {
    // By a child, or a test that forks meanwhile would hold the file open and make it busy.
    sandbox.write("text", text);
    sandbox.shell(&format!("cp text {name}"));
    fs::set_permissions(sandbox.path(name), fs::Permissions::from_mode(0o755)).unwrap();
}

/// Compares an unchanged mock with a changed one, and checks that no process is left.
pub fn against(changes: &str, options: &str) -> (Sandbox, Ended) {
    let sandbox = Sandbox::new();
    script(&sandbox, "old", &MOCK.replace("CHANGES", "violations=0"));
    script(&sandbox, "new", &MOCK.replace("CHANGES", changes));
    let ended = sandbox.waybench(&format!("compare old new --out out {options}"));
    for pid in fs::read_to_string(sandbox.path("pids")).unwrap_or_default().lines() {
        // An orphan that has been killed stays a zombie until init collects it.
        let gone = || {
            let stat = fs::read_to_string(format!("/proc/{pid}/stat"));
            std::thread::yield_now();
            stat.map_or(true, |stat| stat.contains(") Z"))
        };
        assert!((0..1_000_000).any(|_| gone()), "process {pid} was left behind");
    }
    (sandbox, ended)
}

fn column(sandbox: &Sandbox, file: &str, name: &str) -> Vec<String> {
    sandbox.csv(file).iter().map(|row| row[name].clone()).collect()
}

#[test]
fn a_slower_phase_is_a_regression_in_every_format() {
    let (sandbox, ended) = against("patrol=55000", "--junit j.xml --bencher b.json");
    assert!(ended.exits(1).stdout.contains("the most time was lost in patrol"));
    let column = |name| column(&sandbox, "out/compare.csv", name);
    assert_eq!(column("phase"), ["total", "claim", "patrol", "hitches"]);
    assert_eq!(column("verdict"), ["regression", "pass", "regression", "inconclusive"]);
    assert_eq!(column("change_percent"), ["7.142857143", "0", "10", "0"]);
    assert_eq!(column("limit_percent"), ["1", "1.870828693", "1.183215957", "2"]);
    assert_eq!(column("scenario")[0], "'=mock");
    let read = |file| fs::read_to_string(sandbox.path(file)).unwrap();
    assert_eq!(read("j.xml").matches("<failure").count(), 2);
    assert!(read("b.json").contains("=mock/patrol"));
}

#[test]
fn no_phase_is_blamed_for_the_time_of_one_that_only_new_has() {
    let (_sandbox, ended) = against(r#"patrol=50100,30000 more=',"added"'"#, "");
    let printed = ended.exits(1).stdout;
    assert!(printed.contains("total +43.0%") && !printed.contains("most time"), "{printed}");
}

#[test]
fn a_racing_run_that_ends_early_is_not_taken_for_a_faster_one() {
    let sandbox = Sandbox::new();
    // Each tick is a turn. NEW is slower in both, but its timed runs end after the first.
    let racing = |time: &str, last: &str| {
        let run = format!(
            r#"exact=false violations=0 n=0; run() {{ n=$((n + 1)) last=2 ticks='[2000000,{time}]'
            tail -n 1 "$0.log" | grep -q '"core":null' || last={last}
            [ $n -lt $last ] && over=false || over=true; [ $n -le $last ] || ticks=
            say '{{"ran":{{"ticks":['$ticks'],"over":'$over'}}}}'; }}"#
        );
        MOCK.replace("CHANGES", &run)
    };
    script(&sandbox, "old", &racing("2000000", "2"));
    script(&sandbox, "new", &racing("2400000", "1"));
    assert!(sandbox.waybench("compare old new").exits(1).stdout.contains("total +10.0%"));
}

#[test]
fn the_threshold_is_the_line_between_the_verdicts() {
    assert!(against("", "").1.exits(0).stderr.contains("too short to rule out hitches"));
    against("patrol=55000", "--threshold 8.6").1.exits(0);
    against("patrol=55000", "--threshold 8.3").1.exits(1);
}

#[test]
fn too_little_time_is_inconclusive() {
    let (sandbox, ended) = against("sleep 0.1", "--seconds 0.3");
    assert!(ended.exits(3).stdout.contains("raise --seconds"));
    assert_eq!(column(&sandbox, "out/compare.csv", "verdict"), ["inconclusive"]);
}

#[test]
fn different_work_is_not_timed() {
    for (changes, why) in [
        ("digest=v1-1", "the behaviour changed"),
        ("digest=v1-1 fingerprint=g", "the scenario itself differs"),
        ("[ -e ran ] && digest=v1-1; touch ran", "not deterministic"),
        ("exact=false violations=2", "NEW fails its audit"),
    ] {
        let (sandbox, ended) = against(changes, "");
        assert!(ended.exits(1).stdout.contains(why), "{changes}");
        assert_eq!(column(&sandbox, "out/compare.csv", "verdict"), ["mismatch"]);
    }
    against("exact=false digest=v1-1 violations=0", "").1.exits(0);
}

#[test]
fn a_build_that_dies_hangs_or_lies_is_an_error() {
    for (changes, why) in [
        ("echo unknown command >&2; exit 2", "unknown command"),
        ("run() { kill -9 $$; }", "ended without answering"),
        ("run() { sleep 600 & echo $! >> pids; wait; }", "gave no answer"),
        ("run() { while echo chatter; do :; done; }", "gave no answer"),
        ("protocols=7", "speaks protocols [7]"),
        ("run() { say nonsense; }", "bad reply"),
        (r#"run() { say '{"hello":{"protocols":[1]}}'; }"#, "out of turn"),
        (r#"run() { say '{"ran":{"ticks":[],"over":false}}'; }"#, "ran 0 ticks"),
        (r#"run() { say '{"ran":{"ticks":[[0,0]],"over":true}}'; }"#, "no time"),
        ("patrol=1,2", "impossible timings"),
        ("patrol=18446744073709551615", "impossible timings"),
        ("exact=false", "did not audit"),
        ("digest=v2-0", "makes v2 digests, and OLD v1"),
        ("[ -e ran ] && fingerprint=g; touch ran", "changed during"),
    ] {
        let timeout = if why == "gave no answer" { "--timeout 1.5" } else { "" };
        let (sandbox, ended) = against(changes, timeout);
        let stderr = ended.exits(2).stderr;
        assert!(stderr.contains("NEW (new)") && stderr.contains(why), "{changes}: {stderr}");
        assert!(!sandbox.path("out").exists());
    }
}

#[test]
fn builds_get_only_the_options_given_and_new_alone_the_handicap() {
    let (sandbox, ended) = against("", "my.toml --claims theirs --handicap 5");
    ended.exits(0);
    for (log, handicap) in [("old.log", "0.0"), ("new.log", "5.0")] {
        let log = fs::read_to_string(sandbox.path(log)).unwrap();
        let wanted =
            format!(r#"["--claims=theirs","--","my.toml"],"audit":false,"handicap":{handicap}"#);
        assert!(log.lines().all(|line| line.contains(&wanted)), "{log}");
    }
}

#[test]
fn calibration_counts_the_verdicts_at_each_handicap() {
    let feels_it = r#"run() {
        tail -n 1 "$0.log" | grep -q 'handicap":5' && patrol=60000
        say '{"ran":{"ticks":[[20000,'$patrol']],"over":true}}'; }"#;
    let (sandbox, ended) = against(feels_it, "--calibrate --trials 2");
    assert!(ended.exits(0).stdout.contains("false-alarm rate 0%"));
    let column = |name| column(&sandbox, "out/calibration.csv", name);
    assert_eq!(column("handicap_percent"), ["0", "2", "5"]);
    assert_eq!(column("regression"), ["0", "0", "2"]);
    assert_eq!(column("pass"), ["2", "2", "0"]);
}

#[test]
fn a_handicap_is_asked_only_of_a_build_that_has_its_kind() {
    assert!(against("", "--handicap late:10").1.exits(2).stderr.contains("no `late` handicap"));
    assert!(against("", "--calibrate --trials 1").1.exits(0).stderr.contains("too old"));

    let kinds = r#"kinds=',"handicap_kinds":["hitches","late","another"]'"#;
    let (sandbox, ended) = against(kinds, "--calibrate --trials 1");
    assert!(ended.exits(0).stdout.contains("10% hitches"));
    let rows = cells(&sandbox.csv("out/calibration.csv"), "handicap_kind handicap_percent");
    assert_eq!(rows, ["steady 0", "steady 2", "steady 5", "hitches 10", "late 10"]);
    let asked = r#""handicap_kind":"late","length":{"ticks":1,"mean_tick_ns":70000}"#;
    assert!(fs::read_to_string(sandbox.path("new.log")).unwrap().contains(asked));
}

#[test]
fn a_stall_in_some_runs_is_judged_against_the_hitch_threshold() {
    // One process in eight takes 80% longer, which is 10% on average, and is always trimmed off.
    let stalls = r#"echo >> runs; [ $(($(wc -l < runs) % 8)) = 0 ] && patrol=106000"#;
    let (sandbox, ended) = against(stalls, "");
    assert!(ended.exits(1).stdout.contains("the most time was lost in patrol"));
    assert_eq!(
        column(&sandbox, "out/compare.csv", "verdict"),
        ["pass", "pass", "pass", "regression"]
    );
    against(stalls, "--hitch-threshold 20").1.exits(0);
}

#[test]
fn real_builds_prove_their_work() {
    let sandbox = Sandbox::new();
    let small = "patrol --agents 60 --routes 40 --ticks 30 --threads 2 --force --out out";
    sandbox.waybench(&format!("run {small}")).exits(0);
    let digest = column(&sandbox, "out/summary.csv", "digest").remove(0);
    let compare = |options: &str| {
        let options = format!("{small} {options}");
        sandbox.waybench_with(
            ["compare", WAYBENCH, WAYBENCH].into_iter().chain(options.split_whitespace()),
        )
    };
    for (options, proof) in [("--handicap 5", &*digest), ("--claims atomic", "audit")] {
        compare(&format!("--threshold 1000 {options}")).exits(0);
        assert_eq!(column(&sandbox, "out/compare.csv", "proof")[0], proof);
    }
    // The handicap is a multiple of whatever the ticks take, however busy the machine is.
    compare("--threshold 100 --handicap 1000").exits(1);
    compare("--threshold 10 --handicap late:1000").exits(1);
    assert!(compare("--claims indexd").exits(2).stderr.contains("did you mean `indexed`"));
}

#[test]
fn bad_usage_is_refused() {
    let sandbox = Sandbox::new();
    for (arguments, why) in [
        ("", "two builds"),
        ("./none ./none", "cannot run OLD"),
        ("a b --threshold nan", "give a number"),
        ("a b --seconds 0", "give a number"),
        ("a b --handicap slow:5", "steady, hitches and late"),
        ("a b --handicap 2,5", "only one --handicap"),
        ("a b --bin x", "--git"),
        ("--calibrate --junit j.xml", "cannot be used with"),
    ] {
        let stderr = sandbox.waybench(&format!("compare {arguments}")).exits(2).stderr;
        assert!(stderr.contains(why), "{arguments}: {stderr}");
    }
}

#[test]
fn a_revision_is_built_aside() {
    let sandbox = Sandbox::new();
    script(&sandbox, "old", &MOCK.replace("CHANGES", ""));
    script(&sandbox, "new", &MOCK.replace("CHANGES", "patrol=55000"));
    let main = |mock: &str| {
        format!(
            "#[cfg(feature = \"on\")] fn main() {{ std::process::Command::new({:?}).status().ok(); }}",
            sandbox.path(mock)
        )
    };
    let commit = "git -c user.name=a -c user.email=a@b -c commit.gpgsign=false commit -qm a";
    sandbox.shell(&format!("git init -q; {commit} --allow-empty; mkdir -p src/bin"));
    sandbox
        .write("Cargo.toml", "[package]\nname = 'theirs'\nedition = '2024'\n[features]\non = []")
        .write("src/bin/other.rs", "fn main() {}")
        .write("src/bin/bench.rs", main("old"));
    sandbox.shell(&format!("git add Cargo.toml src; {commit}"));
    sandbox.write("src/bin/bench.rs", main("new"));
    let state = || sandbox.shell("git status -suno; git worktree list; git diff; git reflog");
    let before = state();

    let compare = |revision: &str| {
        sandbox.waybench(&format!(
            "compare --git {revision} --package theirs --bin bench --features on"
        ))
    };
    assert!(compare("HEAD").exits(1).stdout.contains("patrol +10.0%"));
    assert!(compare("HEAD~").exits(2).stderr.contains("has no crate"));
    assert!(compare("nowhere").exits(2).stderr.contains("no revision"));
    assert_eq!(state(), before);
}

/// A crate in `game/` whose binary runs the mock that the Rust expression `mock` names. The working
/// tree is then changed by `change`, after which it should name `new` where it named `old`.
pub fn game(setup: &str, dependencies: &str, mock: &str, change: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    script(&sandbox, "old", &MOCK.replace("CHANGES", ""));
    script(&sandbox, "new", &MOCK.replace("CHANGES", "patrol=55000"));
    sandbox.shell("mkdir -p game/src");
    let main = format!(
        "fn main() {{ std::process::Command::new(format!(\"../{{}}\", {mock})).status().ok(); }}"
    );
    let manifest =
        format!("[package]\nname = 'game'\nedition = '2024'\n[dependencies]\n{dependencies}");
    sandbox.write("game/src/main.rs", main).write("game/Cargo.toml", manifest);
    sandbox.shell(&format!(
        r#"
        commit() {{ git add -A; git -c user.name=a -c user.email=a@b -c commit.gpgsign=false commit -qm a; }}
        name() {{ echo "pub const MOCK: &str = \"$1\";" > "$2/src/lib.rs"; }}
        library() {{ mkdir -p "$1/src"; printf "[package]\nname = 'lib'" > "$1/Cargo.toml"; name old "$1"; }}
        cd game; git init -q; {setup}; commit; {change}"#
    ));
    sandbox
}

/// Expects the regression, which shows only if each build is what it should be. Returns cargo's log.
#[track_caller]
fn regresses(sandbox: &Sandbox, env: &[(&str, &str)]) -> String {
    let mut compare = sandbox.command("compare --git HEAD");
    compare.current_dir(sandbox.path("game")).envs(env.iter().copied());
    let ended = Ended::from(compare.output().unwrap()).exits(1);
    assert!(ended.stdout.contains("patrol +10.0%"), "{}", ended.stdout);
    assert!(!sandbox.shell("ls -A").contains(".waybench"), "the checkout is removed");
    ended.stderr
}

#[test]
fn the_two_builds_share_no_build_directory_and_old_is_built_once_for_each_revision() {
    let sandbox = game("printf old > mock", "", "include_str!(\"../mock\")", "printf new > mock");
    let shared = sandbox.path("shared");
    let env = [("CARGO_BUILD_BUILD_DIR", shared.to_str().unwrap())];
    assert_eq!(regresses(&sandbox, &env).matches("Compiling game").count(), 2);
    assert!(!regresses(&sandbox, &env).contains("Compiling"));
    sandbox.shell(
        "cd game; git -c user.name=a -c user.email=a@b -c commit.gpgsign=false commit -qm a mock",
    );
    sandbox.shell("cd game; $WAYBENCH compare --git HEAD");
}

#[test]
fn old_has_its_own_cargo_settings() {
    let config = "mkdir .cargo; printf \"[env]\nMOCK = 'new'\" > .cargo/config.toml";
    let game = || game("true", "", "option_env!(\"MOCK\").unwrap_or(\"old\")", config);
    assert!(regresses(&game(), &[]).contains("another .cargo/config.toml"));
    // As `cargo run` leaves it.
    regresses(&game(), &[("MOCK", "new")]);
}

#[test]
fn old_finds_a_dependency_beside_the_repository() {
    let change =
        "echo 'fn main() { std::process::Command::new(\"../new\").status().ok(); }' > src/main.rs";
    regresses(&game("library ../lib", "lib = { path = '../lib' }", "lib::MOCK", change), &[]);
}

#[test]
fn old_is_not_built_from_the_working_tree_by_a_path_that_leads_back_into_it() {
    let sandbox =
        game("library lib", "lib = { path = '../game/lib' }", "lib::MOCK", "name new lib");
    let said = sandbox.shell("cd game; $WAYBENCH compare --git HEAD 2>&1 || echo status $?");
    assert!(said.contains("lib/src/lib.rs") && said.ends_with("status 2\n"), "{said}");
}

#[test]
fn old_has_its_own_commit_of_a_submodule() {
    let setup = "library ../origin; (cd ../origin; git init -q; commit)
        git -c protocol.file.allow=always submodule add -q ../origin lib";
    regresses(
        &game(setup, "lib = { path = 'lib' }", "lib::MOCK", "name new lib; cd lib; commit"),
        &[],
    );
}

#[test]
fn only_the_large_files_that_the_build_reads_are_fetched() {
    if !std::process::Command::new("git").arg("lfs").output().unwrap().status.success() {
        return eprintln!("skipped: Git LFS is not installed");
    }
    // The store lacks `music.bin`, and there is no remote to fetch it from.
    let setup = "git lfs install --local; git lfs track '*.bin'; printf old > 'the mock.bin'; echo la > music.bin";
    let change = "printf new > 'the mock.bin'; rm $(grep -rlx la .git/lfs/objects)";
    regresses(&game(setup, "", "include_str!(\"../the mock.bin\")", change), &[]);

    let change =
        "sed -i.old 's/the mock.bin/mock/' src/main.rs; printf new > mock; rm 'the mock.bin'";
    let only_old_reads_it = game(setup, "", "include_str!(\"../the mock.bin\")", change);
    regresses(&only_old_reads_it, &[]);
    assert!(!regresses(&only_old_reads_it, &[]).contains("Compiling"));
}

#[test]
fn two_pathfinders_may_pick_other_paths_but_must_pass_the_audit() {
    for (name, proof) in [("jps", "v1-"), ("astar", "audit"), ("faulty-cut-corner", "")] {
        let sandbox = Sandbox::new();
        let with = format!(r#"s/"arguments":./&"--pathfinder={name}",/"#);
        let requests = format!(r#"while read -r line; do echo "$line" | sed '{with}'; done"#);
        script(&sandbox, "new", &format!("#!/bin/sh\n{requests} | '{WAYBENCH}' \"$@\""));
        let options =
            "town --ticks 3 --threshold 1000 --hitch-threshold 1000 --seconds 5 --out out";
        let ended = sandbox
            .waybench_with(["compare", WAYBENCH, "./new"].into_iter().chain(options.split(' ')));
        assert_eq!(ended.stdout.contains("NEW fails its audit"), proof.is_empty(), "{ended:?}");
        assert!(column(&sandbox, "out/compare.csv", "proof")[0].starts_with(proof), "{ended:?}");
        assert!(ended.stdout.contains(&format!(" {name} paths")), "{ended:?}");
        assert_eq!(column(&sandbox, "out/compare.csv", "new_pathfinder")[0], name);
    }
}
