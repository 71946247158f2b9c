//! A compact record of what a scenario did, and how two such records differ.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::summary::Summary;

/// How many events there were of each kind that occurred, by its name in `events.csv`.
pub(crate) type Counts = BTreeMap<String, u64>;

/// One input's part of a baseline.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Behaviour {
    /// The scenario's fingerprint, which leaves out its `ticks`.
    pub fingerprint: u64,
    /// The scenario's `ticks`, if it gives them.
    pub ticks: Option<u64>,
    pub claims: String,
    pub detector: String,
    /// In order, from tick 0. Empty for a racing strategy, whose runs are not repeatable.
    pub spans: Vec<TickSpan>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TickSpan {
    pub ticks: Range<u64>,
    /// The digest after the span's last tick.
    pub digest: String,
    pub events: Counts,
}

/// One input's run, and its baseline entry.
pub(crate) struct CheckResult {
    pub input: String,
    pub summary: Summary,
    pub now: Behaviour,
    /// `None` only when blessing an input for the first time.
    pub blessed: Option<Behaviour>,
    /// Whether `blessed` is from the built-in baseline, because the user has none.
    pub is_shipped: bool,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Finding {
    Same,
    /// The input has not been blessed before.
    New,
    /// The run or the baseline has no digests, or their digest versions differ.
    NotComparable,
    ScenarioChanged,
    /// Only the scenario's `ticks` changed, and the spans that both runs have agree.
    LengthChanged,
    /// The runs agree before these ticks, and not after them.
    BehaviourChanged(Range<u64>),
}

impl TickSpan {
    /// The end of the span that starts at `tick`, unless the run ends first. Later spans are
    /// longer, so a long run takes few rows. The boundaries do not depend on the run's length.
    pub fn end_after(tick: u64) -> u64 {
        match tick {
            0 => 1,
            1..16 => 16,
            16..64 => 64,
            _ => tick + (1 << tick.ilog2() >> 2).max(64),
        }
    }
}

impl Behaviour {
    pub fn ticks_run(&self) -> u64 {
        self.spans.last().map_or(0, |span| span.ticks.end)
    }

    /// The version prefix of the digests, such as `v1`.
    pub fn digest_version(&self) -> Option<&str> {
        self.spans.first()?.digest.split('-').next()
    }

    pub fn is_of_same_scenario(&self, other: &Self) -> bool {
        (self.fingerprint, self.ticks) == (other.fingerprint, other.ticks)
    }

    fn total(&self, event: &str) -> u64 {
        let counts = self.spans.iter().filter_map(|span| span.events.get(event));
        counts.copied().fold(0, u64::saturating_add)
    }
}

impl CheckResult {
    pub fn finding(&self) -> Finding {
        let (Some(blessed), now) = (&self.blessed, &self.now) else { return Finding::New };
        if blessed.fingerprint != now.fingerprint {
            return Finding::ScenarioChanged;
        }
        let same_length = blessed.ticks == now.ticks;
        if now.spans.is_empty() || blessed.digest_version() != now.digest_version() {
            return if same_length { Finding::NotComparable } else { Finding::ScenarioChanged };
        }
        let diverged = blessed.spans.iter().zip(&now.spans).find(|(old, new)| old != new);
        let diverged = match diverged {
            // A run of another length cuts its last span short, which is not a difference.
            Some((old, new)) if !same_length && old.ticks != new.ticks => None,
            Some((old, new)) => Some(new.ticks.start..old.ticks.end.min(new.ticks.end)),
            None if !same_length || blessed.spans.len() == now.spans.len() => None,
            None => {
                let end = blessed.ticks_run().min(now.ticks_run());
                Some(end..end + 1)
            }
        };
        match diverged {
            Some(ticks) => Finding::BehaviourChanged(ticks),
            None if same_length => Finding::Same,
            None => Finding::LengthChanged,
        }
    }

    /// Each kind of event whose total changed, with the baseline's count and the new one.
    pub fn changed_counts(&self) -> Vec<(&str, u64, u64)> {
        let Some(blessed) = &self.blessed else { return Vec::new() };
        let spans = blessed.spans.iter().chain(&self.now.spans);
        let kinds: BTreeSet<&String> = spans.flat_map(|span| span.events.keys()).collect();
        let totals = kinds.into_iter().map(|it| (&**it, blessed.total(it), self.now.total(it)));
        totals.filter(|(_, old, new)| old != new).collect()
    }

    pub fn has_violations(&self) -> bool {
        self.summary.violations > Some(0)
    }
}
