//! github-action-benchmark's `customSmallerIsBetter`: a list of named values.

use serde::{Deserialize, Serialize};

use super::{json, provenance, series};
use crate::results::{Decimal, Measure, Scorecard};

#[derive(Serialize, Deserialize)]
struct Benchmark {
    name: String,
    unit: String,
    value: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    range: Option<String>,
    /// The chart's tooltip.
    extra: String,
}

pub(super) fn render(card: &Scorecard) -> String {
    let extra = provenance(card);
    let mut entries = Vec::new();
    for (name, case) in series(card) {
        for metric in &case.metrics {
            let (measure, unit) = match metric.measure {
                Measure::Latency => ("latency", "ns/tick"),
                Measure::Ratio => ("ratio", "new/old"),
                Measure::Violations => ("violations", "violations"),
                Measure::Mismatches => ("mismatches", "mismatches"),
            };
            entries.push(Benchmark {
                name: format!("{name} {measure}"),
                unit: unit.into(),
                value: metric.value,
                range: metric
                    .bounds()
                    .map(|[low, high]| format!("{} to {}", Decimal(low, 4), Decimal(high, 4))),
                extra: extra.clone(),
            });
        }
    }
    json(&entries)
}

pub(super) fn recognises(text: &str) -> bool {
    serde_json::from_str::<Vec<Benchmark>>(text).is_ok()
}
