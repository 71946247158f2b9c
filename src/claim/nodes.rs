//! Picks each granted route's nearest node.
//!
//! The index finds only the route. In a pass of their own, the reads of the nodes overlap.

use rayon::prelude::*;

use super::strategy::{Grant, Round};

/// Fewer grants than this are not worth another thread.
const CHUNK: usize = 256;

/// Sets the node of each of `grants`. With several `threads`, it uses the current pool.
pub(super) fn choose_nodes(round: &Round<'_>, grants: &mut [Grant], threads: usize) {
    let choose = |grant: &mut Grant| {
        let waiter = &round.queue[grant.waiter as usize];
        let nodes = round.routes.nodes(grant.route as usize).iter().zip(0..);
        let nearest = nodes.min_by_key(|&(&at, _)| waiter.distance_squared(at).to_bits());
        grant.node = nearest.map_or(0, |(_, node)| node);
    };
    if threads == 1 {
        grants.iter_mut().for_each(choose);
    } else {
        grants.par_iter_mut().with_min_len(CHUNK).for_each(choose);
    }
}
