//! State that version 1 has no place for.
//!
//! A section is hashed and stored only for a scenario that uses its feature, so every other scenario
//! keeps its digest and its snapshots.

use super::{decode, encode, mismatch};
use crate::model::{Features, InputError};
use crate::scenario::Scenario;
use crate::sim::simulation::Simulation;
use crate::sim::state::SimState;
use crate::sim::systems::Pathing;

struct Section {
    tag: &'static str,
    /// Must be false for every scenario that an earlier release can load.
    is_used_by: fn(&Scenario) -> bool,
    save: fn(&Simulation) -> Vec<u8>,
    /// Runs once every entity is restored. It must validate what it reads.
    restore: fn(&mut Simulation, &[u8]) -> Result<(), InputError>,
}

/// Add new ones at the end. A released section's bytes never change.
const SECTIONS: &[Section] = &[
    Section {
        tag: "grant-ticks",
        is_used_by: |scenario| scenario.features != Features::NONE,
        save: |simulation| encode(&simulation.state.claiming.grant_ticks(), &mut Vec::new()).into(),
        restore: |simulation, mut bytes| {
            let fits = simulation.state.claiming.restore_grant_ticks(decode(&mut bytes)?);
            if fits { Ok(()) } else { Err(mismatch("the ticks of its grants")) }
        },
    },
    Section {
        tag: "paths",
        is_used_by: Scenario::has_walls,
        save: |simulation| {
            encode(&simulation.state.pathing.as_ref().map(Pathing::save), &mut Vec::new()).into()
        },
        restore: |simulation, mut bytes| {
            let SimState { cx, pathing, .. } = &mut simulation.state;
            let both = pathing.as_mut().zip(decode(&mut bytes)?);
            both.and_then(|(pathing, saved)| pathing.restore(cx, saved))
                .ok_or_else(|| mismatch("a path"))
        },
    },
];

/// The tag and the bytes of each section that the scenario uses.
pub(super) fn save(simulation: &Simulation) -> impl Iterator<Item = (&'static str, Vec<u8>)> {
    let used = SECTIONS.iter().filter(|section| (section.is_used_by)(simulation.scenario()));
    used.map(|section| (section.tag, (section.save)(simulation)))
}

pub(super) fn restore(simulation: &mut Simulation, mut body: &[u8]) -> Result<(), InputError> {
    for section in SECTIONS {
        if (section.is_used_by)(simulation.scenario()) {
            match decode::<(&str, _)>(&mut body)? {
                (tag, bytes) if tag == section.tag => (section.restore)(simulation, bytes)?,
                (tag, _) => return Err(mismatch(&format!("its section `{tag}`"))),
            }
        }
    }
    if body.is_empty() { Ok(()) } else { Err(mismatch("what follows its entities")) }
}
