//! The waiting agents, as one slice in the order in which they are served.

use std::cmp::Reverse;

use crate::claim::Waiter;
use crate::model::AgentRules;
use crate::sim::events::prefault;

/// A change leaves the longest run of other waiters where it is, however long that is.
#[derive(Default)]
pub(super) struct Queue {
    /// Sorted by [`Waiter::place`] from `head` on.
    waiters: Vec<Waiter>,
    head: usize,
    /// Where each newcomer goes.
    places: Vec<usize>,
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
        *self = Self { waiters: self.waiters().to_vec(), ..Self::default() };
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

    /// Merges in `newcomers`, wherever their priorities put them.
    pub fn insert(&mut self, newcomers: &mut [Waiter], rules: &[AgentRules]) {
        newcomers.sort_unstable_by_key(|waiter| waiter.place(rules));
        let old = &self.waiters[self.head..];
        let place = |new: &Waiter| old.partition_point(|it| it.place(rules) < new.place(rules));
        self.places.clear();
        self.places.extend(newcomers.iter().map(place));
        let (len, ahead) = (old.len(), before_longest_run(self.places.iter().copied(), old.len()));
        let Some(&filler) = newcomers.first() else { return };
        if self.head < ahead || self.head > 2 * (len + newcomers.len()) {
            let room = ahead + len / 2;
            self.waiters.splice(..self.head, std::iter::repeat_n(filler, room));
            self.head = room;
        }
        self.waiters.extend_from_slice(&newcomers[ahead..]);

        let (mut from, mut to) = (self.head, self.head + len);
        for (index, (&place, &new)) in self.places.iter().zip(&*newcomers).enumerate().take(ahead) {
            let (place, shift) = (self.head + place, ahead - index);
            self.waiters.copy_within(from..place, from - shift);
            (self.waiters[place - shift], from) = (new, place);
        }
        for index in (ahead..newcomers.len()).rev() {
            let (place, shift) = (self.head + self.places[index], index - ahead);
            self.waiters.copy_within(place..to, place + shift + 1);
            (self.waiters[place + shift], to) = (newcomers[index], place);
        }
        self.head -= ahead;
    }

    /// `waiter` need not have its position.
    pub fn index_of(&self, waiter: &Waiter, rules: &[AgentRules]) -> usize {
        let index = self.waiters().binary_search_by_key(&waiter.place(rules), |it| it.place(rules));
        index.expect("a waiting agent is in the queue")
    }

    pub fn get_mut(&mut self, index: usize) -> &mut Waiter {
        &mut self.waiters[self.head + index]
    }

    /// Removes the waiters at these indexes, which are sorted and differ.
    #[inline]
    pub fn remove(&mut self, indexes: &[usize]) {
        match indexes.last().is_none_or(|last| last + 1 == indexes.len()) {
            true => self.head += indexes.len(),
            false => self.remove_scattered(indexes),
        }
    }

    fn remove_scattered(&mut self, indexes: &[usize]) {
        let waiters = &mut self.waiters[self.head..];
        let (ahead, behind) =
            indexes.split_at(before_longest_run(indexes.iter().copied(), waiters.len()));
        for (removed, &index) in ahead.iter().enumerate().rev() {
            let start = if removed == 0 { 0 } else { ahead[removed - 1] + 1 };
            if start < index {
                waiters.copy_within(start..index, start + ahead.len() - removed);
            }
        }
        for (removed, &index) in behind.iter().enumerate() {
            let end = behind.get(removed + 1).copied().unwrap_or(waiters.len());
            if index + 1 < end {
                waiters.copy_within(index + 1..end, index - removed);
            }
        }
        self.waiters.truncate(self.waiters.len() - behind.len());
        self.head += ahead.len();
    }
}

/// How many of the sorted `cuts` come before the longest of the runs into which they divide `0..len`.
fn before_longest_run(cuts: impl Iterator<Item = usize>, len: usize) -> usize {
    let mut start = 0;
    let runs = cuts.chain([len]).map(|cut| cut - std::mem::replace(&mut start, cut));
    runs.enumerate().max_by_key(|&(cuts, run)| (run, Reverse(cuts))).map_or(0, |(cuts, _)| cuts)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::EntityId;
    use crate::scenario::RandomStream;

    #[test]
    fn it_stays_a_sorted_list() {
        let rules = [0, 5, -1].map(|priority| AgentRules { priority, ..AgentRules::PLAIN });
        let (mut queue, mut list, mut random) = (Queue::default(), vec![], RandomStream::new(1, 0));
        for since in 0..2000 {
            let (position, count) = (glam::Vec3::ZERO, random.below(6) as u32);
            let new =
                |id| Waiter { agent: EntityId(id), since, position, rules: random.below(3) as u32 };
            let mut new = Vec::from_iter((0..count).map(new));
            queue.insert(&mut new, &rules);
            list.extend(new);
            list.sort_by_key(|waiter| waiter.place(&rules));
            assert_eq!(queue.waiters(), list);

            let one_in = 1 + random.below(40);
            let gone = Vec::from_iter((0..list.len()).filter(|_| random.below(one_in) == 0));
            queue.remove(&gone);
            gone.iter().rev().for_each(|&index| _ = list.remove(index));
            assert_eq!(queue.waiters(), list);
        }
    }
}
