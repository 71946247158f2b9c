//! A git revision's files, in a temporary folder beside the repository.
//!
//! There, a path such as `../waybench` and the cargo settings of outer folders mean what they do in
//! the working tree, and the working tree's own settings do not apply. The checkout has an index of
//! its own, so the real index and the list of worktrees are never touched.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;
use std::{env, io};

use xxhash_rust::xxh3::xxh3_64;

use crate::model::{Error, InputError};

/// The mode of a submodule's entry in a git tree.
const SUBMODULE: &str = "160000";
/// The file that says what was last built, and whose date the checkout's files get.
const MARKER: &str = "commit";
const CARGO_SETTINGS: [&str; 2] = [".cargo/config", ".cargo/config.toml"];

pub(super) struct Checkout {
    commit: String,
    /// The top of the working tree, and the current folder relative to that.
    top: PathBuf,
    prefix: String,
    root: PathBuf,
    scratch: PathBuf,
    /// Those that are left empty, because the working tree does not have their commit.
    missing_submodules: Vec<PathBuf>,
    /// The Git LFS files that have been fetched.
    large_files: RefCell<BTreeSet<String>>,
}

impl Checkout {
    /// The commit that `revision` names.
    pub fn resolve(revision: &str) -> Result<String, InputError> {
        git(&["rev-parse", "--show-toplevel"]).map_err(|error| {
            error.with_help("run --git in your crate's folder, in its repository")
        })?;
        git(&["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")])
            .map_err(|_| {
                InputError::new(format!("there is no revision `{revision}`"))
                    .with_help("a shallow clone may lack it: fetch it first")
            })
    }

    /// The caller must hold the lock on `scratch`. Git LFS files are left as pointers.
    pub fn new(commit: String, scratch: &Path) -> Result<Self, Error> {
        let top = PathBuf::from(git(&["rev-parse", "--show-toplevel"])?);
        let prefix = git(&["rev-parse", "--show-prefix"])?;
        // The same each time, since cargo rebuilds what has moved.
        let name = format!(".waybench-{:016x}", xxh3_64(scratch.as_os_str().as_encoded_bytes()));
        let create = |parent: &Path| {
            let root = parent.join(&name);
            // One that a killed comparison left.
            fs::remove_dir_all(&root).ok();
            fs::create_dir(&root).map_err(Error::writing(&root)).map(|()| root)
        };
        // In a container, the repository's parent is often read-only.
        let root = top
            .parent()
            .and_then(|parent| create(parent).ok())
            .map_or_else(|| create(&env::temp_dir()), Ok)?;
        let mut checkout = Self {
            commit,
            top,
            prefix,
            root,
            scratch: scratch.into(),
            missing_submodules: Vec::new(),
            large_files: RefCell::default(),
        };
        checkout.add(Path::new(""), &checkout.commit.clone())?;
        Ok(checkout)
    }

    /// Checks out the repository or submodule at `path`, and the submodules in it.
    fn add(&mut self, path: &Path, commit: &str) -> Result<(), InputError> {
        let mut read = self.git(path);
        read.env("GIT_LFS_SKIP_SMUDGE", "1").args([
            "read-tree",
            "--reset",
            "-u",
            "--no-sparse-checkout",
        ]);
        output(read.args(["--no-recurse-submodules", commit]))?;
        for entry in
            output(self.git(path).args(["ls-tree", "-r", "-z", "--full-tree", commit]))?.split('\0')
        {
            let Some((kind, name)) =
                entry.split_once('\t').filter(|_| entry.starts_with(SUBMODULE))
            else {
                continue;
            };
            let (inner, commit) = (path.join(name), kind.rsplit(' ').next().unwrap_or_default());
            let has_commit = self.top.join(&inner).join(".git").exists()
                && output(self.git(&inner).args(["cat-file", "-e", commit])).is_ok();
            match has_commit {
                true => self.add(&inner, commit)?,
                false => self.missing_submodules.push(inner),
            }
        }
        Ok(())
    }

    /// The counterpart of the current folder, if that is in a crate or workspace of the revision.
    pub fn crate_folder(&self) -> Option<PathBuf> {
        let folder = self.root.join(&self.prefix);
        // Without a manifest of its own, cargo would climb out of the checkout and build another.
        let mut inside = folder.ancestors().take_while(|folder| folder.starts_with(&self.root));
        let has_manifest = inside.any(|folder| folder.join("Cargo.toml").is_file());
        (folder.is_dir() && has_manifest).then_some(folder)
    }

    /// Whether the revision's toolchain files differ from the working tree's.
    pub fn changes_toolchain(&self) -> bool {
        let files = |tree| self.settings(tree, ["rust-toolchain", "rust-toolchain.toml"]);
        files(&self.top) != files(&self.root)
    }

    /// Whether the revision's cargo settings differ from the working tree's.
    pub fn changes_cargo_settings(&self) -> bool {
        self.settings(&self.top, CARGO_SETTINGS) != self.settings(&self.root, CARGO_SETTINGS)
    }

    /// One of these files that is in the working tree, and is not as the revision has it.
    pub fn changed_since(&self, files: &[PathBuf]) -> Option<PathBuf> {
        let top = self.top.canonicalize().ok()?;
        files.iter().filter_map(|file| file.canonicalize().ok()).find(|file| {
            let then =
                file.strip_prefix(&top).ok().and_then(|it| fs::read(self.root.join(it)).ok());
            then.is_some_and(|then| fs::read(file).is_ok_and(|now| now != then))
        })
    }

    /// The variables that `cargo run` has set from `[env]` in the working tree's cargo settings.
    pub fn working_tree_variables(&self) -> Vec<String> {
        let files = self.settings(&self.top, CARGO_SETTINGS);
        let tables =
            files.iter().filter_map(|text| text.parse::<toml::Table>().ok()?.remove("env"));
        let entries = tables.filter_map(|it| it.try_into::<toml::Table>().ok()).flatten();
        let is_set = |(name, entry): &(String, toml::Value)| {
            let value = entry.get("value").unwrap_or(entry).as_str().unwrap_or_default();
            // A relative path has been made absolute.
            env::var(name).is_ok_and(|set| set.ends_with(value))
        };
        entries.filter(is_set).map(|(name, _)| name).collect()
    }

    /// The text of each file of these names, from the current folder up to the top of `tree`.
    fn settings(&self, tree: &Path, names: [&str; 2]) -> Vec<String> {
        let folders = Path::new(&self.prefix).ancestors();
        let paths = folders.flat_map(|folder| names.map(|name| tree.join(folder).join(name)));
        paths.filter_map(|path| fs::read_to_string(path).ok()).collect()
    }

    /// Replaces Git LFS pointers with their files, for these files and folders of the checkout or
    /// the working tree. Returns whether there were any.
    pub fn fetch_large_files(&self, needed: &[PathBuf]) -> Result<bool, Error> {
        let real = |path: &PathBuf| path.canonicalize().ok();
        let trees: Vec<_> = [&self.top, &self.root].into_iter().filter_map(real).collect();
        let inside = |path: PathBuf| {
            trees.iter().find_map(|tree| Some(path.strip_prefix(tree).ok()?.to_owned()))
        };
        let needed: Vec<_> = needed.iter().filter_map(real).filter_map(inside).collect();
        let large = output(self.git(Path::new("")).args(["ls-files", "-z", ":(attr:filter=lfs)"]))?;
        let mut fetched = false;
        for file in large.split_terminator('\0') {
            let is_needed = needed.iter().any(|needed| Path::new(file).starts_with(needed));
            if is_needed && self.large_files.borrow_mut().insert(file.into()) {
                fs::remove_file(self.root.join(file)).map_err(Error::writing(&self.root))?;
                output(self.git(Path::new("")).args(["checkout-index", "--", file]))?;
                fetched = true;
            }
        }
        Ok(fetched)
    }

    /// Has the next build start afresh, and adds the likely causes to an error that has no help.
    pub fn failed(&self, error: InputError) -> InputError {
        fs::remove_file(self.scratch.join(MARKER)).ok();
        if error.help().is_some() {
            return error;
        }
        let mut help =
            "cargo's own message is above; only committed files are in the revision's build"
                .to_owned();
        for path in &self.missing_submodules {
            help += &format!(
                "; if it needs the submodule {}, run `git submodule update --init --recursive`, and fetch there",
                path.display()
            );
        }
        if self.root.parent() != self.top.parent() {
            help += "; a `path` that leaves the repository works only if the folder above it is writable";
        }
        error.with_help(help)
    }

    /// Dates every file to when this commit took another's place. Cargo goes by dates, so it then
    /// rebuilds what was built for the other, and nothing else.
    pub fn set_times(&self) -> Result<(), Error> {
        let marker = self.scratch.join(MARKER);
        let state = format!(
            "{} {:?} {:?}",
            self.commit,
            self.missing_submodules,
            self.large_files.borrow()
        );
        if fs::read_to_string(&marker).ok().as_ref() != Some(&state) {
            fs::write(&marker, state).map_err(Error::writing(&marker))?;
        }
        let time =
            marker.metadata().and_then(|it| it.modified()).map_err(Error::writing(&marker))?;
        set_time(&self.root, time).map_err(Error::writing(&self.root))
    }

    /// Git, on the repository or submodule at `path`, with the checkout in place of its files.
    fn git(&self, path: &Path) -> Command {
        let index = format!("index-{:016x}", xxh3_64(path.as_os_str().as_encoded_bytes()));
        let mut git = Command::new("git");
        git.current_dir(self.top.join(path)).env("GIT_INDEX_FILE", self.scratch.join(index));
        git.arg("--work-tree").arg(self.root.join(path));
        git
    }
}

impl Drop for Checkout {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.root).ok();
    }
}

fn set_time(path: &Path, time: SystemTime) -> io::Result<()> {
    let kind = path.symlink_metadata()?.file_type();
    if kind.is_dir() {
        fs::read_dir(path)?.try_for_each(|entry| set_time(&entry?.path(), time))?;
    }
    // A file that keeps its date only costs a rebuild.
    if !kind.is_symlink() {
        File::options()
            .read(true)
            .write(cfg!(windows))
            .open(path)
            .and_then(|file| file.set_modified(time))
            .ok();
    }
    Ok(())
}

fn git(arguments: &[&str]) -> Result<String, InputError> {
    output(Command::new("git").args(arguments))
}

/// Runs a command and returns its standard output.
pub(super) fn output(command: &mut Command) -> Result<String, InputError> {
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
