//! Strategies that are wrong on purpose, to show that the audit catches them.
//!
//! All but `faulty-race` are `indexed` with one mistake. They make the mistake in every tick that
//! allows it, so that the smallest scenario shows it.

mod race;

use glam::Vec3;

use super::indexed::Indexed;
use super::nodes::choose_nodes;
use super::{ClaimStrategy, Grant, Grants, Promise, Round};
use crate::model::{Routes, Workers};
pub(super) use race::CheckThenSet;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ClaimFault {
    /// Ignores releases.
    Leak,
    /// Serves the newest waiter first.
    Starve,
    /// Sends each waiter to the far corner of the map.
    Farthest,
    /// Stops one grant short.
    Idle,
    /// Serves the head of the queue twice.
    Greedy,
}

pub(super) struct Faulty {
    fault: ClaimFault,
    indexed: Indexed,
    /// Opposite corners of the box round all nodes.
    corners: [Vec3; 2],
}

impl Faulty {
    pub fn new(fault: ClaimFault) -> Self {
        Self { fault, indexed: Indexed::default(), corners: [Vec3::ZERO; 2] }
    }

    fn serve_farthest(&mut self, round: &Round<'_>, grants: &mut Grants) {
        let [low, high] = self.corners;
        grants.extend(round.queue.iter().enumerate().map_while(|(index, waiter)| {
            let in_upper_half = waiter.position.cmpgt(low.midpoint(high));
            let far_corner = Vec3::select(in_upper_half, low, high);
            let route = self.indexed.take_nearest(round, far_corner)?;
            let nodes = round.routes.nodes(route).iter().enumerate();
            let (node, _) = nodes.max_by_key(|&(_, &at)| waiter.distance_squared(at).to_bits())?;
            Some(Grant::new(index, route, node))
        }));
        self.indexed.index.flush(round.routes);
    }
}

impl ClaimStrategy for Faulty {
    fn promise(&self) -> Promise {
        match self.fault {
            ClaimFault::Starve | ClaimFault::Farthest => Promise::Exact,
            ClaimFault::Leak | ClaimFault::Idle | ClaimFault::Greedy => Promise::Racing,
        }
    }

    fn load(&mut self, routes: &Routes, free: &[bool], workers: &Workers) {
        self.indexed.load(routes, free, workers);
        let nodes = || routes.all_nodes().iter().copied();
        self.corners = [Vec3::min, Vec3::max].map(|pick| nodes().reduce(pick).unwrap_or_default());
    }

    fn release(&mut self, routes: &Routes, route: usize) {
        if self.fault != ClaimFault::Leak {
            self.indexed.release(routes, route);
        }
    }

    fn claim(&mut self, round: &Round<'_>, grants: &mut Grants) {
        let (queued, servable) = (round.queue.len(), self.indexed.begin(round));
        let first = grants.list.len();
        match self.fault {
            ClaimFault::Farthest => return self.serve_farthest(round, grants),
            ClaimFault::Leak => self.indexed.serve(round, 0..servable, grants),
            ClaimFault::Starve => {
                for waiter in (0..queued).rev().take(servable) {
                    self.indexed.serve(round, waiter..waiter + 1, grants);
                }
            }
            ClaimFault::Idle => self.indexed.serve(round, 0..servable.saturating_sub(1), grants),
            ClaimFault::Greedy => {
                self.indexed.serve(round, 0..servable.min(1), grants);
                self.indexed.serve(round, 0..queued, grants);
            }
        }
        choose_nodes(round, &mut grants.list[first..], 1);
    }
}
