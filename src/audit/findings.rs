//! Collects violations, and resolves their ids to names.

use std::fmt::Display;
use std::mem::take;

use super::shadow::ShadowWorld;
use crate::model::{EntityId, Exhibit, Rule, Subject, Violation};

/// Violations beyond this many in a tick are only counted.
pub(crate) const DESCRIBED_EACH_TICK: usize = 1000;

#[derive(Default)]
pub(super) struct Findings {
    count: u64,
    described: Vec<Violation>,
    /// The sum of the counts already taken.
    earlier: u64,
}

impl Findings {
    /// `about` is the violation's target, then anything else that `detail` names.
    pub fn add(
        &mut self,
        shadow: &ShadowWorld,
        rule: Rule,
        id: EntityId,
        about: &[Subject],
        detail: impl Display,
    ) {
        self.count += 1;
        if self.described.len() < DESCRIBED_EACH_TICK {
            let name = |&subject| shadow.scenario.subject_name(&shadow.roster, subject);
            self.described.push(Violation {
                tick: shadow.tick,
                rule,
                entity: shadow.name(id),
                target: about.first().map(name).unwrap_or_default(),
                detail: detail.to_string(),
                subjects: [&[Subject::Entity(id)], about].concat(),
                exhibits: Vec::new(),
            });
        }
    }

    /// Adds to the violation that has just been added, if that is described.
    pub fn exhibit<All: IntoIterator<Item = Exhibit>>(&mut self, exhibits: impl FnOnce() -> All) {
        let is_described = self.count == self.described.len() as u64;
        if let Some(latest) = self.described.last_mut().filter(|_| is_described) {
            latest.exhibits.extend(exhibits());
        }
    }

    pub fn append(&mut self, later: Self) {
        self.count += later.count;
        let space = DESCRIBED_EACH_TICK - self.described.len();
        self.described.extend(later.described.into_iter().take(space));
    }

    /// Whether nothing has been found in the whole run.
    pub fn is_clean(&self) -> bool {
        self.earlier + self.count == 0
    }

    pub fn take(&mut self) -> (u64, Vec<Violation>) {
        self.earlier += self.count;
        (take(&mut self.count), take(&mut self.described))
    }
}
