//! When each agent's hold or rest ends.
//!
//! Ticks are stored by id, a cache line to a block, with a lower bound for each block. A tick scans
//! the bounds and opens only the blocks that are due, so agents come out in id order.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u32x16};
use prefetch_index::prefetch_index;

use crate::model::{EntityId, NEVER};
use crate::sim::engine::reached;

const BLOCK: usize = 16;
/// The blocks that share a second bound, by which a tick skips long runs of removed agents.
const SPAN: usize = 256;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Block([u32; BLOCK]);

#[derive(Default)]
pub(super) struct Timers {
    blocks: Vec<Block>,
    /// No timer of the block ends before this tick.
    earliest: Vec<u32>,
    /// The same for each span.
    earliest_of_span: Vec<u32>,
    due_blocks: Vec<u32>,
}

impl Timers {
    /// Adds a timer, which is not set, for an agent with a higher id than all before it.
    pub fn add(&mut self, agent: EntityId) {
        let blocks = agent.index() / BLOCK + 1;
        self.blocks.resize(blocks, Block([NEVER; BLOCK]));
        self.earliest.resize(blocks, NEVER);
        self.earliest_of_span.resize(blocks.div_ceil(SPAN), NEVER);
        self.due_blocks.clear();
        self.due_blocks.reserve(blocks);
    }

    #[inline]
    pub fn prefetch(&self, agent: EntityId) {
        prefetch_index(&self.blocks, agent.index() / BLOCK);
    }

    /// Replaces the agent's timer.
    #[inline]
    pub fn set(&mut self, agent: EntityId, tick: u32) {
        let block = agent.index() / BLOCK;
        self.blocks[block].0[agent.index() % BLOCK] = tick;
        self.earliest[block] = self.earliest[block].min(tick);
        self.earliest_of_span[block / SPAN] = self.earliest_of_span[block / SPAN].min(tick);
    }

    /// Clears the timers that have ended by `tick`, and appends their agents to `due`.
    pub fn take_due(&mut self, level: Level, tick: u32, due: &mut Vec<EntityId>) {
        self.due_blocks.clear();
        dispatch!(level, simd => {
            let spans = self.earliest.chunks(SPAN).zip(&mut self.earliest_of_span).zip(0..);
            for ((bounds, earliest), span) in spans.filter(|((_, earliest), _)| **earliest <= tick) {
                let first = self.due_blocks.len();
                reached(simd, bounds, tick, &mut self.due_blocks);
                if self.due_blocks.len() == first {
                    *earliest = bounds.iter().fold(NEVER, |all, &bound| all.min(bound));
                }
                self.due_blocks[first..].iter_mut().for_each(|block| *block += span * SPAN as u32);
            }
            for &block in &self.due_blocks {
                prefetch_index(&self.blocks, block as usize);
            }
            for &block in &self.due_blocks {
                let Block(ticks) = &mut self.blocks[block as usize];
                let set = u32x16::load_array_ref(simd, ticks);
                let has_ended = set.simd_le(tick);
                let left = has_ended.select(u32x16::splat(simd, NEVER), set);
                (*ticks, self.earliest[block as usize]) = (left.to_array(), left.reduce_min());
                let mut lanes = has_ended.to_bitmask();
                while lanes != 0 {
                    due.push(EntityId(block * BLOCK as u32 + lanes.trailing_zeros()));
                    lanes &= lanes - 1;
                }
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_timer_ends_once_in_the_tick_that_was_set_last() {
        let mut timers = Timers::default();
        timers.add(EntityId(20_000));
        for (agent, tick) in
            [(20_000, 3), (9000, 8), (17, 1), (17, 3), (16, 9), (16, 2), (5, 3), (18, NEVER)]
        {
            timers.set(EntityId(agent), tick);
        }
        let due = (0..10).map(|tick| {
            let mut due = Vec::new();
            timers.take_due(Level::new(), tick, &mut due);
            due.into_iter().map(move |agent| (tick, agent.0))
        });
        assert_eq!(
            Vec::from_iter(due.flatten()),
            [(2, 16), (3, 5), (3, 17), (3, 20_000), (8, 9000)]
        );
    }
}
