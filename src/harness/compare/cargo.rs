//! Builds the crate in the current directory twice: as a git revision had it, and as it is now.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;

use serde_json::Value;

use super::checkout::{Checkout, output};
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
    /// OLD's revision, with its commit.
    pub revision: String,
    pub warnings: Vec<String>,
    /// OLD may read its own files as it runs.
    _checkout: Checkout,
    /// Keeps another comparison from replacing OLD while this one runs it.
    _lock: File,
}

impl Cargo<'_> {
    pub fn build_both(&self, revision: &str) -> Result<Built, Error> {
        let commit = Checkout::resolve(revision)?;
        let target = target_directory()?;
        let scratch = target.join("waybench-compare");
        fs::create_dir_all(&scratch).map_err(Error::writing(&scratch))?;
        let lock = scratch.join("lock");
        let lock = File::create(&lock)
            .and_then(|file| file.lock().map(|()| file))
            .map_err(Error::writing(&lock))?;
        let named = format!("revision {revision} ({commit:.12})");
        let checkout = Checkout::new(commit, &scratch)?;
        let Some(folder) = checkout.crate_folder() else {
            let error = InputError::new(format!("revision `{revision}` has no crate here"));
            return Err(error.with_help(NO_HARNESS).into());
        };

        let cargo = || {
            let mut cargo = Command::new("cargo");
            // Under `cargo run`, rustup has set it from the working tree's toolchain file.
            if checkout.changes_toolchain() {
                cargo.env_remove("RUSTUP_TOOLCHAIN");
            }
            cargo
        };
        let new = self.build("the working tree", cargo())?;
        let (what, to) = (format!("revision `{revision}`"), scratch.join("target"));
        let build_old = || {
            let mut cargo = cargo();
            for name in checkout.working_tree_variables() {
                cargo.env_remove(name);
            }
            // In a shared build directory, cargo would take one build's crates for the other's.
            cargo
                .current_dir(&folder)
                .env("CARGO_BUILD_BUILD_DIR", &to)
                .env("CARGO_TARGET_DIR", &to);
            checkout.set_times()?;
            self.build(&what, cargo).map_err(|error| Error::from(checkout.failed(error)))
        };
        let last_old = to.join(new.strip_prefix(&target).unwrap_or(&new));
        checkout.fetch_large_files(&[sources(&new), sources(&last_old)].concat())?;
        let mut old = build_old()?;
        // OLD may read a file that NEW no longer does.
        while checkout.fetch_large_files(&sources(&old))? {
            old = build_old()?;
        }
        if let Some(file) = checkout.changed_since(&sources(&old)) {
            let cause = format!("{what} would be built from this file of the working tree");
            let help =
                "name it by a relative `path` that stays inside the repository, and commit that";
            return Err(InputError::about(&file, cause, help).into());
        }
        let warnings = checkout.changes_cargo_settings().then(|| {
            format!("{what} has another .cargo/config.toml than the working tree, and each build has its own")
        });
        Ok(Built {
            builds: [old, new],
            revision: named,
            warnings: warnings.into_iter().collect(),
            _checkout: checkout,
            _lock: lock,
        })
    }

    fn build(&self, what: &str, mut cargo: Command) -> Result<PathBuf, InputError> {
        cargo.args(["build", "--release", "--message-format=json-render-diagnostics"]);
        cargo.args(self.quiet.then_some("--quiet"));
        cargo.args(self.package.iter().map(|package| format!("--package={package}")));
        cargo.args(self.bin.iter().map(|bin| format!("--bin={bin}")));
        cargo.args(self.features.iter().map(|features| format!("--features={features}")));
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

/// The files that a binary was built from, as listed in the dep-info file that cargo leaves beside it.
fn sources(binary: &Path) -> Vec<PathBuf> {
    let rule =
        fs::read_to_string(binary.with_extension("d")).unwrap_or_default().replace("\\ ", "\0");
    rule.split_whitespace().skip(1).map(|path| path.replace('\0', " ").into()).collect()
}
