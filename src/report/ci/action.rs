//! github-action-benchmark's `customSmallerIsBetter`: a list of named values.

use serde::{Deserialize, Serialize};

use super::{json, provenance, series, slug};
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

pub(super) fn render(scorecard: &Scorecard) -> String {
    let extra = provenance(scorecard);
    let mut entries = Vec::new();
    for (name, case) in series(scorecard) {
        for metric in &case.metrics {
            let measure = slug(metric.measure);
            let unit = match metric.measure {
                Measure::Latency => "ns/tick",
                Measure::Ratio => "new/old",
                Measure::Violations | Measure::Mismatches => measure,
            };
            let bounds = metric.bounds().map(|ends| ends.map(|end| Decimal(end, 4)));
            entries.push(Benchmark {
                name: format!("{name} {measure}"),
                unit: unit.into(),
                value: metric.value,
                range: bounds.map(|[low, high]| format!("{low} to {high}")),
                extra: extra.clone(),
            });
        }
    }
    json(&entries)
}

pub(super) fn recognises(text: &str) -> bool {
    serde_json::from_str::<Vec<Benchmark>>(text).is_ok()
}
