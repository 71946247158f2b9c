//! What a sweep and a stress campaign share: numbered jobs on a grid, and its axes as text.

use std::fmt::Display;

/// A job's place on each axis of these lengths, the innermost first, and on the one outside them.
pub(super) fn places<const N: usize>(job: u64, lengths: [u64; N]) -> ([usize; N], u64) {
    let mut rest = job;
    let places = lengths.map(|length| {
        let place = rest % length;
        rest /= length;
        place as usize
    });
    (places, rest)
}

/// An axis's values, for the manifest.
pub(super) fn listed(values: impl IntoIterator<Item: Display>) -> String {
    let values: Vec<_> = values.into_iter().map(|value| value.to_string()).collect();
    if values.is_empty() { "the default".into() } else { values.join(",") }
}
