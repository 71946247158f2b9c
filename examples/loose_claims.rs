//! Two strategies that trade quality for time, beside the exact one that they are made from.
//!
//! `cargo run --release --example loose_claims -- stress`

use std::collections::BTreeSet;
use std::process::ExitCode;

use waybench::{
    ClaimStrategy, Claims, Cli, Features, Grant, Grants, Holder, Limits, Promise, Round, Routes,
    Workers,
};

/// A time-sliced round serves this many, or more if that is needed to keep its promise.
const BUDGET: usize = 64;

/// Keeps the free routes' nodes in order of x, and searches outwards from each waiter.
#[derive(Clone)]
struct Sweep {
    /// A search stops once nothing can be this many times as near as its best.
    factor: f32,
    /// A crowd is served over this many ticks.
    ticks: u32,
    /// By route, how many more may hold it.
    seats: Vec<u32>,
    /// Each node's x, route and number.
    nodes: BTreeSet<(i32, usize, usize)>,
}

impl Sweep {
    fn new(factor: f32, ticks: u32) -> Self {
        Self { factor, ticks, seats: Vec::new(), nodes: BTreeSet::new() }
    }

    fn set_seats(&mut self, routes: &Routes, route: usize, seats: u32) {
        self.seats[route] = seats;
        for (node, at) in routes.nodes(route).iter().enumerate() {
            let key = (ordered(at.x), route, node);
            _ = if seats > 0 { self.nodes.insert(key) } else { self.nodes.remove(&key) };
        }
    }

    /// The route and the node.
    fn search(&self, round: &Round<'_>, turn: usize) -> Option<(usize, usize)> {
        let waiter = &round.queue[turn];
        let (rules, split) = (round.rules(waiter), (ordered(waiter.position.x), 0, 0));
        let (mut left, mut right) = (self.nodes.range(..split).rev(), self.nodes.range(split..));
        let mut sides: Vec<&mut dyn Iterator<Item = _>> = vec![&mut left, &mut right];
        let mut best: Option<(f32, usize, usize)> = None;
        while !sides.is_empty() {
            sides.retain_mut(|side| {
                let Some(&(_, route, node)) = side.next() else { return false };
                let at = round.routes.nodes(route)[node];
                let found = (waiter.distance_squared(at), route, node);
                let is_open =
                    round.routes.tags(route).contains(rules.needs) && rules.reaches(found.0);
                if is_open && best.is_none_or(|best| found < best) {
                    best = Some(found);
                }
                let along = (at.x - waiter.position.x).powi(2);
                rules.reaches(along)
                    && best.is_none_or(|best| along * self.factor.powi(2) <= best.0)
            });
        }
        best.map(|(_, route, node)| (route, node))
    }
}

impl ClaimStrategy for Sweep {
    fn promise(&self) -> Promise {
        if self.factor == 1.0 && self.ticks == 0 { Promise::Exact } else { Promise::Loose }
    }

    fn limits(&self) -> Limits {
        Limits::NONE.within_factor(self.factor).within_ticks(self.ticks)
    }

    fn supports(&self) -> Features {
        // Priority needs no code: the queue comes in its order.
        Features::CAPACITY | Features::TAGS | Features::SEARCH_RADIUS | Features::PRIORITY
    }

    fn load(&mut self, routes: &Routes, _: &[bool], _: &Workers) {
        (self.seats, self.nodes) = (vec![0; routes.len()], BTreeSet::new());
        (0..routes.len()).for_each(|route| self.set_seats(routes, route, routes.capacity(route)));
    }

    fn on_held(&mut self, routes: &Routes, holder: &Holder) {
        self.set_seats(routes, holder.route, self.seats[holder.route] - 1);
    }

    fn release(&mut self, routes: &Routes, route: usize) {
        self.set_seats(routes, route, self.seats[route] + 1);
    }

    fn claim(&mut self, round: &Round<'_>, grants: &mut Grants) {
        let mut served = 0;
        for (turn, waiter) in round.queue.iter().enumerate() {
            if self.nodes.is_empty() {
                return;
            }
            let ticks_left = self.ticks.saturating_sub(round.tick - waiter.since) as usize;
            let share = round.queue.len().div_ceil(ticks_left + 1);
            if served < share.max(BUDGET)
                && let Some((route, node)) = self.search(round, turn)
            {
                self.set_seats(round.routes, route, self.seats[route] - 1);
                grants.push(Grant::new(turn, route, node));
                served += 1;
            }
        }
    }
}

/// An integer that sorts as `value` does.
fn ordered(value: f32) -> i32 {
    let bits = value.to_bits().cast_signed();
    if bits < 0 { bits ^ i32::MAX } else { bits }
}

fn strategies() -> [(&'static str, Sweep); 3] {
    [
        ("sweep", Sweep::new(1.0, 0)),
        ("time-sliced", Sweep::new(1.0, 4)),
        ("approximate", Sweep::new(3.0, 0)),
    ]
}

fn main() -> ExitCode {
    let claims = strategies().map(|(name, sweep)| Claims::new(name, move || sweep.clone()));
    claims.into_iter().fold(Cli::new(), Cli::claims).main()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Does as the first, promises as the second, and counts each release twice if told to.
    struct Planted(Sweep, Sweep, bool);

    impl ClaimStrategy for Planted {
        fn promise(&self) -> Promise {
            self.1.promise()
        }

        fn limits(&self) -> Limits {
            self.1.limits()
        }

        fn load(&mut self, routes: &Routes, free: &[bool], workers: &Workers) {
            self.0.load(routes, free, workers);
        }

        fn on_held(&mut self, routes: &Routes, holder: &Holder) {
            self.0.on_held(routes, holder);
        }

        fn release(&mut self, routes: &Routes, route: usize) {
            (0..=u8::from(self.2)).for_each(|_| self.0.release(routes, route));
        }

        fn claim(&mut self, round: &Round<'_>, grants: &mut Grants) {
            self.0.claim(round, grants);
        }
    }

    fn assert_caught(does: Sweep, promises: Sweep, miscounts: bool, rule: &str) {
        let planted = move || Planted(does.clone(), promises.clone(), miscounts);
        let stress = || waybench::assert_sound_claims(Claims::new("planted", planted));
        let message = std::panic::catch_unwind(stress).unwrap_err().downcast::<String>().unwrap();
        assert!(message.lines().next().unwrap().contains(rule), "{message}");
    }

    #[test]
    fn they_are_sound() {
        for (name, sweep) in strategies() {
            waybench::assert_sound_claims(Claims::new(name, move || sweep.clone()));
        }
    }

    #[test]
    fn a_double_claim_is_still_caught() {
        for (_, sweep) in strategies().into_iter().skip(1) {
            assert_caught(sweep.clone(), sweep, true, "double-claim");
        }
    }

    #[test]
    fn so_is_a_broken_promise() {
        assert_caught(Sweep::new(1.0, 4), Sweep::new(1.0, 3), false, "starvation");
        assert_caught(Sweep::new(3.0, 0), Sweep::new(2.0, 0), false, "not-nearest");
    }
}
