//! The routes of one map, stored flat.

use std::ops::Range;

use glam::Vec3;
use prefetch_index::prefetch_index;

/// The routes of one map, numbered from 0 in file order. Each has at least one node.
///
/// Nodes are in simulation space: f32, around the world's own centre.
#[derive(Clone, Debug, PartialEq)]
pub struct Routes {
    nodes: Vec<Vec3>,
    /// Route `r` owns `nodes[starts[r]..starts[r + 1]]`.
    starts: Vec<u32>,
    /// How many nodes each route has, if all are alike; else 0. It saves a cache miss in `starts`.
    each: usize,
}

impl Routes {
    pub(crate) fn with_capacity(routes: usize, nodes: usize) -> Self {
        let mut starts = Vec::with_capacity(routes + 1);
        starts.push(0);
        Self { nodes: Vec::with_capacity(nodes), starts, each: 0 }
    }

    pub(crate) fn push(&mut self, nodes: impl IntoIterator<Item = Vec3>) {
        let start = self.nodes.len();
        self.nodes.extend(nodes);
        let count = self.nodes.len() - start;
        self.each = if self.is_empty() || count == self.each { count } else { 0 };
        self.starts.push(self.nodes.len() as u32);
    }

    /// How many routes there are.
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// Whether the map has no route.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The nodes of one route, in walking order.
    ///
    /// # Panics
    /// If there is no such route.
    #[inline]
    pub fn nodes(&self, route: usize) -> &[Vec3] {
        &self.nodes[self.span(route)]
    }

    /// The nodes of each route in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[Vec3]> {
        (0..self.len()).map(|route| self.nodes(route))
    }

    /// Every node, route after route: a lower index here wins a tie.
    pub(crate) fn all_nodes(&self) -> &[Vec3] {
        &self.nodes
    }

    /// The route, and the node of it, at an index of [`Self::all_nodes`].
    pub(crate) fn locate(&self, index: usize) -> (usize, usize) {
        let route = self.starts.partition_point(|&start| start as usize <= index) - 1;
        (route, index - self.starts[route] as usize)
    }

    /// Starts to load what [`Self::span`] reads.
    #[inline(always)]
    pub(crate) fn prefetch_span(&self, route: usize) {
        if self.each == 0 {
            prefetch_index(&self.starts, route);
        }
    }

    /// Starts to load a route's first node, `node` and the one after it.
    #[inline(always)]
    pub(crate) fn prefetch_nodes(&self, route: usize, node: usize) {
        let first = self.span(route).start;
        [0, node, node + 2].into_iter().for_each(|node| prefetch_index(&self.nodes, first + node));
    }

    /// Where a route's nodes lie in [`Self::all_nodes`].
    #[inline]
    pub(crate) fn span(&self, route: usize) -> Range<usize> {
        match self.each {
            0 => self.starts[route] as usize..self.starts[route + 1] as usize,
            each => route * each..(route + 1) * each,
        }
    }
}
