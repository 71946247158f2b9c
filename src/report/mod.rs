//! Results as people read them.

mod check;
mod ci;
mod compare;
mod html;
mod inspection;
mod layout;
mod log_audit;
mod markup;
mod run;
mod stress;
mod svg;
mod sweep;
mod units;

pub(crate) use check::{check_scorecard, check_summary};
pub(crate) use ci::CiFormat;
pub(crate) use compare::{calibration_summary, compare_scorecard, comparison_summary};
pub(crate) use html::html_report;
pub(crate) use inspection::{inspection, inspection_csv};
pub(crate) use layout::{BAD, WARNING, file_line, printable};
pub(crate) use log_audit::{log_summary, log_warnings};
pub(crate) use run::{run_scorecard, run_summary};
pub(crate) use stress::stress_summary;
pub(crate) use svg::inspection_svg;
pub(crate) use sweep::{merge_summary, sweep_summary};
