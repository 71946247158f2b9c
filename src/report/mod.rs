//! Results as people read them.

mod inspection;
mod layout;
mod run;
mod units;

pub(crate) use inspection::{inspection, inspection_csv};
pub(crate) use layout::{BAD, WARNING, printable};
pub(crate) use run::run_summary;
