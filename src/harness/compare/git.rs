//! Builds the crate in the current directory twice: as a git revision had it, and as it is now.
//!
//! The revision is checked out under the target directory through an index of its own, so the
//! working tree, the real index and the list of worktrees are never touched. Only files that differ
//! from the last revision built there are written, so cargo rebuilds no more than it must.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;

use serde_json::Value;

use crate::harness::interrupt::Interrupt;
use crate::model::{Error, InputError};

/// The options of `cargo build`, and the flag that cancels the build.
pub(crate) struct Cargo<'a> {
    pub package: &'a Option<String>,
    pub bin: &'a Option<String>,
    pub features: &'a [String],
    pub quiet: bool,
    pub interrupt: &'a Interrupt,
}

pub(crate) struct Built {
    /// OLD and NEW.
    pub builds: [PathBuf; 2],
    /// Keeps another comparison from replacing OLD while this one runs it.
    _lock: File,
}

impl Cargo<'_> {
    pub fn build_both(&self, revision: &str) -> Result<Built, Error> {
        let git = |arguments: &[&str]| output(Command::new("git").args(arguments));
        let top = git(&["rev-parse", "--show-toplevel"]).map_err(|error| {
            error.with_help("run --git in your crate's folder, in its repository")
        })?;
        let prefix = git(&["rev-parse", "--show-prefix"])?;
        let commit = format!("{revision}^{{commit}}");
        let commit =
            git(&["rev-parse", "--verify", "--end-of-options", &commit]).map_err(|_| {
                InputError::new(format!("there is no revision `{revision}`"))
                    .with_help("a shallow clone may lack it: fetch it first")
            })?;

        let scratch = target_directory()?.join("waybench-compare");
        let (source, lock) = (scratch.join("source"), scratch.join("lock"));
        fs::create_dir_all(&source).map_err(Error::writing(&source))?;
        let lock = File::create(&lock)
            .and_then(|file| file.lock().map(|()| file))
            .map_err(Error::writing(&lock))?;
        let mut checkout = Command::new("git");
        checkout.current_dir(top).env("GIT_INDEX_FILE", scratch.join("index"));
        checkout.arg("--work-tree").arg(&source);
        checkout.args(["read-tree", "--reset", "-u", "--no-sparse-checkout"]);
        output(checkout.args(["--no-recurse-submodules", &commit]))?;

        // Without a manifest of its own, cargo would climb to the working tree's and build that.
        let folder = source.join(&prefix);
        let mut inside = folder.ancestors().take_while(|folder| folder.starts_with(&source));
        if !folder.is_dir() || !inside.any(|folder| folder.join("Cargo.toml").is_file()) {
            let error = InputError::new(format!("revision `{revision}` has no crate here"));
            return Err(error.with_help(NO_HARNESS).into());
        }
        let new = self.build("the working tree", Path::new("."), None)?;
        let old = self
            .build(&format!("revision `{revision}`"), &folder, Some(&scratch.join("target")))
            .map_err(|error| error.with_help(NO_HARNESS))?;
        Ok(Built { builds: [old, new], _lock: lock })
    }

    fn build(&self, what: &str, folder: &Path, to: Option<&Path>) -> Result<PathBuf, InputError> {
        let mut cargo = Command::new("cargo");
        cargo.current_dir(folder);
        cargo.args(["build", "--release", "--message-format=json-render-diagnostics"]);
        cargo.args(self.quiet.then_some("--quiet"));
        cargo.args(self.package.iter().map(|package| format!("--package={package}")));
        cargo.args(self.bin.iter().map(|bin| format!("--bin={bin}")));
        cargo.args(self.features.iter().map(|features| format!("--features={features}")));
        if let Some(to) = to {
            cargo.arg("--target-dir").arg(to);
        }
        let messages = self
            .run(&mut cargo)
            .map_err(|error| InputError::new(format!("cannot build {what}: {error}")))?;
        let messages = messages.lines().filter_map(|line| serde_json::from_str(line).ok());
        let binaries: Vec<PathBuf> = messages
            .filter_map(|message: Value| message["executable"].as_str().map(PathBuf::from))
            .collect();
        match <[PathBuf; 1]>::try_from(binaries) {
            Ok([binary]) => Ok(binary),
            Err(all) => Err(InputError::new(format!("{what} builds {} binaries", all.len()))
                .with_help("name the one that calls `waybench::Cli` with --package and --bin")),
        }
    }

    /// Returns cargo's output. An interrupt kills cargo, since the signal may not have reached it.
    fn run(&self, cargo: &mut Command) -> io::Result<String> {
        let mut cargo = cargo.stdin(Stdio::null()).stdout(Stdio::piped()).spawn()?;
        let messages = cargo.stdout.take().expect("it is piped");
        let messages = thread::spawn(|| io::read_to_string(messages));
        while !messages.is_finished() {
            if self.interrupt.is_raised() {
                cargo.kill().ok();
                break;
            }
            thread::sleep(Interrupt::POLL_INTERVAL);
        }
        match cargo.wait()?.success() {
            true => messages.join().expect("reading does not panic"),
            false => Err(io::Error::other("cargo failed")),
        }
    }
}

const NO_HARNESS: &str =
    "if it is older than your waybench binary, there is nothing to compare yet";

fn target_directory() -> Result<PathBuf, InputError> {
    let metadata =
        output(Command::new("cargo").args(["metadata", "--no-deps", "--format-version=1"]))?;
    let metadata: Value = serde_json::from_str(&metadata).unwrap_or_default();
    let directory = metadata["target_directory"].as_str().map(PathBuf::from);
    directory.ok_or_else(|| InputError::new("`cargo metadata` names no target directory"))
}

/// Runs a command and returns its standard output.
fn output(command: &mut Command) -> Result<String, InputError> {
    let program = command.get_program().display().to_string();
    let output = command
        .output()
        .map_err(|error| InputError::new(format!("cannot run {program}: {error}")))?;
    let text = |bytes| String::from_utf8_lossy(bytes).trim_end_matches(['\r', '\n']).to_owned();
    match (output.status.success(), text(&output.stderr)) {
        (true, _) => Ok(text(&output.stdout)),
        (false, stderr) if stderr.is_empty() => Err(InputError::new(format!("{program} failed"))),
        (false, stderr) => Err(InputError::new(format!("{program} failed: {stderr}"))),
    }
}
