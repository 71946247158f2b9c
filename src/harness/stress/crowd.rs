//! Agents that come and go together, and the clock that they keep.

use crate::scenario::{
    ActionSpec, AgentGroup, Blueprint, EntitySpec, RouteGroup, ScriptSpec, StartSpec,
};

/// A tick is then a short decimal of a second, which keeps a reproducer readable.
pub(super) const TICK_RATE: f64 = 50.0;

pub(super) fn seconds(ticks: u64) -> f64 {
    ticks as f64 / TICK_RATE
}

pub(super) struct Crowd {
    pub group: AgentGroup,
    pub absence: Option<Absence>,
}

impl From<AgentGroup> for Crowd {
    fn from(group: AgentGroup) -> Self {
        Self { group, absence: None }
    }
}

/// In ticks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Absence {
    Removed { tick: u64 },
    Hidden { tick: u64, every: u64, ticks: u64 },
}

/// A scenario of these routes and crowds, with the scripts that make the crowds come and go.
pub(super) fn assemble(
    routes: impl IntoIterator<Item = RouteGroup>,
    crowds: impl IntoIterator<Item = Crowd>,
) -> Blueprint {
    let blueprint = Blueprint::default().tick_rate(TICK_RATE);
    let blueprint = routes.into_iter().fold(blueprint, Blueprint::routes);
    crowds.into_iter().fold(blueprint, |blueprint, Crowd { group, absence }| {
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
                (
                    tick,
                    Some(every),
                    vec![ActionSpec::Hide(group()), wait, ActionSpec::Show(group())],
                )
            }
        };
        ScriptSpec { on: StartSpec { tick: Some(tick), every, ..StartSpec::default() }, actions }
    }
}
