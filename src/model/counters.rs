//! The named counts that a plug-in makes in one tick.

/// A name keeps its entry from tick to tick, so only its first use allocates.
#[derive(Clone, Debug, Default)]
pub(crate) struct Counters(Vec<(String, u64)>);

impl Counters {
    #[inline]
    pub fn add(&mut self, name: &str, amount: u64) {
        match self.0.iter_mut().find(|(known, _)| known == name) {
            Some((_, count)) => *count = count.saturating_add(amount),
            None => self.0.push((name.into(), amount)),
        }
    }

    /// Moves the counts of `other` into these.
    #[inline]
    pub fn append(&mut self, other: &mut Self) {
        other.0.iter_mut().for_each(|(name, count)| self.add(name, std::mem::take(count)));
    }

    #[inline]
    pub fn reset(&mut self) {
        self.0.iter_mut().for_each(|(_, count)| *count = 0);
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, u64)> {
        self.0.iter().map(|(name, count)| (name.as_str(), *count))
    }
}
