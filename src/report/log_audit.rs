//! The terminal summary of a log's audit.

use std::collections::BTreeMap;

use super::layout::{BAD, FAINT, GOOD, Page, WARNING, printable};
use super::run::violation_text;
use super::units::{counted, grouped};
use crate::audit::{ClaimTally, Lengths, LogFinding, RaceTally};
use crate::model::Milestone;
use crate::results::{Decimal, LogReport};

const SHOWN_PER_RULE: u64 = 10;

/// `saved` is the file that lists the violations, if one was written.
pub(crate) fn log_summary(report: &LogReport, saved: Option<&std::path::Path>) -> String {
    let mut page = Page::new(&report.file, counted(report.outline.rows, "row"));
    page.gap();
    claims(&mut page, &report.claims);
    report.race.iter().for_each(|tally| race(&mut page, tally));
    let skipped = report.outline.skipped.iter();
    let skipped: Vec<_> =
        skipped.map(|(kind, &rows)| format!("{} `{}`", grouped(rows), printable(kind))).collect();
    if !skipped.is_empty() {
        page.line("Skipped", format!("{FAINT}{}{FAINT:#}", skipped.join(" · ")));
    }
    page.lines("Not judged", not_judged(report));
    match (report.findings.total(), report.why_inconclusive()) {
        (0, None) => page.line("Audit", format!("{GOOD}✓ no violation{GOOD:#}")),
        (0, Some(why_inconclusive)) => {
            page.line("Audit", format!("{WARNING}inconclusive{WARNING:#}: {why_inconclusive}"))
        }
        _ => violations(&mut page, report, saved.is_some()),
    }
    saved.iter().for_each(|file| page.line("Files", file.display()));
    page.finish()
}

fn claims(page: &mut Page, tally: &ClaimTally) {
    if tally.claims + tally.releases + tally.uses + tally.wait_times.count == 0 {
        return;
    }
    let counts = [
        counted(tally.claims, "claim"),
        counted(tally.releases, "release"),
        counted(tally.agents, "agent"),
        counted(tally.routes, "route"),
    ];
    let uses = (tally.uses > 0).then(|| counted(tally.uses, "use"));
    page.line("Claims", Vec::from_iter(counts.into_iter().chain(uses)).join(" · "));
    let unit = if tally.in_seconds { "s" } else { "ticks" };
    let shown = |length| format!("{} {unit}", Decimal(length, 3));
    let spread = |lengths: &Lengths| {
        let (longest, line) = lengths.longest?;
        let [least, p50, p99] = [0, 50, 99].map(|it| shown(lengths.percentile(it)));
        Some(format!("min {least} · p50 {p50} · p99 {p99} · max {} (line {line})", shown(longest)))
    };
    let open = tally.oldest.map(|(length, line)| {
        let (count, length) = (grouped(tally.still_held), shown(length));
        format!("{count} still held at the end, the oldest for {length} (line {line})")
    });
    page.lines("Holds", spread(&tally.hold_times).into_iter().chain(open));
    let waiting = Some(tally.still_waiting).filter(|&count| count > 0);
    let waiting = waiting.map(|count| format!("{} still waiting at the end", grouped(count)));
    page.lines("Waits", spread(&tally.wait_times).into_iter().chain(waiting));
}

fn race(page: &mut Page, tally: &RaceTally) {
    let rows =
        Milestone::ALL.map(|it| counted(tally.rows[it as usize], &format!("{} row", it.name())));
    page.line("Race", rows.join(" · "));
    if tally.untimed < tally.rows.iter().sum() || tally.crossings != [0; 3] {
        let [tolerance, worst] = [tally.tolerance, tally.worst].map(|it| Decimal(it * 1e3, 3));
        let worst =
            if tally.on_time > 0 { format!(", the worst by {worst} ms") } else { "".into() };
        page.line(
            "",
            format!("{} within {tolerance} ms of the drives{worst}", grouped(tally.on_time)),
        );
    }
    if tally.untimed > 0 {
        page.line(
            "",
            format!("{} held against the course, for order and count", grouped(tally.untimed)),
        );
    }
    let cells =
        tally.cells.iter().zip(["lap number", "lap time", "best lap"]).filter(|it| *it.0 > 0);
    let cells = Vec::from_iter(cells.map(|(&count, noun)| counted(count, noun)));
    page.lines("", (!cells.is_empty()).then(|| format!("judged {}", cells.join(" · "))));
}

/// A line for each thing in the log, or missing from it, that had no part in the verdict.
fn not_judged(report: &LogReport) -> Vec<String> {
    let (outline, none) = (&report.outline, RaceTally::default());
    let race = report.race.as_ref().unwrap_or(&none);
    let columns = outline.other_columns.iter().map(|name| format!("`{}`", printable(name)));
    let judged = race.cells.into_iter().chain(std::iter::repeat(0));
    let cells =
        outline.lap_columns.iter().zip(judged).filter(|((_, filled), judged)| filled > judged);
    let cells = cells.map(|((name, filled), judged)| {
        format!("`{}` in {}", printable(name), counted(filled - judged, "row"))
    });
    let columns = Vec::from_iter(columns.chain(cells));

    let mut lines = Vec::from_iter((!columns.is_empty()).then(|| {
        format!("the column{} {}", if columns.len() > 1 { "s" } else { "" }, columns.join(" · "))
    }));
    if report.unjudged > 0 {
        lines.push(format!("{} of a race", counted(report.unjudged, "row")));
    }
    lines.extend(race.unused.iter().map(|(word, &rows)| counted(rows, &format!("`{word}` row"))));
    if race.untimed > 0 {
        lines.push(format!("the times of {}, for lack of a drive", counted(race.untimed, "row")));
    }
    let is_absent = |&it: &Milestone| {
        race.never_logged[it as usize] || it == Milestone::Checkpoint && race.omits_checkpoints()
    };
    lines.extend(
        Milestone::ALL
            .into_iter()
            .filter(is_absent)
            .map(|it| format!("`{}` events, since the log has none", it.name())),
    );
    lines
}

fn violations(page: &mut Page, report: &LogReport, is_saved: bool) {
    let (findings, mut seen) = (&report.findings, BTreeMap::new());
    let counts = findings.counts.iter();
    let counts: Vec<_> =
        counts.map(|(rule, &n)| format!("{} {}", grouped(n), rule.name())).collect();
    let total = counted(findings.total(), "violation");
    page.line("Audit", format!("{BAD}✗ {total}{BAD:#}: {}", counts.join(" · ")));
    let first = findings.described.iter().filter(|finding| {
        *seen.entry(finding.rule).and_modify(|count| *count += 1).or_insert(1) <= SHOWN_PER_RULE
    });
    page.lines("", first.map(violation));
    let more: u64 =
        findings.counts.values().map(|count| count.saturating_sub(SHOWN_PER_RULE)).sum();
    if more > 0 {
        let hint = if is_saved { "" } else { "; --out DIR lists them" };
        page.line("", format!("{FAINT}and {} more{hint}{FAINT:#}", grouped(more)));
    }
}

fn violation(LogFinding { line, at, rule, entity, target, detail }: &LogFinding) -> String {
    let place = match line {
        Some(line) => format!("line {line}"),
        None => format!("at {:.3} s", at.time.unwrap_or_default()),
    };
    format!("{place} {}", violation_text(rule.name(), entity, target, detail))
}

/// Warnings about rows that were not audited, and the flags that may explain a failure.
pub(crate) fn log_warnings(report: &LogReport) -> Vec<String> {
    let (claims, mut warnings) = (&report.claims, Vec::new());
    let inherited = [(claims.inherited, "release"), (claims.inherited_uses, "use")];
    for (count, noun) in inherited.into_iter().filter(|&(count, _)| count > 0) {
        let rows = counted(count, noun);
        warnings.push(match report.mid_game {
            true => format!("took {rows} on trust, as claimed before the log began"),
            false => {
                format!("no claim comes before {rows}; if the log began late, add --mid-game")
            }
        });
    }
    warnings.extend(claims.early_claims.map(|(count, line)| {
        format!(
            "allowed {} above the release that made room, in the same tick; the first is on line {line}",
            counted(count, "claim")
        )
    }));
    warnings.extend(claims.ambiguous_removal.map(|line| {
        format!(
            "took the removal on line {line} for an agent's, though a route has that name; for a \
             route's, leave `entity` blank and name it in `target`"
        )
    }));
    warnings.extend(claims.lookalikes.iter().cloned());
    warnings.extend(report.outline.epoch_unit.map(|unit| {
        format!(
            "the times are read as seconds, and look like {unit} since 1970; if so, name their column \
             `time_{unit}`"
        )
    }));
    warnings.extend(report.outline.trimmed.map(|line| {
        format!(
            "dropped the spaces round a name on line {line}, and any below; if they tell two names \
             apart, rename one"
        )
    }));
    if report.unjudged > 0 {
        let rows = counted(report.unjudged, "row");
        warnings.push(format!(
            "did not judge {rows} of a race; give its course, and any drives, with --scenario"
        ));
    }
    report.race.iter().for_each(|race| race_warnings(race, &mut warnings));
    warnings
}

fn race_warnings(race: &RaceTally, warnings: &mut Vec<String>) {
    warnings.extend(race.unknown_vehicles.iter().map(|(rows, first)| {
        let rows = counted(*rows, "row");
        format!(
            "did not judge {rows} of vehicles that the scenario lacks, such as {first}; \
             --order-only holds any vehicle against the course"
        )
    }));
    warnings.extend(race.lookalikes.iter().cloned());
    if race.omits_checkpoints() {
        warnings.push("the log has no `checkpoint` row, so checkpoints were not judged".into());
    }
    let (logged, absent): (Vec<_>, Vec<_>) =
        Milestone::ALL.into_iter().partition(|&it| race.rows[it as usize] > 0);
    let absent = absent.into_iter().find(|&it| race.crossings[it as usize] > 0);
    if let Some(absent) = absent.filter(|_| !logged.is_empty()) {
        let logged: Vec<_> = logged.into_iter().map(Milestone::name).collect();
        let (absent, logged) = (absent.name(), logged.join(","));
        warnings.push(format!("if the game never logs a `{absent}`, add --only {logged}"));
    }
    warnings.extend(race.first_offset.filter(|_| race.on_time == 0).map(|(_, offset)| {
        format!(
            "no row is on time, and the first is off by {} s; if the log and the drives count from \
             different instants, add that to --time-origin; if these are not its drives, add --order-only",
            Decimal(offset, 4)
        )
    }));
}
