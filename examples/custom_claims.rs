//! The whole command line, with a claim strategy of your own as its default.
//!
//! `cargo run --release --example custom_claims -- stress --claims free-list,indexed`

use std::collections::BTreeSet;
use std::process::ExitCode;

use waybench::{ClaimStrategy, Claims, Cli, Grant, Grants, Promise, Round, Routes, Workers};

/// Searches every free route for each waiter, in queue order.
#[derive(Default)]
struct FreeList(BTreeSet<usize>);

impl ClaimStrategy for FreeList {
    fn promise(&self) -> Promise {
        Promise::Exact
    }

    fn load(&mut self, routes: &Routes, free: &[bool], _: &Workers) {
        self.0 = (0..routes.len()).filter(|&route| free[route]).collect();
    }

    fn release(&mut self, _: &Routes, route: usize) {
        self.0.insert(route);
    }

    fn claim(&mut self, round: &Round<'_>, grants: &mut Grants) {
        for (turn, waiter) in round.queue.iter().enumerate() {
            let choices = self.0.iter().flat_map(|&route| {
                let nodes = round.routes.nodes(route).iter().enumerate();
                nodes.map(move |(node, &at)| (waiter.distance_squared(at), route, node))
            });
            // On a tie, `min_by` keeps the first: the earlier route, then the earlier node.
            let Some((_, route, node)) = choices.min_by(|a, b| a.0.total_cmp(&b.0)) else { return };
            self.0.remove(&route);
            grants.push(Grant::new(turn, route, node));
        }
    }
}

fn free_list() -> Claims {
    Claims::new("free-list", FreeList::default)
}

fn main() -> ExitCode {
    Cli::new().claims(free_list()).main()
}

#[test]
fn it_is_sound() {
    waybench::assert_sound_claims(free_list());
}
