//! The agent groups of a stress scenario, the scripts that hide or remove them, and its tick rate.

use crate::scenario::{
    ActionSpec, AgentGroup, Blueprint, EntitySpec, RouteGroup, ScriptSpec, StartSpec,
};

/// At this rate a tick is a short decimal of a second, which keeps a reproducer readable.
pub(in crate::harness::stress) const TICK_RATE: f64 = 50.0;

pub(in crate::harness::stress) fn seconds(ticks: u64) -> f64 {
    ticks as f64 / TICK_RATE
}

pub(in crate::harness::stress) struct StressGroup {
    pub group: AgentGroup,
    pub absence: Option<Absence>,
}

impl From<AgentGroup> for StressGroup {
    fn from(group: AgentGroup) -> Self {
        Self { group, absence: None }
    }
}

/// When a group is removed, or repeatedly hidden. All values are in ticks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::harness::stress) enum Absence {
    Removed { tick: u64 },
    Hidden { tick: u64, every: u64, ticks: u64 },
}

/// Builds a scenario of these routes and groups, with a script for each absence.
pub(in crate::harness::stress) fn assemble(
    routes: impl IntoIterator<Item = RouteGroup>,
    groups: impl IntoIterator<Item = StressGroup>,
) -> Blueprint {
    let blueprint = Blueprint::default().tick_rate(TICK_RATE);
    let blueprint = routes.into_iter().fold(blueprint, Blueprint::routes);
    groups.into_iter().fold(blueprint, |blueprint, StressGroup { group, absence }| {
        let script = absence.map(|absence| absence.script(group.name()));
        script.into_iter().fold(blueprint.agents(group), Blueprint::script)
    })
}

impl Absence {
    fn script(self, group: &str) -> ScriptSpec {
        let group = || EntitySpec { entity: Some(group.into()) };
        let (tick, every, actions) = match self {
            Self::Removed { tick } => (tick, None, vec![ActionSpec::Remove(group())]),
            Self::Hidden { tick, every, ticks } => {
                let wait = ActionSpec::Wait { seconds: None, ticks: Some(ticks) };
                let actions = vec![ActionSpec::Hide(group()), wait, ActionSpec::Show(group())];
                (tick, Some(every), actions)
            }
        };
        ScriptSpec { on: StartSpec { tick: Some(tick), every, ..StartSpec::default() }, actions }
    }
}
