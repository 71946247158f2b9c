//! What `compare` found, and its CSV files.

use super::csv_file::{Decimal, FORMAT, Maybe, Text, one_line};
use super::folder::Folder;
use super::handicap::Handicap;
use super::machine::machine;
use crate::model::Error;

/// The measure that covers every phase of every tick.
pub(crate) const TOTAL: &str = "total";
/// The measure that covers every phase of the heavy ticks.
pub(crate) const HEAVY: &str = "heavy";
/// The measure that covers stalls at ticks that differ from run to run.
pub(crate) const HITCHES: &str = "hitches";
/// Hitches pass only after this many timed ticks, in which one in 500 shows 99 times in 100.
pub(crate) const HITCH_TICKS: usize = 2400;

/// The slowdowns to tolerate, in percent of the whole run.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Thresholds {
    pub steady: f64,
    pub hitches: f64,
}

/// A verdict on speed, from best to worst. Several combine to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum SpeedVerdict {
    Pass,
    Inconclusive,
    Regression,
    /// The builds did different work, so their speeds were not compared.
    Mismatch,
}

impl SpeedVerdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Inconclusive => "inconclusive",
            Self::Regression => "regression",
            Self::Mismatch => "mismatch",
        }
    }
}

/// Whether two builds do the same work, and how that is known.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum WorkProof {
    Digest(String),
    Audit,
    /// With the reason.
    Different(String),
    /// Time ran out first.
    Unproven,
}

/// One measure of one scenario. Changes are fractions of OLD's time: 0.05 is 5% slower.
#[derive(Clone, Debug)]
pub(crate) struct Change {
    /// [`TOTAL`], a phase, [`HEAVY`] or [`HITCHES`].
    pub measure: String,
    /// How many ticks `old_ns` covers.
    pub ticks: usize,
    pub old_ns: f64,
    pub change: f64,
    pub low: f64,
    pub high: f64,
    /// The largest change that does not count as a regression.
    pub limit: f64,
    /// How much longer NEW took, steadily and in hitches together.
    pub lost_ns: f64,
    pub verdict: SpeedVerdict,
}

impl Change {
    pub fn new_ns(&self) -> f64 {
        self.old_ns * (1.0 + self.change)
    }
}

/// The result for one scenario. Each array is `[OLD, NEW]`.
#[derive(Clone, Debug)]
pub(crate) struct ScenarioResult {
    pub scenario: String,
    pub claims: [String; 2],
    pub detectors: [String; 2],
    /// If the scenario has walls.
    pub pathfinders: Option<[String; 2]>,
    pub threads: usize,
    pub work: WorkProof,
    /// The scenario's length.
    pub ticks: usize,
    pub pairs: usize,
    /// [`TOTAL`] first. Empty with too few pairs.
    pub changes: Vec<Change>,
    pub verdict: SpeedVerdict,
}

impl ScenarioResult {
    /// Why it did not pass.
    pub fn reason(&self) -> Option<String> {
        let deciding = self.changes.iter().filter(|change| change.verdict == self.verdict);
        let listed: Vec<_> = deciding
            .clone()
            .map(|change| format!("{} {}", change.measure, signed_percent(change.change)))
            .collect();
        let listed = listed.join(", ");
        let only_hitches = deciding.clone().all(|change| change.measure == HITCHES);
        let timed = self.pairs * self.ticks;
        Some(match (&self.work, self.verdict) {
            (_, SpeedVerdict::Pass) => return None,
            (WorkProof::Different(why), _) => why.clone(),
            (_, SpeedVerdict::Regression) => match self.worst_phase() {
                Some(worst) => format!("{listed}; the most time was lost in {}", worst.measure),
                None => listed,
            },
            _ if self.changes.is_empty() => {
                "time ran out before there were enough pairs; raise --seconds, or lower --ticks"
                    .into()
            }
            _ if only_hitches && timed < HITCH_TICKS => format!(
                "time ran out after {timed} timed ticks, and ruling out hitches takes {HITCH_TICKS}; raise \
                 --seconds or --ticks"
            ),
            _ if only_hitches => format!(
                "time ran out with {listed} undecided: a build stalls, or the machine does; raise \
                 --seconds or --hitch-threshold"
            ),
            _ => format!("time ran out with {listed} undecided; raise --seconds or --threshold"),
        })
    }

    /// In a regression, the phase whose time grew the most, unless that is one that OLD lacks.
    pub fn worst_phase(&self) -> Option<&Change> {
        let phases =
            self.changes.iter().filter(|it| ![TOTAL, HEAVY, HITCHES].contains(&&*it.measure));
        let elsewhere =
            self.changes.first()?.lost_ns - phases.clone().map(|it| it.lost_ns).sum::<f64>();
        let most = phases.max_by(|a, b| a.lost_ns.total_cmp(&b.lost_ns));
        most.filter(|most| {
            self.verdict == SpeedVerdict::Regression && most.lost_ns > elsewhere.max(0.0)
        })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Comparison {
    /// OLD and NEW, as the user knows them.
    pub builds: [String; 2],
    pub scenarios: Vec<ScenarioResult>,
    pub thresholds: Thresholds,
    pub handicap: Handicap,
    pub seconds: f64,
    pub warnings: Vec<String>,
    /// Whether either build is a debug build.
    pub debug_build: bool,
    /// If set, `scenarios` lacks any that had not yet been run to the end.
    pub interrupted: bool,
}

impl Comparison {
    pub const FILES: &[&str] = &["compare.csv"];

    pub fn verdict(&self) -> SpeedVerdict {
        self.scenarios.iter().map(|it| it.verdict).max().unwrap_or(SpeedVerdict::Inconclusive)
    }

    pub fn write(&self, folder: &Folder) -> Result<(), Error> {
        let mut file = folder.csv(
            Self::FILES[0],
            "scenario,phase,verdict,change_percent,low_percent,high_percent,limit_percent,old_ns,\
             new_ns,ticks,pairs,scenario_verdict,proof,threads,old_claims,new_claims,old_detector,\
             new_detector,threshold_percent,handicap_percent,interrupted,rows,debug_build,version,\
             machine,format,handicap_kind,old_build,new_build,reason,warnings,old_pathfinder,\
             new_pathfinder",
        )?;
        let machine = machine();
        let rows: usize = self.scenarios.iter().map(|it| it.changes.len().max(1)).sum();
        for compared in &self.scenarios {
            let proof = match &compared.work {
                WorkProof::Digest(digest) => digest,
                WorkProof::Audit => "audit",
                WorkProof::Different(_) | WorkProof::Unproven => "",
            };
            let pathfinder =
                |side: usize| Maybe(compared.pathfinders.as_ref().map(|names| Text(&names[side])));
            let reason = match compared.verdict {
                SpeedVerdict::Inconclusive if self.interrupted => {
                    Some("it was interrupted, so there is no verdict".into())
                }
                _ => compared.reason(),
            };
            // A scenario that was not timed still has a row, for its verdict.
            let untimed = compared.changes.is_empty().then_some(None);
            for row in compared.changes.iter().map(Some).chain(untimed) {
                // With fewer decimals, the report would round some figures twice.
                let percent =
                    |of: fn(&Change) -> f64| Maybe(row.map(|r| Decimal(100.0 * of(r), 9)));
                file.row(&[
                    &Text(&compared.scenario),
                    &Text(row.map_or(TOTAL, |row| &row.measure)),
                    &row.map_or(compared.verdict, |row| row.verdict).name(),
                    &percent(|row| row.change),
                    &percent(|row| row.low),
                    &percent(|row| row.high),
                    &percent(|row| row.limit),
                    &Maybe(row.map(|row| Decimal(row.old_ns, 0))),
                    &Maybe(row.map(|row| Decimal(row.new_ns(), 0))),
                    &Maybe(row.map(|row| row.ticks)),
                    &compared.pairs,
                    &compared.verdict.name(),
                    &Text(proof),
                    &compared.threads,
                    &Text(&compared.claims[0]),
                    &Text(&compared.claims[1]),
                    &Text(&compared.detectors[0]),
                    &Text(&compared.detectors[1]),
                    &self.thresholds.steady,
                    &self.handicap.percent,
                    &self.interrupted,
                    &rows,
                    &self.debug_build,
                    &env!("CARGO_PKG_VERSION"),
                    &Text(&machine),
                    &FORMAT,
                    &self.handicap.kind,
                    &Text(&self.builds[0]),
                    &Text(&self.builds[1]),
                    &one_line(&reason),
                    &one_line(&self.warnings),
                    &pathfinder(0),
                    &pathfinder(1),
                ])?;
            }
        }
        folder.commit([file.close()?])
    }
}

/// The verdicts of many comparisons at one handicap.
#[derive(Clone, Debug)]
pub(crate) struct VerdictCounts {
    pub handicap: Handicap,
    pub verdicts: Vec<SpeedVerdict>,
    /// The total over all the comparisons.
    pub seconds: f64,
    debug_build: bool,
}

impl VerdictCounts {
    pub const FILES: &[&str] = &["calibration.csv"];

    pub fn new(handicap: Handicap) -> Self {
        Self { handicap, verdicts: Vec::new(), seconds: 0.0, debug_build: false }
    }

    pub fn add(&mut self, comparison: &Comparison) {
        self.verdicts.push(comparison.verdict());
        self.seconds += comparison.seconds;
        self.debug_build |= comparison.debug_build;
    }

    pub fn count(&self, verdict: SpeedVerdict) -> usize {
        self.verdicts.iter().filter(|&&other| other == verdict).count()
    }

    pub fn mean_seconds(&self) -> f64 {
        self.seconds / self.verdicts.len() as f64
    }

    pub fn write(
        all: &[Self],
        thresholds: Thresholds,
        interrupted: bool,
        folder: &Folder,
    ) -> Result<(), Error> {
        let mut file = folder.csv(
            Self::FILES[0],
            "handicap_percent,trials,pass,regression,inconclusive,mismatch,mean_seconds,\
             threshold_percent,interrupted,rows,debug_build,version,machine,format,handicap_kind,\
             hitch_threshold_percent",
        )?;
        for rates in all {
            file.row(&[
                &rates.handicap.percent,
                &rates.verdicts.len(),
                &rates.count(SpeedVerdict::Pass),
                &rates.count(SpeedVerdict::Regression),
                &rates.count(SpeedVerdict::Inconclusive),
                &rates.count(SpeedVerdict::Mismatch),
                &Decimal(rates.mean_seconds(), 2),
                &thresholds.steady,
                &interrupted,
                &all.len(),
                &rates.debug_build,
                &env!("CARGO_PKG_VERSION"),
                &Text(machine()),
                &FORMAT,
                &rates.handicap.kind,
                &thresholds.hitches,
            ])?;
        }
        folder.commit([file.close()?])
    }
}

/// `+5.0%` for 0.05.
pub(crate) fn signed_percent(fraction: f64) -> String {
    match 100.0 * fraction {
        percent if percent >= 1e5 => "+∞".into(),
        percent if percent.abs() >= 99.95 => format!("{percent:+.0}%"),
        percent => format!("{percent:+.1}%"),
    }
}
