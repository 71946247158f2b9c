//! Checks one round's grants against the strategy's promise.

use std::mem;

use super::drive::{claim, strategy};
use crate::claim::{Grant, Promise, Round};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Breach {
    TwoHolders,
    TwoRoutes,
    IdleRoute,
    OutOfTurn,
    NotNearest,
    UnlikeScan,
}

/// Judges `grants`, and takes their routes out of `free`.
pub fn judge(
    round: &Round<'_>,
    promise: Promise,
    mut grants: Vec<Grant>,
    free: &mut [bool],
) -> Result<(), Breach> {
    let mut scan = strategy("scan");
    scan.load(round.routes, free, round.workers);
    grants.sort();

    for grant in &grants {
        require(mem::take(&mut free[grant.route as usize]), Breach::TwoHolders)?;
    }
    require(grants.is_sorted_by(|a, b| a.waiter < b.waiter), Breach::TwoRoutes)?;
    require(grants.len() == round.queue.len() || !free.contains(&true), Breach::IdleRoute)?;

    let left: Vec<_> = (0..free.len()).filter(|&route| free[route]).collect();
    for grant in &grants {
        let (waiter, route) = (round.queue[grant.waiter as usize], grant.route as usize);
        let granted = waiter.distance_squared(round.routes.nodes(route)[grant.node as usize]);
        let mut rivals = left.iter().chain([&route]).flat_map(|&route| round.routes.nodes(route));
        require(rivals.all(|&at| waiter.distance_squared(at) >= granted), Breach::NotNearest)?;
    }

    if promise == Promise::Exact {
        let in_turn = grants.iter().zip(0..).all(|(grant, turn)| grant.waiter == turn);
        require(in_turn, Breach::OutOfTurn)?;
        require(grants == claim(&mut *scan, round).list, Breach::UnlikeScan)?;
    }
    Ok(())
}

fn require(kept: bool, breach: Breach) -> Result<(), Breach> {
    kept.then_some(()).ok_or(breach)
}
