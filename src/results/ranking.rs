//! A campaign's ranking: one row for each strategy and thread count.

use indexmap::IndexMap;
use serde::Serialize;

use super::campaign::StressRun;
use super::stress::{Measures, PlugInKind};
use crate::model::median;

/// This pattern's size and shape vary with the seed, so it is left out of the spread.
const VARYING_PATTERN: &str = "swarm";
/// These hunt for bugs in odd worlds, whose timings say little about a game.
const UNRANKED_PATTERNS: [&str; 5] = ["mixed", "sizes", "rules", "colony", "regions"];

/// What the ranking needs of a run, whether it has just ended or was read from `stress.csv`.
pub(crate) struct RankedRun<'a> {
    pub claims: &'a str,
    pub pattern: &'a str,
    pub threads: usize,
    pub failed: bool,
    pub measures: Option<Measures>,
}

impl StressRun {
    pub fn ranked(&self) -> RankedRun<'_> {
        let Self { pattern, threads, measures, .. } = *self;
        let claims = self.plug_in.name_if(PlugInKind::Claims);
        RankedRun { claims, pattern, threads, failed: self.failure.is_some(), measures }
    }
}

#[derive(Serialize)]
pub(crate) struct RankingRow {
    pub claims: String,
    pub threads: usize,
    /// Grants a second: for each pattern, the median over its seeds.
    pub by_pattern: IndexMap<String, f64>,
    /// The geometric mean of `by_pattern`, so that no one pattern dominates.
    pub grants_per_s: f64,
    /// Half the range of the repeats, as a share of their median; the median over the patterns.
    pub spread: Option<f64>,
    /// In nanoseconds, and the pattern that had it.
    pub worst_tick: (u64, String),
    pub ticks_over_budget: u64,
    pub conflicts: u64,
    pub wait_max_ticks: u64,
    /// The median over the runs.
    pub fairness: f64,
    /// The worst of the runs. `None` for an exact strategy.
    pub detour: Option<f64>,
    pub passed_over_ticks: Option<u32>,
}

/// Fastest first. A strategy that failed any run is left out.
pub(crate) fn ranking(runs: &[RankedRun<'_>]) -> Vec<RankingRow> {
    let failed: Vec<&str> = runs.iter().filter(|run| run.failed).map(|run| run.claims).collect();
    let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
    for run in runs
        .iter()
        .filter(|run| !failed.contains(&run.claims) && !UNRANKED_PATTERNS.contains(&run.pattern))
    {
        if let Some(measures) =
            run.measures.filter(|measures| measures.grants > 0 && !run.claims.is_empty())
        {
            groups.entry((run.claims, run.threads)).or_default().push((run, measures));
        }
    }
    let mut ranking: Vec<_> = groups.values().map(|runs| row(runs)).collect();
    ranking.sort_by(|one, other| other.grants_per_s.total_cmp(&one.grants_per_s));
    ranking
}

fn row(runs: &[(&RankedRun<'_>, Measures)]) -> RankingRow {
    let mut rates: IndexMap<_, Vec<f64>> = IndexMap::new();
    for (run, measures) in runs {
        rates.entry(run.pattern).or_default().push(measures.grants_per_s);
    }
    let (mut by_pattern, mut spreads) = (IndexMap::new(), Vec::new());
    for (pattern, mut rates) in rates {
        let middle = median(&mut rates).expect("a pattern is here because it ran");
        by_pattern.insert(pattern.into(), middle);
        if let (true, [least, .., most]) = (pattern != VARYING_PATTERN, &rates[..]) {
            spreads.push((most - least) / 2.0 / middle);
        }
    }
    let logarithms: f64 = by_pattern.values().map(|rate| rate.ln()).sum();
    let all = || runs.iter().map(|(_, measures)| measures);
    let worst_ticks = runs.iter().map(|(run, measures)| (measures.tick_max_ns, run.pattern.into()));
    RankingRow {
        claims: runs[0].0.claims.into(),
        threads: runs[0].0.threads,
        grants_per_s: (logarithms / by_pattern.len() as f64).exp(),
        by_pattern,
        spread: median(&mut spreads),
        worst_tick: worst_ticks.max().unwrap_or_default(),
        ticks_over_budget: all().map(|it| it.ticks_over_budget).sum(),
        conflicts: all().map(|it| it.conflicts).sum(),
        wait_max_ticks: all().map(|it| it.wait_max_ticks).max().unwrap_or(0),
        detour: all().filter_map(|it| it.detour).reduce(f64::max),
        passed_over_ticks: all().filter_map(|it| it.passed_over_ticks).max(),
        fairness: median(&mut all().filter_map(|it| it.fairness).collect::<Vec<_>>())
            .unwrap_or_default(),
    }
}
