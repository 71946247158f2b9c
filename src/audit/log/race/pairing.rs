//! Which row stands for which crossing, among those of one vehicle and checkpoint.
//!
//! Each row goes to the crossing that is nearest in time, and each crossing keeps its nearest row. So
//! one missed or phantom row does not make later rows look wrong. Crossings that are too close for a
//! row's time to tell apart take their rows in order.

use super::rows::RaceRow;

/// For each of `rows`, an index into `times`. Both are in order, and there is at least one time.
pub(super) fn crossings_of(rows: &[&RaceRow], times: &[f64], tolerance: f64) -> Vec<usize> {
    let error = |row: &RaceRow, at: usize| row.lateness(times[at]).abs();
    let mut chosen: Vec<usize> = Vec::with_capacity(rows.len());
    for row in rows {
        let next = times.partition_point(|&time| time < row.span[0]);
        let first_of = |at: usize| times.partition_point(|&time| time < times[at]);
        // Of equally near ones, the first that is still free.
        let free = chosen.last().map(|last| last + 1);
        let near = [free, next.checked_sub(1).map(first_of), Some(next)].into_iter().flatten();
        let near = near.filter(|&at| at < times.len());
        chosen.extend(near.min_by(|&one, &other| error(row, one).total_cmp(&error(row, other))));
    }

    let width = rows.first().map_or(0.0, |row| row.span[1] - row.span[0]);
    let (mut first_crossing, mut first_row) = (0, 0);
    for close in times.chunk_by(|one, next| next - one <= 2.0 * tolerance + width) {
        let crossings = first_crossing..first_crossing + close.len();
        let count = chosen[first_row..].iter().take_while(|&&at| at < crossings.end).count();
        let in_order = (first_row..first_row + count).zip(crossings.clone());
        if count == close.len()
            && in_order.clone().all(|(row, at)| error(rows[row], at) <= tolerance)
        {
            in_order.for_each(|(row, at)| chosen[row] = at);
        }
        (first_crossing, first_row) = (crossings.end, first_row + count);
    }
    chosen
}
