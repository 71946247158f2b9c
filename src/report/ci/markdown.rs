//! GitHub Flavored Markdown, for a job summary: the verdict, then a table.

use super::{clipped, figure, provenance};
use crate::report::units::counted;
use crate::results::{Scorecard, ScorecardRow, Verdict};

pub(super) const HEADING: &str = "### waybench";
/// GitHub drops a step's summary of over 1 MiB, and a step may run several commands.
const MAX_BYTES: usize = 256 << 10;
const LINE_CHARS: usize = 500;

pub(super) fn render(scorecard: &Scorecard) -> String {
    // The leading blank line ends any block that the summary already holds.
    let mut page = format!("\n{HEADING} {}: {}\n\n", scorecard.command, word(scorecard.verdict()));
    page += "| Scenario | Case | Verdict | Result |\n|---|---|---|---|\n";
    let mut rows: Vec<_> = scorecard.cases.iter().map(|case| (case.verdict, row(case))).collect();
    if rows.iter().map(|(_, row)| row.len()).sum::<usize>() > MAX_BYTES {
        // Not all rows will fit, so the most severe go first.
        rows.sort_by_key(|&(verdict, _)| std::cmp::Reverse(verdict));
    }
    for (shown, (_, row)) in rows.iter().enumerate() {
        if page.len() > MAX_BYTES {
            page += &format!("\nLeft out: {}.\n", counted((rows.len() - shown) as u64, "row"));
            break;
        }
        page += row;
    }
    page + &format!("\n{}\n", escaped(&provenance(scorecard)))
}

fn row(case: &ScorecardRow) -> String {
    let lines = case.lines.iter().cloned().chain(case.metrics.iter().filter_map(figure));
    let result = lines.map(|line| escaped(&line)).collect::<Vec<_>>().join("<br>");
    let (scenario, name) = (escaped(&case.scenario), escaped(&case.name));
    format!("| {scenario} | {name} | {} | {result} |\n", case.verdict.map_or("", word))
}

fn word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Skipped => "not checked",
        Verdict::Pass => "✅ pass",
        Verdict::Inconclusive => "⚠️ inconclusive",
        Verdict::Fail => "❌ fail",
    }
}

/// Escapes text for a table cell, or for a paragraph anywhere but at its start.
fn escaped(text: &str) -> String {
    let mut markdown = String::new();
    for letter in clipped(text, LINE_CHARS).chars() {
        markdown.extend("\\`*_~[]<>|&$".contains(letter).then_some('\\'));
        markdown.push(letter);
    }
    markdown
}
