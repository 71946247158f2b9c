//! What the tests share: a scratch folder to run the command in, and its CSV files read back.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

/// A CSV row, by column name.
pub type Row = HashMap<String, String>;

/// An empty working directory.
pub struct Sandbox(TempDir);

/// How a command ended.
#[derive(Debug)]
pub struct Ended {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::write(self.path(relative), contents).unwrap();
        self
    }

    /// Runs `waybench` here, with arguments that are split at spaces.
    pub fn waybench(&self, arguments: &str) -> Ended {
        self.waybench_with(arguments.split_whitespace())
    }

    pub fn waybench_with(
        &self,
        arguments: impl IntoIterator<Item = impl AsRef<std::ffi::OsStr>>,
    ) -> Ended {
        self.command("").args(arguments).output().unwrap().into()
    }

    /// `waybench`, ready to be started here.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_waybench"));
        command.current_dir(&self.0).args(arguments.split_whitespace()).env("NO_COLOR", "1");
        command
    }

    /// What a shell line prints, in which `$WAYBENCH` is the binary. It must succeed.
    #[cfg(unix)]
    #[track_caller]
    pub fn shell(&self, line: &str) -> String {
        let mut shell = Command::new("sh");
        shell
            .args(["-ec", line])
            .current_dir(&self.0)
            .env("WAYBENCH", env!("CARGO_BIN_EXE_waybench"));
        Ended::from(shell.output().unwrap()).exits(0).stdout
    }

    pub fn read(&self, relative: &str) -> Vec<u8> {
        fs::read(self.path(relative)).unwrap()
    }

    /// Every file here, by its relative path.
    pub fn files(&self) -> BTreeMap<String, Vec<u8>> {
        let (mut files, mut folders) = (BTreeMap::new(), vec![self.path("")]);
        while let Some(folder) = folders.pop() {
            for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
                let name = path.strip_prefix(&self.0).unwrap().display().to_string();
                match path.is_dir() {
                    true => folders.push(path),
                    false => drop(files.insert(name, fs::read(path).unwrap())),
                }
            }
        }
        files
    }

    pub fn csv(&self, relative: &str) -> Vec<Row> {
        read_csv(&self.path(relative))
    }
}

impl From<Output> for Ended {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Ended {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "\n{}\n{}", self.stdout, self.stderr);
        self
    }
}

pub fn read_csv(path: &Path) -> Vec<Row> {
    csv::Reader::from_path(path).unwrap().deserialize().map(Result::unwrap).collect()
}

/// A cell as a number.
#[track_caller]
pub fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap_or_else(|_| panic!("`{column}` is no number in {row:?}"))
}

/// These columns of each row, joined by spaces.
pub fn cells<'a>(rows: impl IntoIterator<Item = &'a Row>, columns: &str) -> Vec<String> {
    let line = |row: &Row| columns.split(' ').map(|name| &*row[name]).collect::<Vec<_>>().join(" ");
    rows.into_iter().map(line).collect()
}

/// Every file below `folder` with one of these extensions, sorted.
pub fn files_under(folder: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            files.extend(files_under(&path, extensions));
        } else if extensions.iter().any(|&wanted| path.extension() == Some(wanted.as_ref())) {
            files.push(path);
        }
    }
    files.sort();
    files
}
