//! The waiting agents, as one slice in the order in which they are served.

use crate::claim::Waiter;
use crate::model::EntityId;
use crate::sim::events::prefault;

/// Removing waiters from the front does not move the rest, however many there are.
#[derive(Default)]
pub(super) struct Queue {
    /// Sorted by `(since, agent)` from `head` on.
    waiters: Vec<Waiter>,
    head: usize,
}

impl Queue {
    /// Reserves twice what is needed, so that the waiters seldom have to be moved back to the
    /// start.
    pub fn reserve(&mut self, agents: usize) {
        self.waiters.reserve((2 * agents).saturating_sub(self.waiters.len()));
    }

    pub fn prefault(&mut self, agents: usize) {
        prefault(&mut self.waiters, agents);
    }

    pub fn shrink(&mut self) {
        *self = Self { waiters: self.waiters().to_vec(), head: 0 };
    }

    #[inline]
    pub fn waiters(&self) -> &[Waiter] {
        &self.waiters[self.head..]
    }

    /// `waiter` must sort after every waiter in the queue.
    #[inline]
    pub fn push(&mut self, waiter: Waiter) {
        if self.head > self.waiters().len() || self.waiters.len() == self.waiters.capacity() {
            self.waiters.drain(..self.head);
            self.head = 0;
        }
        self.waiters.push(waiter);
    }

    pub fn index_of(&self, agent: EntityId, since: u32) -> usize {
        let index = self
            .waiters()
            .binary_search_by_key(&(since, agent), |waiter| (waiter.since, waiter.agent));
        index.expect("a waiting agent is in the queue")
    }

    pub fn get_mut(&mut self, index: usize) -> &mut Waiter {
        &mut self.waiters[self.head + index]
    }

    /// Removes the waiters at these sorted indexes, moving earlier waiters up to close the gaps.
    pub fn remove(&mut self, indexes: impl DoubleEndedIterator<Item = usize>) {
        let waiters = &mut self.waiters[self.head..];
        let (mut removed, mut last) = (0, None);
        for index in indexes.rev() {
            match last.replace(index) {
                Some(last) if last == index => continue,
                Some(last) if last == index + 1 => {}
                Some(last) => waiters.copy_within(index + 1..last, index + 1 + removed),
                None => {}
            }
            removed += 1;
        }
        waiters.copy_within(..last.unwrap_or(0), removed);
        self.head += removed;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn removing_keeps_the_others_in_order() {
        let mut queue = Queue::default();
        for id in 0..8 {
            queue.push(Waiter { agent: EntityId(id), since: 0, position: glam::Vec3::ZERO });
        }
        queue.remove([0, 2, 2, 5, 6].into_iter());
        let left: Vec<u32> = queue.waiters().iter().map(|waiter| waiter.agent.0).collect();
        assert_eq!(left, [1, 3, 4, 7]);
        assert_eq!(queue.index_of(EntityId(4), 0), 2);
    }
}
