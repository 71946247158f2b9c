//! A list of the free routes' nodes, for when there are few. Its loops are written so that the
//! compiler vectorises them.

use itertools::izip;
use waybench::{ClaimStrategy, Grant, Grants, Promise, Round, Routes, Workers};

/// Each vector has an item for each node.
#[derive(Default)]
pub struct List {
    x: Vec<f32>,
    y: Vec<f32>,
    /// The route, and the node's place in it.
    ids: Vec<(u32, u32)>,
}

impl ClaimStrategy for List {
    fn promise(&self) -> Promise {
        Promise::Exact
    }

    fn load(&mut self, routes: &Routes, free: &[bool], _: &Workers) {
        *self = Self::default();
        (0..routes.len()).filter(|&at| free[at]).for_each(|route| self.release(routes, route));
    }

    fn release(&mut self, routes: &Routes, route: usize) {
        for node in super::nodes(routes, route) {
            self.x.push(node.at.x);
            self.y.push(node.at.y);
            self.ids.push((node.route, node.node));
        }
    }

    fn claim(&mut self, round: &Round<'_>, grants: &mut Grants) {
        for (turn, waiter) in round.queue.iter().enumerate() {
            let from = super::place(waiter);
            // The bits of floats that are not negative sort as the floats do.
            let distances = izip!(&self.x, &self.y).map(|(x, y)| {
                let (x, y) = (x - from.x, y - from.y);
                (x * x + y * y).to_bits()
            });
            let least = distances.clone().fold(u32::MAX, u32::min);
            let (mut first, mut last) = (u32::MAX, 0);
            for (index, distance) in distances.clone().enumerate() {
                first = first.min(if distance == least { index as u32 } else { u32::MAX });
                last = last.max(if distance == least { index as u32 } else { 0 });
            }
            let tied = (0..).zip(distances).take(last as usize + 1).skip(first as usize);
            let nearest = match first == last {
                true => Some(first as usize),
                false => {
                    tied.filter(|it| it.1 == least).map(|it| it.0).min_by_key(|&at| self.ids[at])
                }
            };
            let Some(nearest) = nearest else { return };
            let (route, node) = (self.ids[nearest].0 as usize, self.ids[nearest].1 as usize);
            grants.push(Grant::new(turn, route, node));
            self.remove(nearest - node, round.routes.nodes(route).len());
        }
    }
}

impl List {
    /// A route's nodes stay together: the last route fills the gap, if it is as long.
    fn remove(&mut self, start: usize, count: usize) {
        let end = self.ids.len() - count;
        let fits = self.ids[end].1 == 0 && self.ids[end + count - 1].1 as usize == count - 1;
        let moved = if fits { end } else { start + count };
        self.x.copy_within(moved.., start);
        self.y.copy_within(moved.., start);
        self.ids.copy_within(moved.., start);
        self.x.truncate(end);
        self.y.truncate(end);
        self.ids.truncate(end);
    }
}
