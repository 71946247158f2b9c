//! Searches for one waiter after another, and shares the work among those in a crowd.
//!
//! A crowd eats a hole in the map, and a search of the tree from its middle must look all round the
//! rim. So once several waiters in a row stand close together, compared with how far off the free
//! routes are, the rim is copied to a [`Shortlist`] and they search that instead. A list's length
//! follows the streak so far, which keeps the waste in proportion when the streak ends.

use glam::Vec3;

use super::Index;
use super::search::Rank;
use super::shortlist::Shortlist;

/// A shorter streak is served faster by the tree.
const MIN_STREAK: usize = 16;
/// A crowd's radius is at most the distance to the nearest free node over this.
const TIGHTNESS: f32 = 8.0;
/// The crowd's centre is a running mean over about this many waiters.
const MEMORY: usize = 64;
/// Listing this many nodes costs less than one search of the tree from inside a hole.
const NODES_A_SEARCH: usize = 8;

#[derive(Default)]
pub(in crate::claim) struct CachedSearch {
    centre: Vec3,
    radius_squared: f32,
    /// How many waiters in a row were in the crowd.
    streak: usize,
    shortlist: Shortlist,
    /// How many more waiters it takes to pay for the last list, whether or not it serves them.
    debt: usize,
}

impl CachedSearch {
    /// Must be called after any route becomes free, since the list would miss it.
    #[inline]
    pub fn forget(&mut self) {
        self.shortlist.forget();
        (self.streak, self.debt) = (0, 0);
    }

    /// As [`Index::nearest`], except that `is_free` must also refuse hidden routes.
    #[inline(always)]
    pub fn nearest(
        &mut self,
        index: &Index,
        from: Vec3,
        is_free: &mut impl FnMut(usize) -> bool,
    ) -> Option<usize> {
        self.follow(from);
        let listed = self.nearest_listed(index, from, is_free);
        let nearest = listed.or_else(|| index.nearest_node(from, is_free))?;
        self.radius_squared = nearest.distance_squared() / (TIGHTNESS * TIGHTNESS);
        Some(nearest.route())
    }

    #[inline]
    fn follow(&mut self, from: Vec3) {
        if from.distance_squared(self.centre) <= self.radius_squared {
            self.streak += 1;
            self.debt = self.debt.saturating_sub(1);
            self.centre += (from - self.centre) / self.streak.min(MEMORY) as f32;
        } else {
            self.forget();
            self.centre = from;
        }
    }

    fn nearest_listed(
        &mut self,
        index: &Index,
        from: Vec3,
        is_free: &mut impl FnMut(usize) -> bool,
    ) -> Option<Rank> {
        if self.streak < MIN_STREAK {
            return None;
        }
        let nearest = self.shortlist.nearest(index.level, from, is_free);
        if nearest.is_some() || self.debt > 0 {
            return nearest;
        }
        let listed = self.shortlist.refill(index, self.centre, self.streak, is_free);
        self.debt = listed / NODES_A_SEARCH;
        self.shortlist.nearest(index.level, from, is_free)
    }
}
