//! GitHub Flavored Markdown, for a job summary: the verdict, then a table.

use super::super::units::counted;
use super::{clipped, figure, provenance};
use crate::results::{Scorecard, ScorecardRow, Verdict};

pub(super) const HEADING: &str = "### waybench";
/// GitHub drops a step's summary of over 1 MiB, and a step may run several commands.
const MOST_BYTES: usize = 256 << 10;
const LINE_LETTERS: usize = 500;

pub(super) fn render(card: &Scorecard) -> String {
    // The blank line ends whatever the summary holds already.
    let mut page = format!("\n{HEADING} {}: {}\n\n", card.command, word(card.verdict()));
    page += "| Scenario | Case | Verdict | Result |\n|---|---|---|---|\n";
    let mut rows: Vec<_> = card.cases.iter().map(|case| (case.verdict, row(case))).collect();
    if rows.iter().map(|(_, row)| row.len()).sum::<usize>() > MOST_BYTES {
        // Not all will fit, so the most pressing go first.
        rows.sort_by_key(|&(verdict, _)| std::cmp::Reverse(verdict));
    }
    for (shown, (_, row)) in rows.iter().enumerate() {
        if page.len() > MOST_BYTES {
            page += &format!("\nLeft out: {}.\n", counted((rows.len() - shown) as u64, "row"));
            break;
        }
        page += row;
    }
    page + &format!("\n{}\n", escaped(&provenance(card)))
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

/// Text that shows as it is, in a cell or after the start of a paragraph.
fn escaped(text: &str) -> String {
    let mut markdown = String::new();
    for letter in clipped(text, LINE_LETTERS).chars() {
        markdown.extend("\\`*_~[]<>|&$".contains(letter).then_some('\\'));
        markdown.push(letter);
    }
    markdown
}
