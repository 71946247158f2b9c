//! The terminal summary of a stress campaign.

use indexmap::{IndexMap, IndexSet};

use super::layout::{BAD, FAINT, GOOD, Page, STRONG, WARNING, printable, table};
use super::units::{counted, duration, grouped, magnitude, percent};
use crate::audit::AuditLevel;
use crate::model::starvation_warning;
use crate::results::PlugInKind::{self, Claims, Detector, Pathfinder};
use crate::results::{
    RankingRow, Reach, Repro, ShardVerdict, StressRun, StressSummary, ranking, reach,
};

const LIST_WIDTH: usize = 84;
/// Each kind of plug-in, and what it makes.
const WORK: [(PlugInKind, &str); 3] =
    [(Claims, "grant"), (Detector, "credit"), (Pathfinder, "path")];

pub(crate) fn stress_summary(summary: &StressSummary) -> String {
    let runs = counted(summary.runs.len() as u64, "run");
    let made = WORK.into_iter().filter_map(|(kind, noun)| {
        let own = summary.runs.iter().filter(|run| run.plug_in.kind == kind);
        Some(format!("{} · ", counted(own.map(StressRun::work).reduce(u64::saturating_add)?, noun)))
    });
    let made: String = made.collect();
    let elapsed = duration(summary.elapsed.as_nanos() as f64);
    let mut page = Page::new("stress", format!("{runs} · {made}{elapsed}"));
    page.gap();
    let ranking = ranking(&summary.runs.iter().map(StressRun::ranked).collect::<Vec<_>>());
    if let Some(best) = ranking.first() {
        page.lines("Ranking", ranked(&ranking, summary));
        page.gap();
        if best.by_pattern.len() > 1 {
            page.lines("Grants/s", by_pattern(&ranking));
            page.gap();
        }
    }
    situations(&mut page, &summary.runs);
    verdict(&mut page, summary);
    if let Some(repro) = &summary.repro {
        page.lines("Reproducer", reproducer(repro));
    }
    page.lines("Replay", summary.replay.as_deref().map(printable));
    page.lines("Events", summary.events.iter().map(|file| file.display().to_string()));
    page.lines("Files", summary.folder.iter().map(|folder| folder.display().to_string()));
    page.finish()
}

fn ranked(ranking: &[RankingRow], summary: &StressSummary) -> Vec<String> {
    let over = format!("over {}", duration(summary.budget.as_nanos() as f64));
    let header = format!(
        "claims,threads,grants/s,spread,worst tick,in,{over},conflicts,wait,fairness,detour,passed over"
    );
    let rows = ranking.iter().map(|it| {
        vec![
            printable(&it.claims),
            it.threads.to_string(),
            magnitude(it.grants_per_s),
            it.spread.map_or("-".into(), |spread| format!("±{:.0}%", 100.0 * spread)),
            duration(it.worst_tick.0 as f64),
            it.worst_tick.1.clone(),
            grouped(it.ticks_over_budget),
            grouped(it.conflicts),
            grouped(it.wait_max_ticks),
            format!("{:.3}", it.fairness),
            it.detour.map_or("-".into(), |detour| format!("{detour:.3}")),
            it.passed_over_ticks.map_or("-".into(), |ticks| grouped(ticks.into())),
        ]
    });
    table(header.split(',').map(String::from).collect(), rows)
}

fn by_pattern(ranking: &[RankingRow]) -> Vec<String> {
    let patterns = ranking.iter().flat_map(|it| it.by_pattern.keys().map(String::as_str));
    let patterns: IndexSet<&str> = patterns.collect();
    let header = ["claims", "threads"].into_iter().chain(patterns.iter().copied());
    let rows = ranking.iter().map(|it| {
        let rates = patterns.iter().map(|pattern| it.by_pattern.get(*pattern));
        let rates = rates.map(|rate| rate.map_or("-".into(), |&rate| magnitude(rate)));
        [printable(&it.claims), it.threads.to_string()].into_iter().chain(rates).collect()
    });
    table(header.map(String::from).collect(), rows)
}

fn situations(page: &mut Page, runs: &[StressRun]) {
    for Reach { count, reached, missed } in
        reach(&Vec::from_iter(runs.iter().map(StressRun::reach)))
    {
        let listed = wrapped(&reached).into_iter().map(|line| format!("{FAINT}{line}{FAINT:#}"));
        page.lines("Reached", [count].into_iter().chain(listed));
        page.lines("Not reached", wrapped(&missed).iter().map(|line| printable(line)));
        page.gap();
    }
}

/// Joins items with commas, breaking lines only between them.
fn wrapped(items: &[String]) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for (index, item) in items.iter().enumerate() {
        let item = format!("{item}{}", if index + 1 < items.len() { "," } else { "" });
        match lines.last_mut() {
            Some(line) if line.chars().count() + item.chars().count() < LIST_WIDTH => {
                line.extend([" ", &item])
            }
            _ => lines.push(item),
        }
    }
    lines
}

fn verdict(page: &mut Page, summary: &StressSummary) {
    let runs = &summary.runs;
    let audit = runs.first().map(|run| run.audit);
    let mut lines = Vec::new();
    for run in runs {
        let Some(failure) = &run.failure else { continue };
        let StressRun { pattern, seed, .. } = run;
        let (name, threads) = (printable(&run.plug_in.name), counted(run.threads as u64, "thread"));
        let kind = failure.kind();
        lines.push(format!(
            "{BAD}✗ {name}: {kind} failure{BAD:#} on {pattern}, {threads}, seed {seed}"
        ));
        lines.push(printable(&failure.to_string()));
        lines.extend(failure.stderr().iter().map(|line| format!("> {}", printable(line))));
        lines.extend(failure.advice().map(String::from));
    }
    let idle = |(kind, noun)| {
        let idle = runs
            .iter()
            .filter(|run| run.plug_in.kind == kind && run.failure.is_none() && run.is_idle());
        Some(idle.count() as u64)
            .filter(|&idle| idle > 0)
            .map(|idle| format!("{} made no {noun}", counted(idle, "run")))
    };
    let reasons = [
        (audit == Some(AuditLevel::Off)).then(|| "the audit was off".into()),
        (audit.is_none() && summary.untried.is_empty()).then(|| "nothing was run".into()),
    ];
    let untried = summary.untried.iter().map(|name| format!("`{}` was never run", printable(name)));
    let reasons = WORK.map(idle).into_iter().chain(reasons).flatten().chain(untried);
    lines.extend(reasons.map(|reason| format!("{WARNING}? inconclusive{WARNING:#}: {reason}")));
    if summary.verdict() == ShardVerdict::Passed {
        lines.push(format!("{GOOD}✓ no violation{GOOD:#}"));
    }
    let mut unlimited = IndexMap::<&str, u32>::new();
    for run in runs {
        let most = unlimited.entry(&run.plug_in.name).or_default();
        *most = run.unlimited_wait().max(*most);
    }
    let warnings =
        unlimited.into_iter().filter_map(|(name, ticks)| starvation_warning(name, ticks));
    lines.extend(warnings.map(|it| format!("{WARNING}warning{WARNING:#}: {}", printable(&it))));
    let runs = runs.iter().filter(|run| run.plug_in.kind == Claims);
    let grants = runs.clone().map(StressRun::work).sum();
    if let Some(audit) = audit.filter(|&audit| audit != AuditLevel::Off && grants > 0) {
        let checked = runs.filter_map(|run| Some(run.measures?.grants_checked)).sum();
        lines.push(format!(
            "{FAINT}{}: every grant's bookkeeping, and {} of them for a nearer route{FAINT:#}",
            audit.name(),
            percent(checked, grants)
        ));
    }
    page.lines("Audit", lines);
}

fn reproducer(repro: &Repro) -> [String; 3] {
    let size = repro.counts().map(|(count, noun)| counted(count, noun)).join(", ");
    let stopped = if repro.was_cut_short { "; shrinking ran out of time" } else { "" };
    let title =
        format!("{STRONG}{size}{STRONG:#}, for {}{stopped}", printable(&repro.plug_in.name));
    [title, printable(&repro.failure.to_string()), repro.reliability()]
}
