//! A comparison's scorecard.

use super::compare::{reason, setup, signed, terms, work};
use crate::results::{
    Compared, Comparison, Measure, Scorecard, ScorecardRow, SpeedVerdict, TOTAL, Verdict, Work,
};

pub(crate) fn compare_card(comparison: &Comparison) -> Scorecard {
    let setup = comparison.scenarios.first().map(setup).unwrap_or_default();
    Scorecard {
        command: "compare",
        setup: format!("{setup} · {}", terms(comparison)),
        cases: comparison.scenarios.iter().flat_map(cases).collect(),
    }
}

fn cases(compared: &Compared) -> Vec<ScorecardRow> {
    let case = |name| ScorecardRow::new(&compared.scenario, name);
    let same_work = matches!(compared.work, Work::Digest(_) | Work::Audit);
    let overall = verdict(compared.verdict);
    if !same_work {
        let lines = [work(compared)].into_iter().chain(reason(compared));
        return vec![case("work").judged(overall, lines)];
    }
    let mut cases = vec![case("work").judged(Verdict::Pass, [work(compared)])];
    if compared.changes.is_empty() {
        cases.push(case(TOTAL).judged(overall, reason(compared)));
    }
    cases.extend(compared.changes.iter().map(|change| {
        let why = reason(compared).filter(|_| change.verdict == compared.verdict);
        let limit = format!("limit {}", signed(change.limit));
        case(&change.measure)
            .judged(verdict(change.verdict), why.into_iter().chain([limit]))
            .measured(
                Measure::Ratio,
                1.0 + change.change,
                Some([1.0 + change.low, 1.0 + change.high]),
            )
    }));
    cases
}

fn verdict(verdict: SpeedVerdict) -> Verdict {
    match verdict {
        SpeedVerdict::Pass => Verdict::Pass,
        SpeedVerdict::Inconclusive => Verdict::Inconclusive,
        SpeedVerdict::Regression | SpeedVerdict::Mismatch => Verdict::Fail,
    }
}
