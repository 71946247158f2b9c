//! Agents and routes that are removed, and what they leave behind.
//!
//! A game logs either under `entity`. That means a route if only a route has had the name, and it is
//! no number: games number their agents and their routes alike.

use super::ClaimJudge;
use super::holds::{History, Hold};
use crate::audit::log::findings::LogFindings;
use crate::model::{LogRow, Moment, Rule};

#[derive(Clone, Copy)]
enum Named {
    Agent(usize),
    Route(usize),
}

#[derive(Clone, Copy)]
pub(super) struct Removal {
    named: Named,
    line: usize,
    at: Moment,
}

impl ClaimJudge {
    pub(super) fn remove(&mut self, row: LogRow<'_>, findings: &mut LogFindings) {
        let named = self.named(row);
        if let Named::Agent(agent) = named
            && !self.rules.removes_only_entities
            && !self.agents.get(agent).has_acted
            && self.routes.find(row.entity).is_some()
        {
            self.tally.ambiguous_removal.get_or_insert(row.line);
        }
        let (history, holds) = match named {
            Named::Agent(agent) => {
                self.end_wait(agent, row, findings);
                (self.agents.history(agent), self.holds.count_of_agent(agent))
            }
            Named::Route(route) => (self.routes.history(route), self.holds.count_of_route(route)),
        };
        history.removed = Some(row.line);
        self.leaving.extend((holds > 0).then_some(Removal { named, line: row.line, at: row.at }));
    }

    pub(super) fn spawn(&mut self, row: LogRow<'_>) {
        let history = match self.named(row) {
            Named::Agent(agent) => self.agents.history(agent),
            Named::Route(route) => self.routes.history(route),
        };
        (history.removed, history.capacity) = (None, row.capacity.or(history.capacity));
    }

    fn named(&mut self, row: LogRow<'_>) -> Named {
        match self.routes.find(row.entity).filter(|_| self.can_mean_route(row.entity)) {
            _ if row.entity.is_empty() => Named::Route(self.routes.number(row.target)),
            Some(route) => Named::Route(route),
            None => Named::Agent(self.agents.number(row.entity)),
        }
    }

    /// What was removed before anyone had asked for it may now turn out to be a route.
    pub(super) fn on_new_route(&mut self, route: usize) {
        let Some(namesake) = self.agents.find(self.routes.name(route)) else { return };
        self.has_shared_names |= self.agents.get(namesake).has_acted;
        if self.can_mean_route(self.routes.name(route)) {
            let (&History { removed, capacity, .. }, own) =
                (self.agents.get(namesake), self.routes.history(route));
            (own.removed, own.capacity) = (removed, own.capacity.or(capacity));
        }
    }

    fn can_mean_route(&self, name: &str) -> bool {
        !self.rules.removes_only_entities && !self.has_shared_names && name.parse::<i128>().is_err()
    }

    /// Checks that a claim's agent and route both exist.
    pub(super) fn judge_presence(&mut self, claim: Hold, findings: &mut LogFindings) {
        let gone = |what, line| {
            format!("{what} was removed on line {line}, and no `spawn` brought it back")
        };
        if let Some(line) = self.agents.history(claim.agent).removed.take() {
            self.report(Rule::NotWaiting, claim, gone("it", line), findings);
        }
        if let Some(line) = self.routes.get(claim.route).removed {
            self.report(Rule::NotOpen, claim, gone("the target", line), findings);
        }
    }

    pub(super) fn judge_removals(
        &mut self,
        is_over: impl Fn(Moment) -> bool,
        findings: &mut LogFindings,
    ) {
        while let Some(Removal { named, line, at }) = self.leaving.pop_front_if(|it| is_over(it.at))
        {
            let (holds, what): (Vec<_>, _) = match named {
                Named::Agent(agent) => {
                    (self.holds.of_agent(agent, line).collect(), "it is removed, and")
                }
                Named::Route(route) => {
                    (self.holds.of_route(route, line).collect(), "the target is removed, and it")
                }
            };
            for hold in holds {
                let detail = format!("{what} keeps its claim of line {}", hold.line);
                self.report(Rule::Leak, Hold { line, since: at, ..hold }, detail, findings);
                self.drop_hold(hold);
            }
        }
    }
}
