//! A command's verdicts and metrics, from which every CI format is written.

/// What a command found.
#[derive(Clone, Debug)]
pub(crate) struct Scorecard {
    /// The command's name, such as `run`.
    pub command: &'static str,
    /// The settings, in one line: threads, strategy, threshold.
    pub setup: String,
    /// The rows of one scenario are adjacent.
    pub cases: Vec<ScorecardRow>,
}

/// One check or measurement of one scenario. Its strings are unescaped, and may hold anything.
#[derive(Clone, Debug, Default)]
pub(crate) struct ScorecardRow {
    pub scenario: String,
    /// Such as `audit`, or a phase. Dashboards identify a series by it, so it must not change.
    pub name: String,
    /// `None` for a measurement with no check.
    pub verdict: Option<Verdict>,
    /// The reason for the verdict: a headline, then any details.
    pub lines: Vec<String>,
    /// One of each measure at most.
    pub metrics: Vec<Metric>,
}

/// From the least to the most severe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Verdict {
    /// Deliberately not checked, as when the audit was off.
    Skipped,
    Pass,
    Inconclusive,
    /// A violation, mismatch or regression.
    Fail,
}

/// A number for which lower is better.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Metric {
    pub measure: Measure,
    pub value: f64,
    /// A confidence interval. An end that is not known yet is infinite.
    pub interval: Option<[f64; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Measure {
    /// Nanoseconds a tick.
    Latency,
    /// New time over old, so 1.05 is 5% slower. It is not a percentage change, because dashboards
    /// divide each value by the previous one, which must not be near zero.
    Ratio,
    Violations,
    /// 1 if a run differs from its baseline, else 0.
    Mismatches,
}

impl Scorecard {
    /// The most severe of the verdicts.
    pub fn verdict(&self) -> Verdict {
        self.cases.iter().filter_map(|case| case.verdict).max().unwrap_or(Verdict::Skipped)
    }
}

impl ScorecardRow {
    pub fn new(scenario: &str, name: &str) -> Self {
        Self { scenario: scenario.into(), name: name.into(), ..Self::default() }
    }

    pub fn judged(self, verdict: Verdict, lines: impl IntoIterator<Item = String>) -> Self {
        Self { verdict: Some(verdict), lines: lines.into_iter().collect(), ..self }
    }

    /// A value that is not finite is left out: JSON cannot hold it.
    pub fn measured(mut self, measure: Measure, value: f64, interval: Option<[f64; 2]>) -> Self {
        self.metrics.extend(value.is_finite().then_some(Metric { measure, value, interval }));
        self
    }
}

impl Metric {
    /// The interval, if both of its ends are known.
    pub fn bounds(&self) -> Option<[f64; 2]> {
        self.interval.filter(|ends| ends.iter().all(|end| end.is_finite()))
    }
}
