//! Agents that ask for a route, and how long they wait for it.

use std::fmt::Display;
use std::mem::take;

use super::ClaimJudge;
use super::holds::Hold;
use crate::audit::log::findings::LogFindings;
use crate::model::{LogRow, Moment, Rule};

impl ClaimJudge {
    /// Asking again for the same route goes on with the same wait, so polling hides no starvation.
    /// Waiting at a route that it holds is no request.
    pub(super) fn wait(&mut self, row: LogRow<'_>, findings: &mut LogFindings) {
        let wait @ Hold { agent, route, .. } = self.read(row);
        let is_holder = self.holds.find(agent, route).is_some();
        if !is_holder && self.waits.get(&agent).is_none_or(|earlier| earlier.route != route) {
            self.end_wait(agent, row, findings);
            self.waits.insert(agent, wait);
        }
    }

    pub(super) fn cancel(&mut self, row: LogRow<'_>, findings: &mut LogFindings) {
        if let Some(agent) = self.agents.find(row.entity) {
            self.end_wait(agent, row, findings);
        }
    }

    pub(super) fn end_wait(&mut self, agent: usize, row: LogRow<'_>, findings: &mut LogFindings) {
        if let Some(wait) = self.waits.remove(&agent) {
            self.judge_wait(wait, row.at, format_args!("line {}", row.line), findings);
        }
    }

    pub(super) fn judge_open_waits(&mut self, end: Moment, findings: &mut LogFindings) {
        self.tally.still_waiting = self.waits.len() as u64;
        for wait in take(&mut self.waits).into_values() {
            self.judge_wait(wait, end, "the log ends", findings);
        }
    }

    fn judge_wait(
        &mut self,
        wait: Hold,
        end: Moment,
        until: impl Display,
        findings: &mut LogFindings,
    ) {
        let length = self.length(wait, end).max(self.length(wait, self.now.0));
        self.tally.wait_times.add(length, wait.line);
        if let Some(limit) = self.rules.max_wait.filter(|limit| wait.outlasts(length, *limit)) {
            let detail = format!("waited for {length:.3} s, until {until}; the limit is {limit} s");
            self.report(Rule::Starvation, wait, detail, findings);
        }
    }
}
