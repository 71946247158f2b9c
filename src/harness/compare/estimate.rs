//! How much longer NEW takes than OLD, with an interval.
//!
//! A turn is the same work in every pair, so a real slowdown shows in the same turn each time and
//! noise does not. Outliers are therefore trimmed across the pairs, turn by turn, and never across
//! the turns, which would hide a slowdown confined to a few. The turns are then weighted by time.
//!
//! The interval is Yuen's for trimmed means. Each pair counts as one sample, because the turns of
//! a pair are not independent: they share the same memory layout and cores.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// One pair's OLD and NEW nanoseconds in each turn.
pub(super) type PairTimes = Vec<[f64; 2]>;

/// Changes are fractions of OLD's time: 0.05 is 5% slower.
pub(super) struct Estimate {
    /// NEW's time plus OLD's.
    time: f64,
    /// NEW's time less OLD's, with its standard error.
    excess: f64,
    error: f64,
    /// Degrees of freedom.
    degrees: usize,
}

impl Estimate {
    pub fn old_ns(&self) -> f64 {
        (self.time - self.excess) / 2.0
    }

    pub fn change(&self) -> f64 {
        self.change_at(self.excess)
    }

    /// The true change lies beyond each end with probability `risk / 2`.
    pub fn interval(&self, risk: f64) -> [f64; 2] {
        let margin = critical_t(self.degrees, risk) * self.error;
        [self.excess - margin, self.excess + margin].map(|excess| self.change_at(excess))
    }

    fn change_at(&self, excess: f64) -> f64 {
        let contrast = (excess / self.time.max(1.0)).clamp(-1.0, 0.999_999);
        2.0 * contrast / (1.0 - contrast)
    }
}

/// Needs at least two samples.
pub(super) fn estimate(samples: &[PairTimes]) -> Estimate {
    let pairs = samples.len();
    let trimmed = pairs / 6;
    let kept = pairs - 2 * trimmed;
    let trim = |mut values: Vec<f64>| {
        values.sort_unstable_by(f64::total_cmp);
        values[trimmed..][..kept].to_vec()
    };
    // Unlike a ratio, this is bounded and symmetric in the two builds, so noise adds no bias.
    let contrast = |[old, new]: [f64; 2]| (new - old) / (new + old).max(1.0);

    let (mut time, mut excess, mut by_pair) = (0.0, 0.0, vec![0.0; pairs]);
    for turn in 0..samples[0].len() {
        let cells = || samples.iter().map(|sample| sample[turn]);
        let weight = mean(&trim(cells().map(|[old, new]| old + new).collect()));
        let contrasts = trim(cells().map(contrast).collect());
        time += weight;
        excess += weight * mean(&contrasts);
        for (sum, cell) in by_pair.iter_mut().zip(cells()) {
            *sum += weight * contrast(cell).clamp(contrasts[0], contrasts[kept - 1]);
        }
    }

    let centre = mean(&by_pair);
    let squares: f64 = by_pair.iter().map(|sum| (sum - centre).powi(2)).sum();
    let error = (squares / (kept * (kept - 1)) as f64).sqrt();
    Estimate { time, excess, error, degrees: kept - 1 }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The two-sided critical value of Student's t: |t| exceeds it with probability `risk`.
pub(super) fn critical_t(degrees: usize, risk: f64) -> f64 {
    let distribution = StudentsT::new(0.0, 1.0, degrees as f64).expect("there are two samples");
    -distribution.inverse_cdf(risk / 2.0)
}
