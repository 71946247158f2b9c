//! `waybench merge`.

use std::path::PathBuf;

use clap::Args;

use super::args::OutputArgs;
use super::console::{Console, Exit};
use crate::harness::merge;
use crate::model::Error;
use crate::report::merge_summary;
use crate::results::{ResultKind, ShardVerdict};

/// Join the shards of a sweep or a stress campaign into one CSV file
///
/// It refuses shards that are missing, repeated, unfinished or of another campaign. Its exit status
/// is the whole campaign's.
#[derive(Args)]
#[command(after_help = "Examples:
  waybench sweep --seeds 8 --shard 1/2 --out shards/1    on one machine
  waybench sweep --seeds 8 --shard 2/2 --out shards/2    on another
  waybench merge shards/* --out all                      writes all/sweep.csv")]
pub(super) struct Arguments {
    /// Each shard's folder, or the CSV file in it, in any order
    #[arg(required = true, value_name = "SHARD")]
    shards: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputArgs,
}

impl Arguments {
    pub fn execute(self, console: Console) -> Result<Exit, Error> {
        let merged = merge(&self.shards, &self.output.output())?;
        console.print(&merge_summary(&merged))?;
        if let Some(folder) = merged.file.parent() {
            let is_stress = merged.file.ends_with(ResultKind::Stress.file());
            let kind = if is_stress { ResultKind::Stress } else { ResultKind::Sweep };
            self.output.report(folder, kind, console)?;
        }
        Ok(merged.verdict.into())
    }
}

impl From<ShardVerdict> for Exit {
    fn from(verdict: ShardVerdict) -> Self {
        match verdict {
            ShardVerdict::Passed => Self::Fine,
            ShardVerdict::Inconclusive => Self::Inconclusive,
            ShardVerdict::Failed => Self::Found,
        }
    }
}
