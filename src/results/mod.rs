//! Results as plain values, and their CSV form.

#[cfg(feature = "cli")]
mod backdrop;
#[cfg(feature = "cli")]
mod baseline;
#[cfg(feature = "cli")]
mod behaviour;
#[cfg(feature = "cli")]
mod campaign;
#[cfg(feature = "cli")]
mod comparison;
mod counters;
mod csv_file;
mod folder;
#[cfg(feature = "cli")]
mod handicap;
#[cfg(feature = "cli")]
mod log_report;
mod machine;
#[cfg(feature = "cli")]
mod ranking;
#[cfg(feature = "cli")]
mod reach;
mod replaced;
#[cfg(feature = "cli")]
mod replay;
mod report_file;
mod run_files;
#[cfg(feature = "cli")]
pub(crate) mod scaling;
#[cfg(feature = "cli")]
mod scorecard;
#[cfg(feature = "cli")]
mod shard;
mod situation;
mod splits;
#[cfg(feature = "cli")]
mod stored;
mod stress;
#[cfg(feature = "cli")]
mod stress_files;
mod summary;
#[cfg(feature = "cli")]
mod sweep_file;
#[cfg(feature = "cli")]
mod waits;

pub(crate) use csv_file::Decimal;
pub use folder::Output;
pub use machine::machine;
pub(crate) use run_files::RunFiles;
pub(crate) use situation::{Situation, Situations};
pub(crate) use stress::{Failure, Measures, PlugInKind, PlugInName, Repro};
pub use summary::{Placing, Summary};
#[cfg(feature = "cli")]
pub(crate) use {
    backdrop::{Backdrop, DrawnCheckpoint, DrawnWalls, Walk, thinned},
    baseline::Baseline,
    behaviour::{Behaviour, CheckResult, Finding, TickSpan},
    campaign::{StressRun, StressSummary},
    comparison::{
        Change, Comparison, HEAVY, HITCH_TICKS, HITCHES, ScenarioResult, SpeedVerdict, TOTAL,
        Thresholds, VerdictCounts, WorkProof, signed_percent,
    },
    csv_file::{CsvFile, Maybe, Text},
    folder::Folder,
    handicap::{Handicap, HandicapKind},
    log_report::{LogReport, ticks_of_run},
    ranking::{RankingRow, ranking},
    reach::{Reach, reach},
    replaced::Replaced,
    replay::{
        DisplayState, Firings, Replay, ReplayEntity, ReplayObserver, ReplayRoute, ReplayTrack,
        ViolationSubjects,
    },
    run_files::event_text,
    scorecard::{Measure, Metric, Scorecard, ScorecardRow, Verdict},
    shard::{Manifest, Merged, Shard, ShardVerdict},
    stored::{ResultKind, Stored, ViolationFilter, save_report},
    stress::shell_word,
    stress_files::StressFiles,
    sweep_file::{SweepFile, SweepRow},
    waits::{WaitCounts, Waits},
};
