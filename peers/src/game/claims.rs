//! Holds that end, and the claims that follow: a timer wheel and a grid.

use super::{Leg, Level, Patrol, Position, Target};
use crate::strategies::{Grid, Node};

/// More ticks than the longest hold.
pub const WHEEL: usize = 2048;

#[derive(Clone, Copy)]
pub struct Holder {
    pub agent: u32,
    pub route: u32,
    /// In ticks.
    pub hold: u32,
}

pub struct Claims {
    grid: Grid,
    /// Those whose hold ends in a tick are at that tick modulo `WHEEL`.
    wheel: Vec<Vec<Holder>>,
}

pub type Claimant<'a> = (&'a Position, &'a mut Leg, &'a mut Target, &'a mut Patrol);

impl Claims {
    /// Each of `holders` comes with the tick in which its hold ends.
    pub fn new(level: &Level, holders: &[(Holder, u32)]) -> Self {
        let (mut free, mut wheel) = (vec![true; level.routes.len()], vec![Vec::new(); WHEEL]);
        for &(holder, until) in holders {
            free[holder.route as usize] = false;
            wheel[until as usize % WHEEL].push(holder);
        }
        let nodes = level.routes.iter().zip(0..).flat_map(|(nodes, route)| {
            nodes.iter().zip(0..).map(move |(at, node)| Node { at: *at, route, node })
        });
        Self { grid: Grid::new(nodes.collect(), &free), wheel }
    }

    /// Releases the routes that are due, and calls `claim` for each of their holders in id order.
    /// That must fetch the agent's components and pass them to [`Self::grant`].
    #[inline(always)]
    pub fn run(&mut self, tick: u32, mut claim: impl FnMut(&mut Self, Holder)) {
        let mut due = std::mem::take(&mut self.wheel[tick as usize % WHEEL]);
        due.sort_unstable_by_key(|holder| holder.agent);
        due.iter().for_each(|holder| self.grid.set_free(holder.route as usize));
        due.drain(..).for_each(|holder| claim(self, holder));
        self.wheel[tick as usize % WHEEL] = due;
    }

    #[inline(always)]
    pub fn grant(&mut self, holder: Holder, claimant: Claimant<'_>, tick: u32) {
        let (Position(from), leg, target, patrol) = claimant;
        let Node { at, route, node } =
            self.grid.take_nearest(*from).expect("its own route is free");
        (patrol.route, patrol.node, target.fraction) = (route, node, 0.0);
        *leg = target.head_for(*from, at, tick);
        self.wheel[(tick + holder.hold) as usize % WHEEL].push(Holder { route, ..holder });
    }
}
