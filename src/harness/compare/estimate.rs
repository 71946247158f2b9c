//! How much longer NEW takes than OLD, with an interval.
//!
//! A turn is the same work in every pair, so a real slowdown shows in the same turn each time and
//! noise does not. Outliers are therefore trimmed across the pairs, turn by turn, and never across
//! the turns, which would hide a slowdown confined to a few. The turns are then weighted by time.
//!
//! A stall at a random tick is trimmed off like noise, so what is trimmed is estimated too. The
//! machine's pauses fall on both builds alike and cancel out there; one build's own hitches do not.
//!
//! Each pair counts as one sample, because the turns of a pair are not independent: they share the
//! same memory layout and cores.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// A heavy tick is too long for both builds to see the same machine load. It has a hitch only if
/// its contrast is off by more than this, which is half as long again.
const HEAVY_SLACK: f64 = 0.2;

/// One pair's OLD and NEW nanoseconds in each turn.
pub(super) type PairTimes = Vec<[f64; 2]>;

/// The two parts of the difference between the builds.
pub(super) struct Difference {
    /// The trimmed mean, with Yuen's interval.
    pub steady: Estimate,
    /// The plain mean of what was trimmed off, with Student's interval.
    pub hitches: Estimate,
}

/// Changes are fractions of OLD's time: 0.05 is 5% slower.
pub(super) struct Estimate {
    pub old_ns: f64,
    /// NEW's time less OLD's, with its standard error.
    pub excess: f64,
    error: f64,
    /// Degrees of freedom.
    degrees: usize,
    /// NEW's time plus OLD's, if that is what was measured, and OLD's time follows from `excess`.
    both_ns: Option<f64>,
}

impl Estimate {
    pub fn change(&self) -> f64 {
        self.change_at(self.excess)
    }

    /// The true change lies beyond each end with probability `risk / 2`.
    pub fn interval(&self, risk: f64) -> [f64; 2] {
        let margin = critical_t(self.degrees, risk) * self.error;
        [self.excess - margin, self.excess + margin].map(|excess| self.change_at(excess))
    }

    fn change_at(&self, excess: f64) -> f64 {
        let old_ns = self.both_ns.map_or(self.old_ns, |both| (both - excess) / 2.0);
        (excess / old_ns.max(1.0)).clamp(-1.0, 1e6)
    }
}

/// Needs at least two samples. `heavy` says which turns are heavy ticks.
pub(super) fn estimate(samples: &[PairTimes], heavy: impl Iterator<Item = bool>) -> Difference {
    let pairs = samples.len();
    let trimmed = pairs / 6;
    let kept = pairs - 2 * trimmed;
    let trim = |mut values: Vec<f64>| {
        values.sort_unstable_by(f64::total_cmp);
        values[trimmed..][..kept].to_vec()
    };
    // Unlike a ratio, this is bounded and symmetric in the two builds, so noise adds no bias.
    let contrast = |[old, new]: [f64; 2]| (new - old) / (new + old).max(1.0);

    let (mut both_ns, mut excess) = (0.0, 0.0);
    let (mut winsorised, mut cut_off) = (vec![0.0; pairs], vec![0.0; pairs]);
    for (turn, is_heavy) in heavy.enumerate() {
        let cells = || samples.iter().map(|sample| sample[turn]);
        let weight = mean(&trim(cells().map(|[old, new]| old + new).collect()));
        let contrasts = trim(cells().map(contrast).collect());
        both_ns += weight;
        excess += weight * mean(&contrasts);
        let (low, high) = (contrasts[0], contrasts[kept - 1]);
        let slack = if is_heavy { HEAVY_SLACK } else { 0.0 };
        for (pair, cell @ [old, new]) in cells().enumerate() {
            winsorised[pair] += weight * contrast(cell).clamp(low, high);
            let usual = contrast(cell).clamp(low - slack, high + slack);
            // A slower build meets more pauses, and this weighs each of them less in proportion.
            cut_off[pair] += (old + new) * (contrast(cell) - usual);
        }
    }

    let old_ns = (both_ns - excess) / 2.0;
    let part = |excess, by_pair: &[f64], count: usize, both_ns| {
        let centre = mean(by_pair);
        let squares: f64 = by_pair.iter().map(|it| (it - centre).powi(2)).sum();
        let error = (squares / (count * (count - 1)) as f64).sqrt();
        Estimate { old_ns, excess, error, degrees: count - 1, both_ns }
    };
    Difference {
        steady: part(excess, &winsorised, kept, Some(both_ns)),
        hitches: part(mean(&cut_off), &cut_off, pairs, None),
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The two-sided critical value of Student's t: |t| exceeds it with probability `risk`.
pub(super) fn critical_t(degrees: usize, risk: f64) -> f64 {
    let distribution = StudentsT::new(0.0, 1.0, degrees as f64).expect("there are two samples");
    -distribution.inverse_cdf(risk / 2.0)
}
