//! A folder of results, read back and reduced to what a report shows.

mod campaign;
mod comparison;
mod race;
mod rows;
mod run;
mod timeline;
mod violations;

use std::path::{Path, PathBuf};

use serde::Serialize;

use self::campaign::{StoredCampaign, StressRow};
use self::comparison::{CalibrationRow, CompareRow, counted_rows};
pub(super) use self::rows::Name;
use self::run::StoredRun;
pub(crate) use self::violations::ViolationFilter;
use super::report_file::{FILE, MARK, is_ours};
use super::sweep_file::SweepRow;
use crate::formats::AtomicFile;
use crate::model::{Error, InputError};

/// The kinds of result that have a report.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ResultKind {
    Run,
    Stress,
    Sweep,
    Compare,
    Calibration,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(crate) enum Stored {
    Run(Box<StoredRun>),
    Stress(StoredCampaign<StressRow>),
    Sweep(StoredCampaign<SweepRow>),
    Compare { rows: Vec<CompareRow> },
    Calibration { rows: Vec<CalibrationRow> },
}

impl ResultKind {
    const ALL: [Self; 5] = [Self::Run, Self::Stress, Self::Sweep, Self::Compare, Self::Calibration];

    /// The file that identifies this kind of result.
    pub fn file(self) -> &'static str {
        match self {
            Self::Run => "summary.csv",
            Self::Stress => "stress.csv",
            Self::Sweep => "sweep.csv",
            Self::Compare => "compare.csv",
            Self::Calibration => "calibration.csv",
        }
    }

    /// The kinds in `folder`, most recently written first. Fails if there is none.
    pub fn all_in(folder: &Path) -> Result<Vec<Self>, InputError> {
        let mut kinds: Vec<Self> = Self::present_in(folder).collect();
        let written = |kind: &Self| folder.join(kind.file()).metadata().ok()?.modified().ok();
        kinds.sort_by_key(|kind| std::cmp::Reverse(written(kind)));
        if kinds.is_empty() { Err(no_results(folder)) } else { Ok(kinds) }
    }

    fn present_in(folder: &Path) -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(|kind| folder.join(kind.file()).is_file())
    }
}

impl Stored {
    pub fn read(folder: &Path, kind: ResultKind) -> Result<Self, InputError> {
        let file = folder.join(kind.file());
        Ok(match kind {
            ResultKind::Run => Self::Run(Box::new(StoredRun::read(folder)?)),
            ResultKind::Stress => {
                Self::Stress(StoredCampaign::read(folder, &file)?.summarised(&file)?)
            }
            ResultKind::Sweep => Self::Sweep(StoredCampaign::read(folder, &file)?),
            ResultKind::Compare => Self::Compare { rows: counted_rows(&file)? },
            ResultKind::Calibration => Self::Calibration { rows: counted_rows(&file)? },
        })
    }
}

fn no_results(folder: &Path) -> InputError {
    const USUAL: &str = "name the folder that `run`, `stress`, `sweep`, `merge` or `compare` wrote";
    let holds = |file| folder.join(file).exists();
    let inner = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let inner = inner.filter(|inner| ResultKind::present_in(inner).next().is_some()).max();
    let (cause, help) = match inner {
        _ if !folder.exists() => ("does not exist", USUAL.into()),
        _ if !folder.is_dir() => ("is a file, not a folder", USUAL.into()),
        _ if holds("ticks.csv") || holds("ticks.csv.partial") => (
            "holds a run without its summary.csv",
            "the run was killed or is still going; let it end, or run it again".into(),
        ),
        _ if holds("violations.csv") => (
            "holds the findings of `audit`, which have no report",
            "read violations.csv: each row names its line of the log".into(),
        ),
        Some(inner) => (
            "holds no results of its own",
            format!("name a folder in it, such as {}", inner.display()),
        ),
        None if holds("baseline.csv") => (
            "holds a baseline of `check`, which has no report",
            "use `check --markdown FILE`, or `run INPUT --report` to see one scenario".into(),
        ),
        None => ("holds no results", USUAL.into()),
    };
    InputError::new(format!("{} {cause}", folder.display())).with_help(help)
}

/// Writes `report.html`, unless another page has that name.
pub(crate) fn save_report(folder: &Path, page: &str) -> Result<PathBuf, Error> {
    debug_assert!(page.contains(MARK));
    let path = folder.join(FILE);
    if path.exists() && !is_ours(&path) {
        let cause = "this is there already, and is not a waybench report";
        let help = "move it away, then run `waybench report` on its folder";
        return Err(InputError::about(&path, cause, help).into());
    }
    AtomicFile::save(&path, page).map(|()| path)
}
