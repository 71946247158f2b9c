//! State that version 1 has no place for.
//!
//! A section is hashed and stored only for a scenario that uses its feature, so every other scenario
//! keeps its digest and its snapshots.

use super::{decode, mismatch};
use crate::model::InputError;
use crate::scenario::Scenario;
use crate::sim::simulation::Simulation;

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
    #[cfg(test)]
    tests::SECTION,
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::Blueprint;
    use crate::sim::Options;

    /// Any field that version 1 leaves out would do.
    pub const SECTION: Section = Section {
        tag: "test",
        is_used_by: |scenario| scenario.name() == "with-section",
        save: |simulation| vec![simulation.stats.conflicts as u8],
        restore: |simulation, mut bytes| {
            decode(&mut bytes).map(|value| simulation.stats.conflicts = value)
        },
    };

    #[test]
    fn a_section_is_hashed_and_stored_only_where_it_is_used() {
        let (folder, options) = (tempfile::tempdir().unwrap(), &Options::default());
        let scenario = |name: &str| Blueprint::new(name).build().unwrap();
        let resume =
            |name, file| Simulation::resume(scenario(name), options, folder.path().join(file));
        for (name, version, kept) in [("without", 1, 0), ("with-section", 2, 7)] {
            let mut simulation = Simulation::new(scenario(name), options).unwrap();
            let before = simulation.digest();
            simulation.stats.conflicts = 7;
            assert_eq!(simulation.digest() == before, kept == 0);
            simulation.save(folder.path().join(name)).unwrap();
            assert_eq!(std::fs::read(folder.path().join(name)).unwrap()[18], version);
            assert_eq!(resume(name, name).unwrap().stats.conflicts, kept);
        }
        assert!(resume("without", "with-section").is_err());
        assert!(resume("with-section", "without").is_err());
    }
}
