//! Checks those who are left waiting.
//!
//! An agent is *passed over* in a tick if it gets nothing, though something was on offer at its turn in
//! the queue. That route is then either still on offer, or has gone to an agent behind it. One
//! seat counts for one such agent: the next in the queue could not have had it too.

use std::collections::{BTreeMap, HashMap};

use super::ClaimChecker;
use super::grants::{LoggedGrant, why_not_open};
use super::holders::Holders;
use crate::audit::findings::Findings;
use crate::audit::sample::Sample;
use crate::audit::shadow::ShadowWorld;
use crate::model::{EntityId, Promise, Rule, Subject, TickView};

/// The ticks of one wait in which an agent has been passed over.
#[derive(Default)]
pub(super) struct PassedOver {
    since: u32,
    latest: u32,
    /// Those in which its route went to an agent behind it.
    overtaken: u32,
    /// Those in which its route was left. They are forgotten if that then goes to an agent ahead of it.
    left: u32,
}

/// The seats that this round's passed-over agents could have had.
#[derive(Default)]
struct MissedSeats {
    /// Each grant's route and index, sorted. It is filled when it is first needed.
    granted: Vec<(u32, usize)>,
    /// By route.
    taken: HashMap<u32, usize>,
}

impl MissedSeats {
    /// Takes one for an agent that has `ahead` grants before it. Returns whether that was the last.
    fn take_last(
        &mut self,
        shadow: &ShadowWorld,
        holders: &Holders,
        grants: &[LoggedGrant],
        ahead: usize,
        route: u32,
    ) -> bool {
        if self.granted.is_empty() {
            self.granted.extend(grants.iter().map(|grant| grant.route).zip(0..));
            self.granted.sort_unstable();
        }
        let [first, end] = [ahead, usize::MAX]
            .map(|index| self.granted.partition_point(|&it| it < (route, index)));
        let left =
            shadow.map().routes.capacity(route as usize).saturating_sub(holders.count(route));
        let taken = self.taken.entry(route).or_default();
        *taken += 1;
        *taken >= left as usize + (end - first)
    }
}

impl ClaimChecker {
    /// Call it once all `grants` are entered. A grant that is out of turn goes into `by_grant`, under its
    /// index, and the rest is returned.
    pub(super) fn check_waits(
        &mut self,
        shadow: &ShadowWorld,
        sample: &Sample,
        grants: &[LoggedGrant],
        view: &dyn TickView,
        by_grant: &mut BTreeMap<usize, Findings>,
    ) -> Findings {
        let mut out_of_turn = |index: usize, ahead: EntityId| {
            let LoggedGrant { agent, route, .. } = grants[index];
            let (name, about) = (shadow.name(agent), [shadow.route(route), Subject::Entity(agent)]);
            let detail = format_args!("`{name}` was served first, from further back in the queue");
            by_grant.entry(index).or_default().add(shadow, Rule::QueueOrder, ahead, &about, detail);
        };
        if let Some(index) = grants.array_windows().position(|[one, next]| one.place > next.place) {
            out_of_turn(index, grants[index + 1].agent);
        }
        self.queue.tidy(shadow);
        let (now, mut has_offers) = (self.grants, self.offers.has_any(self.grants));
        let mut seats = MissedSeats::default();
        let may_idle = self.terms.promise == Promise::Loose && self.terms.limits.ticks.is_some();
        let window = sample.window(shadow.tick, self.queue.waiting);
        let (mut findings, mut passed) = (Findings::default(), Vec::new());
        for (index, place @ (_, since, agent)) in
            self.queue.waiters(shadow).enumerate().take(window.end)
        {
            let ahead = grants.partition_point(|grant| grant.place < place);
            let (turn, from) = (now - (grants.len() - ahead) as u64, || view.pose(agent).position);
            if turn == now && !has_offers {
                break;
            } else if (1..window.start).contains(&index)
                || !self.offers.has_any_for(shadow, agent, from, turn)
            {
                continue;
            }
            if !may_idle
                && findings.is_clean()
                && let Some(route) = self.offers.best(shadow, agent, from(), now)
            {
                self.report_idle(shadow, agent, route, &mut findings);
            }
            let best = self.offers.best(shadow, agent, from(), turn);
            if self.is_exact() {
                for (index, &LoggedGrant { route, victim, .. }) in
                    grants.iter().enumerate().skip(ahead)
                {
                    if Some(route) == best
                        || victim.is_none() && why_not_open(shadow, agent, route, view).is_none()
                    {
                        out_of_turn(index, agent);
                    }
                }
                break;
            }
            passed.push((agent, since, self.offers.has_any_for(shadow, agent, from, now)));
            if let Some(route) =
                best.filter(|&route| seats.take_last(shadow, &self.holders, grants, ahead, route))
            {
                self.offers.set_aside(shadow, route);
                has_offers = self.offers.has_any(now);
            }
        }
        self.offers.restore(shadow);
        passed.into_iter().for_each(|passed| self.pass_over(shadow, passed, &mut findings));
        findings
    }

    /// `is_left` says whether there is still something that the agent could have.
    fn pass_over(
        &mut self,
        shadow: &ShadowWorld,
        (agent, since, is_left): (EntityId, u32, bool),
        findings: &mut Findings,
    ) {
        let counts = self.passed_over.entry(agent).or_default();
        if counts.since != since {
            *counts = PassedOver { since, ..PassedOver::default() };
        } else if counts.latest + 1 != shadow.tick {
            counts.left = 0;
        }
        *if is_left { &mut counts.left } else { &mut counts.overtaken } += 1;
        counts.latest = shadow.tick;
        let ticks = counts.left + counts.overtaken;
        self.concessions.passed_over = self.concessions.passed_over.max(ticks);
        if let Some(limit) = self.terms.limits.ticks.filter(|&limit| limit == ticks - 1) {
            let detail = format_args!(
                "it has waited since tick {since}, and could have been served in {ticks} of those \
                 ticks; the strategy promises at most {limit}"
            );
            findings.add(shadow, Rule::Starvation, agent, &[], detail);
        }
    }

    fn report_idle(
        &self,
        shadow: &ShadowWorld,
        agent: EntityId,
        route: u32,
        findings: &mut Findings,
    ) {
        let (free, waiting) = (self.holders.free_routes, self.queue.waiting);
        let detail = match self.holders.is_free(shadow, route) {
            true => format!("routes left free: {free}; agents left waiting: {waiting}"),
            false => "it is left waiting, and could take the route from a holder of lower priority"
                .into(),
        };
        findings.add(shadow, Rule::IdleRoute, agent, &[shadow.route(route)], detail);
    }
}
