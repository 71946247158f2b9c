//! Results as plain values, and their CSV form.

mod backdrop;
mod baseline;
mod behaviour;
mod comparison;
mod csv_file;
mod folder;
mod growing_csv;
mod log_report;
mod machine;
mod ranking;
mod replay;
mod report_file;
mod run_files;
mod scorecard;
mod shard;
mod splits;
mod stored;
mod stress;
mod stress_files;
mod summary;
mod sweep_file;
mod waits;

pub(crate) use backdrop::{Backdrop, DrawnCheckpoint, thinned};
pub(crate) use baseline::Baseline;
pub(crate) use behaviour::{Behaviour, Checked, Finding, TickSpan};
pub(crate) use comparison::{
    Change, Compared, Comparison, HEAVY, Rates, SpeedVerdict, TOTAL, Work,
};
pub(crate) use csv_file::{CsvFile, Decimal, Maybe, Text};
pub(crate) use folder::Folder;
pub use folder::Output;
pub(crate) use log_report::LogReport;
pub use machine::machine;
pub(crate) use ranking::{RankingRow, ranking};
pub(crate) use replay::{
    DisplayState, Involved, Replay, ReplayEntity, ReplayObserver, ReplayRoute, ReplayTrack,
};
pub(crate) use report_file::save_report;
pub(crate) use run_files::{RunFiles, check_log_format, event_words};
pub(crate) use scorecard::{Measure, Metric, Scorecard, ScorecardRow, Verdict};
pub(crate) use shard::{Manifest, Merged, Shard, ShardVerdict};
pub(crate) use stored::{Listed, ResultKind, Stored, listed_violations};
pub(crate) use stress::{Failure, Measures, Repro, StressRun, StressSummary};
pub(crate) use stress_files::{StressFiles, shell_word};
pub(crate) use summary::percentile;
pub use summary::{Placing, Summary};
pub(crate) use sweep_file::{SweepFile, SweepRow};
pub(crate) use waits::{WaitCounts, Waits};
