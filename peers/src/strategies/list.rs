//! A list of the free routes' nodes, for when there are few. Its loops are written so that the
//! compiler vectorises them.

use glam::Vec2;
use itertools::{Itertools, izip};
use waybench::{ClaimStrategy, Grant, Grants, Promise, Round, Routes, Workers};

const BLOCK: usize = 32;

#[derive(Default)]
pub struct List {
    x: Vec<f32>,
    y: Vec<f32>,
    /// The route, and the node's place in it.
    ids: Vec<(u32, u32)>,
    /// The least distance in each block of nodes.
    blocks: Vec<u32>,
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
            let Some(nearest) = self.nearest(super::place(waiter)) else { return };
            let (route, node) = (self.ids[nearest].0 as usize, self.ids[nearest].1 as usize);
            grants.push(Grant::new(turn, route, node));
            self.remove(nearest - node, round.routes.nodes(route).len());
        }
    }
}

impl List {
    /// One pass finds each block's least distance. Only a block that has the least of all is opened.
    #[inline]
    fn nearest(&mut self, from: Vec2) -> Option<usize> {
        // The bits of floats that are not negative sort as the floats do.
        let distance = |(x, y): (&f32, &f32)| {
            let (x, y) = (x - from.x, y - from.y);
            (x * x + y * y).to_bits()
        };
        let least = |x: &[f32], y: &[f32]| izip!(x, y).map(distance).fold(u32::MAX, u32::min);
        let ((x, last_x), (y, last_y)) = (self.x.as_chunks::<BLOCK>(), self.y.as_chunks::<BLOCK>());
        self.blocks.clear();
        self.blocks.extend(izip!(x, y).map(|(x, y)| least(x, y)));
        self.blocks.push(least(last_x, last_y));
        let best = self.blocks.iter().copied().fold(u32::MAX, u32::min);
        let mut nearest = None;
        for block in self.blocks.iter().positions(|&least| least == best) {
            let nodes = izip!(&self.x[block * BLOCK..], &self.y[block * BLOCK..]).take(BLOCK);
            for index in nodes.positions(|at| distance(at) == best).map(|it| block * BLOCK + it) {
                if nearest.is_none_or(|nearest| self.ids[index] < self.ids[nearest]) {
                    nearest = Some(index);
                }
            }
        }
        nearest
    }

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
