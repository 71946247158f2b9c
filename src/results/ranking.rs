//! A campaign's runs, boiled down to one line for each strategy and thread count.

use indexmap::IndexMap;

use super::stress::{Measures, StressRun};

pub(crate) struct RankingRow<'a> {
    pub claims: &'a str,
    pub threads: usize,
    /// Grants a second: for each pattern, the median over its seeds.
    pub by_pattern: IndexMap<&'static str, f64>,
    /// The geometric mean of those, so that no one pattern decides.
    pub grants_per_second: f64,
    /// Half the range of the repeats, as a share of their median; the median over the patterns.
    pub spread: Option<f64>,
    /// In nanoseconds, and the pattern that had it.
    pub worst_tick: (u64, &'static str),
    pub ticks_over_budget: u64,
    pub conflicts: u64,
    pub wait_max_ticks: u64,
    /// The median over the runs.
    pub fairness: f64,
}

/// The fastest first. A strategy that failed is left out: a wrong answer has no speed.
pub(crate) fn ranking(runs: &[StressRun]) -> Vec<RankingRow<'_>> {
    let failed = runs.iter().filter(|run| run.failure.is_some());
    let failed: Vec<&String> = failed.map(|run| &run.claims).collect();
    let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
    for run in runs.iter().filter(|run| run.grants() > 0 && !failed.contains(&&run.claims)) {
        let group = groups.entry((run.claims.as_str(), run.threads)).or_default();
        group.extend(run.measures.map(|measures| (run, measures)));
    }
    let mut ranking: Vec<_> = groups.values().map(|runs| contender(runs)).collect();
    ranking.sort_by(|one, other| other.grants_per_second.total_cmp(&one.grants_per_second));
    ranking
}

fn contender<'a>(runs: &[(&'a StressRun, Measures)]) -> RankingRow<'a> {
    let mut rates: IndexMap<_, Vec<f64>> = IndexMap::new();
    for (run, measures) in runs {
        rates.entry((run.pattern, run.repeats)).or_default().push(measures.grants_per_second());
    }
    let (mut by_pattern, mut spreads) = (IndexMap::new(), Vec::new());
    for ((pattern, repeats), mut rates) in rates {
        let middle = median(&mut rates).expect("a pattern is here because it ran");
        by_pattern.insert(pattern, middle);
        if let (true, [least, .., most]) = (repeats, &rates[..]) {
            spreads.push((most - least) / 2.0 / middle);
        }
    }
    let logarithms: f64 = by_pattern.values().map(|rate| rate.ln()).sum();
    let all = || runs.iter().map(|(_, measures)| measures);
    let worst_ticks = runs.iter().map(|(run, measures)| (measures.tick_max_ns, run.pattern));
    RankingRow {
        claims: &runs[0].0.claims,
        threads: runs[0].0.threads,
        grants_per_second: (logarithms / by_pattern.len() as f64).exp(),
        by_pattern,
        spread: median(&mut spreads),
        worst_tick: worst_ticks.max().unwrap_or_default(),
        ticks_over_budget: all().map(|it| it.ticks_over_budget).sum(),
        conflicts: all().map(|it| it.conflicts).sum(),
        wait_max_ticks: all().map(|it| it.wait_max_ticks).max().unwrap_or(0),
        fairness: median(&mut all().filter_map(|it| it.fairness).collect::<Vec<_>>())
            .unwrap_or_default(),
    }
}

/// Leaves `values` sorted.
fn median(values: &mut [f64]) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    Some(values.get(values.len() / 2)?.midpoint(values[(values.len() - 1) / 2]))
}
