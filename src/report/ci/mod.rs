//! A [`Scorecard`] as CI systems read it: a file for each format.

mod action;
mod bencher;
mod junit;
mod markdown;

#[cfg(test)]
mod tests;

use std::collections::HashSet;

use super::layout::printable;
use super::units::duration;
use crate::results::{Measure, Metric, Scorecard, ScorecardRow, machine};

/// At up to four bytes a character, this keeps a series name within Bencher's 1,024 bytes.
const NAME_CHARS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CiFormat {
    Markdown,
    Junit,
    Bencher,
    BencherV1,
    /// github-action-benchmark's `customSmallerIsBetter`.
    Action,
}

impl CiFormat {
    pub fn render(self, scorecard: &Scorecard) -> String {
        match self {
            Self::Markdown => markdown::render(scorecard),
            Self::Junit => junit::render(scorecard),
            Self::Bencher => json(&bencher::version_0(scorecard)),
            Self::BencherV1 => json(&bencher::version_1(scorecard)),
            Self::Action => action::render(scorecard),
        }
    }

    /// Whether `text` could be an earlier report in this format.
    pub fn recognises(self, text: &str) -> bool {
        match self {
            Self::Markdown => text.contains(markdown::HEADING),
            Self::Junit => junit::recognises(text),
            Self::Bencher | Self::BencherV1 => bencher::recognises(text),
            Self::Action => action::recognises(text),
        }
    }
}

/// Each case with the name of its series, `scenario/case`. No two are the same.
fn series(scorecard: &Scorecard) -> impl Iterator<Item = (String, &ScorecardRow)> {
    let mut taken = HashSet::new();
    scorecard.cases.iter().map(move |case| {
        let scenario = clipped(&case.scenario, NAME_CHARS);
        let (mut name, mut number) = (format!("{scenario}/{}", case.name), 1);
        while !taken.insert(name.clone()) {
            number += 1;
            name = format!("{scenario} ({number})/{}", case.name);
        }
        (name, case)
    })
}

/// The measure's name in a series. Bencher knows `latency`, and takes it to be in nanoseconds.
fn slug(measure: Measure) -> &'static str {
    match measure {
        Measure::Latency => "latency",
        Measure::Ratio => "ratio",
        Measure::Violations => "violations",
        Measure::Mismatches => "mismatches",
    }
}

/// A metric as text. `None` for counts, which the case's lines already give.
fn figure(metric: &Metric) -> Option<String> {
    let (show, unit): (fn(f64) -> String, _) = match metric.measure {
        Measure::Latency => (duration, " a tick"),
        Measure::Ratio => (|ratio| format!("{:+.1}%", (ratio - 1.0) * 100.0), ""),
        Measure::Violations | Measure::Mismatches => return None,
    };
    let range = metric.bounds().map(|[low, high]| format!(" ({} to {})", show(low), show(high)));
    Some(format!("{}{unit}{}", show(metric.value), range.unwrap_or_default()))
}

/// Printable, and cut short after `chars` characters.
fn clipped(text: &str, chars: usize) -> String {
    let text = printable(text);
    match text.char_indices().nth(chars) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text,
    }
}

/// The version, machine and setup, in one line.
fn provenance(scorecard: &Scorecard) -> String {
    format!("waybench {} · {} · {}", env!("CARGO_PKG_VERSION"), machine(), scorecard.setup)
}

fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(value).expect("every key is a string") + "\n"
}
