//! Searches for one waiter after another, and shares the work among those in a crowd.
//!
//! A crowd takes every nearby route, so each later search must visit a wide ring of tree nodes. Once
//! several waiters in a row are close together, relative to the distance to the free routes, the
//! nearest free nodes are copied to a [`Shortlist`], which is searched instead. The list's length
//! grows with the streak of such waiters, so little work is wasted when the streak ends.

use glam::Vec3;

use super::Index;
use super::search::Rank;
use super::shortlist::Shortlist;

/// A shorter streak is served faster by the tree.
const MIN_STREAK: usize = 16;
/// A crowd's radius is at most the distance to the nearest free node divided by this.
const TIGHTNESS: f32 = 8.0;
/// The crowd's centre is a running mean over about this many waiters.
const CENTRE_WINDOW: usize = 64;
/// Listing this many nodes costs less than one tree search from the middle of a crowd.
const NODES_PER_SEARCH: usize = 8;

pub(in crate::claim) struct CachedSearch {
    centre: Vec3,
    radius_squared: f32,
    /// How many waiters in a row were in the crowd.
    streak: usize,
    shortlist: Shortlist,
    /// How many more waiters must pass before the next refill, to spread the cost of the last one.
    cooldown: usize,
}

impl Default for CachedSearch {
    fn default() -> Self {
        Self::new(usize::MAX)
    }
}

impl CachedSearch {
    /// For an index of at most this many nodes.
    pub fn new(nodes: usize) -> Self {
        let (centre, radius_squared, streak, cooldown) = Default::default();
        Self { centre, radius_squared, streak, shortlist: Shortlist::new(nodes), cooldown }
    }

    /// Must be called after any route becomes free, since the shortlist would miss that route.
    #[inline]
    pub fn invalidate(&mut self) {
        self.shortlist.invalidate();
        (self.streak, self.cooldown) = (0, 0);
    }

    /// As [`Index::nearest`], except that `is_free` must also refuse hidden routes.
    #[inline(always)]
    pub fn nearest(
        &mut self,
        index: &Index,
        from: Vec3,
        is_free: &mut impl FnMut(usize) -> bool,
    ) -> Option<usize> {
        self.track_crowd(from);
        let listed = self.nearest_listed(index, from, is_free);
        let nearest = listed.or_else(|| index.nearest_node(from, is_free))?;
        self.radius_squared = nearest.distance_squared() / (TIGHTNESS * TIGHTNESS);
        Some(nearest.route())
    }

    #[inline]
    fn track_crowd(&mut self, from: Vec3) {
        if from.distance_squared(self.centre) <= self.radius_squared {
            self.streak += 1;
            self.cooldown = self.cooldown.saturating_sub(1);
            self.centre += (from - self.centre) / self.streak.min(CENTRE_WINDOW) as f32;
        } else {
            self.invalidate();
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
        if nearest.is_some() || self.cooldown > 0 {
            return nearest;
        }
        let listed = self.shortlist.refill(index, self.centre, self.streak, is_free);
        self.cooldown = listed / NODES_PER_SEARCH;
        self.shortlist.nearest(index.level, from, is_free)
    }
}
