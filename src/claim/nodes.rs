//! Picks each granted route's nearest node, since the index finds only the route.

use std::hint::black_box;

use rayon::prelude::*;

use super::{Grant, Round};

/// Fewer grants than this are not worth another thread.
const CHUNK: usize = 256;

/// Sets the node of each of `grants`. With several `threads`, it uses the current pool.
pub(super) fn choose_nodes(round: &Round<'_>, grants: &mut [Grant], threads: usize) {
    if threads == 1 {
        grants.chunks_mut(CHUNK).for_each(|grants| choose_in_chunk(round, grants));
    } else {
        grants.par_chunks_mut(CHUNK).for_each(|grants| choose_in_chunk(round, grants));
    }
}

fn choose_in_chunk(round: &Round<'_>, grants: &mut [Grant]) {
    // Touching every route first, in a loop this short, makes the cache misses overlap.
    for grant in &*grants {
        let nodes = round.routes.nodes(grant.route as usize);
        black_box((nodes[0].x, nodes[nodes.len() - 1].z));
    }
    for grant in grants {
        let waiter = &round.queue[grant.waiter as usize];
        let mut nearest = u64::MAX;
        for (node, &at) in round.routes.nodes(grant.route as usize).iter().enumerate() {
            nearest =
                nearest.min(u64::from(waiter.distance_squared(at).to_bits()) << 32 | node as u64);
            // Otherwise the loop is vectorised, which costs more than it saves on a few nodes.
            black_box(());
        }
        grant.node = nearest as u32;
    }
}
