//! A comparison's terminal summary and scorecard, and a calibration's summary.

use std::path::Path;

use super::layout::{BAD, FAINT, GOOD, Page, WARNING, printable};
use super::units::{counted, duration, percent};
use crate::results::{
    Change, Comparison, HEAVY, Measure, ScenarioResult, Scorecard, ScorecardRow, SpeedVerdict,
    TOTAL, Verdict, VerdictCounts, WorkProof, signed_percent,
};

pub(crate) fn comparison_summary(comparison: &Comparison, folder: &Path) -> String {
    let text: String = comparison.scenarios.iter().map(|it| scenario(it) + "\n").collect();
    let mut page = Page::new("compare", settings(comparison));
    let verdict = comparison.verdict();
    page.line("Verdict", marked(verdict));
    let worst = comparison.scenarios.iter().filter(|compared| compared.verdict == verdict);
    let reasons = worst.filter_map(|it| Some(format!("{}: {}", it.scenario, it.reason()?)));
    page.lines("", reasons.map(|reason| printable(&reason)));
    page.line("Files", folder.display());
    text + &page.finish()
}

fn settings(&Comparison { thresholds, handicap, seconds, .. }: &Comparison) -> String {
    let handicap = (handicap.percent > 0.0).then(|| format!(" · NEW handicapped by {handicap}"));
    format!("threshold {}%{} · {seconds:.1} s", thresholds.steady, handicap.unwrap_or_default())
}

fn setup(compared: &ScenarioResult) -> String {
    let either = |[old, new]: &[String; 2]| {
        printable(&if old == new { old.clone() } else { format!("{old} → {new}") })
    };
    let (claims, detector) = (either(&compared.claims), either(&compared.detectors));
    let threads = counted(compared.threads as u64, "thread");
    let paths = compared.pathfinders.as_ref().map(|names| format!(" · {} paths", either(names)));
    format!("{threads} · {claims} claims · {detector} detector{}", paths.unwrap_or_default())
}

fn work(compared: &ScenarioResult) -> String {
    let ticks = counted(compared.ticks as u64, "tick");
    match &compared.work {
        WorkProof::Digest(digest) => format!("the same for {ticks}: digest {digest}"),
        WorkProof::Audit => {
            format!("no violation in either for {ticks} (their digests need not agree)")
        }
        WorkProof::Different(_) => "not the same".into(),
        WorkProof::Unproven => "not compared in time".into(),
    }
}

fn scenario(compared: &ScenarioResult) -> String {
    let mut page = Page::new(&compared.scenario, setup(compared));
    page.line("Work", printable(&work(compared)));
    if compared.changes.is_empty() {
        return page.finish();
    }
    page.line("Timed", format!("{} of whole runs", counted(compared.pairs as u64, "pair")));
    page.gap();
    let header = columns(["OLD a tick", "NEW a tick", "change", "95% interval", "limit"]);
    page.line("", format!("{FAINT}{header}{FAINT:#}"));
    for change in &compared.changes {
        page.line(&printable(&change.measure), row(change));
    }
    page.finish()
}

fn columns([old, new, change, interval, limit]: [&str; 5]) -> String {
    format!("{old:>10}  {new:>10}  {change:>7}  {interval:>18}  {limit:>6}")
}

fn row(change: &Change) -> String {
    let each = |nanoseconds: f64| duration(nanoseconds / change.ticks as f64);
    let cells = columns([
        &each(change.old_ns),
        &each(change.new_ns()),
        &signed_percent(change.change),
        &format!("{} to {}", signed_percent(change.low), signed_percent(change.high)),
        &signed_percent(change.limit),
    ]);
    let note = match change.measure == HEAVY {
        true => format!("  {FAINT}{}{FAINT:#}", counted(change.ticks as u64, "tick")),
        false => String::new(),
    };
    format!("{cells}  {}{note}", marked(change.verdict))
}

fn marked(verdict: SpeedVerdict) -> String {
    let (style, mark) = match verdict {
        SpeedVerdict::Pass => (GOOD, '✓'),
        SpeedVerdict::Inconclusive => (WARNING, '?'),
        SpeedVerdict::Regression | SpeedVerdict::Mismatch => (BAD, '✗'),
    };
    format!("{style}{mark} {}{style:#}", verdict.name())
}

pub(crate) fn calibration_summary(all: &[VerdictCounts], threshold: f64, folder: &Path) -> String {
    let trials = all.first().map_or(0, |rates| rates.verdicts.len() as u64);
    let subtitle =
        format!("{} at each handicap · threshold {threshold}%", counted(trials, "trial"));
    let mut page = Page::new("calibration", subtitle);
    page.gap();
    page.line("Handicap", format!("{FAINT}pass  regression  inconclusive  a trial{FAINT:#}"));
    for rates in all {
        use SpeedVerdict::{Inconclusive, Mismatch, Pass, Regression};
        let [pass, caught, open, different] =
            [Pass, Regression, Inconclusive, Mismatch].map(|verdict| rates.count(verdict) as u64);
        let (seconds, rate) = (rates.mean_seconds(), percent(caught, trials));
        let meaning = match rates.handicap.percent > 0.0 {
            _ if different > 0 => format!("{BAD}different work in {different}{BAD:#}"),
            true => format!("detection rate {rate}"),
            false => format!("false-alarm rate {rate}"),
        };
        let cells = format!("{pass:>4}  {caught:>10}  {open:>12}  {seconds:>5.1} s  {meaning}");
        page.line(&rates.handicap.to_string(), cells);
    }
    page.gap();
    page.line("Files", folder.display());
    page.finish()
}

pub(crate) fn compare_scorecard(comparison: &Comparison) -> Scorecard {
    let setup = comparison.scenarios.first().map(setup).unwrap_or_default();
    Scorecard {
        command: "compare",
        setup: format!("{setup} · {}", settings(comparison)),
        cases: comparison.scenarios.iter().flat_map(cases).collect(),
    }
}

fn cases(compared: &ScenarioResult) -> Vec<ScorecardRow> {
    let case = |name| ScorecardRow::new(&compared.scenario, name);
    let same_work = matches!(compared.work, WorkProof::Digest(_) | WorkProof::Audit);
    let overall = verdict(compared.verdict);
    if !same_work {
        let lines = [work(compared)].into_iter().chain(compared.reason());
        return vec![case("work").judged(overall, lines)];
    }
    let mut cases = vec![case("work").judged(Verdict::Pass, [work(compared)])];
    if compared.changes.is_empty() {
        cases.push(case(TOTAL).judged(overall, compared.reason()));
    }
    cases.extend(compared.changes.iter().map(|change| {
        let why = compared.reason().filter(|_| change.verdict == compared.verdict);
        let limit = format!("limit {}", signed_percent(change.limit));
        let interval = [1.0 + change.low, 1.0 + change.high];
        case(&change.measure)
            .judged(verdict(change.verdict), why.into_iter().chain([limit]))
            .measured(Measure::Ratio, 1.0 + change.change, Some(interval))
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
