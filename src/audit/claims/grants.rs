//! Checks that each grant is safe, and enters it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use glam::Vec3;

use super::choice::Choice;
use super::holders::{Rank, rank};
use super::nearest::nearness;
use super::offers::edge;
use super::{ClaimChecker, queue};
use crate::audit::findings::Findings;
use crate::audit::sample::Sample;
use crate::audit::shadow::ShadowWorld;
use crate::model::{
    Coverage, EntityId, EventKind, Exhibit, Features, QueuePlace, ReleaseReason, Rule, Subject,
    Tags, Task, TickView,
};

/// A message names this many of a route's holders.
const HOLDERS_NAMED: usize = 4;

#[derive(Clone, Copy)]
pub(super) struct LoggedGrant {
    pub agent: EntityId,
    /// Of the current map.
    pub route: u32,
    pub node: u32,
    pub victim: Option<Rank>,
    /// The agent's place in the queue. If it had none, that of the grant before.
    pub place: QueuePlace,
}

impl LoggedGrant {
    /// That of the node.
    pub fn position(&self, shadow: &ShadowWorld) -> Vec3 {
        shadow.map().routes.nodes(self.route as usize)[self.node as usize]
    }

    /// The node, and the search radius if there is one, round an agent that stands at `from`.
    fn reach(&self, shadow: &ShadowWorld, from: Vec3) -> impl Iterator<Item = Exhibit> + use<> {
        let radius = shadow.rules(self.agent).1.search_radius;
        let radius = radius.is_finite().then_some(Exhibit::Radius { at: from, radius });
        [Exhibit::Granted { from, to: self.position(shadow) }].into_iter().chain(radius)
    }
}

impl ClaimChecker {
    pub fn check_grants(
        &mut self,
        shadow: &mut ShadowWorld,
        sample: &Sample,
        view: &dyn TickView,
        findings: &mut Findings,
        coverage: &mut Coverage,
    ) {
        self.update_queue(shadow);
        let (grants, first) = (logged_grants(shadow, view, findings), self.grants);
        self.grants += grants.len() as u64;
        let mut sampled = sample.grants(shadow.tick, grants.len()).peekable();
        // By the index of the grant, so that violations are listed in the grants' order.
        let (mut choices, mut found) = (Vec::new(), BTreeMap::new());
        for (index, &grant) in grants.iter().enumerate() {
            let (LoggedGrant { agent, route, .. }, mut own) = (grant, Findings::default());
            let closed = why_not_open(shadow, agent, route, view);
            if let Some(why) = &closed {
                own.add(shadow, Rule::NotOpen, agent, &[shadow.route(route)], why);
                own.exhibit(|| grant.reach(shadow, view.pose(agent).position));
            }
            self.check_preemption(shadow, grant, &mut own);
            self.check_grant(shadow, grant, &mut own);
            found.extend((!own.is_clean()).then_some((index, own)));
            let number = first + index as u64;
            if sampled.next_if_eq(&index).is_some() {
                let from = view.pose(agent).position;
                choices.extend(closed.is_none().then_some(Choice { grant, from, number }));
                coverage.grants_checked += 1;
            }
            self.enter(shadow, grant, number);
        }
        coverage.grants += grants.len() as u64;

        let waits = self.check_waits(shadow, sample, &grants, view, &mut found);
        let mut unchecked = &choices[..];
        for (index, own) in found {
            if self.is_exact() {
                let earlier = unchecked.partition_point(|it| it.number < first + index as u64);
                self.check_in_order(
                    shadow,
                    unchecked.split_off(..earlier).unwrap_or_default(),
                    findings,
                );
            }
            findings.append(own);
        }
        match self.is_exact() {
            true => self.check_in_order(shadow, unchecked, findings),
            false => self.check_in_any_order(shadow, unchecked, findings),
        }
        findings.append(waits);
        if shadow.scenario.features.contains(Features::PREEMPTION) {
            grants.iter().for_each(|it| self.offers.update(shadow, &self.holders, it.route));
        }
    }

    /// Takes the route from the grant's victim, if it has one.
    fn check_preemption(
        &mut self,
        shadow: &mut ShadowWorld,
        grant: LoggedGrant,
        findings: &mut Findings,
    ) {
        let LoggedGrant { agent, route, victim: Some(rank @ (lower, _, Reverse(victim))), .. } =
            grant
        else {
            return;
        };
        let (about, name) =
            ([shadow.route(route), Subject::Entity(victim)], || shadow.name(victim));
        if shadow.agent(victim).task.route() != Some(route) {
            let detail = "it was preempted from a route that it does not hold";
            return findings.add(shadow, Rule::WrongRelease, victim, &about[..1], detail);
        }
        let (_, rules) = shadow.rules(agent);
        if !rules.preempts {
            let detail = format_args!("it took the route from `{}`, and does not preempt", name());
            findings.add(shadow, Rule::WrongPreemption, agent, &about, detail);
        } else if lower >= rules.priority {
            let (name, own) = (name(), rules.priority);
            let detail = format_args!(
                "it has priority {own}, and took the route from `{name}`, which has {lower}"
            );
            findings.add(shadow, Rule::WrongPreemption, agent, &about, detail);
        } else if self.is_exact() {
            self.check_victim(shadow, grant, rank, findings);
        }
        self.unseat(shadow, victim, route, ReleaseReason::Preempted);
    }

    /// Checks that no holder from an earlier tick should have gone before the victim.
    pub(super) fn check_victim(
        &self,
        shadow: &ShadowWorld,
        grant: LoggedGrant,
        victim: Rank,
        findings: &mut Findings,
    ) {
        let mut before = self.holders.ranked(grant.route).take_while(|&other| other < victim);
        if let Some(due) = before.find(|(_, Reverse(granted), _)| *granted < shadow.tick) {
            let [lost, kept] = [victim, due].map(|(priority, Reverse(granted), Reverse(id))| {
                format!("`{}` (priority {priority}, granted in tick {granted})", shadow.name(id))
            });
            let about =
                [shadow.route(grant.route), Subject::Entity(victim.2.0), Subject::Entity(due.2.0)];
            let detail = format_args!("it took the route from {lost}, and {kept} was to go first");
            findings.add(shadow, Rule::WrongPreemption, grant.agent, &about, detail);
        }
    }

    fn check_grant(&self, shadow: &ShadowWorld, grant: LoggedGrant, findings: &mut Findings) {
        let (LoggedGrant { agent, route, .. }, about) = (grant, shadow.route(grant.route));
        if !self.holders.is_free(shadow, route) {
            let ranked = self.holders.ranked(route).take(HOLDERS_NAMED).map(|(.., it)| it.0);
            let holders = self.holders.only(route).map_or_else(|| ranked.collect(), |it| vec![it]);
            let names = Vec::from_iter(holders.iter().map(|&it| format!("`{}`", shadow.name(it))));
            let room = shadow.map().routes.capacity(route as usize);
            let detail = match (self.holders.count(route), names.join(", ")) {
                (1, name) => format!("{name} holds it"),
                (count, names) if names.is_empty() => format!("{count} agents hold it"),
                (count, names) => {
                    format!("it has room for {room}, and {count} hold it, such as {names}")
                }
            };
            let about = [about].into_iter().chain(holders.into_iter().map(Subject::Entity));
            findings.add(shadow, Rule::DoubleClaim, agent, &Vec::from_iter(about), detail);
        }
        let task = shadow.agent(agent).task;
        if let Some(held) = task.route() {
            let detail = format_args!("it holds `{}`", shadow.map().route_name(held));
            findings.add(shadow, Rule::TwoRoutes, agent, &[about, shadow.route(held)], detail);
        } else if task == Task::Idle {
            let detail = "it is resting, inactive or under a script's `move_to`";
            findings.add(shadow, Rule::NotWaiting, agent, &[about], detail);
        }
    }

    /// Applies a grant even if it is wrong, as the engine does.
    fn enter(&mut self, shadow: &mut ShadowWorld, grant: LoggedGrant, number: u64) {
        let (LoggedGrant { agent, route, node, .. }, tick) = (grant, shadow.tick);
        self.leave_queue(shadow, agent);
        let until = tick.saturating_add(shadow.params(agent).hold);
        shadow.agent_mut(agent).set_task(Task::Patrolling { route, node }, until);
        shadow.agent_mut(agent).granted = tick;
        self.holders.set(shadow, route, agent, true);
        self.offers.on_grant(shadow, &self.holders, route, number);
        self.wake_at(until, agent);
    }
}

/// A victim's release comes just before the claim that takes its place.
fn logged_grants(
    shadow: &ShadowWorld,
    view: &dyn TickView,
    findings: &mut Findings,
) -> Vec<LoggedGrant> {
    let (events, mut grants, mut victim) = (view.events(), Vec::new(), None);
    let mut place = (Reverse(i32::MAX), 0, EntityId(0));
    for (index, event) in events.iter().enumerate() {
        match event.kind {
            EventKind::Release { route, reason: ReleaseReason::Preempted } => {
                let next = events.get(index + 1).map(|next| next.kind);
                if matches!(next, Some(EventKind::Claim { route: claimed, .. }) if claimed == route)
                {
                    victim = Some(rank(shadow, event.entity));
                } else {
                    let (about, detail) = ([Subject::Route(route)], "nobody took its place");
                    findings.add(shadow, Rule::WrongPreemption, event.entity, &about, detail);
                }
            }
            EventKind::Claim { route, node } => {
                let (agent, route) = (event.entity, route.0 - shadow.map().first_route);
                place = queue::place(shadow, agent).unwrap_or(place);
                grants.push(LoggedGrant { agent, route, node, victim: victim.take(), place });
            }
            _ => {}
        }
    }
    grants
}

/// `None` if the route is open to the agent.
pub(super) fn why_not_open(
    shadow: &ShadowWorld,
    agent: EntityId,
    route: u32,
    view: &dyn TickView,
) -> Option<String> {
    let (routes, (_, rules)) = (&shadow.map().routes, shadow.rules(agent));
    let lacking = Tags(rules.needs.0 & !routes.tags(route as usize).0);
    if lacking != Tags::default() {
        return Some(format!(
            "it needs {}, which the route lacks",
            shadow.scenario.tag_list(lacking)
        ));
    }
    if shadow.region(|| view.pose(agent).position) != shadow.region_of_route(route) {
        return Some("walls cut it off from the route".into());
    }
    let from = rules.search_radius.is_finite().then(|| view.pose(agent).position)?;
    let nearest = routes.nodes(route as usize).iter().map(|&at| nearness(from, at, 0)).min()?;
    (nearest > edge(shadow, agent)).then(|| {
        let (distance, radius) = (f32::from_bits(nearest.0).sqrt(), rules.search_radius);
        let decimals = shadow.scenario.space.decimals() - 1;
        format!("the nearest node is {distance} away, and its search radius is {radius:.decimals$}")
    })
}
