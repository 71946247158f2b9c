//! The sound strategies keep their promises.

use std::ops::Range;

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use rand::{RngExt, SeedableRng};

use super::drive::{Distribution, Exercise, Random, claim, queue, strategy};
use crate::claim::parallel::Parallel;
use crate::claim::{ClaimStrategy, Round};
use crate::model::{Routes, Simd, Workers};

/// Runs `cases` trials, with numbers of routes and agents in `sizes`, on each kind of workers.
fn keeps_its_promise(name: &str, cases: u32, sizes: Range<usize>) {
    let kinds = [1, 2, 8].map(|threads| [Simd::Auto, Simd::Baseline].map(|simd| (threads, simd)));
    for (&(threads, simd), seed) in kinds.as_flattened().iter().zip(0..) {
        let workers = Workers::new(threads, simd).unwrap();
        let side = || (Distribution::any(), sizes.clone());
        let trials = (any::<u64>(), side(), side());
        let config = ProptestConfig {
            cases,
            rng_seed: RngSeed::Fixed(seed),
            failure_persistence: None,
            ..ProptestConfig::default()
        };
        let outcome = TestRunner::new(config).run(&trials, |(seed, routes, agents)| {
            prop_assert_eq!(Exercise { seed, routes, agents }.run(name, &workers).err(), None);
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

#[test]
fn parallel_is_exact() {
    is_sound("parallel");
}

#[test]
fn mutex_keeps_the_racing_promises() {
    is_sound("mutex");
}

#[test]
fn atomic_keeps_the_racing_promises() {
    is_sound("atomic");
}

/// Too large for `scan`, but large enough for the longest batches and a deep tree.
#[test]
fn parallel_matches_indexed_on_a_large_map() {
    let random = &mut Random::seed_from_u64(1);
    let routes = &Distribution::Spread.routes(random, 40_000);
    let queue = &queue(Distribution::Spread.points(random, 41_000));
    let grants = |mut strategy: Box<dyn ClaimStrategy>, threads| {
        let workers = &Workers::new(threads, Simd::Auto).unwrap();
        strategy.load(routes, &vec![true; routes.len()], workers);
        claim(&mut *strategy, &Round::plain(routes, queue, workers)).list
    };
    let expected = grants(strategy("indexed"), 1);
    for threads in [2, 3, 8] {
        assert!(grants(Box::<Parallel>::default(), threads) == expected, "{threads} threads");
    }
}

#[test]
fn conflicts_need_several_threads_and_a_threaded_strategy() {
    let (routes, agents) = ((Distribution::Spread, 600), (Distribution::Cluster, 600));
    let crowd = |seed| Exercise { seed, routes, agents };
    let [one, many] = [1, 8].map(|threads| Workers::new(threads, Simd::Auto).unwrap());
    for name in ["scan", "indexed"] {
        assert_eq!(crowd(0).run(name, &many), Ok(0), "{name}");
    }
    for name in ["parallel", "mutex", "atomic"] {
        assert_eq!(crowd(0).run(name, &one), Ok(0), "{name}");
        assert!((0..2000).any(|seed| crowd(seed).run(name, &many).unwrap() > 0), "{name}");
    }
}

/// Nothing is timed, but work that grew with agents times nodes would take minutes here.
#[test]
fn degenerate_maps_are_served_in_full() {
    const COUNT: usize = 30_000;
    let random = &mut Random::seed_from_u64(2);
    let workers = &Workers::new(2, Simd::Auto).unwrap();
    let mut one_long = Distribution::Distant.routes(random, COUNT);
    one_long.push(Distribution::Spread.points(random, 100_000));

    for (routes, agents) in [
        (&Distribution::Point.routes(random, COUNT), Distribution::Spread),
        (&Distribution::Spread.routes(random, COUNT), Distribution::Point),
        (&one_long, Distribution::Spread),
        (&Routes::with_capacity(0, 0), Distribution::Spread),
    ] {
        let queue = &queue(agents.points(random, COUNT));
        for name in ["indexed", "parallel", "mutex", "atomic"] {
            let mut strategy = strategy(name);
            strategy.load(routes, &vec![true; routes.len()], workers);
            let grants = claim(&mut *strategy, &Round::plain(routes, queue, workers));
            assert_eq!(grants.list.len(), routes.len().min(COUNT), "{name}");
        }
    }
}

#[test]
fn crowds_are_served_as_scan_serves_them() {
    for simd in [Simd::Auto, Simd::Baseline] {
        let workers = Workers::new(2, simd).unwrap();
        for nodes in [Distribution::Spread, Distribution::Grid, Distribution::Distant] {
            for crowd in [Distribution::Cluster, Distribution::Huddle, Distribution::Point] {
                let trial = Exercise { seed: 3, routes: (nodes, 900), agents: (crowd, 800) };
                for name in ["indexed", "atomic"] {
                    assert_eq!(trial.run(name, &workers).err(), None, "{name}, {trial:?}");
                }
            }
        }
    }
}

/// The number of free routes drifts up and down, across the sizes at which the list takes over.
#[test]
fn a_long_history_is_served_as_scan_serves_it() {
    let workers = &Workers::new(2, Simd::Auto).unwrap();
    for (layout, seed) in [Distribution::Spread, Distribution::Grid].into_iter().zip(0..) {
        let random = &mut Random::seed_from_u64(seed);
        let routes = &layout.routes(random, 1500);
        let mut strategies = ["scan", "indexed", "parallel"].map(strategy);
        strategies.iter_mut().for_each(|it| it.load(routes, &[true; 1500], workers));
        let mut held: Vec<usize> = Vec::new();
        for round in 0..120 {
            let [releases, claims] = [[10, 70], [50, 10], [900, 800]][round % 40 / 19];
            for _ in 0..releases.min(held.len()) {
                let route = held.swap_remove(random.random_range(..held.len()));
                strategies.iter_mut().for_each(|it| it.release(routes, route));
            }
            let queue = &queue(layout.points(random, claims));
            let [expected, others @ ..] = strategies
                .each_mut()
                .map(|it| claim(&mut **it, &Round::plain(routes, queue, workers)).list);
            assert!(others.iter().all(|grants| *grants == expected), "{layout:?}, round {round}");
            held.extend(expected.iter().map(|grant| grant.route as usize));
        }
    }
}
