//! Agents that come and go together, and the clock that they keep.

use std::fmt::Write;

use crate::scenario::AgentGroup;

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

/// The `[[scripts]]` tables that make the crowds come and go. Their names need no escaping.
pub(super) fn scripts(crowds: &[Crowd]) -> String {
    let mut text = String::new();
    for Crowd { group, absence } in crowds {
        let act = |action| format!("{{ action = \"{action}\", entity = \"{}\" }}", group.name());
        let (on, actions) = match *absence {
            None => continue,
            Some(Absence::Removed { tick }) => (format!("tick = {tick}"), act("remove")),
            Some(Absence::Hidden { tick, every, ticks }) => (
                format!("tick = {tick}, every = {every}"),
                format!(
                    "{}, {{ action = \"wait\", ticks = {ticks} }}, {}",
                    act("hide"),
                    act("show")
                ),
            ),
        };
        write!(text, "\n[[scripts]]\non = {{ {on} }}\ndo = [{actions}]\n")
            .expect("a string takes any text");
    }
    text
}
