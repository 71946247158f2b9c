//! Checks a log's claims, releases and removals against one another.
//!
//! An engine updates its objects in any order, so within one moment a route's new claim may be logged
//! before its old holder's release. A claim that conflicts with one from an earlier moment is
//! therefore checked only when its own moment ends.

use std::collections::{HashSet, VecDeque};
use std::mem::take;

use super::ROUNDING;
use super::findings::LogFindings;
use super::hold_times::HoldTimes;
use super::holds::{History, Hold, Holds, NameTable};
use crate::model::{InputError, LogRow, Logged, Moment, Rule};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ClaimRules {
    /// Routes may have been claimed before the log began.
    pub mid_game: bool,
    /// In seconds.
    pub max_hold: Option<f64>,
    pub tick_rate: Option<f64>,
    /// In a log without ticks: the seconds by which a release may follow its holder's removal.
    pub grace: f64,
}

#[derive(Debug, Default)]
pub(crate) struct ClaimTally {
    pub claims: u64,
    pub releases: u64,
    pub agents: u64,
    pub routes: u64,
    /// Releases whose claim could have come before the log began.
    pub inherited: u64,
    /// How many claims were logged before the release that allowed them, and the first one's line.
    pub early_claims: Option<(u64, usize)>,
    pub hold_times: HoldTimes,
    /// Whether lengths are in seconds. If not, they are in ticks.
    pub in_seconds: bool,
    pub still_held: u64,
    /// The oldest hold that is still open: its length so far, and its line.
    pub oldest: Option<(f64, usize)>,
}

#[derive(Default)]
pub(crate) struct ClaimJudge {
    rules: ClaimRules,
    tally: ClaimTally,
    agents: NameTable,
    routes: NameTable,
    holds: Holds,
    /// The current moment, and its first line.
    now: (Moment, usize),
    /// This moment's conflicting claims. A later release in the same moment may clear them.
    conflicting: Vec<Hold>,
    /// Agents that were removed while they held a route, with the line and the moment.
    leaving: VecDeque<(usize, usize, Moment)>,
    /// The agent and route of each hold dropped after a report, so its release is not reported too.
    dropped: HashSet<(usize, usize)>,
}

impl ClaimJudge {
    pub fn new(rules: ClaimRules) -> Self {
        Self { rules, ..Self::default() }
    }

    pub fn add(&mut self, row: LogRow<'_>, findings: &mut LogFindings) -> Result<(), InputError> {
        if row.at != self.now.0 {
            self.advance(row, findings)?;
        }
        let agent = self.agents.number(row.entity);
        match row.event {
            Logged::Claim => self.claim(agent, row, findings),
            Logged::Release => self.release(agent, row, findings),
            Logged::Removed => {
                self.agents.history(agent).removed = Some(row.line);
                if self.holds.of_agent(agent, row.line).next().is_some() {
                    self.leaving.push_back((agent, row.line, row.at));
                }
            }
            Logged::Spawned => self.agents.history(agent).removed = None,
            Logged::Passed(_) => {}
        }
        Ok(())
    }

    /// `end` is the moment of the log's last row, of whatever kind.
    pub fn finish(mut self, end: Moment, findings: &mut LogFindings) -> ClaimTally {
        self.judge_conflicting(findings);
        self.judge_removals(|_| true, findings);
        for hold in self.holds.all() {
            let length = self.length(hold, end).max(self.length(hold, self.now.0));
            self.judge_length(hold, length, "the log ends", findings);
            self.tally.still_held += 1;
            if self.tally.oldest.is_none_or(|(_, line)| hold.line < line) {
                self.tally.oldest = Some((length, hold.line));
            }
        }
        ClaimTally { agents: self.agents.claimed(), routes: self.routes.claimed(), ..self.tally }
    }

    fn advance(&mut self, row: LogRow<'_>, findings: &mut LogFindings) -> Result<(), InputError> {
        let ((before, line), at) = (self.now, row.at);
        let (clock, goes_back) = match at.tick {
            Some(_) => ("tick", at.tick < before.tick),
            None => ("time", at.time < before.time),
        };
        if goes_back {
            let cause = format!("the {clock} is earlier than that of line {line}");
            let help = format!("sort the rows by {clock}, and give each game a file of its own");
            return Err(InputError::new(cause).with_help(help));
        }
        self.tally.in_seconds = at.seconds(self.rules.tick_rate).is_some();
        if self.rules.max_hold.is_some() && !self.tally.in_seconds {
            return Err(InputError::new("--max-hold is in seconds, and the log has only ticks")
                .with_help("give the game's ticks in a second with --tick-rate"));
        }
        self.judge_conflicting(findings);
        let deadline = at.time.map(|time| time - self.rules.grace - ROUNDING);
        let is_over = |then: Moment| match at.tick {
            Some(_) => then.tick < at.tick,
            None => then.time < deadline,
        };
        self.judge_removals(is_over, findings);
        self.now = (at, row.line);
        Ok(())
    }

    fn claim(&mut self, agent: usize, row: LogRow<'_>, findings: &mut LogFindings) {
        let route = self.routes.number(row.target);
        let hold = Hold { agent, route, line: row.line, since: row.at };
        self.tally.claims += 1;
        self.routes.history(route).first_claim.get_or_insert(row.line);
        self.agents.history(agent).first_claim.get_or_insert(row.line);
        if let Some(line) = self.agents.history(agent).removed.take() {
            let detail = format!("it was removed on line {line}, and no `spawn` brought it back");
            self.report(Rule::NotWaiting, hold, detail, findings);
        }
        self.holds.insert(hold);
        let mut conflicts = self.conflicts(hold).into_iter().flatten().peekable();
        if conflicts.peek().is_some() {
            match conflicts.any(|other| other.line >= self.now.1) {
                true => self.report_conflicts(hold, findings),
                false => self.conflicting.push(hold),
            }
        }
    }

    /// The latest earlier hold on the same route, and the latest by the same agent.
    fn conflicts(&self, Hold { agent, route, line, .. }: Hold) -> [Option<Hold>; 2] {
        [self.holds.of_route(route, line).next_back(), self.holds.of_agent(agent, line).next_back()]
    }

    fn judge_conflicting(&mut self, findings: &mut LogFindings) {
        for hold in take(&mut self.conflicting) {
            match self.conflicts(hold) {
                [None, None] => self.tally.early_claims.get_or_insert((0, hold.line)).0 += 1,
                _ => self.report_conflicts(hold, findings),
            }
        }
    }

    fn report_conflicts(&mut self, hold: Hold, findings: &mut LogFindings) {
        let [on_route, by_agent] = self.conflicts(hold);
        if let Some(other) = on_route {
            let holder = self.agents.name(other.agent);
            let detail = format!("`{holder}` has held it since line {}", other.line);
            self.report(Rule::DoubleClaim, hold, detail, findings);
            if other.agent == hold.agent {
                self.drop_hold(hold);
            }
        }
        if let Some(other) = by_agent.filter(|other| other.route != hold.route) {
            let route = self.routes.name(other.route);
            let detail = format!("it has held `{route}` since line {}", other.line);
            self.report(Rule::TwoRoutes, hold, detail, findings);
        }
    }

    fn release(&mut self, agent: usize, row: LogRow<'_>, findings: &mut LogFindings) {
        let route = self.routes.number(row.target);
        self.tally.releases += 1;
        let moment_began = self.now.1;
        let is_new = |history: &mut History| {
            let was_released = std::mem::replace(&mut history.was_released, true);
            !was_released && history.first_claim.is_none_or(|line| line >= moment_began)
        };
        let may_be_inherited =
            is_new(self.agents.history(agent)) & is_new(self.routes.history(route));

        if let Some(hold) = self.holds.find(agent, route) {
            let length = self.length(hold, row.at);
            self.holds.remove(hold);
            self.tally.hold_times.add(length, hold.line);
            self.judge_length(hold, length, format_args!("line {}", row.line), findings);
        } else if !self.dropped.remove(&(agent, route)) {
            self.tally.inherited += u64::from(may_be_inherited);
            let detail = match self.holds.of_route(route, row.line).next() {
                _ if may_be_inherited && self.rules.mid_game => return,
                Some(Hold { agent, line, .. }) => {
                    format!("`{}` has held it since line {line}", self.agents.name(agent))
                }
                None => "nobody holds it".into(),
            };
            let release = Hold { agent, route, line: row.line, since: row.at };
            self.report(Rule::WrongRelease, release, detail, findings);
        }
    }

    fn judge_removals(&mut self, is_over: impl Fn(Moment) -> bool, findings: &mut LogFindings) {
        while let Some((agent, line, since)) = self.leaving.pop_front_if(|next| is_over(next.2)) {
            for hold in self.holds.of_agent(agent, line).collect::<Vec<_>>() {
                let detail = format!("it is removed, and keeps its claim of line {}", hold.line);
                self.report(Rule::Leak, Hold { line, since, ..hold }, detail, findings);
                self.drop_hold(hold);
            }
        }
    }

    fn drop_hold(&mut self, hold: Hold) {
        if self.holds.remove(hold) {
            self.dropped.insert((hold.agent, hold.route));
        }
    }

    fn length(&self, hold: Hold, until: Moment) -> f64 {
        let [from, to] =
            [hold.since, until].map(|at| at.seconds(self.rules.tick_rate.or(Some(1.0))));
        to.zip(from).map_or(0.0, |(to, from)| (to - from).max(0.0))
    }

    fn judge_length(
        &self,
        hold: Hold,
        length: f64,
        until: impl std::fmt::Display,
        findings: &mut LogFindings,
    ) {
        if let Some(limit) = self.rules.max_hold.filter(|limit| length > limit + ROUNDING) {
            let detail = format!("held for {length:.3} s, until {until}; the limit is {limit} s");
            self.report(Rule::Leak, hold, detail, findings);
        }
    }

    fn report(&self, rule: Rule, hold: Hold, detail: String, findings: &mut LogFindings) {
        let names = [self.agents.name(hold.agent), self.routes.name(hold.route)];
        findings.add(rule, (Some(hold.line), hold.since), names, detail);
    }
}
