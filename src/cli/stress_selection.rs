//! Which plug-ins and patterns `waybench stress` runs, given those that the user named.

use std::hash::Hash;

use indexmap::IndexSet;

use super::console::Console;
use crate::harness::{Pattern, PlugIn, WorkloadOptions};
use crate::model::InputError;
use crate::plugin::{Claims, Registry};
use crate::results::PlugInKind;

/// Above this many agent-route pairs, `scan` would take most of a campaign's time.
const MAX_PAIRS_TO_SCAN: u64 = 25_000_000;

pub(super) struct Selection {
    pub claims: Vec<String>,
    pub detectors: Vec<String>,
    pub patterns: Vec<Pattern>,
}

impl Selection {
    /// Every plug-in has a pattern of its kind, and every pattern a plug-in.
    pub fn resolve(
        self,
        registry: &Registry,
        workloads: &WorkloadOptions,
        console: Console,
    ) -> Result<(Vec<PlugIn>, Vec<Pattern>), InputError> {
        let (mut plug_ins, mut patterns) = (Vec::new(), Vec::new());
        let names_none = self.claims.is_empty() && self.detectors.is_empty();
        for kind in [PlugInKind::Claims, PlugInKind::Detector] {
            let of_kind = |all: &[Pattern]| {
                Vec::from_iter(all.iter().copied().filter(|it| it.kind() == kind))
            };
            let (names, is_default) = match kind {
                PlugInKind::Claims => (
                    &self.claims,
                    !registry.user_claims().is_empty()
                        || registry.user_detections().is_empty()
                        || workloads.is_set(),
                ),
                PlugInKind::Detector => {
                    (&self.detectors, !registry.user_detections().is_empty() && !workloads.is_set())
                }
            };
            let mut own = of_kind(&self.patterns);
            if own.is_empty() && !self.patterns.is_empty() && !names.is_empty() {
                let all: Vec<_> = of_kind(&Pattern::ALL).into_iter().map(Pattern::name).collect();
                let cause = format!("no pattern given is for a {}", kind.noun());
                return Err(
                    InputError::new(cause).with_help(format!("add one of {}", all.join(", ")))
                );
            } else if self.patterns.is_empty() && (!names.is_empty() || names_none && is_default) {
                own = of_kind(&Pattern::ALL);
                own.retain(|&it| {
                    !workloads.is_set() || !matches!(it, Pattern::Mixed | Pattern::Sizes)
                });
            } else if own.is_empty() {
                continue;
            }
            for name in or_defaults(names.clone(), []) {
                plug_ins.push(match kind {
                    PlugInKind::Claims => PlugIn::Claims(registry.claims(Some(&name))?),
                    PlugInKind::Detector => PlugIn::Detector(registry.detection(Some(&name))?),
                });
            }
            match (kind, names.is_empty(), registry.user_detections()) {
                (_, false, _) => {}
                (PlugInKind::Claims, ..) => plug_ins.extend(
                    default_claims(registry, workloads, &own, console)
                        .into_iter()
                        .map(PlugIn::Claims),
                ),
                (_, _, []) => plug_ins.push(PlugIn::Detector(registry.detection(None)?)),
                (_, _, users) => plug_ins.extend(users.iter().cloned().map(PlugIn::Detector)),
            }
            patterns.extend(or_defaults(own, []));
        }
        let fixed = patterns.iter().filter(|it| !matches!(it, Pattern::Contention(_)));
        let fixed: Vec<_> = fixed.map(|pattern| pattern.name()).collect();
        if workloads.is_set() && !fixed.is_empty() {
            console.warn(&[format!(
                "INPUT and the Scenario options do not apply to {}",
                fixed.join(", ")
            )]);
        }
        Ok((plug_ins, patterns))
    }
}

/// The given values, or else the defaults, in order and without repeats.
pub(super) fn or_defaults<T: Hash + Eq>(given: Vec<T>, defaults: impl Into<Vec<T>>) -> Vec<T> {
    let all = if given.is_empty() { defaults.into() } else { given };
    all.into_iter().collect::<IndexSet<T>>().into_iter().collect()
}

fn default_claims(
    registry: &Registry,
    workloads: &WorkloadOptions,
    patterns: &[Pattern],
    console: Console,
) -> Vec<Claims> {
    let mut claims = registry.stress_claims();
    let too_many = |&pattern| workloads.pairs(pattern, 0) > MAX_PAIRS_TO_SCAN;
    if registry.user_claims().is_empty() && patterns.iter().any(too_many) {
        claims.retain(|claims| claims.name() != "scan");
        console
            .warn(&["`scan` is too slow at this size, and runs only if --claims names it".into()]);
    }
    claims
}
