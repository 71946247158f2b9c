//! Which entities and grants get the costly checks in this tick.

use std::ops::Range;

use crate::scenario::RandomStream;

/// The budget for one tick of a sampled audit.
const ENTITIES_OF_EACH_KIND: usize = 256;
const GRANTS: usize = 64;
/// The same entities are sampled for this many ticks, so that jumps between ticks are seen too.
const TICKS_PER_WINDOW: u32 = 8;

pub(super) struct Sample {
    salt: u64,
    pub full: bool,
}

impl Sample {
    pub fn new(seed: u64, full: bool) -> Self {
        Self { salt: RandomStream::salt(seed, "audit", ""), full }
    }

    /// The indexes of the grants to check, among a tick's `count`.
    pub fn grants(&self, tick: u32, count: usize) -> impl Iterator<Item = usize> + use<> {
        let stride = if self.full { 1 } else { count.div_ceil(GRANTS).max(1) };
        (RandomStream::new(self.salt, u64::from(tick) + 1).below(stride)..count).step_by(stride)
    }

    /// The slots to check, among `count` of one kind. It cycles through them from a seeded start.
    pub fn window(&self, tick: u32, count: usize) -> Range<usize> {
        if self.full || count <= ENTITIES_OF_EACH_KIND {
            return 0..count;
        }
        let windows = count.div_ceil(ENTITIES_OF_EACH_KIND);
        let first = RandomStream::new(self.salt, 0).below(windows);
        let window = (first + (tick / TICKS_PER_WINDOW) as usize) % windows;
        count * window / windows..count * (window + 1) / windows
    }
}
