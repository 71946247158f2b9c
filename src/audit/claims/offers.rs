//! What each agent could have had, and until which grant.

use glam::Vec3;
use indexmap::{IndexMap, IndexSet};

use super::holders::Holders;
use super::nearest::{FreeNodes, Nearness};
use crate::audit::shadow::ShadowWorld;
use crate::model::{EntityId, NEVER, Tags};

/// The `free_until` of a route that is still on offer.
const STILL: u64 = u64::MAX;

/// In each region, a tree for each set of needs. Another for each preempting priority takes a route for free while it
/// has a holder below that.
#[derive(Default)]
pub(super) struct Offers {
    kinds: IndexSet<(Tags, Option<i32>)>,
    /// Those that have a route.
    regions: IndexSet<u32>,
    /// One of each kind for each region, and then for one that has no route.
    trees: Vec<FreeNodes>,
    /// For each of the scenario's agent rules, its tree of free routes, and of those to preempt.
    trees_of: Vec<(usize, Option<usize>)>,
    /// Each tree and route that is set aside, with its true value.
    set_aside: Vec<(usize, u32, u64)>,
}

impl Offers {
    /// For a map on which nothing is held.
    pub fn new(shadow: &ShadowWorld) -> Self {
        let mut kinds = IndexSet::new();
        let trees_of = shadow.scenario.agent_rules.iter().map(|rules| {
            let mut tree = |below| kinds.insert_full((rules.needs, below)).0;
            (tree(None), rules.preempts.then(|| tree(Some(rules.priority))))
        });
        let trees_of = trees_of.collect();
        let (routes, mut by_region) = (&shadow.map().routes, IndexMap::<u32, Vec<u32>>::new());
        for route in 0..routes.len() as u32 {
            by_region.entry(shadow.region_of_route(route)).or_default().push(route);
        }
        let mut trees = Vec::new();
        for region in by_region.values().chain([&Vec::new()]) {
            for &(needs, below) in &kinds {
                let has_tags = |&route: &u32| routes.tags(route as usize).contains(needs);
                let chosen = Vec::from_iter(region.iter().copied().filter(has_tags));
                let until = if below.is_none() { STILL } else { 0 };
                trees.push(shadow.workers.install(|| FreeNodes::new(routes, &chosen, until)));
            }
        }
        Self {
            kinds,
            regions: by_region.into_keys().collect(),
            trees,
            trees_of,
            set_aside: Vec::new(),
        }
    }

    /// The index of a region's first tree.
    #[inline]
    fn first_tree(&self, region: u32) -> usize {
        match self.regions.first() == Some(&region) {
            true => 0,
            false => {
                self.regions.get_index_of(&region).unwrap_or(self.regions.len()) * self.kinds.len()
            }
        }
    }

    /// The free routes that have an agent's tags, and that it can walk to from where it stands. Then
    /// those that it could take from a holder, if it preempts.
    pub fn trees_for(
        &self,
        shadow: &ShadowWorld,
        agent: EntityId,
        from: impl FnOnce() -> Vec3,
    ) -> (&FreeNodes, Option<&FreeNodes>) {
        let trees = &self.trees[self.first_tree(shadow.region(from))..];
        let (free, preemptable) = self.trees_of[shadow.rules(agent).0];
        (&trees[free], preemptable.map(|tree| &trees[tree]))
    }

    pub fn has_any(&self, grant: u64) -> bool {
        self.trees.iter().any(|tree| tree.has_any(grant))
    }

    /// Whether anything was on offer to an agent for the grant of this number.
    pub fn has_any_for(
        &self,
        shadow: &ShadowWorld,
        agent: EntityId,
        from: impl Fn() -> Vec3,
        grant: u64,
    ) -> bool {
        let is_limited = shadow.rules(agent).1.search_radius.is_finite();
        let (free, preemptable) = self.trees_for(shadow, agent, &from);
        [free].into_iter().chain(preemptable).any(|tree| tree.has_any(grant))
            && (!is_limited || self.best(shadow, agent, from(), grant).is_some())
    }

    /// The route that the rules would have given it then.
    pub fn best(
        &self,
        shadow: &ShadowWorld,
        agent: EntityId,
        from: Vec3,
        grant: u64,
    ) -> Option<u32> {
        let (free, preemptable) = self.trees_for(shadow, agent, || from);
        let mut trees = [free].into_iter().chain(preemptable);
        let (_, node) = trees.find_map(|tree| tree.nearer(from, grant, edge(shadow, agent)))?;
        Some(shadow.map().routes.locate(node as usize).0 as u32)
    }

    /// Notes that a route's holders have changed, between rounds.
    pub fn update(&mut self, shadow: &ShadowWorld, holders: &Holders, route: u32) {
        self.change(shadow, route, |below, until| {
            match is_offered(shadow, holders, route, below, NEVER) {
                true => Some(STILL),
                false => (until == STILL).then_some(0),
            }
        });
    }

    /// Notes the grant of this number. What it puts on offer to those who preempt comes too late for
    /// this round, and waits for [`Self::update`].
    pub fn on_grant(&mut self, shadow: &ShadowWorld, holders: &Holders, route: u32, number: u64) {
        self.change(shadow, route, |below, until| {
            (until == STILL && !is_offered(shadow, holders, route, below, shadow.tick))
                .then_some(number + 1)
        });
    }

    /// Pretends that a full route was free up to another grant.
    pub fn set_free_until(&mut self, shadow: &ShadowWorld, route: u32, until: u64) {
        self.change(shadow, route, |below, _| below.is_none().then_some(until));
    }

    /// Offers a route to nobody, until [`Self::restore`].
    pub fn set_aside(&mut self, shadow: &ShadowWorld, route: u32) {
        let (routes, first) =
            (&shadow.map().routes, self.first_tree(shadow.region_of_route(route)));
        for (index, (&(needs, _), tree)) in
            (first..).zip(self.kinds.iter().zip(&mut self.trees[first..]))
        {
            if routes.tags(route as usize).contains(needs) {
                self.set_aside.push((index, route, tree.free_until(routes, route)));
                tree.set_free_until(routes, route, 0);
            }
        }
    }

    pub fn restore(&mut self, shadow: &ShadowWorld) {
        while let Some((tree, route, until)) = self.set_aside.pop() {
            self.trees[tree].set_free_until(&shadow.map().routes, route, until);
        }
    }

    fn change(
        &mut self,
        shadow: &ShadowWorld,
        route: u32,
        new: impl Fn(Option<i32>, u64) -> Option<u64>,
    ) {
        let (routes, first) =
            (&shadow.map().routes, self.first_tree(shadow.region_of_route(route)));
        for (&(needs, below), tree) in self.kinds.iter().zip(&mut self.trees[first..]) {
            if routes.tags(route as usize).contains(needs) {
                let old = tree.free_until(routes, route);
                if let Some(new) = new(below, old).filter(|&new| new != old) {
                    tree.set_free_until(routes, route, new);
                }
            }
        }
    }
}

/// Only a holder that was granted the route `before` this tick can be preempted.
fn is_offered(
    shadow: &ShadowWorld,
    holders: &Holders,
    route: u32,
    below: Option<i32>,
    before: u32,
) -> bool {
    let Some(below) = below else { return holders.is_free(shadow, route) };
    let mut lower = holders.ranked(route).take_while(|&(priority, ..)| priority < below);
    lower.any(|(_, granted, _)| granted.0 < before)
}

/// Sorts after every node within an agent's search radius, and before all others.
pub(super) fn edge(shadow: &ShadowWorld, agent: EntityId) -> Nearness {
    let radius = shadow.rules(agent).1.search_radius;
    ((radius * radius).to_bits(), u32::MAX)
}
