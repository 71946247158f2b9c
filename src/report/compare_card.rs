//! A comparison's scorecard.

use super::compare::{reason, setup, signed, terms, work};
use crate::results::{
    Case, Compared, Comparison, Measure, Ruling, Scorecard, TOTAL, Verdict, Work,
};

pub(crate) fn compare_card(comparison: &Comparison) -> Scorecard {
    let setup = comparison.scenarios.first().map(setup).unwrap_or_default();
    Scorecard {
        command: "compare",
        setup: format!("{setup} · {}", terms(comparison)),
        cases: comparison.scenarios.iter().flat_map(cases).collect(),
    }
}

fn cases(compared: &Compared) -> Vec<Case> {
    let case = |name| Case::new(&compared.scenario, name);
    let same_work = matches!(compared.work, Work::Digest(_) | Work::Audit);
    let overall = verdict(compared.ruling);
    if !same_work {
        let lines = [work(compared)].into_iter().chain(reason(compared));
        return vec![case("work").judged(overall, lines)];
    }
    let mut cases = vec![case("work").judged(Verdict::Pass, [work(compared)])];
    if compared.changes.is_empty() {
        cases.push(case(TOTAL).judged(overall, reason(compared)));
    }
    cases.extend(compared.changes.iter().map(|change| {
        let why = reason(compared).filter(|_| change.ruling == compared.ruling);
        let limit = format!("limit {}", signed(change.limit));
        case(&change.measure)
            .judged(verdict(change.ruling), why.into_iter().chain([limit]))
            .measured(
                Measure::Ratio,
                1.0 + change.change,
                Some([1.0 + change.low, 1.0 + change.high]),
            )
    }));
    cases
}

fn verdict(ruling: Ruling) -> Verdict {
    match ruling {
        Ruling::Pass => Verdict::Pass,
        Ruling::Inconclusive => Verdict::Inconclusive,
        Ruling::Regression | Ruling::Mismatch => Verdict::Fail,
    }
}
