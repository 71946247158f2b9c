//! JUnit XML: a suite for each scenario, and a test for each verdict.

use super::{figure, provenance};
use crate::report::markup::escaped;
use crate::results::{Scorecard, ScorecardRow, Verdict};

pub(super) fn render(scorecard: &Scorecard) -> String {
    let cases: Vec<&ScorecardRow> =
        scorecard.cases.iter().filter(|case| case.verdict.is_some()).collect();
    let (command, setup) = (scorecard.command, escaped(&provenance(scorecard)));
    let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    xml += &format!("<testsuites name=\"waybench {command}\" {}>\n", totals(&cases));
    for suite in cases.chunk_by(|a, b| a.scenario == b.scenario) {
        let scenario = escaped(&suite[0].scenario);
        // The schema allows `skipped` here, and not on `testsuites`.
        let skipped = count(suite, Verdict::Skipped) + count(suite, Verdict::Inconclusive);
        xml +=
            &format!("  <testsuite name=\"{scenario}\" {} skipped=\"{skipped}\">\n", totals(suite));
        xml +=
            &format!("    <properties><property name=\"setup\" value=\"{setup}\"/></properties>\n");
        xml.extend(suite.iter().map(|case| test(&format!("{command}.{scenario}"), case)));
        xml += "  </testsuite>\n";
    }
    xml + "</testsuites>\n"
}

fn totals(cases: &[&ScorecardRow]) -> String {
    let (tests, failures) = (cases.len(), count(cases, Verdict::Fail));
    format!("tests=\"{tests}\" failures=\"{failures}\" errors=\"0\"")
}

fn count(cases: &[&ScorecardRow], verdict: Verdict) -> usize {
    cases.iter().filter(|case| case.verdict == Some(verdict)).count()
}

fn test(class: &str, case: &ScorecardRow) -> String {
    let lines = case.lines.iter().cloned().chain(case.metrics.iter().filter_map(figure));
    let lines: Vec<String> = lines.map(|line| escaped(&line)).collect();
    let (message, text) = (lines.first().map_or("", String::as_str), lines.join("\n"));
    let result = match case.verdict {
        Some(Verdict::Fail) => format!("<failure message=\"{message}\">{text}</failure>"),
        // JUnit has no inconclusive result, and it must not count as a pass.
        Some(Verdict::Inconclusive) => format!("<skipped message=\"inconclusive: {message}\"/>"),
        Some(Verdict::Skipped) => format!("<skipped message=\"{message}\"/>"),
        Some(Verdict::Pass) | None => format!("<system-out>{text}</system-out>"),
    };
    let name = escaped(&case.name);
    format!("    <testcase classname=\"{class}\" name=\"{name}\">{result}</testcase>\n")
}

pub(super) fn recognises(text: &str) -> bool {
    roxmltree::Document::parse(text).is_ok_and(|xml| xml.root_element().has_tag_name("testsuites"))
}
