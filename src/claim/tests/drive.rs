//! A small stand-in for the engine: makes maps and queues, and checks every round.

use glam::Vec3;
use proptest::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::judge::{Breach, judge};
use crate::claim::parallel::Parallel;
use crate::claim::{ClaimStrategy, Grants, PLANTED, Round, SOUND, Waiter};
use crate::model::{EntityId, Routes, Workers};

pub type Random = Xoshiro256PlusPlus;

/// How nodes or agents are positioned.
#[derive(Clone, Copy, Debug)]
pub enum Distribution {
    Spread,
    /// Few distinct points, so there are many ties.
    Grid,
    Cluster,
    /// A tight crowd, with ties, well away from most nodes.
    Huddle,
    Point,
    /// Runs of neighbours in the queue share a point.
    Squads,
    /// So far off that distances round to the same value.
    Distant,
    /// So far off that distances are infinite.
    Overflowing,
}

impl Distribution {
    pub fn any() -> impl Strategy<Value = Self> {
        use Distribution::*;
        let layouts =
            &[Spread, Spread, Grid, Grid, Cluster, Huddle, Point, Squads, Distant, Overflowing];
        prop::sample::select(layouts)
    }

    pub fn points(self, random: &mut Random, count: usize) -> Vec<Vec3> {
        let mut within = |side: f32| Vec3::from_array(random.random()) * side - side / 2.0;
        let mut squad = within(100.0);
        let point = |_| match self {
            Self::Spread => within(100.0),
            Self::Grid => within(8.0).round(),
            Self::Cluster => within(2.0),
            Self::Huddle => within(3.0).round() + Vec3::X * 40.0,
            Self::Point => Vec3::ONE,
            Self::Squads => {
                if within(1.0).x > 0.47 {
                    squad = within(100.0);
                }
                squad
            }
            Self::Distant => within(100.0) + 1e8,
            Self::Overflowing => within(1e20),
        };
        (0..count).map(point).collect()
    }

    pub fn routes(self, random: &mut Random, count: usize) -> Routes {
        let mut routes = Routes::with_capacity(count, 0);
        for _ in 0..count {
            let most = if random.random_ratio(1, 100) { 100 } else { 4 };
            let nodes = random.random_range(1..=most);
            routes.push(self.points(random, nodes));
        }
        routes
    }
}

pub fn strategy(name: &str) -> Box<dyn ClaimStrategy> {
    if name == "parallel" {
        // By default it would serve maps as small as these on one thread.
        return Box::new(Parallel::guessing_from(0));
    }
    SOUND.iter().chain(PLANTED).find(|(known, _)| *known == name).expect("a built-in name").1()
}

pub fn queue(positions: impl IntoIterator<Item = Vec3>) -> Vec<Waiter> {
    let waiter = |(position, id)| Waiter { agent: EntityId(id), since: 0, position, rules: 0 };
    positions.into_iter().zip(0..).map(waiter).collect()
}

pub fn claim(strategy: &mut dyn ClaimStrategy, round: &Round<'_>) -> Grants {
    let mut grants = Grants::default();
    strategy.claim(round, &mut grants);
    grants
}

#[derive(Clone, Copy, Debug)]
pub struct Exercise {
    pub seed: u64,
    pub routes: (Distribution, usize),
    pub agents: (Distribution, usize),
}

impl Exercise {
    /// Runs on two maps, the second partly taken, and returns the conflicts or the first breach.
    pub fn run(self, name: &str, workers: &Workers) -> Result<u64, Breach> {
        let random = &mut Random::seed_from_u64(self.seed);
        let mut strategy = strategy(name);
        let mut conflicts = 0;
        for share_free in [1.0, 0.7] {
            let routes = &self.routes.0.routes(random, self.routes.1);
            let mut free: Vec<_> = routes.iter().map(|_| random.random_bool(share_free)).collect();
            strategy.load(routes, &free, workers);

            for share_released in [0.0, 0.1, 0.9] {
                // Some of these are free already, which must do no harm.
                for route in (0..routes.len()).filter(|_| random.random_bool(share_released)) {
                    free[route] = true;
                    strategy.release(routes, route);
                }
                let queue = &queue(self.agents.0.points(random, self.agents.1));
                let round = Round::plain(routes, queue, workers);
                let grants = if random.random() {
                    claim(&mut *strategy, &round)
                } else {
                    workers.install(|| claim(&mut *strategy, &round))
                };
                conflicts += grants.conflicts;
                judge(&round, strategy.promise(), grants.list, &mut free)?;
            }
        }
        Ok(conflicts)
    }
}
