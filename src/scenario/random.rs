//! Seeded random numbers that are the same on every platform and in every release.

use glam::DVec3;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Each thing drawn has its own stream, so that no draw depends on order or on threads.
///
/// Only the generator's raw output is used: rand's distributions may change in a minor version.
pub(crate) struct RandomStream(Xoshiro256PlusPlus);

impl RandomStream {
    /// The part of a stream's key that comes from the seed and a name.
    #[inline]
    pub fn salt(seed: u64, purpose: &str, name: &str) -> u64 {
        xxh3_64_with_seed(name.as_bytes(), xxh3_64_with_seed(purpose.as_bytes(), seed))
    }

    #[inline]
    pub fn new(salt: u64, index: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(xxh3_64_with_seed(&index.to_le_bytes(), salt)))
    }

    #[inline]
    pub fn next(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// From `least` up to `most`; exactly `least` if they are equal.
    #[inline]
    pub fn between(&mut self, [least, most]: [f64; 2]) -> f64 {
        let unit = (self.next() >> 11) as f64 / (1u64 << 53) as f64;
        least + (most - least) * unit
    }

    /// From 0 up to, but not including, `count`.
    #[inline]
    pub fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.next()) * count as u128) >> 64) as usize
    }

    #[inline]
    pub fn within(&mut self, min: DVec3, max: DVec3) -> DVec3 {
        let mut along = |least, most| self.between([least, most]);
        DVec3::new(along(min.x, max.x), along(min.y, max.y), along(min.z, max.z))
    }
}
