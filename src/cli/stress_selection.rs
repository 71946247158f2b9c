//! Which plug-ins and patterns `waybench stress` runs, given those that the user named.

use std::hash::Hash;
use std::time::Duration;

use indexmap::IndexSet;

use super::console::Console;
use crate::harness::{Pattern, PlugIn, WorkloadOptions};
use crate::model::InputError;
use crate::plugin::Registry;
use crate::results::PlugInKind;

/// Above this many agent-route pairs, `scan` would take most of a campaign's time.
const MAX_PAIRS_TO_SCAN: u64 = 25_000_000;

pub(super) struct Selection<'a> {
    pub claims: &'a [String],
    pub detectors: &'a [String],
    pub pathfinders: &'a [String],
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
        let own_pathfinders = !self.registry.user_pathfinders().is_empty()
            && (!self.workloads.is_set() || self.workloads.walls().is_some());
        let is_default = own_claims || !own_detectors && !own_pathfinders;
        let mut patterns = self.patterns_for(PlugInKind::Claims, self.claims, is_default)?;
        let mut plug_ins =
            if patterns.is_empty() { Vec::new() } else { self.strategies(&patterns)? };
        for (kind, named, is_default) in [
            (PlugInKind::Detector, self.detectors, own_detectors),
            (PlugInKind::Pathfinder, self.pathfinders, own_pathfinders),
        ] {
            let own = self.patterns_for(kind, named, is_default)?;
            if !own.is_empty() {
                plug_ins.extend(self.others(kind, named)?);
                patterns.extend(own);
            }
        }
        let unsupported =
            patterns.iter().filter(|it| self.patterns.contains(it)).find_map(|&pattern| {
                let mut of_kind = plug_ins.iter().filter(|it| it.name().kind == pattern.kind());
                Some((pattern, of_kind.find(|it| !it.runs_on(pattern))?.name().name))
            });
        if let Some((pattern, name)) = unsupported {
            let cause = format!(
                "{} `{name}` supports none of {}, which the pattern `{}` is for",
                pattern.kind().noun(),
                pattern.features().keys(),
                pattern.name()
            );
            return Err(InputError::new(cause).with_help("name them in its `supports`"));
        }
        patterns.retain(|&pattern| plug_ins.iter().any(|it| it.runs_on(pattern)));
        let has = |kind| patterns.iter().any(|pattern| pattern.kind() == kind);
        self.registry.check_programs_have_work(
            has(PlugInKind::Claims),
            has(PlugInKind::Detector),
            has(PlugInKind::Pathfinder),
        )?;
        let fixed = patterns.iter().filter(|&&pattern| !self.follows_options(pattern));
        let fixed: Vec<_> = fixed.map(|pattern| pattern.name()).collect();
        if self.workloads.is_set() && !fixed.is_empty() {
            let fixed = fixed.join(", ");
            self.console.warn(&[format!("INPUT and the Scenario options do not apply to {fixed}")]);
        }
        Ok((plug_ins, patterns))
    }

    /// Whether a pattern takes anything from INPUT or the Scenario options.
    fn follows_options(&self, pattern: Pattern) -> bool {
        matches!(pattern, Pattern::Contention(_))
            || pattern == Pattern::Crowds && self.workloads.walls().is_some()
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
        let names_nothing = [self.claims, self.detectors, self.pathfinders].concat().is_empty();
        if self.patterns.is_empty() && (!named.is_empty() || names_nothing && is_default) {
            if self.workloads.is_set() && all.iter().any(|&pattern| self.follows_options(pattern)) {
                all.retain(|&pattern| self.follows_options(pattern));
            }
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

    /// The detectors or pathfinders that are `named`, or else the user's own, or else the default.
    fn others(&self, kind: PlugInKind, named: &[String]) -> Result<Vec<PlugIn>, InputError> {
        let Self { registry, .. } = self;
        let find = |name: Option<&str>| match kind {
            PlugInKind::Detector => registry.detection(name).map(PlugIn::Detector),
            _ => registry.pathfinding(name).map(PlugIn::Pathfinder),
        };
        let own: Vec<PlugIn> = match kind {
            PlugInKind::Detector => {
                registry.user_detections().iter().cloned().map(PlugIn::Detector).collect()
            }
            _ => registry.user_pathfinders().iter().cloned().map(PlugIn::Pathfinder).collect(),
        };
        match named {
            [] if own.is_empty() => Ok(vec![find(None)?]),
            [] => Ok(own),
            _ => distinct(named).into_iter().map(|name| find(Some(name))).collect(),
        }
    }
}

/// In order, and without repeats.
pub(super) fn distinct<T: Hash + Eq>(all: impl IntoIterator<Item = T>) -> Vec<T> {
    all.into_iter().collect::<IndexSet<T>>().into_iter().collect()
}
