//! How long routes were held or waited for, in bounded memory.

use std::collections::BTreeMap;

use crate::model::nearest_rank;

/// Lengths are grouped by an f64's top bits. Ten mantissa bits remain, for a precision of 0.1%.
const DROPPED_BITS: u32 = 42;

#[derive(Debug, Default)]
pub(crate) struct Lengths {
    /// How many lengths each group has, and the first of them.
    groups: BTreeMap<u64, (u64, f64)>,
    pub count: u64,
    /// The longest length, and the line on which it began.
    pub longest: Option<(f64, usize)>,
}

impl Lengths {
    pub(super) fn add(&mut self, length: f64, line: usize) {
        self.groups.entry(length.abs().to_bits() >> DROPPED_BITS).or_insert((0, length)).0 += 1;
        self.count += 1;
        if self.longest.is_none_or(|(longest, _)| length > longest) {
            self.longest = Some((length, line));
        }
    }

    /// By nearest rank.
    pub fn percentile(&self, percent: u64) -> f64 {
        nearest_rank(self.groups.values().map(|&(count, length)| (length, count)), percent)
    }
}
