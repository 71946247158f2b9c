//! Checks a log's claims, releases, waits, uses and removals against one another.
//!
//! An engine updates its objects in any order, so within one moment a route's new claim may be logged
//! before its old holder's release. A claim that conflicts with one from an earlier moment is
//! therefore checked only when its own moment ends.

mod deadlock;
mod holds;
mod lengths;
mod removals;
mod waits;

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::mem::take;

use self::holds::{History, Hold, Holds, NameTable};
pub(crate) use self::lengths::Lengths;
use self::removals::Removal;
use super::findings::LogFindings;
use super::rounding;
use crate::model::{InputError, LogRow, Logged, Moment, Rule, lookalikes};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ClaimRules {
    /// Routes may have been claimed before the log began.
    pub mid_game: bool,
    /// In seconds.
    pub max_hold: Option<f64>,
    pub max_wait: Option<f64>,
    /// How many may hold a route for which the log gives no capacity.
    pub capacity: usize,
    /// How many routes an agent may hold.
    pub holds: usize,
    pub tick_rate: Option<f64>,
    /// In a log without ticks: the seconds by which a release may follow its holder's removal.
    pub grace: f64,
    /// A removal's `entity` is never a route, as in the log of a run.
    pub removes_only_entities: bool,
}

#[derive(Debug, Default)]
pub(crate) struct ClaimTally {
    pub claims: u64,
    pub releases: u64,
    pub uses: u64,
    pub agents: u64,
    pub routes: u64,
    /// Releases whose claim could have come before the log began.
    pub inherited: u64,
    pub inherited_uses: u64,
    /// The first line that removes an agent of which nothing is known, under a route's name.
    pub ambiguous_removal: Option<usize>,
    /// Warnings about names that print alike.
    pub lookalikes: Vec<String>,
    /// How many claims were logged before the release that allowed them, and the first one's line.
    pub early_claims: Option<(u64, usize)>,
    pub hold_times: Lengths,
    pub wait_times: Lengths,
    pub still_waiting: u64,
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
    /// The same, of the rows that must be in order.
    ordered: (Moment, usize),
    /// This moment's conflicting claims. A later release in the same moment may clear them.
    conflicting: Vec<Hold>,
    /// This tick's uses by an agent that is not the holder yet, and its holds that have ended.
    unclaimed_uses: Vec<Hold>,
    released_now: HashSet<(usize, usize)>,
    /// By agent, what it asks for.
    waits: BTreeMap<usize, Hold>,
    /// Agents and routes that were removed while they had a hold.
    leaving: VecDeque<Removal>,
    /// Whether an agent and a route have shared a name, so that a name alone cannot mean the route.
    has_shared_names: bool,
    /// The agent and route of each hold dropped after a report, so its release is not reported too.
    dropped: HashSet<(usize, usize)>,
}

impl ClaimJudge {
    pub fn new(rules: ClaimRules) -> Self {
        Self { rules, ..Self::default() }
    }

    pub fn add(&mut self, row: LogRow<'_>, findings: &mut LogFindings) -> Result<(), InputError> {
        // These rows may be stamped with any instant of their tick, and so only mark its end.
        let is_loose = matches!(row.event, Logged::Use | Logged::Wait | Logged::Cancel);
        if !is_loose {
            self.check_order(row)?;
        }
        if is_before(self.now.0, row.at) || !is_loose && row.at != self.now.0 {
            self.advance(row, findings)?;
        }
        match row.event {
            Logged::Claim => self.claim(row, findings),
            Logged::Release => self.release(row, findings),
            Logged::Use => self.use_route(row),
            Logged::Wait => self.wait(row, findings),
            Logged::Cancel => self.cancel(row, findings),
            Logged::Removed => self.remove(row, findings),
            Logged::Spawned => self.spawn(row),
            Logged::Passed(_) | Logged::Restart | Logged::Reset => {}
        }
        Ok(())
    }

    /// `end` is the moment of the log's last row, of whatever kind.
    pub fn finish(mut self, end: Moment, findings: &mut LogFindings) -> ClaimTally {
        self.judge_conflicting(findings);
        self.judge_uses(findings);
        self.judge_removals(|_| true, findings);
        self.judge_deadlocks(end, findings);
        self.judge_open_waits(end, findings);
        for hold in self.holds.all() {
            let length = self.length(hold, end).max(self.length(hold, self.now.0));
            self.judge_length(hold, length, "the log ends", findings);
            self.tally.still_held += 1;
            if self.tally.oldest.is_none_or(|(_, line)| hold.line < line) {
                self.tally.oldest = Some((length, hold.line));
            }
        }
        let alike = [("agents", &self.agents), ("routes", &self.routes)];
        self.tally.lookalikes =
            alike.iter().filter_map(|(what, it)| lookalikes(what, it.names())).collect();
        ClaimTally { agents: self.agents.claimed(), routes: self.routes.claimed(), ..self.tally }
    }

    fn check_order(&mut self, row: LogRow<'_>) -> Result<(), InputError> {
        let (before, line) = self.ordered;
        if is_before(row.at, before) {
            let clock = if row.at.tick.is_some() { "tick" } else { "time" };
            let cause = format!("the {clock} is earlier than that of line {line}");
            let help = format!("sort the rows by {clock}, and give each game a file of its own");
            return Err(InputError::new(cause).with_help(help));
        } else if row.at != before {
            self.ordered = (row.at, row.line);
        }
        Ok(())
    }

    fn advance(&mut self, row: LogRow<'_>, findings: &mut LogFindings) -> Result<(), InputError> {
        let at = row.at;
        self.tally.in_seconds = at.seconds(self.rules.tick_rate).is_some();
        let limit = self.rules.max_hold.map(|_| "hold").or(self.rules.max_wait.map(|_| "wait"));
        if let Some(limit) = limit.filter(|_| !self.tally.in_seconds) {
            return Err(InputError::new(format!(
                "--max-{limit} is in seconds, and the log has only ticks"
            ))
            .with_help("give the game's ticks in a second with --tick-rate"));
        }
        self.judge_conflicting(findings);
        if is_before(self.now.0, at) {
            self.judge_uses(findings);
        }
        let deadline = at.time.map(|time| time - self.rules.grace - rounding(time));
        let is_over = |then: Moment| match at.tick {
            Some(_) => then.tick < at.tick,
            None => then.time < deadline,
        };
        self.judge_removals(is_over, findings);
        self.now = (at, row.line);
        Ok(())
    }

    /// Numbers a row's agent and route, and notes the capacity that it gives.
    fn read(&mut self, row: LogRow<'_>) -> Hold {
        let is_new = self.routes.find(row.target).is_none();
        let (agent, route) = (self.agents.number(row.entity), self.routes.number(row.target));
        let history = self.routes.history(route);
        // A release may be of the route that had this name on the last map.
        history.capacity = match row.event {
            Logged::Release => history.capacity.or(row.capacity),
            _ => row.capacity.or(history.capacity),
        };
        if is_new {
            self.on_new_route(route);
        }
        if !std::mem::replace(&mut self.agents.history(agent).has_acted, true) {
            self.has_shared_names |= self.routes.find(row.entity).is_some();
        }
        Hold { agent, route, line: row.line, since: row.at }
    }

    fn capacity(&self, route: usize) -> usize {
        self.routes.get(route).capacity.unwrap_or(self.rules.capacity)
    }

    fn claim(&mut self, row: LogRow<'_>, findings: &mut LogFindings) {
        let hold @ Hold { agent, route, .. } = self.read(row);
        self.tally.claims += 1;
        self.routes.history(route).first_claim.get_or_insert(row.line);
        self.agents.history(agent).first_claim.get_or_insert(row.line);
        self.end_wait(agent, row, findings);
        self.judge_presence(hold, findings);
        self.holds.insert(hold);
        let (holds, most) = (&self.holds, self.rules.holds);
        if holds.count_of_route(route) <= self.capacity(route)
            && holds.count_of_agent(agent) <= most
        {
            return;
        }
        let mut conflicts = self.conflicts(hold).into_iter().flatten().peekable();
        if conflicts.peek().is_some() {
            match conflicts.any(|other| other.line >= self.now.1) {
                true => self.report_conflicts(hold, findings),
                false => self.conflicting.push(hold),
            }
        }
    }

    /// The earlier hold that leaves no room for this one: on the same route, and by the same agent.
    fn conflicts(&self, Hold { agent, route, line, .. }: Hold) -> [Option<Hold>; 2] {
        let (holds, capacity, most) = (&self.holds, self.capacity(route), self.rules.holds);
        [
            (holds.count_of_route(route) >= capacity)
                .then(|| holds.of_route(route, line).nth_back(capacity - 1)),
            (holds.count_of_agent(agent) >= most)
                .then(|| holds.of_agent(agent, line).nth_back(most - 1)),
        ]
        .map(Option::flatten)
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
        let again = by_agent.filter(|other| other.route == hold.route);
        if let Some(other) = on_route.or(again) {
            let (holder, line) = (self.agents.name(other.agent), other.line);
            let detail = match self.capacity(hold.route) {
                room @ 2.. if on_route.is_some() => {
                    let earlier = self.holds.of_route(hold.route, hold.line).rev();
                    let holders = listed(earlier, |it| self.agents.name(it.agent));
                    format!("it has room for {room}, and is held by {holders}")
                }
                _ => format!("`{holder}` has held it since line {line}"),
            };
            self.report(Rule::DoubleClaim, hold, detail, findings);
            if other.agent == hold.agent {
                self.drop_hold(hold);
            }
        }
        if let Some(other) = by_agent.filter(|_| again.is_none()) {
            let detail = match self.rules.holds {
                1 => format!(
                    "it has held `{}` since line {}",
                    self.routes.name(other.route),
                    other.line
                ),
                most => {
                    let earlier = self.holds.of_agent(hold.agent, hold.line).rev();
                    format!(
                        "it may hold {most}, and has {}",
                        listed(earlier, |it| self.routes.name(it.route))
                    )
                }
            };
            self.report(Rule::TwoRoutes, hold, detail, findings);
        }
    }

    fn use_route(&mut self, row: LogRow<'_>) {
        let used @ Hold { agent, route, .. } = self.read(row);
        self.tally.uses += 1;
        if self.holds.find(agent, route).is_none() && !is_before(row.at, self.now.0) {
            self.unclaimed_uses.push(used);
        }
    }

    fn judge_uses(&mut self, findings: &mut LogFindings) {
        let released = take(&mut self.released_now);
        for used @ Hold { agent, route, .. } in take(&mut self.unclaimed_uses) {
            let is_holder =
                self.holds.find(agent, route).is_some() || released.contains(&(agent, route));
            if is_holder || self.dropped.contains(&(agent, route)) {
                continue;
            }
            let has_room = self.holds.count_of_route(route) < self.capacity(route);
            let may_be_inherited = has_room && self.may_inherit(used);
            self.tally.inherited_uses += u64::from(may_be_inherited);
            if !(may_be_inherited && self.rules.mid_game) {
                self.report(Rule::UseWithoutClaim, used, self.who_holds(route), findings);
            }
        }
    }

    /// Whether the agent could have held the route since before the log began.
    fn may_inherit(&self, Hold { agent, route, .. }: Hold) -> bool {
        let has_room = |history: &History, most: usize| match most {
            1 => !history.was_released && history.first_claim.is_none_or(|line| line >= self.now.1),
            _ => history.inherited < most,
        };
        has_room(self.agents.get(agent), self.rules.holds)
            && has_room(self.routes.get(route), self.capacity(route))
    }

    fn who_holds(&self, route: usize) -> String {
        match self.holds.of_route(route, usize::MAX).next() {
            Some(hold) => {
                format!("`{}` has held it since line {}", self.agents.name(hold.agent), hold.line)
            }
            None => "nobody holds it".into(),
        }
    }

    fn release(&mut self, row: LogRow<'_>, findings: &mut LogFindings) {
        let release @ Hold { agent, route, .. } = self.read(row);
        self.tally.releases += 1;
        let may_be_inherited = self.may_inherit(release);
        self.agents.history(agent).was_released = true;
        self.routes.history(route).was_released = true;
        self.released_now.insert((agent, route));

        if let Some(hold) = self.holds.find(agent, route) {
            let length = self.length(hold, row.at);
            self.holds.remove(hold);
            self.tally.hold_times.add(length, hold.line);
            self.judge_length(hold, length, format_args!("line {}", row.line), findings);
        } else if !self.dropped.remove(&(agent, route)) {
            self.tally.inherited += u64::from(may_be_inherited);
            self.agents.history(agent).inherited += 1;
            self.routes.history(route).inherited += 1;
            if !(may_be_inherited && self.rules.mid_game) {
                self.report(Rule::WrongRelease, release, self.who_holds(route), findings);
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
        if let Some(limit) = self.rules.max_hold.filter(|limit| hold.outlasts(length, *limit)) {
            let detail = format!("held for {length:.3} s, until {until}; the limit is {limit} s");
            self.report(Rule::Leak, hold, detail, findings);
        }
    }

    fn report(&self, rule: Rule, hold: Hold, detail: String, findings: &mut LogFindings) {
        let names = [self.agents.name(hold.agent), self.routes.name(hold.route)];
        findings.add(rule, (Some(hold.line), hold.since), names, detail);
    }
}

/// By their ticks, or else by their times.
fn is_before(one: Moment, other: Moment) -> bool {
    if one.tick.or(other.tick).is_some() { one.tick < other.tick } else { one.time < other.time }
}

/// The first few of `holds`, each with its line.
fn listed<'a>(mut holds: impl Iterator<Item = Hold>, name: impl Fn(Hold) -> &'a str) -> String {
    let first = holds.by_ref().take(4).map(|hold| format!("`{}` (line {})", name(hold), hold.line));
    Vec::from_iter(first).join(", ") + if holds.next().is_some() { " and others" } else { "" }
}
