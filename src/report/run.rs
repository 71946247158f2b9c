//! A run's terminal summary and scorecard.

use anstream::adapter::strip_str;

use super::layout::{BAD, FAINT, GOOD, Page, STRONG, WARNING, bar, printable};
use super::units::{counted, duration, grouped, magnitude, percent, race_time};
use crate::model::{TickStats, Violation};
use crate::results::{Decimal, Measure, Scorecard, ScorecardRow, Summary, Verdict};

pub(crate) fn run_summary(summary: &Summary) -> String {
    let Summary { agents, vehicles, ticks, first_tick, seed, .. } = *summary;
    let entities = [(agents, "agent"), (vehicles, "vehicle")].into_iter().filter(|it| it.0 > 0);
    let mut facts: Vec<String> = entities.map(|(count, noun)| counted(count, noun)).collect();
    let seconds = Decimal(f64::from(ticks) / summary.tick_rate, 1);
    facts.push(format!("{} ({seconds} s)", counted(ticks.into(), "tick")));
    facts.extend(
        (first_tick > 0).then(|| format!("resumed at tick {}", grouped(first_tick.into()))),
    );
    let mut page = Page::new(&summary.scenario, facts.join(" · "));
    page.gap();
    page.line("Setup", format!("{} · seed {seed}", setup(summary)));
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
    let (speed, elapsed) = (magnitude(summary.entity_ticks_per_second()), duration(total as f64));
    let speed = format!("{STRONG}{speed} entity-ticks/s{STRONG:#}");
    page.line("Throughput", format!("{speed}  {FAINT}{elapsed} in all{FAINT:#}"));
    let [p50, p99, max] = [summary.tick_p50_ns, summary.tick_p99_ns, summary.tick_max_ns]
        .map(|time| duration(time as f64));
    page.line("Tick", format!("p50 {STRONG}{p50}{STRONG:#} · p99 {p99} · max {max}"));
    page.lines("Slowest", (ticks > 1).then(|| slowest(&summary.slowest_tick)));
    let phases = summary.totals.phases().filter(|&(_, time)| time > 0).map(|(phase, time)| {
        let (bar, mean) =
            (bar(time as f64 / total as f64, 24), duration(time as f64 / f64::from(ticks)));
        format!("{phase:<8}{bar} {:>5}  {FAINT}{mean:>7} a tick{FAINT:#}", percent(time, total))
    });
    page.lines("Phases", phases);
}

/// Why a tick was slow: the machine's pause, or else its longest phase and that phase's work.
fn slowest(stats: &TickStats) -> String {
    let (tick, total_ns) = (grouped(stats.tick.into()), stats.total_ns);
    if let Some(paused) = stats.paused_ns() {
        let paused = percent(paused, total_ns);
        return format!("tick {tick} · its thread was paused or waiting for {paused} of it");
    }
    let (phase, time) = stats.longest_phase();
    let work = stats.work().filter(|&(of, ..)| of == phase);
    let work: String =
        work.map(|(_, count, noun)| format!(" · {}", counted(count, noun))).collect();
    format!("tick {tick} · {} in {phase}{work}", percent(time, total_ns))
}

fn outcome(page: &mut Page, summary: &Summary) {
    let totals = &summary.totals;
    if summary.agents > 0 {
        let (grants, waiting) = (counted(totals.grants, "grant"), grouped(summary.waiting));
        let conflicts = counted(totals.conflicts, "conflict");
        page.line("Claims", format!("{grants} · {conflicts} · {waiting} waiting at the end"));
    }
    if let Some(ticks) = summary.passed_over_ticks {
        let detour =
            summary.detour.map(|it| format!("grants {it:.3} times as far as the nearest · "));
        let ticks = counted(ticks.into(), "tick");
        page.line(
            "Gave up",
            format!("{}an agent passed over in up to {ticks}", detour.unwrap_or_default()),
        );
    }
    if totals.searches > 0 {
        page.line("Paths", format!("{} searched for", grouped(totals.searches)));
    }
    if totals.triggers > 0 {
        page.line("Triggers", format!("{} fired", grouped(totals.triggers)));
    }
    if summary.vehicles == 0 {
        return;
    }
    let (checkpoints, laps) =
        (counted(totals.checkpoints, "checkpoint"), counted(totals.laps, "lap"));
    let [finished, vehicles] = [summary.finished, summary.vehicles].map(grouped);
    page.line("Race", format!("{checkpoints} · {laps} · {finished} of {vehicles} finished"));
    let names: Vec<String> = summary.podium.iter().map(|it| printable(&it.vehicle)).collect();
    let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
    for (rank, (placing, name)) in (1..).zip(summary.podium.iter().zip(names)) {
        let result =
            placing.total_time.map_or_else(|| format!("on lap {}", placing.laps + 1), race_time);
        let best =
            placing.best_lap.map(|best| format!("  {FAINT}best lap {}{FAINT:#}", race_time(best)));
        let behind = Some(summary.podium[0].laps - placing.laps).filter(|&laps| laps > 0);
        let behind = placing
            .total_time
            .and(behind)
            .map(|laps| format!("  +{}", counted(laps.into(), "lap")));
        let [behind, best] = [behind, best].map(Option::unwrap_or_default);
        page.line("", format!("{rank}. {name:<width$}  {result}{behind}{best}"));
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
        (coverage.paths_checked, coverage.paths, "path"),
        (coverage.moves_checked, coverage.moves, "move"),
    ];
    let mut checked = format!("all {}", counted(coverage.events, "event"));
    for (part, all, noun) in shares.into_iter().filter(|&(_, all, _)| all > 0) {
        checked += &format!(", {} of {}", percent(part, all), counted(all, noun));
    }
    page.line("", format!("{FAINT}{}: {checked}{FAINT:#}", summary.audit.name()));
}

fn violation(Violation { tick, rule, entity, target, detail, .. }: &Violation) -> String {
    format!("tick {tick} {}", violation_text(rule.name(), entity, target, detail))
}

/// A violation's line, without its tick or line number.
pub(super) fn violation_text(rule: &str, entity: &str, target: &str, detail: &str) -> String {
    let comma = if target.is_empty() { "" } else { ", " };
    format!("{STRONG}{rule}{STRONG:#} {}", printable(&format!("{entity}{comma}{target}: {detail}")))
}

pub(crate) fn run_scorecard(summary: &Summary) -> Scorecard {
    let ticks = f64::from(summary.ticks - summary.first_tick);
    let mean = |time: u64| (time as f64 / ticks).round();
    let mut times = vec![
        ("tick", mean(summary.totals.total_ns)),
        ("tick-p50", summary.tick_p50_ns as f64),
        ("tick-p99", summary.tick_p99_ns as f64),
    ];
    let phases = summary.totals.phases().filter(|&(_, time)| time > 0);
    times.extend(phases.map(|(phase, time)| (phase, mean(time))));
    let times = times.into_iter().filter(|_| ticks > 0.0).map(|(name, time)| {
        ScorecardRow::new(&summary.scenario, name).measured(Measure::Latency, time, None)
    });
    let cases = [audit_case(&summary.scenario, summary)].into_iter().chain(times).collect();
    Scorecard { command: "run", setup: setup(summary), cases }
}

pub(super) fn audit_case(scenario: &str, summary: &Summary) -> ScorecardRow {
    let case = ScorecardRow::new(scenario, "audit");
    let Some(count) = summary.violations else {
        return case.judged(Verdict::Skipped, ["the audit was off".into()]);
    };
    let headline = format!("{} in a {} audit", counted(count, "violation"), summary.audit.name());
    let first = summary.first_violations.iter().map(|it| strip_str(&violation(it)).to_string());
    let verdict = if count == 0 { Verdict::Pass } else { Verdict::Fail };
    let case = case.judged(verdict, [headline].into_iter().chain(first));
    case.measured(Measure::Violations, count as f64, None)
}

pub(super) fn setup(summary: &Summary) -> String {
    let Summary { simd, claims, detector, .. } = summary;
    let (engine, threads) = (summary.engine.name(), counted(summary.threads as u64, "thread"));
    let paths =
        summary.pathfinder.as_ref().map_or(String::new(), |name| format!(" · {name} paths"));
    format!("{engine} engine · {simd} · {threads} · {claims} claims · {detector} detector{paths}")
}
