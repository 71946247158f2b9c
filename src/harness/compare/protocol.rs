//! The messages between `compare` and a build: one JSON value a line.
//!
//! Version 1 is frozen, so that any two releases can be compared. A reader ignores fields that it
//! does not know; any other change needs a new version, supported alongside this one.

use serde::{Deserialize, Serialize};

use crate::results::HandicapKind;

pub(super) const VERSION: u32 = 1;
/// The hidden command that makes a build serve this protocol.
pub(super) const COMMAND: &str = "lockstep";
/// Begins each reply, so that a plug-in's own printing is never taken for one.
pub(super) const MARK: &str = "@waybench ";

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Request {
    /// Load a scenario. This must be the first request, and is sent only once.
    Start(Start),
    /// Run this many ticks, or to the scenario's end if that is sooner.
    Run { ticks: usize },
    /// Report the digest and the violation count of the ticks so far.
    Prove {},
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Start {
    pub protocol: u32,
    /// The input, and options as `run` takes them.
    pub arguments: Vec<String>,
    pub audit: bool,
    /// Extra work in every phase, in percent.
    pub handicap: f64,
    /// The index among the allowed cores to pin to, modulo their number. `None` does not pin.
    pub core: Option<usize>,
    /// Bytes to allocate before anything else, to shift the addresses of later allocations.
    pub padding: usize,
    /// `steady`, or one that the build's `hello` lists.
    pub handicap_kind: HandicapKind,
    /// What a handicap is placed and sized by. The survey measures it.
    pub length: RunLength,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct RunLength {
    pub ticks: usize,
    pub mean_tick_ns: u64,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Reply {
    /// Sent at start-up, before any request.
    Hello {
        protocols: Vec<u32>,
        #[serde(default)]
        handicap_kinds: Vec<String>,
    },
    Ready(Ready),
    Ran(Ran),
    Proof(Proof),
    Failed {
        error: String,
    },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Ready {
    pub scenario: String,
    /// The fingerprint of the scenario as this build read it.
    pub fingerprint: String,
    pub claims: String,
    pub detector: String,
    pub threads: usize,
    /// Whether the claim strategy promises the same result in every run.
    pub exact: bool,
    pub phases: Vec<String>,
    #[serde(default)]
    pub warnings: Vec<String>,
    #[serde(default)]
    pub debug_build: bool,
    /// Only if the scenario has walls.
    #[serde(default)]
    pub pathfinder: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Ran {
    /// For each tick, the nanoseconds of each phase.
    pub ticks: Vec<Vec<u64>>,
    pub over: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Proof {
    pub digest: String,
    /// `None` with no audit.
    pub violations: Option<u64>,
}
