//! What one stress run found, as plain values.

#![cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only reports read all of it"))]

use std::fmt::{self, Display};
use std::path::Path;
use std::time::Duration;

use serde::Deserialize;

use crate::model::{PlugInFault, Violation};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PlugInKind {
    Claims,
    Detector,
    Pathfinder,
}

impl PlugInKind {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Claims => "claim strategy",
            Self::Detector => "detector",
            Self::Pathfinder => "pathfinder",
        }
    }

    /// The option that chooses one.
    pub fn flag(self) -> &'static str {
        match self {
            Self::Claims => "--claims",
            Self::Detector => "--detector",
            Self::Pathfinder => "--pathfinder",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PlugInName {
    pub kind: PlugInKind,
    pub name: String,
}

impl PlugInName {
    /// Empty if it is of another kind.
    pub fn name_if(&self, kind: PlugInKind) -> &str {
        if self.kind == kind { &self.name } else { "" }
    }
}

/// One run's measurements. Field names match the columns of `stress.csv`.
#[derive(Clone, Copy, Debug, Deserialize)]
pub(crate) struct Measures {
    pub ticks: u32,
    pub grants: u64,
    pub conflicts: u64,
    /// Counts only the time spent on releases and claims.
    pub grants_per_s: f64,
    pub tick_p99_ns: u64,
    pub tick_max_ns: u64,
    pub ticks_over_budget: u64,
    pub wait_p99_ticks: u64,
    pub wait_max_ticks: u64,
    /// Jain's index of the grants per agent.
    pub fairness: Option<f64>,
    pub mean_distance: Option<f64>,
    pub grants_checked: u64,
    #[serde(default)]
    pub credits: u64,
    #[serde(default)]
    pub searches: u64,
    /// These are `None` for an exact strategy.
    pub detour: Option<f64>,
    pub passed_over_ticks: Option<u32>,
    #[serde(skip)]
    pub promises_no_wait: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Failure {
    /// `count` is the number of violations in the first bad tick, where the run stops.
    Violation {
        first: Violation,
        count: u64,
    },
    PlugIn {
        tick: u32,
        fault: PlugInFault,
    },
}

/// A scenario that reproduces a run's failure.
#[derive(Clone, Debug)]
pub(crate) struct Repro {
    pub plug_in: PlugInName,
    /// The command of the program in which it runs.
    pub program: Option<String>,
    /// The time limit for one call, if the user gave one.
    pub timeout: Option<Duration>,
    /// Above 1 only if the failure does not occur on one thread.
    pub threads: usize,
    /// How many agents and routes, vehicles and checkpoints, or agents and cells.
    pub size: [(u64, &'static str); 2],
    pub ticks: u32,
    /// The run must be saved and resumed before this tick.
    pub resume_at: Option<u32>,
    pub failure: Failure,
    /// Whether shrinking ran out of time.
    pub was_cut_short: bool,
    pub hits: u32,
    pub replays: u32,
    /// As TOML.
    pub scenario: String,
}

impl Repro {
    /// Its size and length: counts, each with its noun.
    pub fn counts(&self) -> [(u64, &'static str); 3] {
        [self.size[0], self.size[1], (self.ticks.into(), "tick")]
    }

    /// How surely it fails.
    pub fn reliability(&self) -> String {
        let Self { hits, replays, .. } = *self;
        let rate = match (replays, self.threads) {
            (0, _) => "not shrunk or replayed, since each try would hang".into(),
            (_, 1) => format!("{hits} of {replays} replays hit it"),
            (_, threads) => {
                format!("not seen on one thread; on {threads}, {hits} of {replays} replays hit it")
            }
        };
        rate + match self.plug_in.kind {
            _ if self.program.is_some() && hits == 0 => {
                "; it may need what the program kept from earlier cases"
            }
            PlugInKind::Detector if self.program.is_none() && replays > 0 => {
                ", with any state that the detector kept from earlier cases"
            }
            _ => "",
        }
    }

    /// The shell command that replays it from `file`.
    pub fn command(&self, program: &str, file: &str) -> String {
        let snapshot = shell_word(&Path::new(file).with_extension("snap").to_string_lossy());
        let [program, file, name] = [program, file, &self.plug_in.name].map(shell_word);
        let (flag, threads) = (self.plug_in.kind.flag(), self.threads);
        let plug_in = self.program.as_ref().map(|it| format!(" --plugin {}", shell_word(it)));
        let timeout =
            self.timeout.filter(|_| self.program.is_some() && self.failure.name() == "hang");
        let timeout = timeout.map(|it| format!(" --timeout {}", it.as_secs_f64()));
        let [plug_in, timeout] = [plug_in, timeout].map(Option::unwrap_or_default);
        let run = format!(
            "{program} run {file}{plug_in} {flag} {name} --threads {threads} --audit full{timeout}"
        );
        match self.resume_at {
            Some(tick) => {
                format!("{run} --ticks {tick} --save {snapshot} && {run} --resume {snapshot}")
            }
            None => run,
        }
    }
}

impl Failure {
    pub fn tick(&self) -> u32 {
        match *self {
            Self::Violation { ref first, .. } => first.tick,
            Self::PlugIn { tick, .. } => tick,
        }
    }

    /// The rule that was broken, or else the [kind](Self::kind).
    pub fn name(&self) -> &'static str {
        match self {
            Self::Violation { first, .. } => first.rule.name(),
            Self::PlugIn { fault: PlugInFault::BadAnswer(_), .. } => "bad-grant",
            Self::PlugIn { fault: PlugInFault::BadPath(_), .. } => "bad-path",
            Self::PlugIn { fault: PlugInFault::Panic(_), .. } => "panic",
            Self::PlugIn { fault: PlugInFault::Crash { .. }, .. } => "crash",
            Self::PlugIn { fault: PlugInFault::Hang(_) | PlugInFault::Killed { .. }, .. } => "hang",
        }
    }

    pub fn fault(&self) -> Option<&PlugInFault> {
        match self {
            Self::PlugIn { fault, .. } => Some(fault),
            Self::Violation { .. } => None,
        }
    }

    /// The last lines of a program's standard error.
    pub fn stderr(&self) -> &[String] {
        self.fault().map_or(&[], PlugInFault::stderr)
    }

    pub fn advice(&self) -> Option<&'static str> {
        match self.fault()? {
            PlugInFault::Hang(_) => {
                Some("the campaign stopped here; if it is only slow, raise --timeout")
            }
            PlugInFault::Killed { .. } => Some("if it is only slow, raise --timeout"),
            _ => None,
        }
    }

    /// Whether it left a thread that cannot be stopped.
    pub fn is_hang(&self) -> bool {
        matches!(self, Self::PlugIn { fault: PlugInFault::Hang(_), .. })
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Violation { first, .. } if first.rule.is_liveness() => "liveness",
            Self::Violation { .. }
            | Self::PlugIn { fault: PlugInFault::BadAnswer(_) | PlugInFault::BadPath(_), .. } => {
                "safety"
            }
            Self::PlugIn { .. } => self.name(),
        }
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Violation { first, .. } => first.fmt(f),
            Self::PlugIn { tick, fault } => write!(f, "tick {tick} {}: {fault}", self.name()),
        }
    }
}

/// Quotes `word` for a shell, if it needs quoting.
pub(crate) fn shell_word(word: &str) -> String {
    let plain = |letter: char| letter.is_alphanumeric() || "/._-+:".contains(letter);
    match word.chars().all(plain) {
        true => word.into(),
        false if cfg!(windows) => format!("\"{word}\""),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}
