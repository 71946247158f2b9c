//! The terminal summaries of a sweep and of a merge.

use std::path::Path;

use super::layout::{BAD, GOOD, Page, WARNING, and_more, printable, table};
use super::units::{counted, duration, grouped, magnitude};
use crate::results::scaling::{self, Trend};
use crate::results::{Merged, Shard, ShardVerdict, SweepRow};

/// How many rows, and how many failed runs or shards, are shown.
const ROWS: usize = 40;
const FAILURES: usize = 5;

type TableColumn = (&'static str, fn(&SweepRow) -> String);

/// Columns that are shown only if their values vary.
const AXES: [TableColumn; 11] = [
    ("scenario", |row| printable(&row.scenario.0)),
    ("agents", |row| grouped(row.agents)),
    ("vehicles", |row| grouped(row.vehicles)),
    ("routes", |row| grouped(row.routes)),
    ("engine", |row| printable(&row.engine)),
    ("simd", |row| printable(&row.simd)),
    ("claims", |row| printable(&row.claims.0)),
    ("detector", |row| printable(&row.detector.0)),
    ("pathfinder", |row| printable(&row.pathfinder.0)),
    ("threads", |row| row.threads.to_string()),
    ("seed", |row| row.seed.to_string()),
];
const FIGURES: [TableColumn; 3] = [
    ("entity-ticks/s", |row| magnitude(row.entity_ticks_per_s)),
    ("p50 tick", |row| duration(row.tick_p50_ns as f64)),
    ("worst tick", |row| duration(row.tick_max_ns as f64)),
];

pub(crate) fn sweep_summary(rows: &[SweepRow], shard: Shard, file: &Path) -> String {
    let part = if shard == Shard::WHOLE { String::new() } else { format!(" · shard {shard}") };
    let mut page = Page::new("sweep", counted(rows.len() as u64, "run") + &part);
    page.gap();
    if !rows.is_empty() {
        let varies = |(_, cell): &TableColumn| rows.iter().any(|row| cell(row) != cell(&rows[0]));
        let axes: Vec<TableColumn> = AXES.into_iter().filter(varies).collect();
        let columns = [&axes, &FIGURES[..]].concat();
        let header = columns.iter().map(|(name, _)| name.to_string()).collect();
        let cells = |row| columns.iter().map(|(_, cell)| cell(row)).collect();
        page.lines("Runs", table(header, rows.iter().take(ROWS).map(cells)));
        page.lines("", (rows.len() > ROWS).then(|| and_more(rows.len() - ROWS)));
        page.gap();
        trends(&mut page, rows, &axes);
        verdict(&mut page, rows, &axes);
    }
    page.line("Files", file.display());
    page.finish()
}

fn trends(page: &mut Page, rows: &[SweepRow], axes: &[TableColumn]) {
    let (noun, exponents) = scaling::exponents(rows);
    let size = |row: &SweepRow| {
        grouped(if noun == "routes" { row.routes } else { scaling::entities(row) })
    };
    let exponent = |&Trend { ends: [least, most], figure }: &Trend<'_>| {
        format!("a tick takes {noun}^{figure:.2}, from {} to {}", size(least), size(most))
    };
    let speed_up = |&Trend { ends: [least, more], figure }: &Trend<'_>| {
        format!("{figure:.2} times as fast on {} threads as on {}", more.threads, least.threads)
    };
    let mut show = |label, trends: Vec<Trend<'_>>, text: &dyn Fn(&Trend<'_>) -> String| {
        let line = |trend: &Trend<'_>| {
            let [one, other] = trend.ends;
            let held =
                axes.iter().filter(|(name, cell)| *name != "seed" && cell(one) == cell(other));
            text(trend) + &place(one, held)
        };
        page.lines(label, trends.iter().take(ROWS).map(line));
        page.lines("", (trends.len() > ROWS).then(|| and_more(trends.len() - ROWS)));
    };
    show("Scaling", exponents, &exponent);
    show("Speed-up", scaling::speed_ups(rows), &speed_up);
}

/// A row's values on `axes`, to follow some text.
fn place<'a>(row: &SweepRow, axes: impl IntoIterator<Item = &'a TableColumn>) -> String {
    axes.into_iter().map(|(name, cell)| format!(" · {name} {}", cell(row))).collect()
}

fn verdict(page: &mut Page, rows: &[SweepRow], axes: &[TableColumn]) {
    let failed: Vec<_> = rows.iter().filter(|row| row.violations > Some(0)).collect();
    let verdict = match failed.len() as u64 {
        _ if rows[0].violations.is_none() => {
            format!("{WARNING}off{WARNING:#}: nothing was checked")
        }
        0 => format!("{GOOD}✓ no violation{GOOD:#}"),
        count => format!("{BAD}✗ violations in {}{BAD:#}", counted(count, "run")),
    };
    page.line("Audit", verdict);
    for row in failed.into_iter().take(FAILURES) {
        let place = place(row, axes);
        let count = counted(row.violations.unwrap_or(0), "violation");
        page.line("", format!("job {}{place}: {count}", row.job));
    }
}

pub(crate) fn merge_summary(merged: &Merged) -> String {
    let (rows, shards) = (counted(merged.rows, "row"), counted(merged.shards, "shard"));
    let mut page = Page::new("merge", format!("{rows} from {shards}"));
    page.gap();
    let worst = counted(merged.worst.len() as u64, "shard");
    let verdict = match merged.verdict {
        ShardVerdict::Passed if !merged.is_audited => {
            format!("{WARNING}the audit was off{WARNING:#}: nothing was checked")
        }
        ShardVerdict::Passed => format!("{GOOD}✓ no shard found a violation{GOOD:#}"),
        ShardVerdict::Inconclusive => format!("{WARNING}inconclusive{WARNING:#} in {worst}"),
        ShardVerdict::Failed => format!("{BAD}✗ violations in {worst}{BAD:#}"),
    };
    page.line("Verdict", verdict);
    if merged.verdict != ShardVerdict::Passed {
        let folders = merged.worst.iter().take(FAILURES);
        page.lines("", folders.map(|folder| printable(&folder.display().to_string())));
    }
    page.line("Files", merged.file.display());
    page.finish()
}
