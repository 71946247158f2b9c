//! Each planted fault is caught, on the smallest scenario that can show it.

use std::collections::HashSet;

use glam::Vec3;

use super::drive::{Distribution, Exercise, claim, queue, strategy};
use super::judge::Breach;
use crate::claim::Round;
use crate::model::{Routes, Simd, Workers, cores};

#[test]
fn the_deterministic_faults_show_on_tiny_maps() {
    let workers = Workers::new(1, Simd::Auto).unwrap();
    for (name, agents, routes, breach) in [
        ("faulty-leak", 3, 3, Breach::IdleRoute),
        ("faulty-starve", 2, 1, Breach::OutOfTurn),
        ("faulty-farthest", 1, 3, Breach::NotNearest),
        ("faulty-idle", 1, 1, Breach::IdleRoute),
        ("faulty-greedy", 1, 2, Breach::TwoRoutes),
    ] {
        for seed in 0..20 {
            let (routes, agents) = ((Distribution::Spread, routes), (Distribution::Spread, agents));
            let outcome = Exercise { seed, routes, agents }.run(name, &workers);
            assert_eq!(outcome, Err(breach), "{name}, seed {seed}");
        }
    }
}

#[test]
fn the_race_gives_one_route_to_two_agents_and_carries_on() {
    if cores() < 2 {
        return eprintln!("skipped: a race of a few nanoseconds needs two cores");
    }
    let mut routes = Routes::with_capacity(200, 200);
    (0..200).for_each(|_| routes.push([Vec3::ZERO]));
    let (routes, queue) = (&routes, &queue([Vec3::ONE; 200]));
    let workers = &Workers::new(2, Simd::Auto).unwrap();
    let mut race = strategy("faulty-race");
    race.load(routes, &[true; 200], workers);

    let double_claims = (0..500_000).filter(|_| {
        let grants = claim(&mut *race, &Round::plain(routes, queue, workers)).list;
        grants.iter().for_each(|grant| race.release(routes, grant.route as usize));
        grants.iter().map(|grant| grant.route).collect::<HashSet<_>>().len() < grants.len()
    });
    assert_eq!(double_claims.take(3).count(), 3);
}

#[test]
fn the_race_needs_a_second_thread() {
    let (routes, agents) = ((Distribution::Grid, 600), (Distribution::Cluster, 700));
    let trial = Exercise { seed: 0, routes, agents };
    assert_eq!(trial.run("faulty-race", &Workers::new(1, Simd::Auto).unwrap()), Ok(0));
}
