//! Percentiles and medians.

/// The percentile by nearest rank, or the default if there is no value. `ascending` gives each
/// value with how often it occurs.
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

/// [`nearest_rank`] of a sorted list.
pub(crate) fn percentile<T: Copy + Default>(sorted: &[T], percent: u64) -> T {
    nearest_rank(sorted.iter().map(|&value| (value, 1)), percent)
}

/// The middle value, or the mean of the middle two. Leaves `values` sorted.
#[cfg(feature = "cli")]
pub(crate) fn median(values: &mut [f64]) -> Option<f64> {
    values.sort_unstable_by(f64::total_cmp);
    Some(values.get(values.len() / 2)?.midpoint(values[(values.len() - 1) / 2]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let times: Vec<u64> = (1..=200).collect();
        assert_eq!([50, 99, 100].map(|percent| percentile(&times, percent)), [100, 198, 200]);
        assert_eq!((percentile(&[7], 50), percentile::<u64>(&[], 99)), (7, 0));
        assert_eq!((median(&mut [9.0, 1.0, 4.0, 2.0]), median(&mut [])), (Some(3.0), None));
    }
}
