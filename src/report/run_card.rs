//! A run's scorecard.

use anstream::adapter::strip_str;

use super::run::violation;
use super::units::counted;
use crate::results::{Measure, Scorecard, ScorecardRow, Summary, Verdict};

pub(crate) fn run_card(summary: &Summary) -> Scorecard {
    let ticks = f64::from(summary.ticks - summary.first_tick);
    let mean = |time: u64| (time as f64 / ticks).round();
    let mut times = vec![
        ("tick", mean(summary.totals.total_ns)),
        ("tick-p50", summary.tick_p50_ns as f64),
        ("tick-p99", summary.tick_p99_ns as f64),
    ];
    let phases = summary.totals.phases().filter(|&(_, time)| time > 0);
    times.extend(phases.map(|(phase, time)| (phase, mean(time))));
    let times = times.into_iter().filter(|_| ticks > 0.0).map(|(name, time)| {
        ScorecardRow::new(&summary.scenario, name).measured(Measure::Latency, time, None)
    });
    let cases = [audit_case(&summary.scenario, summary)].into_iter().chain(times).collect();
    Scorecard { command: "run", setup: setup(summary), cases }
}

pub(super) fn audit_case(scenario: &str, summary: &Summary) -> ScorecardRow {
    let case = ScorecardRow::new(scenario, "audit");
    let Some(count) = summary.violations else {
        return case.judged(Verdict::Skipped, ["the audit was off".into()]);
    };
    let headline = format!("{} in a {} audit", counted(count, "violation"), summary.audit.name());
    let first = summary.first_violations.iter().map(|it| strip_str(&violation(it)).to_string());
    let verdict = if count == 0 { Verdict::Pass } else { Verdict::Fail };
    let case = case.judged(verdict, [headline].into_iter().chain(first));
    case.measured(Measure::Violations, count as f64, None)
}

pub(super) fn setup(summary: &Summary) -> String {
    let Summary { simd, claims, detector, .. } = summary;
    let (engine, threads) = (summary.engine.name(), counted(summary.threads as u64, "thread"));
    format!("{engine} engine · {simd} · {threads} · {claims} claims · {detector} detector")
}
