//! The peers' claim strategies. They are plug-ins, so the digest proves their answers.
//!
//! The workloads are level, so each has two dimensions: a third, of no extent, would only slow it.

mod bare;
mod grid;
mod list;
mod on_kiddo;
mod on_rstar;

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use glam::Vec2;
use waybench::{ClaimStrategy, Claims, Routes};

use bare::Bare;
pub use grid::{Grid, Node};

/// The peer or built-in strategy of this name. With a `clock`, a peer adds its own time to that.
pub fn named(name: &str, clock: Option<Arc<AtomicU64>>) -> Claims {
    fn peer<S: ClaimStrategy + Default + 'static>(
        name: &str,
        clock: Option<Arc<AtomicU64>>,
    ) -> Claims {
        match clock {
            Some(clock) => Claims::new(name, move || Bare::new(S::default(), Arc::clone(&clock))),
            None => Claims::new(name, S::default),
        }
    }
    match name {
        "grid" => peer::<Grid>(name, clock),
        "list" => peer::<list::List>(name, clock),
        "kiddo" => peer::<on_kiddo::OnKiddo>(name, clock),
        "rstar" => peer::<on_rstar::OnRstar>(name, clock),
        _ => Claims::named(name).unwrap(),
    }
}

fn nodes(routes: &Routes, route: usize) -> impl Iterator<Item = Node> {
    let nodes = routes.nodes(route).iter().zip(0..);
    nodes.map(move |(at, node)| Node { at: Vec2::new(at.x, at.y), route: route as u32, node })
}

fn place(waiter: &waybench::Waiter) -> Vec2 {
    Vec2::new(waiter.position.x, waiter.position.y)
}
