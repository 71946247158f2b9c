//! Searches for one waiter after another, and shares the work among those at the same point.
//!
//! Agents that spawn together eat a hole in the map, and a search from its middle must look all
//! round the rim. So once a point repeats, one search lists its nearest nodes in order, and later
//! waiters take the first that is still free. The list is as long as the streak so far, which keeps
//! the waste in proportion when the streak ends.

use glam::Vec3;

use super::Index;
use super::search::Rank;

/// A shorter streak is served faster by plain searches.
const MIN_STREAK: usize = 8;
const MAX_LISTED: usize = 8192;

pub(in crate::claim) struct Seeker {
    point: Vec3,
    /// How many searches in a row were from `point`.
    streak: usize,
    /// The free nodes nearest to `point` when they were listed, nearest first.
    list: Vec<Rank>,
    /// How many of the list are known to be taken.
    spent: usize,
}

impl Default for Seeker {
    fn default() -> Self {
        Self { point: Vec3::NAN, streak: 0, list: Vec::with_capacity(2 * MAX_LISTED), spent: 0 }
    }
}

impl Seeker {
    /// Must be called after any route becomes free, since the list would miss it.
    pub fn forget(&mut self) {
        self.list.clear();
        (self.streak, self.spent) = (0, 0);
    }

    /// As [`Index::nearest`], except that `is_free` must also refuse hidden routes.
    pub fn nearest(
        &mut self,
        index: &Index,
        from: Vec3,
        mut is_free: impl FnMut(usize) -> bool,
    ) -> Option<usize> {
        if from != self.point {
            self.point = from;
            self.forget();
        }
        self.streak += 1;
        if self.streak < MIN_STREAK {
            return index.nearest(from, is_free);
        }
        loop {
            while let Some(rank) = self.list.get(self.spent) {
                if is_free(rank.route()) {
                    return Some(rank.route());
                }
                self.spent += 1;
            }
            let horizon = self.horizon();
            self.relist(index, horizon, &mut is_free);
            if self.list.is_empty() && horizon == Rank::LAST {
                return None;
            }
        }
    }

    /// Where the next list should end, going by the last one. A bad guess only costs time.
    fn horizon(&self) -> Rank {
        let [first, .., last] = self.list[..] else { return Rank::LAST };
        let [first, last] = [first, last].map(|rank| f32::from_bits(rank.distance_bits()));
        let reach = last + 1.5 * (last - first);
        if reach.is_finite() { Rank::new(reach.to_bits(), u32::MAX) } else { Rank::LAST }
    }

    fn relist(&mut self, index: &Index, mut limit: Rank, mut is_free: impl FnMut(usize) -> bool) {
        let wanted = self.streak.min(MAX_LISTED);
        let list = &mut self.list;
        list.clear();
        index.search(self.point, limit, |rank| {
            if is_free(rank.route()) {
                list.push(rank);
                if list.len() == 2 * wanted {
                    limit = *list.select_nth_unstable(wanted - 1).1;
                    list.truncate(wanted);
                }
            }
            limit
        });
        list.sort_unstable();
        self.spent = 0;
    }
}
