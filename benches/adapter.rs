//! What the pipe costs: the algorithms of `adapters/cpp/example.cpp`, against the same in Rust.
//!
//! Both sides are this binary's own command line, and take turns. Each figure is C++ over Rust: the
//! median of the turns' ratios, with the least and the greatest.

#[path = "common/twins.rs"]
mod twins;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Instant;
use std::{env, fs};

/// Makes this binary the command line.
const AS_CLI: &str = "WAYBENCH_BENCH_CLI";

/// A name, the arguments of `run`, and the column of `ticks.csv` to add up.
const PHASES: [(&str, &str, &str); 7] = [
    ("phase-claim", "patrol --agents 2000 --routes 2000 --hold 1,2 --ticks 300", "claim_ns"),
    ("phase-claim-crowd", "crowd --agents 2000 --routes 2000", "claim_ns"),
    ("phase-claim-rules", "colony --agents 2000 --routes 1000 --ticks 300", "claim_ns"),
    ("phase-claim-tiny", "village", "claim_ns"),
    ("phase-detect", "race --ticks 300", "detect_ns"),
    ("phase-detect-tiny", "race --vehicles 10", "detect_ns"),
    ("phase-path", "town --ticks 300", "path_ns"),
];
const PHASE_TURNS: usize = 11;

/// A name, and the option of `stress` that picks a plug-in with the name that it has in C++.
const CAMPAIGNS: [(&str, &str, &str); 3] = [
    ("stress-claims", "--claims", "every-route"),
    ("stress-detector", "--detector", "every-wheel"),
    ("stress-pathfinder", "--pathfinder", "heap-search"),
];
const CAMPAIGN_TURNS: usize = 1;

fn main() -> ExitCode {
    if env::var_os(AS_CLI).is_some() {
        return twins::cli().main();
    }
    let arguments: Vec<String> = env::args().skip(1).collect();
    if !arguments.iter().any(|argument| argument == "--bench") {
        return ExitCode::SUCCESS;
    }
    let filter = arguments.iter().find(|argument| !argument.starts_with('-'));
    let is_chosen = |name: &str| filter.is_none_or(|filter| name.contains(filter));
    let sides = Sides::build();
    for (name, run, column) in PHASES.into_iter().filter(|it| is_chosen(it.0)) {
        report(name, PHASE_TURNS, |is_cpp| {
            sides.execute(is_cpp, &format!("run {run} --threads 1 --audit off"));
            sides
                .column("ticks.csv", column)
                .iter()
                .map(|it| it.parse::<f64>().unwrap())
                .sum::<f64>()
                / 1e9
        });
    }
    for (name, option, plug_in) in CAMPAIGNS.into_iter().filter(|it| is_chosen(it.0)) {
        report(name, CAMPAIGN_TURNS, |is_cpp| {
            let (started, prefix) = (Instant::now(), if is_cpp { "" } else { twins::PREFIX });
            sides.execute(is_cpp, &format!("stress {option} {prefix}{plug_in}"));
            started.elapsed().as_secs_f64()
        });
    }
    ExitCode::SUCCESS
}

fn report(name: &str, turns: usize, seconds: impl Fn(bool) -> f64) {
    let mut pairs = Vec::from_iter((0..turns).map(|turn| {
        let mut pair = [0.0; 2];
        [turn % 2, 1 - turn % 2].into_iter().for_each(|side| pair[side] = seconds(side == 1));
        pair
    }));
    let ratio = |[rust, cpp]: [f64; 2]| cpp / rust;
    pairs.sort_by(|&one, &other| ratio(one).total_cmp(&ratio(other)));
    let [least, median, greatest] = [0, turns / 2, turns - 1].map(|at| ratio(pairs[at]));
    let [rust, cpp] = pairs[turns / 2].map(|seconds| seconds * 1e3);
    println!(
        "{name:<20}{median:.2} ({least:.2} to {greatest:.2})   Rust {rust:.3} ms, C++ {cpp:.3} ms"
    );
}

struct Sides {
    program: PathBuf,
    results: PathBuf,
}

impl Sides {
    fn build() -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
        let (program, results) = (folder.join("adapter-example"), folder.join("adapter-results"));
        let mut compiler = Command::new(env::var_os("CXX").unwrap_or("g++".into()));
        compiler
            .args("-std=c++17 -O3 -pthread adapters/cpp/example.cpp -o".split(' '))
            .arg(&program);
        assert!(compiler.status().expect("it needs g++, or a compiler in CXX").success());
        Self { program, results }
    }

    fn execute(&self, is_cpp: bool, arguments: &str) {
        let mut command = Command::new(env::current_exe().unwrap());
        command.env(AS_CLI, "").args(arguments.split(' ')).args(["--quiet", "--force", "--out"]);
        command.arg(&self.results);
        if is_cpp {
            command.arg("--plugin").arg(&self.program);
        }
        assert!(command.status().unwrap().success(), "{command:?} failed");
    }

    fn column(&self, file: &str, name: &str) -> Vec<String> {
        let text = fs::read(self.results.join(file)).unwrap();
        let mut rows = csv::Reader::from_reader(&text[..]);
        let column = rows.headers().unwrap().iter().position(|it| it == name).unwrap();
        rows.records().map(|row| row.unwrap()[column].to_owned()).collect()
    }
}
