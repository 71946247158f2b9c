//! The scripts that are under way. One that waits costs nothing until its wait ends.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::model::ScriptRun;

pub(super) struct Runs {
    /// By the tick in which each next acts, and then by age.
    heap: BinaryHeap<Reverse<(u32, u64, ScriptRun)>>,
    started: u64,
}

impl Runs {
    pub fn with_capacity(runs: usize) -> Self {
        Self { heap: BinaryHeap::with_capacity(runs), started: 0 }
    }

    pub fn len(&self) -> usize {
        self.heap.len()
    }

    /// Adds the newest, which acts in `tick` unless it waits.
    pub fn start(&mut self, run: ScriptRun, tick: u32) {
        self.put_back(self.started, run, tick);
        self.started += 1;
    }

    /// Takes out the oldest that is to act in `tick`, with its age.
    pub fn take_due(&mut self, tick: u32) -> Option<(u64, ScriptRun)> {
        self.heap.peek().filter(|Reverse((due, ..))| *due <= tick)?;
        self.heap.pop().map(|Reverse((_, age, run))| (age, run))
    }

    pub fn put_back(&mut self, age: u64, run: ScriptRun, tick: u32) {
        self.heap.push(Reverse((run.wakes.max(tick), age, run)));
    }

    /// In no order.
    pub fn iter(&self) -> impl Iterator<Item = &ScriptRun> {
        self.heap.iter().map(|Reverse((.., run))| run)
    }

    pub fn oldest_first(&self) -> Vec<ScriptRun> {
        let mut all = Vec::from_iter(self.heap.iter().map(|&Reverse((_, age, run))| (age, run)));
        all.sort_unstable();
        all.into_iter().map(|(_, run)| run).collect()
    }
}
