//! What a sweep and a stress campaign share: numbered jobs on a grid, and its axes as text.

use std::fmt::Display;

/// Splits a job number into an index on each axis, innermost first, and the remaining quotient,
/// which is the index on the outermost axis.
pub(super) fn axis_indices<const N: usize>(job: u64, lengths: [u64; N]) -> ([usize; N], u64) {
    let mut rest = job;
    let indices = lengths.map(|length| {
        let index = rest % length;
        rest /= length;
        index as usize
    });
    (indices, rest)
}

/// An axis's values, for the manifest.
pub(super) fn axis_text(values: impl IntoIterator<Item: Display>) -> String {
    let values: Vec<_> = values.into_iter().map(|value| value.to_string()).collect();
    if values.is_empty() { "the default".into() } else { values.join(",") }
}
