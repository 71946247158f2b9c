//! The violations found in a log.

use std::collections::BTreeMap;

use crate::model::{Moment, Rule};

/// Violations of one rule beyond this many are only counted, so a broken log cannot fill memory.
const DESCRIBED: u64 = 100_000;

#[derive(Debug)]
pub(crate) struct LogFinding {
    /// `None` for a row that is missing.
    pub line: Option<usize>,
    pub at: Moment,
    pub rule: Rule,
    pub entity: String,
    pub target: String,
    pub detail: String,
}

#[derive(Debug, Default)]
pub(crate) struct LogFindings {
    pub counts: BTreeMap<Rule, u64>,
    pub described: Vec<LogFinding>,
}

impl LogFindings {
    pub(super) fn add(
        &mut self,
        rule: Rule,
        (line, at): (Option<usize>, Moment),
        [entity, target]: [&str; 2],
        detail: String,
    ) {
        let count = self.counts.entry(rule).or_default();
        *count += 1;
        if *count <= DESCRIBED {
            let (entity, target) = (entity.into(), target.into());
            self.described.push(LogFinding { line, at, rule, entity, target, detail });
        }
    }

    pub fn total(&self) -> u64 {
        self.counts.values().sum()
    }

    /// By line, and then the missing rows by time.
    pub fn sort(&mut self) {
        self.described.sort_by(|one, other| {
            let [one, other] =
                [one, other].map(|it| (it.line.unwrap_or(usize::MAX), it.at.time.unwrap_or(0.0)));
            one.0.cmp(&other.0).then(one.1.total_cmp(&other.1))
        });
    }
}
