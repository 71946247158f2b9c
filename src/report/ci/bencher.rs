//! Bencher Metric Format: benchmarks by name, and in each its measures by slug. Version 1 puts the
//! measures in a list, which has an entry for each set of parameters.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{series, slug};
use crate::results::{Metric, Scorecard};

type Measures = IndexMap<String, Value>;

#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    measures: Measures,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Value {
    value: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    lower_value: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    upper_value: Option<f64>,
}

pub(super) fn version_0(scorecard: &Scorecard) -> IndexMap<String, Measures> {
    series(scorecard)
        .filter(|(_, case)| !case.metrics.is_empty())
        .map(|(name, case)| (name, case.metrics.iter().map(measure).collect()))
        .collect()
}

pub(super) fn version_1(scorecard: &Scorecard) -> IndexMap<String, [Entry; 1]> {
    version_0(scorecard).into_iter().map(|(name, measures)| (name, [Entry { measures }])).collect()
}

fn measure(metric: &Metric) -> (String, Value) {
    let [lower_value, upper_value] =
        [0, 1].map(|end| metric.interval.map(|ends| ends[end]).filter(|end| end.is_finite()));
    (slug(metric.measure).into(), Value { value: metric.value, lower_value, upper_value })
}

pub(super) fn recognises(text: &str) -> bool {
    serde_json::from_str::<IndexMap<String, Measures>>(text).is_ok()
        || serde_json::from_str::<IndexMap<String, Vec<Entry>>>(text).is_ok()
}
