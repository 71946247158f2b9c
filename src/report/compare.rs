//! The terminal summaries of a comparison and of a calibration.

use std::path::Path;

use anstyle::Style;

use super::layout::{BAD, FAINT, GOOD, Page, WARNING, printable};
use super::units::{counted, duration, grouped, percent};
use crate::results::{Change, Compared, Comparison, HEAVY, Rates, SpeedVerdict, Work};

pub(crate) fn comparison_summary(comparison: &Comparison, folder: &Path) -> String {
    let mut text: String =
        comparison.scenarios.iter().map(|compared| scenario(compared) + "\n").collect();
    let mut page = Page::new("compare", terms(comparison));
    let verdict = comparison.verdict();
    page.line("Verdict", marked(verdict));
    let worst = comparison.scenarios.iter().filter(|compared| compared.verdict == verdict);
    page.lines(
        "",
        worst.filter_map(|compared| {
            Some(printable(&format!("{}: {}", compared.scenario, reason(compared)?)))
        }),
    );
    page.line("Files", folder.display());
    text.push_str(&page.finish());
    text
}

pub(super) fn terms(&Comparison { threshold, handicap, seconds, .. }: &Comparison) -> String {
    let handicap = (handicap > 0.0).then(|| format!(" · NEW handicapped by {handicap}%"));
    format!("threshold {threshold}%{} · {seconds:.1} s", handicap.unwrap_or_default())
}

pub(super) fn setup(compared: &Compared) -> String {
    let either = |[old, new]: &[String; 2]| {
        printable(&if old == new { old.clone() } else { format!("{old} → {new}") })
    };
    let (claims, detector) = (either(&compared.claims), either(&compared.detectors));
    let threads = counted(compared.threads as u64, "thread");
    format!("{threads} · {claims} claims · {detector} detector")
}

pub(super) fn work(compared: &Compared) -> String {
    let ticks = counted(compared.ticks as u64, "tick");
    match &compared.work {
        Work::Digest(digest) => format!("the same for {ticks}: digest {digest}"),
        Work::Audit => format!("no violation in either for {ticks} (racing, so no digest)"),
        Work::Different(_) => "not the same".into(),
        Work::Unproven => "not compared in time".into(),
    }
}

fn scenario(compared: &Compared) -> String {
    let mut page = Page::new(&compared.scenario, setup(compared));
    page.line("Work", printable(&work(compared)));
    if compared.changes.is_empty() {
        return page.finish();
    }
    let span = match compared.timed_ticks == compared.ticks {
        true => "every tick".into(),
        false => format!("the first {} ticks", grouped(compared.timed_ticks as u64)),
    };
    page.line("Timed", format!("{}, on {span}", counted(compared.pairs as u64, "pair")));
    page.gap();
    let header = columns(["OLD a tick", "NEW a tick", "change", "95% interval", "limit"]);
    page.line("", format!("{FAINT}{header}{FAINT:#}"));
    for change in &compared.changes {
        page.line(&printable(&change.measure), row(change));
    }
    page.finish()
}

fn columns([old, new, change, interval, limit]: [&str; 5]) -> String {
    format!("{old:>10}  {new:>10}  {change:>7}  {interval:>18}  {limit:>6}")
}

fn row(change: &Change) -> String {
    let each = |nanoseconds: f64| duration(nanoseconds / change.ticks as f64);
    let cells = columns([
        &each(change.old_ns),
        &each(change.new_ns()),
        &signed(change.change),
        &format!("{} to {}", signed(change.low), signed(change.high)),
        &signed(change.limit),
    ]);
    let note = match change.measure == HEAVY {
        true => format!("  {FAINT}{}{FAINT:#}", counted(change.ticks as u64, "tick")),
        false => String::new(),
    };
    format!("{cells}  {}{note}", marked(change.verdict))
}

pub(super) fn signed(fraction: f64) -> String {
    match 100.0 * fraction {
        percent if percent >= 1e5 => "+∞".into(),
        percent if percent.abs() >= 99.95 => format!("{percent:+.0}%"),
        percent => format!("{percent:+.1}%"),
    }
}

fn marked(verdict: SpeedVerdict) -> String {
    let (style, mark): (Style, _) = match verdict {
        SpeedVerdict::Pass => (GOOD, '✓'),
        SpeedVerdict::Inconclusive => (WARNING, '?'),
        SpeedVerdict::Regression | SpeedVerdict::Mismatch => (BAD, '✗'),
    };
    format!("{style}{mark} {}{style:#}", verdict.name())
}

/// Why a scenario did not pass.
pub(super) fn reason(compared: &Compared) -> Option<String> {
    let alike = compared.changes.iter().filter(|change| change.verdict == compared.verdict);
    let listed: Vec<_> =
        alike.map(|change| format!("{} {}", change.measure, signed(change.change))).collect();
    let listed = listed.join(", ");
    Some(match (&compared.work, compared.verdict) {
        (_, SpeedVerdict::Pass) => return None,
        (Work::Different(why), _) => why.clone(),
        (_, SpeedVerdict::Regression) => match compared.culprit() {
            Some(culprit) => format!("{listed}; the most time was lost in {}", culprit.measure),
            None => listed,
        },
        _ if compared.changes.is_empty() => {
            "time ran out before there were enough pairs; raise --seconds, or lower --ticks".into()
        }
        _ => format!("time ran out with {listed} undecided; raise --seconds or --threshold"),
    })
}

pub(crate) fn calibration_summary(all: &[Rates], threshold: f64, folder: &Path) -> String {
    let trials = all.first().map_or(0, |rates| rates.verdicts.len() as u64);
    let subtitle =
        format!("{} at each handicap · threshold {threshold}%", counted(trials, "trial"));
    let mut page = Page::new("calibration", subtitle);
    page.gap();
    page.line("Handicap", format!("{FAINT}pass  regression  inconclusive  a trial{FAINT:#}"));
    for rates in all {
        let [pass, caught, open, different] = [
            SpeedVerdict::Pass,
            SpeedVerdict::Regression,
            SpeedVerdict::Inconclusive,
            SpeedVerdict::Mismatch,
        ]
        .map(|verdict| rates.count(verdict) as u64);
        let (seconds, rate) = (rates.mean_seconds(), percent(caught, trials));
        let meaning = match rates.handicap > 0.0 {
            _ if different > 0 => format!("{BAD}different work in {different}{BAD:#}"),
            true => format!("detection rate {rate}"),
            false => format!("false-alarm rate {rate}"),
        };
        page.line(
            &format!("{}%", rates.handicap),
            format!("{pass:>4}  {caught:>10}  {open:>12}  {seconds:>5.1} s  {meaning}"),
        );
    }
    page.gap();
    page.line("Files", folder.display());
    page.finish()
}
