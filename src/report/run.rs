//! The terminal summary of a run.

use super::layout::{BAD, FAINT, GOOD, Page, STRONG, WARNING, bar, printable};
use super::units::{counted, duration, grouped, magnitude, percent, race_time};
use crate::model::Violation;
use crate::results::{Decimal, Summary};

pub(crate) fn run_summary(summary: &Summary) -> String {
    let Summary { agents, vehicles, ticks, first_tick, claims, detector, simd, seed, .. } = summary;
    let cast =
        [(*agents, "agent"), (*vehicles, "vehicle")].into_iter().filter(|(count, _)| *count > 0);
    let mut facts: Vec<String> = cast.map(|(count, noun)| counted(count, noun)).collect();
    facts.push(format!(
        "{} ({} s)",
        counted((*ticks).into(), "tick"),
        Decimal(f64::from(*ticks) / summary.tick_rate, 1)
    ));
    facts.extend(
        (*first_tick > 0).then(|| format!("resumed at tick {}", grouped((*first_tick).into()))),
    );
    let mut page = Page::new(&summary.scenario, facts.join(" · "));
    page.gap();
    let (engine, threads) = (summary.engine.name(), counted(summary.threads as u64, "thread"));
    page.line("Setup", format!("{engine} engine · {simd} · {threads} · {claims} claims · {detector} detector · seed {seed}"));
    timings(&mut page, summary);
    page.gap();
    outcome(&mut page, summary);
    verdict(&mut page, summary);
    page.line("Digest", summary.digest);
    if let Some(folder) = &summary.folder {
        page.line("Files", folder.display());
    }
    page.finish()
}

fn timings(page: &mut Page, summary: &Summary) {
    let (total, ticks) = (summary.totals.total_ns, (summary.ticks - summary.first_tick).max(1));
    let speed = magnitude(summary.entity_ticks_per_second());
    page.line(
        "Throughput",
        format!(
            "{STRONG}{speed} entity-ticks/s{STRONG:#}  {FAINT}{} in all{FAINT:#}",
            duration(total as f64)
        ),
    );
    let [p50, p99, max] = [summary.tick_p50_ns, summary.tick_p99_ns, summary.tick_max_ns]
        .map(|time| duration(time as f64));
    page.line("Tick", format!("p50 {STRONG}{p50}{STRONG:#} · p99 {p99} · max {max}"));
    let phases = summary.totals.phases().filter(|&(_, time)| time > 0).map(|(phase, time)| {
        let (bar, mean) =
            (bar(time as f64 / total as f64, 24), duration(time as f64 / f64::from(ticks)));
        format!("{phase:<8}{bar} {:>5}  {FAINT}{mean:>7} a tick{FAINT:#}", percent(time, total))
    });
    page.lines("Phases", phases);
}

fn outcome(page: &mut Page, summary: &Summary) {
    let totals = &summary.totals;
    if summary.agents > 0 {
        let (grants, conflicts) =
            (counted(totals.grants, "grant"), counted(totals.conflicts, "conflict"));
        page.line(
            "Claims",
            format!("{grants} · {conflicts} · {} waiting at the end", grouped(summary.waiting)),
        );
    }
    if totals.triggers > 0 {
        page.line("Triggers", format!("{} fired", grouped(totals.triggers)));
    }
    if summary.vehicles == 0 {
        return;
    }
    let (checkpoints, laps) =
        (counted(totals.checkpoints, "checkpoint"), counted(totals.laps, "lap"));
    page.line(
        "Race",
        format!(
            "{checkpoints} · {laps} · {} of {} finished",
            grouped(summary.finished),
            grouped(summary.vehicles)
        ),
    );
    let names: Vec<String> =
        summary.podium.iter().map(|placing| printable(&placing.vehicle)).collect();
    let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
    for (rank, (placing, name)) in (1..).zip(summary.podium.iter().zip(names)) {
        let result =
            placing.total_time.map_or_else(|| format!("on lap {}", placing.laps + 1), race_time);
        let best =
            placing.best_lap.map(|best| format!("  {FAINT}best lap {}{FAINT:#}", race_time(best)));
        page.line("", format!("{rank}. {name:<width$}  {result}{}", best.unwrap_or_default()));
    }
}

fn verdict(page: &mut Page, summary: &Summary) {
    match summary.violations {
        None => return page.line("Audit", format!("{WARNING}off{WARNING:#}: nothing was checked")),
        Some(0) => page.line("Audit", format!("{GOOD}✓ no violation{GOOD:#}")),
        Some(count) => page.line("Audit", format!("{BAD}✗ {}{BAD:#}", counted(count, "violation"))),
    }
    page.lines("", summary.first_violations.iter().map(violation));
    let coverage = &summary.coverage;
    let shares = [
        (coverage.grants_checked, coverage.grants, "grant"),
        (coverage.moves_checked, coverage.moves, "move"),
    ];
    let shares = shares.into_iter().filter(|&(_, all, _)| all > 0);
    let shares: String = shares
        .map(|(checked, all, noun)| {
            format!(", {} of {}", percent(checked, all), counted(all, noun))
        })
        .collect();
    page.line(
        "",
        format!(
            "{FAINT}{}: all {}{shares}{FAINT:#}",
            summary.audit.name(),
            counted(coverage.events, "event")
        ),
    );
}

pub(crate) fn violation(
    Violation { tick, rule, entity, target, detail, .. }: &Violation,
) -> String {
    let target = if target.is_empty() { String::new() } else { format!(", {target}") };
    format!(
        "tick {tick} {STRONG}{}{STRONG:#} {}",
        rule.name(),
        printable(&format!("{entity}{target}: {detail}"))
    )
}
