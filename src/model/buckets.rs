//! A bucket sort for evenly distributed keys. Sorting never allocates: with more items than were
//! reserved, it falls back to a comparison sort.

use std::cmp::Ordering;

/// With more items than this in one bucket, a comparison sort is used instead.
const MAX_BUCKET: u32 = 32;

/// Uses as many buckets as items, which leaves little for the final insertion sort to do.
pub(crate) struct BucketSort<T> {
    /// Where each bucket's next item goes.
    places: Vec<u32>,
    scratch: Vec<T>,
}

impl<T> Default for BucketSort<T> {
    fn default() -> Self {
        Self { places: Vec::new(), scratch: Vec::new() }
    }
}

impl<T: Copy> BucketSort<T> {
    pub fn reserve(&mut self, items: usize) {
        self.places.reserve((items + 1).saturating_sub(self.places.len()));
        self.scratch.reserve(items.saturating_sub(self.scratch.len()));
    }

    /// `part` says how far through the range an item is, from 0 to 1. It may be rough or out of
    /// range, but must never be less for an item that sorts later.
    #[inline]
    pub fn sort(
        &mut self,
        items: &mut [T],
        part: impl Fn(&T) -> f32,
        compare: impl Fn(&T, &T) -> Ordering,
    ) {
        if items.len() > self.scratch.capacity() || items.len() >= self.places.capacity() {
            return items.sort_unstable_by(compare);
        }
        let last = items.len() as u32;
        let bucket = |item: &T| ((part(item) * last as f32) as u32).min(last) as usize;
        self.places.clear();
        self.places.resize(items.len() + 1, 0);
        items.iter().for_each(|item| self.places[bucket(item)] += 1);
        let (mut before, mut fullest) = (0, 0);
        for place in &mut self.places {
            (*place, before, fullest) = (before, before + *place, fullest.max(*place));
        }
        if fullest > MAX_BUCKET {
            return items.sort_unstable_by(compare);
        }

        self.scratch.clear();
        self.scratch.extend_from_slice(items);
        for item in &self.scratch {
            let place = &mut self.places[bucket(item)];
            (items[*place as usize], *place) = (*item, *place + 1);
        }
        for mut at in 1..items.len() {
            while at > 0 && compare(&items[at - 1], &items[at]).is_gt() {
                items.swap(at - 1, at);
                at -= 1;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_sorts_even_crowded_and_out_of_range_keys() {
        let mut sorter = BucketSort::default();
        sorter.reserve(1009);
        for range in [1.0, 500.0, 1009.0, 1e9, 0.0] {
            let mut items: Vec<u32> = (0..1009).map(|item| item * 387 % 1009).collect();
            sorter.sort(&mut items, |&item| item as f32 / range, u32::cmp);
            assert!(items.into_iter().eq(0..1009), "over a range of {range}");
        }
    }
}
