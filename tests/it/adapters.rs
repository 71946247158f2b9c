//! `--plugin`, with each adapter's example and with the faulty programs in `tests/adapters`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use crate::support::{Ended, Sandbox, cells, number};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// Quick ways into each kind of plug-in.
const CLAIMS: &str = "--claims mine --pattern churn --agents 40 --threads 1 --seeds 1";
const DETECTOR: &str = "--detector hits --pattern laps --threads 1 --seeds 1";
const PATHFINDER: &str = "--pathfinder crowds --threads 1 --seeds 1";
const PATROL: &str = "patrol --agents 30 --routes 20 --hold 0.1 --ticks 40 --threads 1";

/// Two rooms, one of them with a wall to walk round, and a crowd that is sent to one place.
const WALLS: &str = "type octile\nheight 6\nwidth 12\nmap\n\
    ........@...\n.@@@@@..@...\n.....@..@...\n.....@..@...\n..@.....@...\n..@.....@...\n";
const ROOMS: &str = "ticks = 200
    walls = { file = 'rooms.map' }
    waypoints = { well = [7.5, 0.5] }
    routes = [{ name = 'post', count = 12, area = [[0, 0], [12, 6]], size = 4 }]
    agents = [{ name = 'guard', count = 20, area = [[0, 0], [12, 6]], speed = 5, hold = [0.2, 1] }]
    scripts = [{ on = { tick = 99 }, do = [{ action = 'move_to', entity = 'guard', waypoint = 'well' }] }]";

/// A command for `--plugin`. `None` if its compiler is not installed.
type Program = LazyLock<Option<String>>;

static CPP_EXAMPLE: Program =
    LazyLock::new(|| cpp("example", "adapters/cpp/example.cpp", "-O2 -march=native"));
static CPP_FAULTS: Program = LazyLock::new(|| cpp("faults", "tests/adapters/faults.cpp", "-O1"));

fn is_installed(tool: &str) -> bool {
    let is_installed = Command::new(tool).arg("--version").output().is_ok();
    if !is_installed {
        eprintln!("skipped: {tool} is not installed");
    }
    is_installed
}

fn built(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("adapters");
    fs::create_dir_all(&folder).unwrap();
    folder.join(name)
}

fn cpp(name: &str, source: &str, options: &str) -> Option<String> {
    is_installed("g++").then(|| {
        let mut compiler = Command::new("g++");
        compiler.current_dir(ROOT).args(["-std=c++17", "-pthread", "-Iadapters/cpp", source]);
        compiler.args(options.split(' ')).arg("-o").arg(built(name));
        Ended::from(compiler.output().unwrap()).exits(0);
        format!("'{}'", built(name).display())
    })
}

fn csharp(name: &str, source: &str) -> Option<String> {
    is_installed("dotnet").then(|| {
        let folder = built(name);
        fs::create_dir_all(&folder).unwrap();
        for file in ["adapters/csharp/Waybench.cs", "adapters/csharp/Example.csproj", source] {
            let file = Path::new(ROOT).join(file);
            fs::copy(&file, folder.join(file.file_name().unwrap())).unwrap();
        }
        let mut compiler = Command::new("dotnet");
        compiler.args("build -c Release -o out --source . --disable-build-servers".split(' '));
        compiler.current_dir(&folder).env("DOTNET_CLI_TELEMETRY_OPTOUT", "1");
        Ended::from(compiler.output().unwrap()).exits(0);
        format!("dotnet '{}/out/Example.dll'", folder.display())
    })
}

fn python(source: &str) -> Option<String> {
    let command = format!("env 'PYTHONPATH={ROOT}/adapters/python' python3 -B '{ROOT}/{source}'");
    is_installed("python3").then_some(command)
}

pub fn python_faults() -> Option<String> {
    python("tests/adapters/faults.py")
}

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("rooms.map", WALLS).write("rooms.toml", ROOMS);
    sandbox
}

fn waybench(sandbox: &Sandbox, program: &str, arguments: &str) -> Ended {
    sandbox.waybench_with(arguments.split_whitespace().chain(["--plugin", program]))
}

#[track_caller]
fn says(ended: &Ended, text: &str) {
    let Ended { stdout, stderr, .. } = ended;
    assert!(stdout.contains(text) || stderr.contains(text), "no `{text}` in\n{stdout}\n{stderr}");
}

/// Stresses a faulty program, and replays its reproducer. Both must show `evidence`.
#[track_caller]
fn caught(program: &str, options: &str, rule: &str, evidence: &str) {
    let sandbox = sandbox();
    let ended = waybench(&sandbox, program, &format!("stress {options} --out found")).exits(1);
    says(&ended, evidence);
    assert_eq!(cells(sandbox.csv("found/stress.csv").last(), "rule"), [rule]);
    let line =
        |label| ended.stdout.lines().find_map(|line| line.trim().strip_prefix(label)).unwrap();
    let size = line("Reproducer").split_whitespace().next().unwrap();
    assert!(size.parse::<u32>().unwrap() <= 3, "{}", ended.stdout);

    let mut shell = Command::new("sh");
    shell.args(["-c", line("Replay")]).current_dir(sandbox.path("")).env("NO_COLOR", "1");
    says(&Ended::from(shell.output().unwrap()).exits(1), evidence);
}

/// Its strategy and detector give the built-in ones' digests, and all three pass the audit.
fn example_is_sound(program: &str, strategy: &str, detector: &str) {
    let sandbox = sandbox();
    for inputs in
        ["village", "colony churn --agents 60 --routes 40 --ticks 400", "rally --vehicles 6"]
    {
        sandbox.waybench(&format!("check {inputs} --bless")).exits(0);
        waybench(&sandbox, program, &format!("check {inputs}")).exits(0);
    }

    waybench(&sandbox, program, "run rooms.toml --audit full --out rooms").exits(0);
    let names = cells(&sandbox.csv("rooms/summary.csv"), "claims detector pathfinder");
    assert_eq!(names, [format!("{strategy} {detector} heap-search")]);
    assert!(sandbox.csv("rooms/ticks.csv").iter().any(|tick| number(tick, "searches") > 0.0));

    let patterns = "--pattern rules,shapes --threads 1 --seeds 1";
    let stress = format!("stress --claims {strategy} --detector {detector} {patterns}");
    waybench(&sandbox, program, &stress).exits(0);
}

#[test]
fn the_cpp_example_is_sound() {
    let Some(program) = &*CPP_EXAMPLE else { return };
    example_is_sound(program, "every-route", "every-wheel");
}

#[test]
fn the_csharp_example_is_sound() {
    let Some(program) = csharp("csharp-example", "adapters/csharp/Example.cs") else { return };
    example_is_sound(&program, "every-route", "every-wheel");
}

#[test]
fn the_python_example_is_sound() {
    let Some(program) = python("adapters/python/example.py") else { return };
    example_is_sound(&program, "sorted-nodes", "near-wheels");
}

#[test]
fn the_walk_through_catches_its_bug() {
    let page = include_str!("../../docs/other-languages.md");
    let source = page.split("```cpp\n").nth(1).unwrap().split("```").next().unwrap();
    let sandbox = sandbox();
    let build = |source: &str| {
        sandbox.write("mine.cpp", source);
        cpp("walk-through", sandbox.path("mine.cpp").to_str().unwrap(), "-O1")
    };
    let Some(program) = build(source) else { return };
    waybench(&sandbox, &program, "run village").exits(0);
    says(
        &waybench(&sandbox, &program, "stress --pattern mixed --out found").exits(1),
        "idle-route",
    );
    build(&source.replace("1e6f", "INFINITY"));
    waybench(&sandbox, &program, "run found/repro.toml").exits(0);
}

#[test]
fn a_racing_strategy_is_swept_and_stressed_on_its_own_threads() {
    let (Some(program), sandbox) = (&*CPP_EXAMPLE, sandbox()) else { return };
    let stress =
        "stress --claims threaded --pattern spawn,churn --agents 500 --threads 4 --seeds 1";
    waybench(&sandbox, program, stress).exits(0);
    let sweep =
        "sweep crowd --agents 200 --ticks 5 --claims threaded,indexed --threads 1,4 --out s";
    waybench(&sandbox, program, sweep).exits(0);
    let mut rows = cells(&sandbox.csv("s/sweep.csv"), "claims threads violations");
    rows.sort();
    assert_eq!(rows, ["indexed 1 0", "indexed 4 0", "threaded 1 0", "threaded 4 0"]);
    says(&waybench(&sandbox, program, "run colony --claims threaded").exits(2), "does not support");
}

#[test]
fn a_crash_in_cpp_is_shrunk() {
    let Some(program) = &*CPP_FAULTS else { return };
    let faults = [
        ("segfault", "SIGSEGV"),
        ("abort", "about to abort"),
        ("throw", "uncaught exception: no such guard"),
        ("exit", "exit status: 0"),
    ];
    for (fault, evidence) in faults {
        caught(&format!("{program} {fault}"), CLAIMS, "crash", evidence);
    }
    let program = format!("{program} segfault");
    caught(&program, DETECTOR, "crash", "about to segfault");
    caught(&program, PATHFINDER, "crash", "about to segfault");
    let ended = waybench(&sandbox(), &program, "check rooms.toml --bless --claims scan").exits(1);
    says(&ended, "pathfinder `crowds` crashed");
    says(&ended, "\n> starting, with no end of lineabout to segfault");
}

#[test]
fn a_hang_is_shrunk() {
    let Some(program) = &*CPP_FAULTS else { return };
    caught(&format!("{program} hang"), &format!("{CLAIMS} --timeout 1"), "hang", "about to hang");
}

#[test]
#[cfg(target_os = "linux")]
fn a_sanitizers_report_is_a_crash() {
    let options = "-g1 -fsanitize=address,undefined";
    let Some(program) = cpp("sanitized", "tests/adapters/faults.cpp", options) else { return };
    caught(&format!("{program} overrun"), CLAIMS, "crash", "heap-buffer-overflow");
    caught(&format!("{program} overflow"), CLAIMS, "crash", "signed integer overflow");
    caught(&format!("{program} leak"), CLAIMS, "crash", "detected memory leaks");
    let sandbox = sandbox();
    waybench(&sandbox, &format!("{program} leak"), &format!("run {PATROL} --out r --save s"))
        .exits(1);
    assert!(!sandbox.path("r").exists() && !sandbox.path("s").exists());
}

#[test]
fn a_program_is_held_to_its_promises() {
    let (Some(program), sandbox) = (&*CPP_FAULTS, sandbox()) else { return };
    let run = |fault, run| waybench(&sandbox, &format!("{program} {fault}"), run);
    let patrol = &*format!("run {PATROL} --audit full");
    run("none", patrol).exits(0);
    run("late", patrol).exits(1);
    run("far", patrol).exits(1);
    says(&run("wild", patrol).exits(1), "does not exist");
    run("none", "run rooms.toml --claims scan --audit full").exits(0);
    run("long", "run rooms.toml --claims scan --audit full").exits(1);
}

/// It counts the newcomers, of which tick 0 has 30.
fn prints_do_no_harm(program: &str, prints: &[&str]) {
    let sandbox = sandbox();
    let ended = waybench(&sandbox, &format!("{program} prints"), &format!("run {PATROL} --out r"));
    let ended = ended.exits(0);
    prints.iter().for_each(|print| assert!(ended.stderr.contains(print), "{}", ended.stderr));
    assert_eq!(sandbox.csv("r/ticks.csv")[0]["claims_newcomers"], "30");
}

#[test]
fn a_cpp_program_may_print_and_count() {
    let (Some(program), sandbox) = (&*CPP_FAULTS, sandbox()) else { return };
    prints_do_no_harm(
        program,
        &["starting, with no end of line", "by printf, by cout, -1\nby write"],
    );
    let run = "run default --agents 9 --routes 9 --vehicles 5 --ticks 1 --out r";
    waybench(&sandbox, &format!("{program} none"), run).exits(0);
    let counts = cells(&sandbox.csv("r/ticks.csv"), "conflicts detector_rows exact_tests");
    assert_eq!(counts, ["7 5 5"]);
}

#[test]
fn a_csharp_program_may_print_and_is_caught() {
    let Some(program) = csharp("csharp-faults", "tests/adapters/Faults.cs") else { return };
    prints_do_no_harm(&program, &["starting", "by a logger, by a stream"]);
    caught(
        &format!("{program} throw"),
        CLAIMS,
        "crash",
        "InvalidOperationException: no such guard",
    );
    waybench(&sandbox(), &format!("{program} far"), &format!("run {PATROL}")).exits(1);
}

#[test]
fn a_python_program_may_print_and_is_caught() {
    let Some(program) = python_faults() else { return };
    prints_do_no_harm(&program, &["starting", "by print, by write,by a child"]);
    caught(&format!("{program} raise"), CLAIMS, "crash", "KeyError: 'no such guard'");
    let forked =
        waybench(&sandbox(), &format!("{program} fork"), &format!("run {PATROL} --timeout 1"));
    says(&forked.exits(1), "SIGABRT");
    waybench(&sandbox(), &format!("{program} late"), &format!("run {PATROL}")).exits(1);
}

#[test]
fn a_fault_that_needs_an_old_process_still_replays() {
    let Some(program) = &*CPP_FAULTS else { return };
    caught(&format!("{program} stale"), CLAIMS, "crash", "the cache is full");
}

#[test]
fn the_time_is_what_the_program_reports() {
    let (Some(program), sandbox) = (python_faults(), sandbox()) else { return };
    let claim_ns = |fault| {
        let run = "run patrol --agents 5 --routes 5 --ticks 1 --out r --force";
        waybench(&sandbox, &format!("{program} {fault}"), run).exits(0);
        number(&sandbox.csv("r/ticks.csv")[0], "claim_ns")
    };
    // Both sleep for half a second, and the second reports no time.
    assert!(claim_ns("sleeps") >= 5e8 && claim_ns("lost") < 5e8);
}

#[test]
fn a_program_that_cannot_start_or_talks_nonsense_is_refused() {
    let sandbox = sandbox();
    let refuses = |program: &str, cause| {
        for command in [format!("run {PATROL} --quiet"), format!("stress {CLAIMS}")] {
            says(&waybench(&sandbox, program, &command).exits(2), cause);
        }
    };
    refuses("./missing", "cannot start the plug-in `./missing`");
    refuses("", "is empty");
    refuses("sh -c 'echo", "a quote that is not closed");
    refuses("echo hello", "before it offered anything");
    refuses("sh -c 'echo no licence >&2; exit 3'", "> no licence");
    refuses("yes", "sends no greeting");
    refuses("echo waybench plug-in 2", "speaks protocol 2");
    refuses("sh -c 'echo waybench plug-in 1; echo hi; cat'", "it begins \"hi\\n\"");
    let Some(program) = python_faults() else { return };
    let faults = [
        ("short", "it ends too soon"),
        ("long", "it is too long"),
        ("many", "it ends too soon"),
        ("forged", "for a call of"),
        ("factor", "a factor of 0.5"),
        ("taken", "that name is taken"),
        ("comma", "a list of names"),
    ];
    faults.into_iter().for_each(|(fault, cause)| refuses(&format!("{program} {fault}"), cause));
}

#[test]
fn a_program_that_would_never_be_called_gets_no_pass() {
    // It offers only a strategy.
    let (Some(program), sandbox) = (python_faults(), sandbox()) else { return };
    let program = format!("{program} raise");
    let race = "race --vehicles 2 --ticks 2";
    for (command, status) in [
        (format!("check {race} --bless"), 2),
        (format!("compare {race} --plugin=PROGRAM"), 2),
        ("stress --pattern laps".into(), 2),
        (format!("run {race}"), 0),
    ] {
        let words = command.split(' ').map(|word| word.replace("PROGRAM", &program));
        let words = Vec::from_iter(words.chain([format!("--plugin={program}")]));
        says(
            &sandbox.waybench_with(words.iter().map(|it| &**it)).exits(status),
            "would never be called",
        );
    }
    says(
        &waybench(&sandbox, &program, &format!("sweep {PATROL}")).exits(1),
        "job 0 (`patrol`, agents 30",
    );
}

#[test]
fn two_builds_of_a_plug_in_are_compared() {
    let (Some(program), sandbox) = (&*CPP_FAULTS, sandbox()) else { return };
    let compare = |new: &str| {
        let arguments = format!("compare {PATROL} --threshold 100 --seconds 120");
        let plug_ins = ["none", new].map(|fault| format!("--plugin={program} {fault}"));
        sandbox.waybench_with(arguments.split(' ').chain(plug_ins.iter().map(|it| &**it)))
    };
    says(&compare("slow").exits(1), "regression");
    says(&compare("far").exits(1), "NEW fails its audit");
    says(&compare("segfault").exits(2), "about to segfault");
}

#[test]
#[cfg(target_os = "linux")]
fn no_process_is_left_behind() {
    use std::time::{Duration, Instant};

    let wait_until = |what: &str, is_done: &dyn Fn() -> bool| {
        let started = Instant::now();
        while !is_done() {
            assert!(started.elapsed() < Duration::from_secs(60), "{what}");
            std::thread::sleep(Duration::from_millis(10));
        }
    };
    let Some(program) = python_faults() else { return };
    // A second Ctrl-C ends waybench at once. With no signal, the timeout does.
    for (signals, timeout) in [(&["KILL"][..], 600), (&["INT", "INT"], 600), (&[], 2)] {
        let sandbox = sandbox();
        let mut run = sandbox.command(&format!("run {PATROL} --timeout {timeout} --plugin"));
        let mut run = run.arg(format!("{program} spin")).stderr(Stdio::null()).spawn().unwrap();
        wait_until("the plug-in never hung", &|| sandbox.path("pids").exists());
        for signal in signals {
            sandbox.shell(&format!("kill -s {signal} {}; sleep 0.5", run.id()));
        }
        assert!(!run.wait().unwrap().success());
        for pid in String::from_utf8(sandbox.read("pids")).unwrap().split(' ') {
            let state = || fs::read_to_string(format!("/proc/{pid}/stat"));
            wait_until("a process was left", &|| state().ok().is_none_or(|it| it.contains(") Z ")));
        }
    }
}
