//! Checks that each agent was granted the nearest node that was free.

use std::collections::HashMap;

use glam::Vec3;

use super::nearest::{FreeNodes, Nearness, nearness};
use crate::audit::findings::Findings;
use crate::audit::shadow::ShadowWorld;
use crate::model::{EntityId, Rule, Subject};

/// A thread checks this many grants at a time.
const CHUNK: usize = 128;

/// A grant to check.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub agent: EntityId,
    pub from: Vec3,
    pub route: u32,
    pub node: u32,
    /// Its number among all grants, by which [`FreeNodes`] counts time.
    pub number: u64,
}

impl Choice {
    fn nearness(&self, shadow: &ShadowWorld) -> Nearness {
        let routes = &shadow.map().routes;
        let index = routes.span(self.route as usize).start + self.node as usize;
        nearness(self.from, routes.all_nodes()[index], index as u32)
    }

    /// `rival` got the nearer node's route in the same tick, if anyone did.
    fn report(
        &self,
        shadow: &ShadowWorld,
        nearer: Nearness,
        rival: Option<EntityId>,
        findings: &mut Findings,
    ) {
        let (other, other_node) = shadow.map().routes.locate(nearer.1 as usize);
        let squares = [self.nearness(shadow), nearer].map(|(squared, _)| f32::from_bits(squared));
        let [granted, nearer] = squares.map(f32::sqrt);
        let (node, name) = (self.node, shadow.map().route_name(other as u32));
        let mut detail = format!(
            "node {node} is {granted} away, and node {other_node} of `{name}` was free at {nearer}"
        );
        let mut about = vec![shadow.route(self.route), shadow.route(other as u32)];
        if let Some(rival) = rival {
            let name = shadow.name(rival);
            detail += &format!("; `{name}` got that, but in no order of the grants was it first");
            about.push(Subject::Entity(rival));
        } else if squares[0] == squares[1] {
            detail += "; a tie goes to the earlier route, then the earlier node";
        } else if granted == nearer {
            detail += &format!("; the squared distances decide: {} and {}", squares[0], squares[1]);
        }
        findings.add(shadow, Rule::NotNearest, self.agent, &about, detail);
    }
}

/// An exact grant must be nearer than every node that was free at its turn, or win the tie.
pub(super) fn check_exact(
    shadow: &ShadowWorld,
    nodes: &FreeNodes,
    choices: &[Choice],
    findings: &mut Findings,
) {
    let chunks = choices.chunks(CHUNK).collect();
    let found = shadow.in_parallel(chunks, &|choices: &[Choice]| {
        let mut found = Findings::default();
        for choice in choices {
            if let Some(nearer) = nodes.nearer(choice.from, choice.number, choice.nearness(shadow))
            {
                choice.report(shadow, nearer, None, &mut found);
            }
        }
        found
    });
    found.into_iter().for_each(|found| findings.append(found));
}

/// Racing grants have no stated order, but there must be one in which no agent passes over a nearer
/// node. This builds that order, depth first: whoever got a nearer route must come earlier.
///
/// Each choice's route must be free for the grant numbered `now`. This marks them all as taken.
pub(super) fn check_racing(
    shadow: &ShadowWorld,
    nodes: &mut FreeNodes,
    choices: &[Choice],
    now: u64,
    findings: &mut Findings,
) {
    let routes = &shadow.map().routes;
    let by_route: HashMap<u32, usize> = choices.iter().map(|it| it.route).zip(0..).collect();
    let (mut is_begun, mut stack) = (vec![false; choices.len()], Vec::new());
    for first in 0..choices.len() {
        stack.extend(Some(first).filter(|&first| !is_begun[first]));
        while let Some(&top) = stack.last() {
            let choice = &choices[top];
            is_begun[top] = true;
            if let Some(nearer) = nodes.nearer(choice.from, now, (choice.nearness(shadow).0, 0)) {
                let route = routes.locate(nearer.1 as usize).0 as u32;
                let rival = by_route.get(&route).copied().filter(|_| route != choice.route);
                if let Some(rival) = rival.filter(|&rival| !is_begun[rival]) {
                    stack.push(rival);
                    continue;
                }
                choice.report(shadow, nearer, rival.map(|rival| choices[rival].agent), findings);
            }
            nodes.set_free_until(routes, choice.route, 0);
            stack.pop();
        }
    }
}
