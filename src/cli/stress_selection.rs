//! Which plug-ins and patterns `waybench stress` runs, given those that the user named.

use std::hash::Hash;
use std::time::Duration;

use indexmap::IndexSet;

use super::console::Console;
use crate::harness::{Pattern, PlugIn, WorkloadOptions};
use crate::model::{Features, InputError};
use crate::plugin::Registry;
use crate::results::PlugInKind;

/// Above this many agent-route pairs, `scan` would take most of a campaign's time.
const MAX_PAIRS_TO_SCAN: u64 = 25_000_000;

pub(super) struct Selection<'a> {
    pub claims: &'a [String],
    pub detectors: &'a [String],
    pub patterns: &'a [Pattern],
    pub registry: &'a Registry,
    pub workloads: &'a WorkloadOptions,
    pub timeout: Option<Duration>,
    pub console: Console,
}

impl Selection<'_> {
    /// Every plug-in has a pattern of its kind, and every pattern a plug-in.
    pub fn resolve(&self) -> Result<(Vec<PlugIn>, Vec<Pattern>), InputError> {
        let own_claims = !self.registry.user_claims().is_empty();
        let own_detectors = !self.registry.user_detections().is_empty() && !self.workloads.is_set();
        let mut patterns =
            self.patterns_for(PlugInKind::Claims, self.claims, own_claims || !own_detectors)?;
        let mut plug_ins =
            if patterns.is_empty() { Vec::new() } else { self.strategies(&patterns)? };
        let unsupported =
            patterns.iter().filter(|it| self.patterns.contains(it)).find_map(|&pattern| {
                Some((pattern.name(), plug_ins.iter().find(|it| !it.runs_on(pattern))?.name().name))
            });
        if let Some((pattern, name)) = unsupported {
            let cause = format!(
                "claim strategy `{name}` supports none of {}, which the pattern `{pattern}` is for",
                Features::CLAIM_RULES.keys()
            );
            return Err(InputError::new(cause).with_help("name them in its `supports`"));
        }
        patterns.retain(|&pattern| plug_ins.iter().any(|it| it.runs_on(pattern)));
        let for_detectors =
            self.patterns_for(PlugInKind::Detector, self.detectors, own_detectors)?;
        if !for_detectors.is_empty() {
            plug_ins.extend(self.detections()?);
            patterns.extend(for_detectors);
        }

        let fixed = patterns.iter().filter(|it| !matches!(it, Pattern::Contention(_)));
        let fixed: Vec<_> = fixed.map(|pattern| pattern.name()).collect();
        if self.workloads.is_set() && !fixed.is_empty() {
            let fixed = fixed.join(", ");
            self.console.warn(&[format!("INPUT and the Scenario options do not apply to {fixed}")]);
        }
        Ok((plug_ins, patterns))
    }

    /// `is_default` says whether this kind runs when no plug-in or pattern is named.
    fn patterns_for(
        &self,
        kind: PlugInKind,
        named: &[String],
        is_default: bool,
    ) -> Result<Vec<Pattern>, InputError> {
        let of_kind =
            |all: &[Pattern]| distinct(all.iter().copied().filter(|it| it.kind() == kind));
        let (given, mut all) = (of_kind(self.patterns), of_kind(&Pattern::ALL));
        let names_nothing = self.claims.is_empty() && self.detectors.is_empty();
        if self.patterns.is_empty() && (!named.is_empty() || names_nothing && is_default) {
            all.retain(|it| {
                !(self.workloads.is_set()
                    && kind == PlugInKind::Claims
                    && !matches!(it, Pattern::Contention(_)))
            });
            return Ok(all);
        } else if given.is_empty() && !named.is_empty() {
            let all: Vec<_> = all.into_iter().map(Pattern::name).collect();
            let error = InputError::new(format!("no pattern given is for a {}", kind.noun()));
            return Err(error.with_help(format!("add one of {}", all.join(", "))));
        }
        Ok(given)
    }

    fn strategies(&self, patterns: &[Pattern]) -> Result<Vec<PlugIn>, InputError> {
        let plug_in = |claims| PlugIn::claims(claims, self.timeout);
        if !self.claims.is_empty() {
            let find = |name: &String| self.registry.claims(Some(name)).map(plug_in);
            return distinct(self.claims).into_iter().map(find).collect();
        }
        let mut claims = self.registry.stress_claims();
        let too_many = |&pattern| self.workloads.pairs(pattern, 0) > MAX_PAIRS_TO_SCAN;
        if self.registry.user_claims().is_empty() && patterns.iter().any(too_many) {
            claims.retain(|claims| claims.name() != "scan");
            self.console.warn(&[
                "`scan` is too slow at this size, and runs only if --claims names it".into(),
            ]);
        }
        Ok(claims.into_iter().map(plug_in).collect())
    }

    fn detections(&self) -> Result<Vec<PlugIn>, InputError> {
        let find = |name: Option<&str>| self.registry.detection(name).map(PlugIn::Detector);
        match (self.detectors, self.registry.user_detections()) {
            ([], []) => Ok(vec![find(None)?]),
            ([], own) => Ok(own.iter().cloned().map(PlugIn::Detector).collect()),
            (named, _) => distinct(named).into_iter().map(|name| find(Some(name))).collect(),
        }
    }
}

/// In order, and without repeats.
pub(super) fn distinct<T: Hash + Eq>(all: impl IntoIterator<Item = T>) -> Vec<T> {
    all.into_iter().collect::<IndexSet<T>>().into_iter().collect()
}
