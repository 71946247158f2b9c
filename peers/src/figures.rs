//! What was measured, as a table on the terminal and as a CSV file.

use std::path::Path;

/// One side's cost for one piece of work.
pub struct Figure {
    pub work: String,
    pub size: u64,
    pub side: &'static str,
    pub threads: usize,
    /// For each entity, claim or search, or for the whole of a single job: the median of the turns.
    pub cost: f64,
    pub unit: &'static str,
    /// Its cost over that of the workload's first side, turn by turn: the 10th percentile, the
    /// median and the 90th.
    pub ratio: [f64; 3],
}

impl Figure {
    /// From the cost in each turn, and that of the workload's `first` side.
    pub fn new(
        work: &str,
        size: u64,
        (side, threads): (&'static str, usize),
        costs: &[f64],
        first: &[f64],
    ) -> Self {
        let ratios = costs.iter().zip(first).map(|(cost, first)| cost / first);
        let (cost, ratio) = (percentiles(costs.to_vec())[1], percentiles(ratios.collect()));
        Self { work: work.into(), size, side, threads, cost, unit: "ns", ratio }
    }

    pub fn print(&self) {
        let Self { work, size, side, threads, cost, unit, ratio: [low, median, high] } = self;
        println!(
            "{work:<22}{size:>9}  {side:<11} x{threads:<3}{cost:>13.2} {unit:<5}{median:>8.2}  ({low:.2} to {high:.2})"
        );
    }
}

fn percentiles(mut values: Vec<f64>) -> [f64; 3] {
    values.sort_by(f64::total_cmp);
    let count = values.len();
    [count / 10, count / 2, count - 1 - count / 10].map(|rank| values[rank])
}

pub fn save(figures: &[Figure], track: &str, path: &Path) -> csv::Result<()> {
    let mut file = csv::Writer::from_path(path)?;
    file.write_record(
        "work,size,side,threads,cost,unit,ratio_low,ratio,ratio_high,track,machine".split(','),
    )?;
    for Figure { work, size, side, threads, cost, unit, ratio } in figures {
        let [cost, low, median, high] =
            [*cost, ratio[0], ratio[1], ratio[2]].map(|value| format!("{value:.3}"));
        file.serialize((
            work,
            size,
            side,
            threads,
            cost,
            unit,
            low,
            median,
            high,
            track,
            waybench::machine(),
        ))?;
    }
    Ok(file.flush()?)
}
