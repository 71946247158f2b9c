//! The sound strategies keep their promises.

use std::ops::Range;

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

use super::drive::{Layout, Trial};
use crate::model::{Simd, Workers};

/// Runs `cases` trials, with numbers of routes and agents in `sizes`, on each kind of workers.
fn keeps_its_promise(name: &str, cases: u32, sizes: Range<usize>) {
    let kinds = [1, 2, 8].map(|threads| [Simd::Auto, Simd::Baseline].map(|simd| (threads, simd)));
    for (&(threads, simd), seed) in kinds.as_flattened().iter().zip(0..) {
        let workers = Workers::new(threads, simd).unwrap();
        let side = || (Layout::any(), sizes.clone());
        let trials = (any::<u64>(), side(), side());
        let config = ProptestConfig {
            cases,
            rng_seed: RngSeed::Fixed(seed),
            failure_persistence: None,
            ..ProptestConfig::default()
        };
        let outcome = TestRunner::new(config).run(&trials, |(seed, routes, agents)| {
            prop_assert_eq!(Trial { seed, routes, agents }.run(name, &workers).err(), None);
            Ok(())
        });
        outcome.unwrap_or_else(|error| panic!("{threads} threads, {simd:?}: {error}"));
    }
}

fn is_sound(name: &str) {
    keeps_its_promise(name, 40, 0..6);
    keeps_its_promise(name, 40, 0..200);
    keeps_its_promise(name, 3, 1100..1600);
}

#[test]
fn indexed_is_exact() {
    is_sound("indexed");
}
