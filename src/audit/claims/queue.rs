//! The audit's own queue.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use crate::audit::shadow::ShadowWorld;
use crate::model::{EntityId, QueuePlace, Task};

#[derive(Default)]
pub(super) struct Queue {
    /// For each priority, pairs of joining tick and agent. Stale ones stay, and are skipped.
    lines: BTreeMap<Reverse<i32>, VecDeque<(u32, EntityId)>>,
    entries: usize,
    pub waiting: usize,
}

impl Queue {
    /// Agents must come by the tick of their joining, and then by id.
    pub fn push(&mut self, shadow: &ShadowWorld, since: u32, agent: EntityId) {
        let priority = Reverse(shadow.rules(agent).1.priority);
        self.lines.entry(priority).or_default().push_back((since, agent));
        (self.entries, self.waiting) = (self.entries + 1, self.waiting + 1);
    }

    /// Drops enough of the stale entries to keep [`Self::waiters`] quick.
    pub fn tidy(&mut self, shadow: &ShadowWorld) {
        let has_many = self.entries > 2 * self.waiting + 64;
        for line in self.lines.values_mut() {
            while line.pop_front_if(|entry| !still_waits(shadow, *entry)).is_some() {}
            if has_many {
                line.retain(|&entry| still_waits(shadow, entry));
            }
        }
        self.entries = self.lines.values().map(VecDeque::len).sum();
    }

    pub fn waiters(&self, shadow: &ShadowWorld) -> impl Iterator<Item = QueuePlace> {
        self.lines.iter().flat_map(move |(&priority, line)| {
            let waiting = line.iter().filter(|&&entry| still_waits(shadow, entry));
            waiting.map(move |&(since, agent)| (priority, since, agent))
        })
    }
}

/// `None` if the agent is not waiting.
pub(super) fn place(shadow: &ShadowWorld, agent: EntityId) -> Option<QueuePlace> {
    let Task::Waiting { since } = shadow.agent(agent).task else { return None };
    Some((Reverse(shadow.rules(agent).1.priority), since, agent))
}

fn still_waits(shadow: &ShadowWorld, (since, agent): (u32, EntityId)) -> bool {
    shadow.agent(agent).task == Task::Waiting { since }
}
