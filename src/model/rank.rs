//! Percentiles by nearest rank.

/// The least value that at least `percent` in 100 of all do not exceed. `ascending` has each value
/// with how often it occurs. The default if there is none.
pub(crate) fn nearest_rank<T: Default>(
    mut ascending: impl Iterator<Item = (T, u64)> + Clone,
    percent: u64,
) -> T {
    let all: u64 = ascending.clone().map(|(_, count)| count).sum();
    let (rank, mut seen) = (all.saturating_mul(percent).div_ceil(100), 0);
    let reached = ascending.find(|(_, count)| {
        seen += count;
        seen >= rank
    });
    reached.map(|(value, _)| value).unwrap_or_default()
}
