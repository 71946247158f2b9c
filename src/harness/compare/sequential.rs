//! When to evaluate one scenario's samples, and what verdict they support.
//!
//! The risk of a wrong interval is divided in advance among every measure of every scenario and
//! every possible evaluation, so stopping at the first decisive evaluation adds no risk.

use super::estimate::{Difference, PairTimes, estimate};
use super::plan::{Plan, TimedPart, Times};
use crate::results::{Change, HITCH_TICKS, SpeedVerdict, Thresholds};

/// The chance that any interval of a whole comparison misses its true value. It is also the
/// chance that a change of twice its limit passes, but for hitches too rare to have been seen.
const RISK: f64 = 0.05;
const MIN_PAIRS: usize = 6;
/// About what reading the clock costs. A smaller change in a tick is never a regression.
const CLOCK_NS: f64 = 50.0;
/// The heavy ticks' limit as a multiple of the threshold. There may be only one, so they are noisy.
const HEAVY_LEEWAY: f64 = 10.0;
/// A run shorter than this would take too many pairs to reach [`HITCH_TICKS`], and has only
/// [`SHORT_RUN_PAIRS`].
pub(super) const SHORT_RUN_TICKS: usize = 10;
const SHORT_RUN_PAIRS: usize = 32;

pub(super) struct SequentialTest {
    pub plan: Plan,
    thresholds: Thresholds,
    /// For each measure, a sample from each pair.
    samples: Vec<Vec<PairTimes>>,
    evaluations: usize,
    /// How many pairs the last evaluation had.
    judged: usize,
    pub changes: Vec<Change>,
}

impl SequentialTest {
    pub fn new(plan: Plan, thresholds: Thresholds) -> Self {
        let samples = plan.measures.iter().map(|_| Vec::new()).collect();
        Self { plan, thresholds, samples, evaluations: 0, judged: 0, changes: Vec::new() }
    }

    pub fn pairs(&self) -> usize {
        self.samples.first().map_or(0, Vec::len)
    }

    /// Adds a pair's times, and evaluates at 6, 8, 10, 12, 16, 20, 26, 32... pairs.
    /// `all_measures` counts the measures of all scenarios.
    pub fn add(&mut self, times: &[Times; 2], all_measures: usize) {
        for (samples, measure) in self.samples.iter_mut().zip(&self.plan.measures) {
            samples.push(self.plan.sample(measure, times));
        }
        if self.pairs() >= ((self.judged + 1).max(self.judged * 5 / 4)).next_multiple_of(2) {
            self.evaluate(all_measures);
        }
    }

    /// Judges the pairs so far, if there are enough and any is new.
    pub fn evaluate(&mut self, all_measures: usize) {
        if self.pairs() < MIN_PAIRS.max(self.judged + 1) {
            return;
        }
        // 1/6, 5/42, 5/56...: these add up to 1.
        let share = 5.0 / ((self.evaluations + 5) * (self.evaluations + 6)) as f64;
        (self.evaluations, self.judged) = (self.evaluations + 1, self.pairs());

        let estimates: Vec<_> = self
            .samples
            .iter()
            .zip(&self.plan.measures)
            .map(|(pairs, measure)| {
                estimate(pairs, self.plan.turns_of(measure).map(|(_, turn)| turn.heavy))
            })
            .collect();
        let judge = |(measure, parts): (&TimedPart, &Difference)| {
            let is_hitches = *measure == TimedPart::Hitches;
            let found = if is_hitches { &parts.hitches } else { &parts.steady };
            let (ticks, old_ns, change) =
                (self.plan.ticks_of(measure), found.old_ns, found.change());
            let limit = self.limit(measure, old_ns, estimates[0].steady.old_ns);
            let [low, high] = found.interval(RISK * share / all_measures as f64);
            // A pass needs every measure to pass, so its risk need not be divided among them.
            let [_, at_most] = found.interval(2.0 * RISK * share);
            let too_soon = is_hitches && limit < 1.0 && !self.would_have_seen_hitches(ticks);
            let verdict = if low > limit {
                SpeedVerdict::Regression
            } else if change <= limit && at_most < 2.0 * limit && !too_soon {
                SpeedVerdict::Pass
            } else {
                SpeedVerdict::Inconclusive
            };
            let (measure, lost_ns) =
                (measure.name().into(), parts.steady.excess + parts.hitches.excess);
            Change { measure, ticks, old_ns, change, low, high, limit, lost_ns, verdict }
        };
        self.changes = self.plan.measures.iter().zip(&estimates).map(judge).collect();
    }

    pub fn verdict(&self) -> SpeedVerdict {
        self.changes.iter().map(|change| change.verdict).max().unwrap_or(SpeedVerdict::Inconclusive)
    }

    fn would_have_seen_hitches(&self, ticks: usize) -> bool {
        self.judged * ticks >= HITCH_TICKS
            || ticks < SHORT_RUN_TICKS && self.judged >= SHORT_RUN_PAIRS
    }

    /// The greatest change in a measure that is no regression.
    fn limit(&self, measure: &TimedPart, old_ns: f64, total_ns: f64) -> f64 {
        let (Thresholds { steady, hitches }, old_ns) = (self.thresholds, old_ns.max(1.0));
        let percent = match measure {
            TimedPart::Hitches => hitches,
            TimedPart::Heavy => steady * HEAVY_LEEWAY,
            // A small phase is noisier, is moved more by where the linker puts it, and matters less.
            _ => steady * (total_ns / old_ns).sqrt().max(1.0),
        };
        (percent / 100.0).max(CLOCK_NS * self.plan.ticks_of(measure) as f64 / old_ns)
    }
}
