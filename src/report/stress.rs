//! The terminal summary of a stress campaign.

use super::layout::{BAD, FAINT, GOOD, Page, STRONG, WARNING, printable, table};
use super::units::{counted, duration, grouped, magnitude, percent};
use crate::audit::AuditLevel;
use crate::results::{RankingRow, Repro, ShardVerdict, StressRun, StressSummary, ranking};

pub(crate) fn stress_summary(summary: &StressSummary) -> String {
    let runs = counted(summary.runs.len() as u64, "run");
    let grants = counted(summary.runs.iter().map(StressRun::grants).sum(), "grant");
    let elapsed = duration(summary.elapsed.as_nanos() as f64);
    let mut page = Page::new("stress", format!("{runs} · {grants} · {elapsed}"));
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
    let header =
        format!("claims,threads,grants/s,spread,worst tick,in,{over},conflicts,wait,fairness");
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
        ]
    });
    table(header.split(',').map(String::from).collect(), rows)
}

fn by_pattern(ranking: &[RankingRow]) -> Vec<String> {
    let patterns = ranking.iter().flat_map(|it| it.by_pattern.keys().map(String::as_str));
    let patterns: indexmap::IndexSet<&str> = patterns.collect();
    let header = ["claims", "threads"].into_iter().chain(patterns.iter().copied());
    let rows = ranking.iter().map(|it| {
        let rates = patterns.iter().map(|pattern| it.by_pattern.get(*pattern));
        let rates = rates.map(|rate| rate.map_or("-".into(), |&rate| magnitude(rate)));
        [printable(&it.claims), it.threads.to_string()].into_iter().chain(rates).collect()
    });
    table(header.map(String::from).collect(), rows)
}

fn verdict(page: &mut Page, summary: &StressSummary) {
    let runs = &summary.runs;
    let audit = runs.first().map(|run| run.audit);
    let mut lines = Vec::new();
    for run in runs {
        let Some(failure) = &run.failure else { continue };
        let StressRun { pattern, seed, .. } = run;
        let (claims, threads) = (printable(&run.claims), counted(run.threads as u64, "thread"));
        let kind = failure.kind();
        lines.push(format!(
            "{BAD}✗ {claims}: {kind} failure{BAD:#} on {pattern}, {threads}, seed {seed}"
        ));
        lines.push(printable(&failure.to_string()));
        if failure.is_hang() {
            lines.push("the campaign stopped here; if it is only slow, raise --timeout".into());
        }
    }
    let idle = runs.iter().filter(|run| run.failure.is_none() && run.grants() == 0).count() as u64;
    let reasons = [
        (idle > 0).then(|| format!("{} made no grant", counted(idle, "run"))),
        (audit == Some(AuditLevel::Off)).then(|| "the audit was off".into()),
        (audit.is_none() && summary.untried.is_empty()).then(|| "nothing was run".into()),
    ];
    let untried = summary.untried.iter().map(|name| format!("`{}` was never run", printable(name)));
    let reasons = reasons.into_iter().flatten().chain(untried);
    lines.extend(reasons.map(|reason| format!("{WARNING}? inconclusive{WARNING:#}: {reason}")));
    if summary.verdict() == ShardVerdict::Passed {
        lines.push(format!("{GOOD}✓ no violation{GOOD:#}"));
    }
    let grants = runs.iter().map(StressRun::grants).sum();
    if let Some(audit) = audit.filter(|&audit| audit != AuditLevel::Off && grants > 0) {
        let checked = runs.iter().filter_map(|run| Some(run.measures?.grants_checked)).sum();
        lines.push(format!(
            "{FAINT}{}: every grant's bookkeeping, and {} of them for a nearer route{FAINT:#}",
            audit.name(),
            percent(checked, grants)
        ));
    }
    page.lines("Audit", lines);
}

fn reproducer(repro: &Repro) -> [String; 3] {
    let Repro { hits, replays, .. } = *repro;
    let size = [(repro.agents, "agent"), (repro.routes, "route"), (repro.ticks.into(), "tick")];
    let size = size.map(|(count, noun)| counted(count, noun)).join(", ");
    let rate = match (replays, repro.threads) {
        (0, _) => "not shrunk or replayed, since each try would hang".into(),
        (_, 1) => format!("{hits} of {replays} replays hit it"),
        (_, threads) => {
            format!("not seen on one thread; on {threads}, {hits} of {replays} replays hit it")
        }
    };
    let title = format!("{STRONG}{size}{STRONG:#}, for {}", printable(&repro.claims));
    [title, printable(&repro.failure.to_string()), rate]
}
