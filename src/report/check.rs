//! What `check` found, for the terminal and as a scorecard.

use std::ops::Range;
use std::path::Path;

use super::layout::{BAD, FAINT, GOOD, Page, WARNING, printable};
use super::run::{audit_case, setup};
use super::units::{counted, grouped};
use crate::results::{Behaviour, CheckResult, Finding, Measure, Scorecard, ScorecardRow, Verdict};

/// Two cases for each input: behaviour, then audit. With `bless`, a change is not a failure.
pub(crate) fn check_scorecard(runs: &[CheckResult], bless: bool) -> Scorecard {
    let cases =
        |run: &CheckResult| [behaviour_case(run, bless), audit_case(&run.input, &run.summary)];
    let setup = runs.first().map(|run| setup(&run.summary)).unwrap_or_default();
    Scorecard { command: "check", setup, cases: runs.iter().flat_map(cases).collect() }
}

pub(crate) fn check_summary(runs: &[CheckResult], bless: bool, baseline: &Path) -> String {
    let (scorecard, baseline) =
        (check_scorecard(runs, bless), printable(&baseline.to_string_lossy()));
    let mut text = String::new();
    for (run, cases) in runs.iter().zip(scorecard.cases.chunks(2)) {
        let mut page = Page::new(&run.input, counted(run.summary.ticks.into(), "tick"));
        for (label, case) in ["Behaviour", "Audit"].into_iter().zip(cases) {
            let (style, mark) = match case.verdict {
                Some(Verdict::Pass) => (GOOD, "✓"),
                Some(Verdict::Fail) => (BAD, "✗"),
                _ => (WARNING, "-"),
            };
            let mut lines = case.lines.iter().map(|line| printable(line));
            let headline = lines.next().map(|line| format!("{style}{mark} {line}{style:#}"));
            page.lines(label, headline.into_iter().chain(lines.map(|line| format!("  {line}"))));
        }
        text += &page.finish();
    }
    let inputs = counted(runs.len() as u64, "input");
    let has_violations = runs.iter().any(CheckResult::has_violations);
    let (style, ending) = match (bless, has_violations, scorecard.verdict()) {
        (true, true, _) => {
            (BAD, format!("Not blessed: the audit failed. {baseline} is unchanged."))
        }
        (true, false, _) => (GOOD, format!("Blessed {inputs} in {baseline}.")),
        (false, true, _) => (BAD, "Failed: the audit found violations.".into()),
        (false, false, Verdict::Fail) => {
            (BAD, format!("Failed. If the change is intended, add --bless and commit {baseline}."))
        }
        (false, false, _) if runs.iter().any(|run| run.is_shipped) => (
            GOOD,
            format!("Passed: {inputs} against waybench's own baseline, as there is no {baseline}."),
        ),
        (false, false, _) => (GOOD, format!("Passed: {inputs} against {baseline}.")),
    };
    format!("{text}\n{FAINT}{}{FAINT:#}\n{style}{ending}{style:#}\n", printable(&scorecard.setup))
}

fn behaviour_case(run: &CheckResult, bless: bool) -> ScorecardRow {
    let finding = run.finding();
    let verdict = match finding {
        Finding::Same => Verdict::Pass,
        Finding::New | Finding::NotComparable => Verdict::Skipped,
        _ if bless => Verdict::Skipped,
        _ => Verdict::Fail,
    };
    let case =
        ScorecardRow::new(&run.input, "behaviour").judged(verdict, explanation(run, finding));
    match verdict {
        Verdict::Skipped => case,
        _ => case.measured(Measure::Mismatches, f64::from(verdict == Verdict::Fail), None),
    }
}

fn explanation(run: &CheckResult, finding: Finding) -> Vec<String> {
    let (now, blessed) = (&run.now, run.blessed.as_ref().unwrap_or(&run.now));
    let length = |of: &Behaviour| of.ticks.map_or("not given".into(), grouped);
    let length = format!("`ticks` was {}, and is {}", length(blessed), length(now));
    match finding {
        Finding::Same => vec![format!("as in the baseline, to digest {}", run.summary.digest)],
        Finding::New | Finding::NotComparable if now.spans.is_empty() => {
            vec![format!("`{}` is not exact, so its audit is the gate", now.claims)]
        }
        Finding::New | Finding::NotComparable => vec!["new to the baseline".into()],
        Finding::ScenarioChanged => vec![
            "the scenario changed, so its behaviour cannot be compared".into(),
            "its file, a file that it names or an option such as --seed is not as blessed".into(),
        ],
        Finding::LengthChanged => {
            vec![format!("the scenario changed: {length}"), "the spans that both ran agree".into()]
        }
        Finding::BehaviourChanged(ticks) => {
            let mut lines =
                vec![format!("the behaviour changed: the runs first part in {}", span(ticks))];
            match blessed.ticks == now.ticks {
                true => lines.extend(count_changes(run, blessed)),
                false => lines.push(format!("the scenario's length changed too: {length}")),
            }
            if (&blessed.claims, &blessed.detector) != (&now.claims, &now.detector) {
                let Behaviour { claims, detector, .. } = blessed;
                lines.push(format!("blessed with {claims} claims and the {detector} detector"));
            }
            lines.extend(run.summary.pathfinder.as_ref().map(|name| {
                format!("`{name}` may pick other paths of one length than the pathfinder that blessed it")
            }));
            lines
        }
    }
}

fn count_changes(run: &CheckResult, blessed: &Behaviour) -> Vec<String> {
    let line = |what: &str, old: u64, new: u64| {
        let (sign, by) = (if new > old { '+' } else { '-' }, grouped(new.abs_diff(old)));
        format!("{what}: {} → {} ({sign}{by})", grouped(old), grouped(new))
    };
    let counts = run.changed_counts().into_iter();
    let mut lines: Vec<_> =
        counts.map(|(kind, old, new)| line(&format!("{kind} events"), old, new)).collect();
    if lines.is_empty() {
        lines.push("no event count moved: who, when or where did".into());
    }
    let (old, new) = (blessed.ticks_run(), run.now.ticks_run());
    lines.extend((old != new).then(|| line("ticks run", old, new)));
    lines
}

fn span(Range { start, end }: Range<u64>) -> String {
    match end - start {
        0 | 1 => format!("tick {start}"),
        _ => format!("ticks {start} to {}", end - 1),
    }
}
