//! Bencher Metric Format: benchmarks by name, and in each its measures by slug.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{json, series, slug};
use crate::results::{Metric, Scorecard};

type Benchmarks = IndexMap<String, IndexMap<String, Value>>;

#[derive(Serialize, Deserialize)]
struct Value {
    value: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    lower_value: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    upper_value: Option<f64>,
}

pub(super) fn render(scorecard: &Scorecard) -> String {
    let benchmarks: Benchmarks = series(scorecard)
        .filter(|(_, case)| !case.metrics.is_empty())
        .map(|(name, case)| (name, case.metrics.iter().map(measure).collect()))
        .collect();
    json(&benchmarks)
}

fn measure(metric: &Metric) -> (String, Value) {
    let [lower_value, upper_value] =
        [0, 1].map(|end| metric.interval.map(|ends| ends[end]).filter(|end| end.is_finite()));
    (slug(metric.measure).into(), Value { value: metric.value, lower_value, upper_value })
}

pub(super) fn recognises(text: &str) -> bool {
    serde_json::from_str::<Benchmarks>(text).is_ok()
}
