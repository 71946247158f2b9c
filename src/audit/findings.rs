//! Collects violations, and puts names to them.

use std::fmt::Arguments;
use std::mem::take;

use super::shadow::ShadowWorld;
use crate::model::{CheckpointId, EntityId, Rule, Violation};

/// The rest of a tick's violations are only counted.
pub(crate) const DESCRIBED_EACH_TICK: usize = 1000;

#[derive(Default)]
pub(super) struct Findings {
    count: u64,
    described: Vec<Violation>,
}

/// What a violation is about, besides its entity.
#[derive(Clone, Copy)]
pub(super) enum About {
    Nothing,
    /// On the current map.
    Route(u32),
    Checkpoint(CheckpointId),
    Entity(EntityId),
}

impl Findings {
    pub fn add(
        &mut self,
        shadow: &ShadowWorld,
        rule: Rule,
        id: EntityId,
        about: About,
        detail: Arguments<'_>,
    ) {
        self.count += 1;
        if self.described.len() < DESCRIBED_EACH_TICK {
            let target = match about {
                About::Nothing => String::new(),
                About::Route(route) => shadow.map().route_name(route),
                About::Checkpoint(checkpoint) => shadow.scenario.checkpoint_name(checkpoint).into(),
                About::Entity(other) => shadow.name(other),
            };
            let (tick, entity) = (shadow.tick, shadow.name(id));
            self.described.push(Violation {
                tick,
                rule,
                entity,
                target,
                detail: detail.to_string(),
            });
        }
    }

    pub fn take(&mut self) -> (u64, Vec<Violation>) {
        (take(&mut self.count), take(&mut self.described))
    }
}
