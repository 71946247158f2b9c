//! What a pass of a stress campaign covers: the situations that it reached, and those that it did not.

use indexmap::IndexSet;
use serde::Serialize;

use super::campaign::StressRun;
use super::situation::{Situation, Situations};
use super::stress::PlugInKind;

/// What [`reach`] needs of a run, whether it has just ended or was read from `stress.csv`.
pub(crate) struct ReachOfRun<'a> {
    pub kind: PlugInKind,
    pub name: &'a str,
    pub failed: bool,
    pub has_rules: bool,
    pub reached: Situations,
}

impl StressRun {
    pub fn reach(&self) -> ReachOfRun<'_> {
        let Self { ref plug_in, has_rules, reached, .. } = *self;
        let failed = self.failure.is_some();
        ReachOfRun { kind: plug_in.kind, name: &plug_in.name, failed, has_rules, reached }
    }
}

/// The situations of one kind of plug-in.
#[derive(Serialize)]
pub(crate) struct Reach {
    /// As in "20 of the 28 situations of a claim strategy".
    pub count: String,
    pub reached: Vec<String>,
    pub missed: Vec<String>,
}

/// One for each kind of which a plug-in passed. A situation counts as reached if all of those met it.
pub(crate) fn reach(runs: &[ReachOfRun<'_>]) -> Vec<Reach> {
    let of_kind = |kind: PlugInKind| {
        let own = runs.iter().filter(|run| run.kind == kind);
        let failed = Vec::from_iter(own.clone().filter(|run| run.failed).map(|run| run.name));
        let passed = Vec::from_iter(own.filter(|run| !failed.contains(&run.name)));
        let names: IndexSet<&str> = passed.iter().map(|run| run.name).collect();
        let (mut reached, mut missed) = (Vec::new(), Vec::new());
        let all = Situation::all(kind, passed.iter().any(|run| run.has_rules));
        for &(situation, text) in &all {
            let met = |name: &str| {
                passed.iter().any(|run| run.name == name && run.reached.contains(situation))
            };
            let without = Vec::from_iter(names.iter().copied().filter(|name| !met(name)));
            match without.len() {
                0 => reached.push(text.to_owned()),
                all if all == names.len() => missed.push(text.to_owned()),
                _ => missed.push(format!("{text} (by {})", without.join(" and "))),
            }
        }
        let count =
            format!("{} of the {} situations of a {}", reached.len(), all.len(), kind.noun());
        (!names.is_empty()).then_some(Reach { count, reached, missed })
    };
    let kinds = [PlugInKind::Claims, PlugInKind::Detector, PlugInKind::Pathfinder];
    kinds.into_iter().filter_map(of_kind).collect()
}
