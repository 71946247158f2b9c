//! How much longer NEW takes than OLD, with an interval.
//!
//! A turn is the same work in every pair, so a real slowdown shows in the same turn each time and
//! noise does not. Outliers are therefore trimmed across the pairs, turn by turn, and never across
//! the turns, which would hide a slowdown confined to a few. The turns then add up by their time.
//!
//! The interval is Yuen's for trimmed means. Each pair gives it one value, since the turns of a
//! pair share its processes' luck with memory and cores.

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
    freedom: usize,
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
        let reach = student(self.freedom, risk) * self.error;
        [self.excess - reach, self.excess + reach].map(|excess| self.change_at(excess))
    }

    fn change_at(&self, excess: f64) -> f64 {
        let lean = (excess / self.time.max(1.0)).clamp(-1.0, 0.999_999);
        2.0 * lean / (1.0 - lean)
    }
}

/// From two samples or more.
pub(super) fn estimate(samples: &[PairTimes]) -> Estimate {
    let pairs = samples.len();
    let trimmed = pairs / 6;
    let kept = pairs - 2 * trimmed;
    let middle = |mut values: Vec<f64>| {
        values.sort_unstable_by(f64::total_cmp);
        values[trimmed..][..kept].to_vec()
    };
    // Bounded, and the same but for its sign if the builds change places, so noise has no bias.
    let lean = |[old, new]: [f64; 2]| (new - old) / (new + old).max(1.0);

    let (mut time, mut excess, mut by_pair) = (0.0, 0.0, vec![0.0; pairs]);
    for turn in 0..samples[0].len() {
        let cells = || samples.iter().map(|sample| sample[turn]);
        let weight = mean(&middle(cells().map(|[old, new]| old + new).collect()));
        let leans = middle(cells().map(lean).collect());
        time += weight;
        excess += weight * mean(&leans);
        for (sum, cell) in by_pair.iter_mut().zip(cells()) {
            *sum += weight * lean(cell).clamp(leans[0], leans[kept - 1]);
        }
    }

    let centre = mean(&by_pair);
    let squares: f64 = by_pair.iter().map(|sum| (sum - centre).powi(2)).sum();
    let error = (squares / (kept * (kept - 1)) as f64).sqrt();
    Estimate { time, excess, error, freedom: kept - 1 }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The value that Student's t exceeds, one way or the other, with probability `risk`.
pub(super) fn student(freedom: usize, risk: f64) -> f64 {
    let distribution = StudentsT::new(0.0, 1.0, freedom as f64).expect("there are two samples");
    -distribution.inverse_cdf(risk / 2.0)
}
