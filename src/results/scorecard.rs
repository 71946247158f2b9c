//! A command's verdicts and metrics, in the one shape from which every CI format is written.

/// What a command found.
#[derive(Clone, Debug)]
pub(crate) struct Scorecard {
    /// The command's name, such as `run`.
    pub command: &'static str,
    /// How it was found, in one line: threads, strategy, threshold.
    pub setup: String,
    /// Those of one scenario stand together.
    pub cases: Vec<ScorecardRow>,
}

/// One thing that was judged or measured in one scenario. Its texts are plain, and may hold anything.
#[derive(Clone, Debug)]
pub(crate) struct ScorecardRow {
    pub scenario: String,
    /// Such as `audit`, or a phase. Dashboards know a series by it, so it must not change.
    pub name: String,
    /// `None` for what was only measured.
    pub verdict: Option<Verdict>,
    /// Why: a headline, then any details.
    pub lines: Vec<String>,
    /// One of each measure at most.
    pub metrics: Vec<Metric>,
}

/// From the least to the most pressing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Verdict {
    /// Not checked, and no cause for alarm: the audit was off, say.
    Skipped,
    Pass,
    Inconclusive,
    /// A violation, mismatch or regression.
    Fail,
}

/// A number of which less is better.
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
    /// The new time over the old, so 1.05 is 5% slower. Dashboards divide one value by the last,
    /// which a change near zero would not survive.
    Ratio,
    Violations,
    /// 1 if a run differs from its baseline, else 0.
    Mismatches,
}

impl Scorecard {
    /// The most pressing of the verdicts.
    pub fn verdict(&self) -> Verdict {
        self.cases.iter().filter_map(|case| case.verdict).max().unwrap_or(Verdict::Skipped)
    }
}

impl ScorecardRow {
    pub fn new(scenario: &str, name: &str) -> Self {
        let (verdict, lines, metrics) = Default::default();
        Self { scenario: scenario.into(), name: name.into(), verdict, lines, metrics }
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
