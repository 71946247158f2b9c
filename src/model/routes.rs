//! The routes of one map, stored flat.

use std::ops::Range;

use glam::Vec3;
use prefetch_index::prefetch_index;

use super::claim_rules::{RouteRules, Tags};

/// The routes of one map, numbered from 0 in file order. Each has at least one node.
///
/// Nodes are in simulation space: f32, around the world's own centre.
#[derive(Clone, Debug, PartialEq)]
pub struct Routes {
    nodes: Vec<Vec3>,
    len: usize,
    /// The nodes per route, if all routes have the same number. It saves a cache miss on `starts`.
    stride: Option<usize>,
    /// Otherwise, route `r` owns `nodes[starts[r]..starts[r + 1]]`.
    starts: Vec<u32>,
    /// By route, up to the last that is not plain.
    rules: Vec<RouteRules>,
    has_back_and_forth: bool,
    /// Empty unless the scenario uses [`Features::WALLS`](crate::Features::WALLS).
    regions: Vec<u32>,
}

impl Routes {
    pub(crate) fn with_capacity(routes: usize, nodes: usize) -> Self {
        let (nodes, starts) = (Vec::with_capacity(nodes), Vec::with_capacity(routes + 1));
        let (rules, regions) = Default::default();
        Self { nodes, len: 0, stride: None, starts, rules, has_back_and_forth: false, regions }
    }

    pub(crate) fn push(&mut self, nodes: impl IntoIterator<Item = Vec3>) {
        self.nodes.extend(nodes);
        self.len += 1;
        if self.len == 1 {
            self.stride = Some(self.nodes.len());
        }
        if let Some(stride) = self.stride.take_if(|stride| *stride * self.len != self.nodes.len()) {
            self.starts.extend((0..self.len).map(|route| (route * stride) as u32));
        }
        self.starts.extend(self.stride.is_none().then_some(self.nodes.len() as u32));
    }

    /// Gives `rules` to each route from `first` on.
    pub(crate) fn set_rules(&mut self, first: usize, rules: RouteRules) {
        if rules != RouteRules::PLAIN {
            self.rules.resize(first, RouteRules::PLAIN);
            self.rules.resize(self.len, rules);
            self.has_back_and_forth |= rules.is_back_and_forth;
        }
    }

    #[inline]
    pub(crate) fn rules(&self, route: usize) -> RouteRules {
        self.rules.get(route).copied().unwrap_or(RouteRules::PLAIN)
    }

    /// How many agents may hold a route at once.
    #[inline]
    pub fn capacity(&self, route: usize) -> u32 {
        self.rules(route).capacity
    }

    /// Those of a route's tags that some agent needs.
    #[inline]
    pub fn tags(&self, route: usize) -> Tags {
        self.rules(route).tags
    }

    pub(crate) fn set_regions(&mut self, regions: Vec<u32>) {
        self.regions = regions;
    }

    /// A route can be walked to only from its own [region](crate::Round::region). It is always 0 unless
    /// the scenario uses [`Features::WALLS`](crate::Features::WALLS).
    #[inline]
    pub fn region(&self, route: usize) -> u32 {
        self.regions.get(route).copied().unwrap_or(0)
    }

    /// Numbers the leg that begins `step` nodes into a route's round trip, below [`Self::legs`].
    #[inline(always)]
    pub(crate) fn leg(&self, route: usize, step: usize) -> usize {
        (self.span(route).start << u32::from(self.has_back_and_forth)) + step
    }

    pub(crate) fn legs(&self) -> usize {
        self.nodes.len() << u32::from(self.has_back_and_forth)
    }

    /// How many nodes a holder passes before it starts over: on the way back, too.
    #[inline(always)]
    pub(crate) fn nodes_in_round_trip(&self, route: usize) -> usize {
        let nodes = self.span(route).len();
        let turns = self.has_back_and_forth && self.rules(route).is_back_and_forth;
        if turns { nodes.max(2 * nodes - 2) } else { nodes }
    }

    /// How many routes there are.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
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

    /// Whether there is such a route, with such a node.
    #[inline]
    pub(crate) fn has(&self, route: u32, node: u32) -> bool {
        (route as usize) < self.len && (node as usize) < self.span(route as usize).len()
    }

    /// Every node, route after route: a lower index here wins a tie.
    pub(crate) fn all_nodes(&self) -> &[Vec3] {
        &self.nodes
    }

    /// The route, and the node of it, at an index of [`Self::all_nodes`].
    pub(crate) fn locate(&self, index: usize) -> (usize, usize) {
        let route = match self.stride {
            Some(stride) => index / stride,
            None => self.starts.partition_point(|&start| start as usize <= index) - 1,
        };
        (route, index - self.span(route).start)
    }

    /// Prefetches what [`Self::span`] reads.
    #[inline(always)]
    pub(crate) fn prefetch_span(&self, route: usize) {
        if self.stride.is_none() {
            prefetch_index(&self.starts, route);
        }
    }

    #[inline(always)]
    pub(crate) fn prefetch_rules(&self, route: usize) {
        prefetch_index(&self.rules, route);
    }

    /// Prefetches a route's first node, `node` and the one after it.
    #[inline(always)]
    pub(crate) fn prefetch_nodes(&self, route: usize, node: usize) {
        let first = self.span(route).start;
        [0, node, node + 2].into_iter().for_each(|node| prefetch_index(&self.nodes, first + node));
    }

    /// Where a route's nodes lie in [`Self::all_nodes`].
    #[inline]
    pub(crate) fn span(&self, route: usize) -> Range<usize> {
        match self.stride {
            None => self.starts[route] as usize..self.starts[route + 1] as usize,
            Some(stride) => route * stride..(route + 1) * stride,
        }
    }
}
