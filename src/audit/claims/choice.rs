//! Checks that each agent was granted the nearest node that was free.

use std::collections::HashMap;

use glam::{DVec2, Vec3};

use super::ClaimChecker;
use super::grants::LoggedGrant;
use super::nearest::{Nearness, nearness};
use super::offers::{Offers, edge};
use crate::audit::findings::Findings;
use crate::audit::shadow::ShadowWorld;
use crate::model::{EntityId, Exhibit, Promise, Rule, Subject};

/// A thread checks this many grants at a time.
const CHUNK: usize = 128;

/// A grant to check.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub grant: LoggedGrant,
    pub from: Vec3,
    /// Its number among all grants, by which [`Offers`] counts time.
    pub number: u64,
}

impl Choice {
    fn nearness(&self, shadow: &ShadowWorld) -> Nearness {
        let routes = &shadow.map().routes;
        let index = routes.span(self.grant.route as usize).start + self.grant.node as usize;
        nearness(self.from, routes.all_nodes()[index], index as u32)
    }

    /// The node that it got, and the one of this index that it should have.
    fn exhibits(&self, shadow: &ShadowWorld, due: u32) -> [Exhibit; 2] {
        let (from, due) = (self.from, shadow.map().routes.all_nodes()[due as usize]);
        [Exhibit::Granted { from, to: self.grant.position(shadow) }, Exhibit::Due { from, to: due }]
    }

    /// A node on offer to it for the grant of this number, and nearer than `bound`.
    fn nearer(
        &self,
        shadow: &ShadowWorld,
        offers: &Offers,
        number: u64,
        bound: Nearness,
    ) -> Option<Nearness> {
        let (free, preemptable) = offers.trees_for(shadow, self.grant.agent, || self.from);
        let nodes = if self.grant.victim.is_some() { preemptable? } else { free };
        nodes.nearer(self.from, number, bound)
    }

    /// Checks that a preempting agent had no free route open to it. Returns whether all is well.
    fn check_need(
        &self,
        shadow: &ShadowWorld,
        offers: &Offers,
        number: u64,
        findings: &mut Findings,
    ) -> bool {
        let LoggedGrant { agent, route, victim: Some((.., victim)), .. } = self.grant else {
            return true;
        };
        let (free, _) = offers.trees_for(shadow, agent, || self.from);
        let free = free.nearer(self.from, number, edge(shadow, agent));
        let Some((_, node)) = free else { return true };
        let free = shadow.map().routes.locate(node as usize).0 as u32;
        let (name, other) = (shadow.name(victim.0), shadow.map().route_name(free));
        let detail = format_args!(
            "it took the route from `{name}`, though `{other}` was free and open to it"
        );
        let about = [shadow.route(route), Subject::Entity(victim.0), shadow.route(free)];
        findings.add(shadow, Rule::WrongPreemption, agent, &about, detail);
        findings.exhibit(|| self.exhibits(shadow, node));
        false
    }

    /// `rival` got the nearer node's route in the same tick, if anyone did.
    fn report(
        &self,
        shadow: &ShadowWorld,
        nearer: Nearness,
        rival: Option<EntityId>,
        factor: f32,
        findings: &mut Findings,
    ) {
        let due = nearer.1;
        let (other, other_node) = shadow.map().routes.locate(due as usize);
        let squares = [self.nearness(shadow), nearer].map(|(squared, _)| f32::from_bits(squared));
        let [granted, nearer] = squares.map(f32::sqrt);
        let (node, name) = (self.grant.node, shadow.map().route_name(other as u32));
        let state = if self.grant.victim.is_some() { "had a lower holder" } else { "was free" };
        let mut detail = format!(
            "node {node} is {granted} away, and node {other_node} of `{name}` {state} at {nearer}"
        );
        if factor > 1.0 {
            detail += &format!("; the strategy promises at most {factor} times as far");
        }
        let mut about = vec![shadow.route(self.grant.route), shadow.route(other as u32)];
        if let Some(rival) = rival {
            let name = shadow.name(rival);
            detail += &format!("; `{name}` got that, but in no order of the grants was it first");
            about.push(Subject::Entity(rival));
        } else if squares[0] == squares[1] {
            detail += "; a tie goes to the earlier route, then the earlier node";
        } else if granted == nearer {
            detail += &format!("; the squared distances decide: {} and {}", squares[0], squares[1]);
        }
        findings.add(shadow, Rule::NotNearest, self.grant.agent, &about, detail);
        findings.exhibit(|| self.exhibits(shadow, due));
    }
}

/// The grants of one route in a tick.
#[derive(Default)]
struct Rivals {
    /// Indexes of choices.
    to_begin: Vec<usize>,
    unfinished: usize,
}

impl ClaimChecker {
    /// An exact grant must be nearer than every node that was on offer at its turn, or win the tie.
    pub(super) fn check_in_order(
        &self,
        shadow: &ShadowWorld,
        choices: &[Choice],
        findings: &mut Findings,
    ) {
        let found = shadow.in_parallel(choices.chunks(CHUNK).collect(), &|choices: &[Choice]| {
            let mut found = Findings::default();
            for choice in choices {
                if choice.check_need(shadow, &self.offers, choice.number, &mut found)
                    && let Some(nearer) =
                        choice.nearer(shadow, &self.offers, choice.number, choice.nearness(shadow))
                {
                    choice.report(shadow, nearer, None, 1.0, &mut found);
                }
            }
            found
        });
        found.into_iter().for_each(|found| findings.append(found));
    }

    /// For racing and loose grants, which have no stated order. A preemption is held against what is
    /// left when the round is over.
    pub(super) fn check_in_any_order(
        &mut self,
        shadow: &ShadowWorld,
        choices: &[Choice],
        findings: &mut Findings,
    ) {
        self.measure(shadow, choices);
        let factor =
            if self.terms.promise == Promise::Loose { self.terms.limits.factor } else { Some(1.0) };
        for choice in choices {
            let Some(victim) = choice.grant.victim else { continue };
            self.check_victim(shadow, choice.grant, victim, findings);
            if choice.check_need(shadow, &self.offers, self.grants, findings)
                && let Some(factor) = factor
                && let Some(nearer) =
                    choice.nearer(shadow, &self.offers, self.grants, bound(shadow, choice, factor))
            {
                choice.report(shadow, nearer, None, factor, findings);
            }
        }
        if let Some(factor) = factor {
            let free = Vec::from_iter(choices.iter().filter(|it| it.grant.victim.is_none()));
            self.find_order(shadow, &free, factor, findings);
        }
    }

    /// Adds each distance granted, and that to the nearest node at its turn in the queue.
    fn measure(&mut self, shadow: &ShadowWorld, choices: &[Choice]) {
        let sums = shadow.in_parallel(choices.chunks(CHUNK).collect(), &|choices: &[Choice]| {
            let distances = choices.iter().map(|choice| {
                let granted = choice.nearness(shadow);
                let nearest = choice.nearer(shadow, &self.offers, choice.number, granted);
                let squares =
                    [granted, nearest.unwrap_or(granted)].map(|(bits, _)| f32::from_bits(bits));
                DVec2::from(squares.map(|square| f64::from(square).sqrt()))
            });
            distances.sum::<DVec2>()
        });
        let sum: DVec2 = sums.into_iter().sum();
        self.concessions.granted += sum.x;
        self.concessions.nearest += sum.y;
    }

    /// There must be an order in which no agent passes over a node that is nearer by more than `factor`.
    /// This builds it, depth first: all who filled a nearer route must come earlier.
    fn find_order(
        &mut self,
        shadow: &ShadowWorld,
        choices: &[&Choice],
        factor: f32,
        findings: &mut Findings,
    ) {
        let (now, mut filled) = (self.grants, HashMap::<u32, Rivals>::new());
        for (index, route) in choices.iter().map(|it| it.grant.route).enumerate() {
            if !self.holders.is_free(shadow, route) {
                let rivals = filled.entry(route).or_default();
                rivals.to_begin.push(index);
                rivals.unfinished += 1;
                self.offers.set_free_until(shadow, route, now + 1);
            }
        }
        let (mut is_begun, mut stack) = (vec![false; choices.len()], Vec::new());
        for first in 0..choices.len() {
            stack.extend(Some(first).filter(|&first| !is_begun[first]));
            while let Some(&top) = stack.last() {
                let choice = choices[top];
                is_begun[top] = true;
                if let Some(nearer) =
                    choice.nearer(shadow, &self.offers, now, bound(shadow, choice, factor))
                {
                    let route = shadow.map().routes.locate(nearer.1 as usize).0 as u32;
                    let rivals = filled.get_mut(&route).filter(|_| route != choice.grant.route);
                    let mut rival = None;
                    if let Some(Rivals { to_begin, .. }) = rivals {
                        if let Some(next) =
                            std::iter::from_fn(|| to_begin.pop()).find(|&it| !is_begun[it])
                        {
                            stack.push(next);
                            continue;
                        }
                        let mut begun = stack.iter().rev().map(|&it| choices[it].grant);
                        rival = begun.find(|grant| grant.route == route).map(|grant| grant.agent);
                    }
                    choice.report(shadow, nearer, rival, factor, findings);
                }
                if let Some(rivals) = filled.get_mut(&choice.grant.route) {
                    rivals.unfinished -= 1;
                    if rivals.unfinished == 0 {
                        self.offers.set_free_until(shadow, choice.grant.route, 0);
                    }
                }
                stack.pop();
            }
        }
    }
}

/// A node that sorts before this is nearer than a choice by more than `factor`, and than rounding.
fn bound(shadow: &ShadowWorld, choice: &Choice, factor: f32) -> Nearness {
    let slack = if factor > 1.0 { 1.0 + 1e-5 } else { 1.0 };
    let squared =
        f32::from_bits(choice.nearness(shadow).0) / (factor * factor * slack).min(f32::MAX);
    (squared.to_bits(), 0)
}
